"""Reads one band of heights from an elevation file, through GDAL.

A stranger's map can name such a file. So GDAL gets a copy in memory, with no file beside it, and
only drivers that refer to nothing else. Import this module late: GDAL is large.
"""

import math
import re
import warnings
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from numpy.typing import NDArray
from PIL import ExifTags, Image
from rasterio.enums import ColorInterp
from rasterio.errors import CRSError, RasterioError
from rasterio.io import DatasetReader, MemoryFile

from jetfall.shared.errors import BadInputError

MAX_PIXELS = 8193**2
MAX_FILE_BYTES = 1 << 30
MAX_BANDS = 4
MIN_SIDE = 2

_DRIVERS = [
    *("GTiff", "SRTMHGT", "AAIGrid", "BT"),
    *("PNG", "JPEG", "BMP", "GIF", "PNM", "TGA", "WEBP"),
]
_GDAL_OPTIONS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": False,
    "GDAL_ERROR_ON_LIBJPEG_WARNING": True,  # or a truncated JPEG ends in level ground
}
_RAW_TYPES = {".r16": "u2", ".raw": "u2", ".r32": "f4"}
_BELOW_ANY_GROUND, _ABOVE_ANY_GROUND = -9999.0, 1e30  # tools mark holes with such values
_COLOUR_SPREAD = 8 / 255  # of the range, between the channels of a pixel that still counts as grey
_MAX_COLOURED_SHARE = 0.01

Band = NDArray[Any]
Mask = NDArray[np.bool_]
Steps = tuple[tuple[float, float], tuple[float, float]]
NORTH_UP: Steps = ((0.0, -1.0), (1.0, 0.0))


@dataclass(frozen=True, eq=False)
class Raster:
    values: Band  # top row first; a value times `scale`, plus `offset`, is a height
    known: Mask
    scale: float = 1.0
    offset: float = 0.0
    steps: Steps = NORTH_UP  # how far east and north it is to the next row, and the next column


def read_raster(path: Path, no_data: float | None) -> Raster:
    data, raw_type = _contents(path), _RAW_TYPES.get(path.suffix.lower())
    # The libraries warn of odd tags and a missing location; what matters is refused.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        raster = _read_raw(data, raw_type) if raw_type else _read_by_gdal(data, _name_for(path))
        _mark_holes(raster, no_data)
    return raster


