"""Elevation files as tools really write them."""

import socket
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from PIL import Image, ImageOps
from rasterio import Affine

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.importing.elevation_image import read_elevation
from jetfall.shared.maps.importing.importer import import_map

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def hills(side):
    down, right = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
    return np.rint(700 + 300 * np.sin(5 * right) * np.cos(3 * down) + 200 * down).astype(np.uint16)


HILLS = hills(65)
SHARES = (HILLS - HILLS.min()) / np.ptp(HILLS)
BYTES = np.rint(SHARES * 255).astype(np.uint8)
STRIP = np.broadcast_to(np.arange(65) < 6, HILLS.shape)
METRES = {"crs": "EPSG:32632", "transform": Affine(30, 0, 500_000, 0, -30, 5_000_000)}
GREYS = {index: (index * 7 % 256,) * 3 + (255,) for index in range(256)}  # shuffled
INDEXES = np.argsort([grey[0] for grey in GREYS.values()]).astype(np.uint8)[BYTES]


def write(path, bands, driver="GTiff", then=lambda dataset: None, **options):
    count, height, width = (bands := np.array(bands, ndmin=3)).shape
    with rasterio.open(
        path, "w", driver, width, height, count, dtype=bands.dtype, **options
    ) as file:
        file.write(bands)
        then(file)


def scaled(scale, offset):
    def state(dataset):
        dataset.scales, dataset.offsets = [scale], [offset]

    return state


def paletted(palette):
    return lambda dataset: dataset.write_colormap(1, palette)


WHOLE = {
    "big-endian.tif": lambda p: write(p, HILLS.astype("i2"), endianness="big", compress="deflate"),
    "float64.tif": lambda p: write(p, HILLS / 1000 + 1e7, compress="lzw", predictor=3),
    "tiled-bigtiff.tif": lambda p: write(p, HILLS, tiled=True, bigtiff="yes", compress="zstd"),
    "uint32.tif": lambda p: write(p, HILLS.astype("u4") + 2**31 - 700),
    "scaled.tif": lambda p: write(p, HILLS.astype("i2") - 10_700, then=scaled(0.1, 2000)),
    "depths.tif": lambda p: write(p, 2000 - HILLS, then=scaled(-1, 2000)),
    "white-is-zero.tif": lambda p: write(p, 65535 - HILLS, photometric="miniswhite"),
    "rgb16.png": lambda p: write(p, [HILLS] * 3, "PNG"),
    "rgb16.tif": lambda p: write(p, [HILLS] * 3, photometric="rgb"),
    "grey-alpha16.png": lambda p: write(p, [HILLS, HILLS * 0 + 65535], "PNG"),
    "grid.asc": lambda p: write(p, HILLS.astype("i4"), "AAIGrid", **METRES),
    "terrain.bt": lambda p: write(p, HILLS.astype("i2"), "BT", **METRES),
    "hills.r16": HILLS.astype("<u2").tofile,
    "full-range.r16": np.rint(SHARES * 65535).astype("<u2").tofile,
    "big-endian.RAW": HILLS.astype(">u2").tofile,
    "hills.r32": SHARES.astype("<f4").tofile,
    "big-endian.r32": HILLS.astype(">f4").tofile,
    "zip!#1 é.r16": HILLS.astype("<u2").tofile,
}


@pytest.mark.parametrize("name", WHOLE)
def test_every_format_gives_the_same_heights(tmp_path, name):
    WHOLE[name](tmp_path / name)
    elevation = read_elevation(tmp_path / name)
    assert elevation.known.all()
    assert abs(elevation.shares - SHARES).max() < 1e-4


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg", "bmp", "gif", "pgm", "tga", "webp"])
def test_the_images_that_stored_maps_may_name_still_open(tmp_path, suffix):
    Image.fromarray(BYTES).save(path := tmp_path / f"hills.{suffix}", lossless=True)
    assert abs(read_elevation(path).shares - SHARES).max() < (0.05 if suffix == "jpg" else 0.005)


def with_strip(band, value):
    return np.where(STRIP, value, band).astype(band.dtype)


