"""A map as the bytes that a server sends and a recording keeps. docs/maps.md has the layout."""

import hashlib
from dataclasses import asdict

import msgpack
import numpy as np
import zstandard
from numpy.typing import NDArray

from jetfall.shared.maps.ground import HEIGHT_STEPS
from jetfall.shared.maps.model import GameMap, SpawnPoint, Structure, TeamBase

PACKED_VERSION = 1
_MAGIC = b"JFMP"
_WORD = np.dtype("<u4")


def pack_map(game_map: GameMap) -> bytes:
    layout = asdict(game_map)
    layout["heights"] = [*game_map.heights.shape, _encode_heights(game_map.heights)]
    compressor = zstandard.ZstdCompressor(level=9, write_checksum=True)
    return _MAGIC + bytes([PACKED_VERSION]) + compressor.compress(msgpack.packb(layout))


def unpack_map(data: bytes) -> GameMap:
    body = msgpack.unpackb(zstandard.decompress(data[len(_MAGIC) + 1 :]), use_list=False)
    first, second = (
        TeamBase(base["stand"], tuple(SpawnPoint(**s) for s in base["spawns"]), base["stations"])
        for base in body["bases"]
    )
    structures = tuple(Structure(**each) for each in body["structures"])
    heights = _decode_heights(*body["heights"])
    return GameMap(body["name"], heights, body["area"], (first, second), structures, body["biome"])


def map_hash(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()


def _encode_heights(heights: NDArray[np.float32]) -> bytes:
    steps = np.rint(heights * HEIGHT_STEPS).astype(np.int32)
    twists = np.diff(np.diff(np.pad(steps, (1, 0)), axis=0), axis=1)
    zigzag = ((twists << 1) ^ (twists >> 31)).astype(_WORD, order="C")
    return zigzag.view(np.uint8).reshape(-1, _WORD.itemsize).T.tobytes()


def _decode_heights(rows: int, columns: int, data: bytes) -> NDArray[np.float32]:
    planes = np.frombuffer(data, np.uint8).reshape(_WORD.itemsize, -1)
    zigzag = planes.T.copy().view(_WORD).reshape(rows, columns).astype(np.int64)
    twists = (zigzag >> 1) ^ -(zigzag & 1)
    return np.asarray(twists.cumsum(axis=0).cumsum(axis=1) / HEIGHT_STEPS, dtype=np.float32)
