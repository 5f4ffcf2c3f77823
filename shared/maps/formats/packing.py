"""A map as the bytes that a server sends and a recording keeps. docs/maps.md has the layout."""

import hashlib
import struct

import msgpack
import numpy as np
import zstandard

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_TERRAIN_POINTS
from jetfall.shared.maps.formats.schema import MapSchema, map_from, map_to_document, parse
from jetfall.shared.maps.heightfield import HEIGHT_STEPS, Heights, ScalarField
from jetfall.shared.maps.model import GameMap
from jetfall.shared.maps.validation import check_terrain_size
from jetfall.shared.util.files import check_version
from jetfall.shared.util.msgpack_reader import unpack_msgpack
from jetfall.shared.util.text import clean_text

PACKED_VERSION = 1
MAX_DOCUMENT_BYTES = 256 * 1024  # the most solids take about 110 KB
MAX_PACKED_BYTES = 4 * 1024 * 1024  # the largest terrain, of pure noise, takes 2.5 MB

_MAGIC = b"JFMP"
_HEADER = struct.Struct("<4sBHH")  # magic, version, rows, columns
_WORD = np.dtype("<u4")
_MAX_BODY_BYTES = MAX_TERRAIN_POINTS**2 * _WORD.itemsize + MAX_DOCUMENT_BYTES
_LEVEL = 9
_MAX_MESSAGE_CHARS = 300


def pack_map(game_map: GameMap) -> bytes:
    body = _encode_heights(game_map.heights) + msgpack.packb(map_to_document(game_map))
    compressor = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True)
    return _HEADER.pack(_MAGIC, PACKED_VERSION, *game_map.heights.shape) + compressor.compress(body)


def unpack_map(data: bytes) -> GameMap:
    """The bytes may be anything; what comes back is a playable map."""
    try:
        rows, columns = _read_header(data)
        body, split = _decompress(data[_HEADER.size :]), rows * columns * _WORD.itemsize
        schema = _read_document(body[split:])
        return map_from(schema, _decode_heights(body[:split], rows, columns))
    except BadInputError as error:
        message = f"the map cannot be used: {error}"
        raise BadInputError(clean_text(message, _MAX_MESSAGE_CHARS)) from None


def map_hash(packed: bytes) -> str:
    """SHA-256, in lower-case hex."""
    return hashlib.sha256(packed).hexdigest()


def _read_header(data: bytes) -> tuple[int, int]:
    if len(data) > MAX_PACKED_BYTES:
        raise BadInputError(f"it is larger than the limit of {MAX_PACKED_BYTES >> 20} MB")
    if len(data) < _HEADER.size:
        raise BadInputError("it is truncated")
    magic, version, rows, columns = _HEADER.unpack_from(data)
    if magic != _MAGIC or version == 0:
        raise BadInputError("it is not a Jetfall map")
    check_version(version, PACKED_VERSION)
    check_terrain_size(rows, columns)
    return rows, columns


def _decompress(frame: bytes) -> bytes:
    try:
        # The library allocates the size that a frame declares, and holds the frame to it.
        if not 0 < zstandard.frame_content_size(frame) <= _MAX_BODY_BYTES:
            raise BadInputError(f"it must unpack to a stated size of 1 to {_MAX_BODY_BYTES} bytes")
        return zstandard.ZstdDecompressor().decompress(frame, allow_extra_data=False)
    except zstandard.ZstdError:
        raise BadInputError("it is truncated or damaged") from None


def _read_document(data: bytes) -> MapSchema:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BadInputError(f"its bases and structures take over {MAX_DOCUMENT_BYTES >> 10} KB")
    try:
        document = unpack_msgpack(data)
    except (ValueError, OverflowError):
        raise BadInputError("its bases and structures are truncated or damaged") from None
    return parse(MapSchema, document)


def _encode_heights(heights: Heights) -> bytes:
    """What is left after predicting each height from three neighbours is nearly all zeros."""
    steps = np.rint(heights * HEIGHT_STEPS).astype(np.int32)
    padded = np.pad(steps, (1, 0))
    residuals = padded[1:, 1:] - padded[1:, :-1] - padded[:-1, 1:] + padded[:-1, :-1]
    zigzag = ((residuals << 1) ^ (residuals >> 31)).astype(_WORD, order="C")
    return bytes(zigzag.view(np.uint8).reshape(-1, _WORD.itemsize).T.tobytes())


def _decode_heights(data: bytes, rows: int, columns: int) -> ScalarField:
    planes = np.frombuffer(data, np.uint8).reshape(_WORD.itemsize, -1)
    zigzag = planes.T.copy().view(_WORD).reshape(rows, columns).astype(np.int64)
    residuals = (zigzag >> 1) ^ -(zigzag & 1)
    return np.asarray(residuals.cumsum(axis=0).cumsum(axis=1) / HEIGHT_STEPS)