def _contents(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if not size or not path.is_file():
            raise BadInputError("it is empty, or not a file")
        if size > MAX_FILE_BYTES:
            raise BadInputError(f"it is over {MAX_FILE_BYTES >> 30} GB; crop it or scale it down")
        return path.read_bytes()
    except OSError as error:
        raise BadInputError(str(error.strerror)) from None
    except ValueError:
        raise BadInputError("no file can have that name") from None


def _name_for(path: Path) -> str:
    """GDAL knows two formats by name, and takes an SRTM tile's latitude from it."""
    if path.suffix.lower() == ".hgt":
        corner = re.search(r"[NS]\d\d[EW]\d\d\d", path.name.upper(), re.ASCII)
        return f"{corner[0] if corner else 'N00E000'}.hgt"
    return "elevation.tga" if path.suffix.lower() == ".tga" else "elevation"


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise BadInputError(f"it has more than {MAX_PIXELS:,} pixels; crop it or scale it down")
    if min(rows, columns) < MIN_SIDE:
        raise BadInputError(f"each side needs at least {MIN_SIDE} pixels")


def _read_raw(data: bytes, raw_type: str) -> Raster:
    """Such a file states neither its shape nor its byte order. The wrong order reads as noise."""
    pixel_bytes = np.dtype(raw_type).itemsize
    side = math.isqrt(len(data) // pixel_bytes)
    if side * side * pixel_bytes != len(data):
        raise BadInputError(
            f"a raw file must be a square of {8 * pixel_bytes}-bit heights, and {len(data):,} "
            "bytes are not; export it as PNG or TIFF"
        )
    _check_size(side, side)
    readings = (np.frombuffer(data, order + raw_type).reshape(side, side) for order in "<>")
    return Raster(min(readings, key=_roughness), np.ones((side, side), dtype=bool))


def _roughness(values: Band) -> float:
    """Of the bits as integers, which rise with a float's size too."""
    bits = values[:: 1 + len(values) // 256].view(values.dtype.str.replace("f", "u"))
    return float(np.log1p(abs(np.diff(bits.astype(np.int64)))).mean())


def _read_by_gdal(data: bytes, name: str) -> Raster:
    with rasterio.Env(**_GDAL_OPTIONS), MemoryFile(data, filename=name) as memory:
        try:
            dataset = memory.open(driver=_DRIVERS)
        except (RasterioError, CRSError, ValueError):
            raise BadInputError(
                "it is truncated or damaged, or not a GeoTIFF, PNG, SRTM .hgt, .asc or raw .r16 "
                "file; unpack or convert any other"
            ) from None
        try:
            with dataset:
                _check_dataset(dataset)
                return _raster_of(dataset, data)
        except (RasterioError, CRSError, ValueError) as error:
            cause = str(error.__cause__ or error).removeprefix(f"{name}, ")
            raise BadInputError(f"it is truncated or damaged ({cause})") from None


def _check_dataset(dataset: DatasetReader) -> None:
    # GDAL may open the file or URL in this tag, and the list of drivers does not apply to it.
    if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS") is not None:
        raise BadInputError("it refers to another file; save it again without overviews")
    _check_size(*dataset.shape)
    if not 1 <= dataset.count <= MAX_BANDS or "complex" in dataset.dtypes[0]:
        raise BadInputError("it does not hold plain heights; export them as one band")
    if math.prod(dataset.block_shapes[0]) > MAX_PIXELS:
        raise BadInputError(f"its tiles have more than {MAX_PIXELS:,} pixels")


def _raster_of(dataset: DatasetReader, data: bytes) -> Raster:
    bands, known = dataset.read(), dataset.read_masks(1) > 0
    scale, offset = dataset.scales[0], dataset.offsets[0]
    if dataset.get_tag_item("MINISWHITE", "IMAGE_STRUCTURE"):
        if bands.dtype.kind == "u":  # the format defines white only for these
            scale, offset = -scale, offset + scale * np.iinfo(bands.dtype).max
    elif dataset.colorinterp[0] == ColorInterp.palette:
        palette = np.array(list(dataset.colormap(1).values()), dtype=np.uint8)
        bands = palette.T.take(bands[0], axis=1, mode="clip")
        known &= bands[3] > 0
    if ColorInterp.alpha in dataset.colorinterp:  # a no-data value hides it from the mask
        known &= bands[dataset.colorinterp.index(ColorInterp.alpha)] > 0
    values = _grey_of(bands[:3], known) if len(bands) >= 3 else bands[0]
    if dataset.driver == "GTiff" and dataset.transform.is_identity:
        values, known = (_turned(each, _tiff_orientation(data)) for each in (values, known))
    return Raster(values, known, scale, offset, _steps_of(dataset))


def _grey_of(rgb: Band, known: Mask) -> Band:
    green: Band = rgb[1]
    if known.any():
        highest, lowest = (each[known].astype(np.float32) for each in (rgb.max(0), rgb.min(0)))
        full = 255 if rgb.dtype == np.uint8 else np.nanmax(highest) - np.nanmin(lowest)
        if np.sum(highest - lowest > _COLOUR_SPREAD * full) > _MAX_COLOURED_SHARE * known.size:
            raise BadInputError("it is in colour; export the heights as grey, with white highest")
    return green


def _tiff_orientation(data: bytes) -> object:
    """Image editors write this tag, and GDAL does not read it."""
    tags = Image.Exif()
    if data[:4] in (b"II*\0", b"MM\0*"):  # Pillow's reader of tags does not take BigTIFF
        tags.load_from_fp(BytesIO(data))
    return tags.get(ExifTags.Base.Orientation)


def _turned(band: Band, orientation: object) -> Band:
    band = band.T if orientation in (5, 6, 7, 8) else band
    band = band[::-1] if orientation in (3, 4, 7, 8) else band
    return band[:, ::-1] if orientation in (2, 3, 6, 7) else band


def _steps_of(dataset: DatasetReader) -> Steps:
    transform = dataset.transform
    if transform.is_identity or not 0 < abs(transform.determinant) < math.inf:
        return NORTH_UP
    east = 1.0
    if dataset.crs and dataset.crs.is_geographic:  # a degree of longitude shrinks toward the poles
        latitude = (dataset.bounds.top + dataset.bounds.bottom) / 2
        east = math.cos(math.radians(latitude)) if abs(latitude) < 90 else 1.0
    return (transform.b * east, transform.e), (transform.a * east, transform.d)


def _mark_holes(raster: Raster, no_data: float | None) -> None:
    values, known = raster.values, raster.known
    if not (math.isfinite(raster.offset) and 0 < abs(raster.scale) < math.inf):
        raise BadInputError("its scale or offset is damaged")
    ends = (_BELOW_ANY_GROUND, _ABOVE_ANY_GROUND)
    low, high = sorted((end - raster.offset) / raster.scale for end in ends)
    known &= (values > low) & (values < high)
    if values.dtype.kind == "i" and values.itemsize > 1:
        known &= values != np.iinfo(values.dtype).min
    if no_data is not None:
        known &= values != no_data
    if not known.any():
        raise BadInputError("every pixel is marked as having no data")
