import math
import struct

import msgpack
import numpy as np
import pytest
import zstandard

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_SOLIDS
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.formats.packing import MAX_PACKED_BYTES, map_hash, pack_map, unpack_map
from jetfall.shared.maps.formats.schema import map_to_document
from jetfall.shared.maps.heightfield import quantised
from jetfall.shared.maps.store import MapStore
from tests.unit.shared.maps.helpers import FUZZ_RUNS, damaged, loaded, same_map, small_map

HEADER = struct.pack("<4sBHH", b"JFMP", 1, 21, 33)
PACKED = pack_map(small_map())
HEIGHTS = zstandard.decompress(PACKED[len(HEADER) :])[: 21 * 33 * 4]
# `small_map()`, as the first release packed it. Recordings hold such bytes.
VERSION_1 = bytes.fromhex(
    "4a464d50011500210028b52ffd648e0b5d06003249232b70b7cd01fcff0f7da3cd848836398608cf5599b2626769"
    "696b5095b716d77bf7e6aeff81f138cf753ca216ad1d9a2d1fe7c17dfba15824569d9680f16c500420436d7c0053"
    "0489573edd3cb2b92102588e3391f841d66f66a8d007a8487fa140e2073d72e59040569d2aefcdd4208197cfd006"
    "2e8c5515bef2731f8bedd53ac818dada1dd3757ff360412c511b2020a352e9119934c88f87b04d248350e4bc5958"
    "47b000bd711f0b07c0f68ed9f05e4a683bb670da213cb908120e0939b630d7d3808f61551c0b791e62da"
)


def packed_with(**changes):
    return HEADER + zstandard.compress(
        HEIGHTS + msgpack.packb(map_to_document(small_map()) | changes)
    )


@pytest.mark.parametrize("spec", ["highland", "tallow", "random:0", "random:5", "random:99"])
def test_a_map_packs_small_and_unpacks_to_the_same_bits(spec):
    packed = pack_map(loaded(spec))
    assert len(packed) < 40_000
    assert same_map(unpack_map(packed), loaded(spec))
    assert pack_map(unpack_map(packed)) == packed


def test_the_roughest_heights_and_the_most_solids_survive():
    heights = small_map().heights
    heights[-1] = np.resize([-1000.0, 3000.0, 0.03125], 33)
    rough = small_map(heights=quantised(heights), structures=small_map().structures * MAX_SOLIDS)
    assert same_map(unpack_map(pack_map(rough)), rough)


def test_version_1_still_opens():
    assert same_map(unpack_map(VERSION_1), small_map())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "truncated"),
        (PACKED[:-9], "truncated or damaged"),
        (PACKED + b"more", "truncated or damaged"),
        (b"\x89PNG" + PACKED[4:], "not a Jetfall map"),
        (b"JFMP\x02" + PACKED[5:], "version 2.*upgrade"),
        (PACKED + bytes(MAX_PACKED_BYTES), "limit of 4 MB"),
        (struct.pack("<4sBHH", b"JFMP", 1, 60000, 33) + PACKED[9:], "9 to 1025"),
        (HEADER + zstandard.compress(bytes(20_000_000)), "must unpack to a stated size"),
        (HEADER + zstandard.compress(bytes(1_000_000)), "over 256 KB"),
        (HEADER + zstandard.compress(HEIGHTS[:100]), "truncated"),
        (packed_with(area=[0, 0, math.inf, 100]), r"area\[2\] = inf"),
        (packed_with(area=[0, 0, 100, 100]), "outside the area"),
        (packed_with(structures=map_to_document(small_map())["structures"] * 1025), "at most 1024"),
        (pack_map(small_map(heights=np.full((21, 33), 5e3, np.float32))), "-1000 to 3000 m"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_bytes_get_the_cause(data, cause):
    with pytest.raises(BadInputError, match=cause):
        unpack_map(data)


def test_a_name_from_a_server_cannot_steer_the_terminal():
    assert unpack_map(packed_with(name="a\x1b[2Jb\n")).name == "ab"


def test_damaged_bytes_give_a_usable_map_or_one_clear_line():
    rng, plan, refusals = np.random.default_rng(0), msgpack.packb(map_to_document(small_map())), 0
    for run in range(3 * FUZZ_RUNS):
        bodies = (HEIGHTS + damaged(rng, plan), damaged(rng, HEIGHTS) + plan)
        data = HEADER + zstandard.compress(bodies[run % 2]) if run % 3 else damaged(rng, PACKED)
        try:
            assert np.isfinite(build_arena(unpack_map(data)).max_height)
        except BadInputError as error:
            assert str(error).isprintable()
            refusals += 1
    assert refusals > FUZZ_RUNS


def test_the_store_gives_back_what_was_put_under_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JETFALL_CACHE", str(tmp_path))
    assert MapStore().get(map_hash(PACKED)) is None
    MapStore().put(PACKED)
    assert MapStore().get(map_hash(PACKED)) == PACKED
    (file,) = (tmp_path / "maps").iterdir()
    file.write_bytes(PACKED[:-1])
    assert MapStore().get(map_hash(PACKED)) is None


@pytest.mark.parametrize("digest", ["", "../" + "a" * 61, "a" * 64 + "\n", "A" * 64, "a" * 63])
def test_the_store_refuses_a_hash_that_is_not_plain_hex(tmp_path, digest):
    with pytest.raises(BadInputError, match="64 hex digits"):
        MapStore(tmp_path).get(digest)


def test_the_store_keeps_within_its_size(tmp_path):
    store = MapStore(tmp_path / "maps", max_bytes=35_000)
    for index in range(10):
        store.put(newest := bytes([index]) * 10_000)
    assert len(list((tmp_path / "maps").iterdir())) == 3
    assert store.get(map_hash(newest)) == newest


def test_a_store_that_cannot_be_written_only_forgets(tmp_path):
    (tmp_path / "file").touch()
    store = MapStore(tmp_path / "file" / "maps")
    store.put(PACKED)
    assert store.get(map_hash(PACKED)) is None
