import math

import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.formats.packing import pack_map, unpack_map
from jetfall.shared.maps.heightfield import distances_m
from jetfall.shared.maps.importing.elevation_image import read_elevation
from jetfall.shared.maps.importing.importer import import_map
from tests.unit.shared.maps.helpers import FUZZ_RUNS, Player, damaged, same_map, steepest_degrees

DEM = cbook.get_sample_data("jacksboro_fault_dem.npz")["elevation"]
SHARES = (DEM - DEM.min()) / np.ptp(DEM)
BYTES = np.rint(SHARES * 255).astype(np.uint8)
WORDS = np.rint(SHARES * 65535).astype(np.uint16)


@pytest.fixture
def imported(tmp_path):
    def make(pixels, file="dem.png", low_m=0.0, high_m=150.0, saving=None, **options):
        Image.fromarray(pixels).save(tmp_path / file, **saving or {})
        return import_map(tmp_path / file, low_m, high_m, **options)

    return make


@pytest.mark.parametrize(("low_m", "high_m"), [(0.0, 150.0), (236.0, 1076.0)])
def test_real_elevation_gives_level_pads_joined_by_ground_that_can_be_run(imported, low_m, high_m):
    game_map = imported(WORDS, low_m=low_m, high_m=high_m).game_map
    assert same_map(unpack_map(pack_map(game_map)), game_map)
    assert game_map.size_m == (2048.0, 1752.0)
    assert steepest_degrees(game_map.heights) < 63.0
    first, second = (base.stand for base in game_map.bases)
    assert 600.0 <= math.dist(first, second) <= 900.0 and first[2] == second[2]
    for x, y, z in (first, second):
        assert game_map.heights[distances_m(game_map.heights.shape, x, y) < 58.0] == pytest.approx(
            z, abs=0.001
        )
    player = Player(build_arena(game_map), first)
    assert all(any(player.run_to(goal) for _ in range(3)) for goal in np.linspace(first, second))


@pytest.mark.parametrize(
    ("pixels", "file"),
    [
        (BYTES, "dem.png"),
        (BYTES, "dem.tif"),
        (WORDS, "dem.tif"),
        (WORDS.astype(">u2"), "dem.tif"),
        (DEM.astype(np.int32) - 500, "dem.tif"),
        (SHARES.astype(np.float32), "dem.tif"),
        (np.dstack([BYTES] * 3), "dem.png"),
        (np.dstack([BYTES, np.full_like(BYTES, 255)]), "dem.png"),
    ],
)
def test_every_kind_of_grey_image_gives_the_same_terrain(imported, pixels, file):
    difference = imported(pixels, file).game_map.heights - imported(WORDS).game_map.heights
    assert np.median(abs(difference)) < 0.1


@pytest.mark.parametrize("shape", [(90, 200), (200, 90), (3, 3), (1500, 1500)])
def test_the_top_left_of_the_image_is_the_north_west(imported, shape):
    down, right = np.meshgrid(*(np.linspace(0, 1, side) for side in shape), indexing="ij")
    pixels = ((2 * (1 - down) + (1 - right)) * 20000).astype(np.uint16)
    heights = imported(pixels, low_m=100.0, high_m=190.0).game_map.heights
    assert heights.shape[0] / heights.shape[1] == pytest.approx(shape[0] / shape[1], rel=0.02)
    north_first = heights[[-1, -1, 0, 0], [0, -1, 0, -1]]
    assert north_first == pytest.approx([190.0, 160.0, 130.0, 100.0], abs=2.0)


def with_hole(pixels, value):
    holed = pixels.copy()
    holed[150:260, 230:340] = value  # where the bases would go
    return holed


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (with_hole(DEM.astype(np.float32), np.nan), {}),
        (with_hole(DEM.astype(np.float32), -3.4028235e38), {}),
        (with_hole(DEM.astype(np.int32), -32768), {}),
        (with_hole(DEM.astype(np.uint16), 65535), {"saving": {"tiffinfo": {42113: "65535"}}}),
        (with_hole(DEM.astype(np.uint16), 0), {"no_data": 0.0}),
        (np.dstack([BYTES, with_hole(np.full_like(BYTES, 255), 0)]), {}),
    ],
)
def test_holes_are_filled_and_do_not_squash_the_other_heights(imported, pixels, options):
    made = imported(pixels, "dem.tif", **options)
    assert made.no_data_share == pytest.approx(110 * 110 / DEM.size, abs=0.005)
    assert np.median(abs(made.game_map.heights - imported(WORDS).game_map.heights)) < 0.5
    assert made.game_map.heights.min() >= 0.0


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((50, 50), np.uint8),
        np.random.default_rng(0).integers(0, 256, (257, 257), np.uint8),
        np.repeat([[0, 255]], 100, axis=1).repeat(200, axis=0).astype(np.uint8),
        BYTES[:40],
    ],
    ids=["level", "noise", "cliff", "strip"],
)
def test_awkward_terrain_is_made_playable(imported, pixels):
    game_map = imported(pixels, high_m=900.0).game_map
    assert same_map(unpack_map(pack_map(game_map)), game_map)
    assert steepest_degrees(game_map.heights) < 63.0


def test_size_sets_the_longer_side(imported):
    assert imported(WORDS, size_m=1024.0).game_map.size_m == (1024.0, 872.0)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.dstack([BYTES, 255 - BYTES, BYTES]), {}, "in colour"),
        (BYTES, {"low_m": 50.0, "high_m": 10.0}, "must be below the max height"),
        (BYTES, {"high_m": math.nan}, "-1000 to 3000 m"),
        (BYTES, {"size_m": 100.0}, "1024 to 8192"),
        (BYTES, {"biome": "moon"}, "alpine, desert, tundra"),
        (BYTES[:100], {"size_m": 1024.0}, "needs a size of 2580 m"),
        (BYTES[:5], {}, "crop it"),
        (BYTES[:1, :1], {}, "at least 2 pixels"),
        (BYTES * 0, {"no_data": 0.0}, "every pixel"),
    ],
)
def test_an_unusable_image_or_option_gets_the_cause(imported, pixels, options, cause):
    with pytest.raises(BadInputError, match=cause):
        imported(pixels, **options)


def test_a_missing_truncated_or_oversized_image_gets_the_cause(tmp_path):
    path = tmp_path / "dem.png"
    with pytest.raises(BadInputError, match="No such file"):
        import_map(path, 0.0, 100.0)
    Image.fromarray(WORDS).save(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(BadInputError, match="truncated"):
        import_map(path, 0.0, 100.0)
    Image.new("1", (9000, 9000)).save(path)
    with pytest.raises(BadInputError, match="pixels; crop it"):
        import_map(path, 0.0, 100.0)


@pytest.mark.parametrize("file", ["dem.png", "dem.tif"])
def test_a_damaged_image_gives_finite_heights_or_a_cause(tmp_path, file):
    rng, path, refusals = np.random.default_rng(0), tmp_path / file, 0
    Image.fromarray(WORDS[:8, :8]).save(path)
    whole = path.read_bytes()
    for _ in range(FUZZ_RUNS):
        path.write_bytes(damaged(rng, whole))
        try:
            assert np.isfinite(read_elevation(path).shares).all()
        except BadInputError:
            refusals += 1
    assert refusals > 0
