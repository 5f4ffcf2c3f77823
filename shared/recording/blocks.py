"""The container: a signature, then checksummed blocks, each a msgpack document and raw bytes."""

import mmap
import struct
import zlib
from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

import msgpack
import zstandard

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import check_version
from jetfall.shared.util.msgpack_reader import unpack_msgpack

VERSION = 1
SUFFIX = ".jfr"
MAX_BLOCK_BYTES = 16 * 2**20  # unpacked; a keyframe takes 3 MB and the largest map 4 MB
MAX_DOCUMENT_BYTES = 2**20

MAGIC = b"JETFALL\x1a"
_FILE_HEADER = struct.Struct("<8sH")
SIGNATURE = _FILE_HEADER.pack(MAGIC, VERSION)
_MARKER = b"\xf7JFB"
_FIELDS = struct.Struct("<4s4sQIII")  # marker, kind, tick, ticks, payload size, payload checksum
_WORD = struct.Struct("<I")
_HEADER_BYTES = _FIELDS.size + _WORD.size

END_BYTES = 2 * _HEADER_BYTES  # more than the last block of a closed file takes

Data = bytes | mmap.mmap


class BlockKind(bytes, Enum):
    HEAD = b"HEAD"
    STATE = b"STAT"
    NOTES = b"NOTE"
    VIEW = b"VIEW"
    KEYFRAME = b"KEYF"
    PROOF = b"PROF"
    END = b"DONE"


class Block(NamedTuple):
    kind: bytes
    tick: int
    ticks: int
    document: Any
    blob: bytes | memoryview = b""


class BlockLocation(NamedTuple):
    """Where a whole block lies in a file."""

    kind: bytes
    tick: int
    ticks: int
    start: int
    payload_start: int
    end: int


def pack_body(block: Block) -> bytes:
    """A block's payload before compression."""
    document = msgpack.packb(block.document, unicode_errors="replace")
    return b"".join((_WORD.pack(len(document)), document, block.blob))


def pack_block(block: Block, compressor: zstandard.ZstdCompressor) -> bytes:
    payload = compressor.compress(pack_body(block))
    fields = _FIELDS.pack(_MARKER, *block[:3], len(payload), zlib.crc32(payload))
    return b"".join((fields, _WORD.pack(zlib.crc32(fields)), payload))


def check_signature(opening: bytes) -> None:
    if not opening:
        raise BadInputError("it is empty")
    if not MAGIC.startswith(opening[: len(MAGIC)]):
        raise BadInputError("it is not a Jetfall recording")
    if len(opening) < _FILE_HEADER.size:
        raise BadInputError("it is truncated")
    check_version(_FILE_HEADER.unpack_from(opening)[1], VERSION)


def ends_in_good_order(tail: bytes) -> bool:
    return _MARKER + BlockKind.END in tail


def find_blocks(data: Data) -> Iterator[BlockLocation]:
    """Every block whose checksums hold. Damage costs only the blocks that it touches."""
    at = len(SIGNATURE)
    while 0 <= (at := data.find(_MARKER, at)) <= len(data) - _HEADER_BYTES:
        fields = data[at : at + _FIELDS.size]
        if _WORD.unpack_from(data, at + _FIELDS.size)[0] != zlib.crc32(fields):
            at += 1
            continue
        _, kind, tick, ticks, size, checksum = _FIELDS.unpack(fields)
        location = BlockLocation(
            kind, tick, ticks, at, at + _HEADER_BYTES, at + _HEADER_BYTES + size
        )
        if size > MAX_BLOCK_BYTES:
            raise _too_large()
        if (
            location.end <= len(data)
            and zlib.crc32(data[location.payload_start : location.end]) == checksum
        ):
            yield location
        at = location.end


def unpack_block(data: Data, location: BlockLocation) -> Block:
    payload = data[location.payload_start : location.end]
    try:
        # The library allocates the size that a frame declares, and holds the frame to it.
        if not 0 <= zstandard.frame_content_size(payload) <= MAX_BLOCK_BYTES:
            raise _too_large()
        body = memoryview(zstandard.ZstdDecompressor().decompress(payload))
        if (size := _WORD.unpack_from(body)[0]) > MAX_DOCUMENT_BYTES:
            raise _too_large()
        document = unpack_msgpack(body[_WORD.size : _WORD.size + size])
    except (zstandard.ZstdError, struct.error, ValueError, OverflowError):
        raise BadInputError(f"the block at byte {location.start} is damaged") from None
    return Block(location.kind, location.tick, location.ticks, document, body[_WORD.size + size :])


def _too_large() -> BadInputError:
    return BadInputError(
        f"a block unpacks to over the limit of {MAX_BLOCK_BYTES >> 20} MB, "
        f"or its text to over {MAX_DOCUMENT_BYTES >> 20} MB"
    )