HOLED = {
    "transparent-grey16.png": lambda p: write(p, with_strip(HILLS, 0), "PNG", nodata=0),
    "transparent-rgb.png": lambda p: Image.fromarray(
        np.dstack([with_strip(BYTES, each) for each in (255, 0, 255)])
    ).save(p, transparency=(255, 0, 255)),
    "transparent-palette.png": lambda p: write(
        p, with_strip(BYTES // 2, 255), "PNG", paletted(GREYS | HALVES)
    ),
    "alpha16.png": lambda p: write(p, [HILLS] * 3 + [with_strip(HILLS * 0 + 65535, 0)], "PNG"),
    "alpha-and-no-data.tif": lambda p: write(
        p, [HILLS, with_strip(HILLS, 0)], alpha="yes", nodata=1
    ),
    "mask.tif": lambda p: write(p, with_strip(HILLS, 0), then=lambda d: d.write_mask(~STRIP)),
    "no-data.tif": lambda p: write(p, with_strip(HILLS * 1.0, -1.7e308), nodata=-1.7e308),
    "untagged.tif": lambda p: write(p, with_strip(HILLS.astype("i2"), -32768), then=scaled(0.1, 0)),
}
HALVES = {index: (2 * index,) * 3 + (255,) for index in range(128)} | {255: (255, 0, 0, 0)}


@pytest.mark.parametrize("name", HOLED)
def test_every_way_to_mark_a_hole_makes_one(tmp_path, name):
    HOLED[name](tmp_path / name)
    elevation = read_elevation(tmp_path / name)
    assert np.array_equal(elevation.known, ~STRIP)
    assert abs(elevation.shares - SHARES)[~STRIP].max() < 0.01


@pytest.mark.parametrize("driver", ["PNG", "GTiff"])
def test_a_palette_gives_its_greys_and_not_its_indexes(tmp_path, driver):
    write(tmp_path / "hills", INDEXES, driver, paletted(GREYS))
    assert abs(read_elevation(tmp_path / "hills").shares - SHARES).max() < 0.005


@pytest.mark.parametrize(
    ("name", "width_m"), [("N60E007.hgt", 1008), ("n60e007 (1).HGT", 1008), ("alps.hgt", 2048)]
)
def test_an_srtm_tile_keeps_its_voids_and_the_proportions_of_its_latitude(tmp_path, name, width_m):
    tile = hills(1201).astype(">i2")
    tile[:120] = -32768
    tile.tofile(tmp_path / name)
    made = import_map(tmp_path / name, 0, 100)
    assert made.game_map.size_m == (width_m, 2048)
    assert made.no_data_share == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(
    ("stored", "transform"),
    [
        (HILLS[::-1], Affine(30, 0, 0, 0, 15, 0)),
        (HILLS[:, ::-1], Affine(-30, 0, 0, 0, -15, 0)),
        (HILLS.T, Affine(0, 30, 0, -15, 0, 0)),
        (np.rot90(HILLS), Affine(0, -30, 0, -15, 0, 0)),
    ],
)
def test_a_located_file_is_turned_north_up_and_keeps_oblong_pixels(tmp_path, stored, transform):
    write(tmp_path / "a.tif", HILLS, transform=Affine(30, 0, 0, 0, -15, 0))
    write(tmp_path / "b.tif", stored, transform=transform)
    plain, turned = (import_map(tmp_path / name, 0, 100).game_map for name in ("a.tif", "b.tif"))
    assert turned.size_m == (2048, 1024)
    assert np.array_equal(plain.heights, turned.heights)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_read_as_an_image_viewer_shows_it(tmp_path, orientation):
    Image.fromarray(BYTES).save(tmp_path / "a.tif", tiffinfo={274: orientation})
    with Image.open(tmp_path / "a.tif") as image:
        shown = np.asarray(ImageOps.exif_transpose(image))
    assert np.array_equal(np.rint(read_elevation(tmp_path / "a.tif").shares * 255), shown)


def cut_short(path):
    Image.fromarray(BYTES).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("oblong.r16", HILLS[:40].tofile, "must be a square"),
        ("empty.tif", lambda p: p.touch(), "empty"),
        ("folder.tif", lambda p: p.mkdir(), "not a file"),
        ("colour16.png", lambda p: write(p, [HILLS, HILLS, HILLS[::-1]], "PNG"), "in colour"),
        ("bands.tif", lambda p: write(p, [HILLS] * 5), "one band"),
        ("complex.tif", lambda p: write(p, HILLS.astype("c8")), "one band"),
        *((f"short.{each}", cut_short, "truncated") for each in ("tif", "jpg", "bmp", "pgm")),
    ],
)
def test_an_unusable_file_gets_the_cause(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(BadInputError, match=cause):
        read_elevation(tmp_path / name)


def virtual_raster(source):
    return f"""<VRTDataset rasterXSize="65" rasterYSize="65">
    <Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>
    <VRTRasterBand dataType="Byte" band="1"><SimpleSource>
    <SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""


def test_a_file_cannot_lead_to_another_file_or_to_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"/vsicurl/http://127.0.0.1:{listener.getsockname()[1]}/a.tif"
        write(tmp_path / "a.tif", HILLS)
        (tmp_path / "a.tif.msk").write_text(virtual_raster(url))
        assert read_elevation(tmp_path / "a.tif").known.all()
        (tmp_path / "local.tif").write_text(virtual_raster(tmp_path / "a.tif"))
        (tmp_path / "remote.tif").write_text(virtual_raster(url))
        write(
            tmp_path / "tag.tif",
            HILLS,
            then=lambda d: d.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=url),
        )
        for name in ("local.tif", "remote.tif", "tag.tif", url):
            with pytest.raises(BadInputError):
                read_elevation(tmp_path / name)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_servers_and_players_do_not_load_gdal():
    modules = (
        "jetfall.cli.main, jetfall.server.hosting.server, jetfall.shared.maps.formats.map_file"
    )
    check = f"import sys, {modules}; sys.exit('rasterio' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0
