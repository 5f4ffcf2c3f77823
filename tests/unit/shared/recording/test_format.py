import struct
import tracemalloc
import zlib

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from jetfall.shared.errors import BadInputError
from jetfall.shared.recording import enum_map, notes, rows
from jetfall.shared.recording.blocks import SIGNATURE, BlockKind
from jetfall.shared.recording.column_codec import decode_grid, encode_grid
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.timestamps import format_timestamp, parse_timestamp
from jetfall.shared.sim import enums
from jetfall.shared.sim.weapons import definitions
from tests.support.recordings import FORMULA_CHAT, MARKUP_NOTE, VERSION_1, rewrite


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2)), st.integers(0, 3))
def test_any_grid_comes_back_exactly(grid, pattern):
    twice = np.arange(len(grid)) % 3 == pattern
    assert np.array_equal(decode_grid(*encode_grid(grid, twice), twice), grid)


@pytest.mark.parametrize(
    ("listed", "enumeration"),
    [
        (rows.FRAMES, enums.Frame),
        (rows.WEAPONS, definitions.Weapon),
        (rows.PHASES, enums.Phase),
        (rows.FLAG_STATES, enums.FlagState),
        (rows.DROPS, enums.DropReason),
        (rows.KINDS, enums.EventKind),
    ],
)
def test_every_enum_value_of_the_game_has_its_stored_name(listed, enumeration):
    assert [listed[enum_map.from_game(listed)[code]] for code in enumeration] == [
        code.name.lower() for code in enumeration
    ]


def test_a_version_1_file_still_means_the_same():
    with Recording(VERSION_1) as recording:
        assert (recording.defect, recording.game_map.name) == (None, recording.header.map)
        assert [note.text for note in recording.notes_of(notes.BookmarkNote)] == [MARKUP_NOTE]
        assert [note.text for note in recording.notes_of(notes.ChatLine)] == [FORMULA_CHAT]
        assert sorted(note.stars for note in recording.notes_of(notes.RatingNote)) == [2, 4]
        players = recording.chunk(3).players
        assert (recording.ticks, players["x"][0], players["yaw"][0]) == (
            352,
            705.5625,
            0.7156982421875,
        )


def test_no_word_or_column_of_version_1_has_gone():
    head = Recording(VERSION_1).header
    for table, columns in head.tables.items():
        for name, steps, _, listed in columns:
            now = rows.COLUMNS[table][name]
            assert now.steps == steps and set(listed) <= set(now.words)
    for kind, listed in head.event_details.items():
        assert set(listed) <= set(rows.EVENTS[kind])


def test_a_file_cut_anywhere_gives_the_blocks_that_are_whole(tmp_path):
    data, whole = VERSION_1.read_bytes(), Recording(VERSION_1)
    for size in range(whole.locations[0].end, len(data), 997):
        (path := tmp_path / f"{size}.jfr").write_bytes(data[:size])
        with Recording(path) as cut:
            assert cut.ticks == sum(
                location.ticks for location in whole.state_blocks if location.end <= size
            )
            assert sum(chunk.ticks for chunk in cut.chunks()) == cut.ticks
            assert "cut short" in cut.defect


@pytest.mark.parametrize("offset", [0, 21, 100])
def test_damage_costs_only_its_own_block(tmp_path, offset):
    data, whole = bytearray(VERSION_1.read_bytes()), Recording(VERSION_1)
    data[whole.state_blocks[2].start + offset] ^= 0x40
    (path := tmp_path / "damaged.jfr").write_bytes(data)
    with Recording(path) as damaged:
        assert damaged.state_blocks == whole.state_blocks[:2] + whole.state_blocks[3:]
        assert "damaged bytes" in damaged.defect


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b"JETF", "it is truncated"),
        (b"version = 1\n", "not a Jetfall recording"),
        (SIGNATURE[:8] + b"\x02\x00", "version 2, and this release reads 1; upgrade"),
        (SIGNATURE + bytes(99), "first block"),
        (None, "No such file"),
    ],
)
def test_an_unusable_file_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    path = tmp_path / "bad.jfr"
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(BadInputError, match=rf"bad\.jfr: .*{cause}"):
        Recording(path)


def peak_bytes_of_refusal(read):
    tracemalloc.start()
    try:
        with pytest.raises(BadInputError, match=r"limit|over \d+ MB"):
            read()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("states_its_size", [True, False])
def test_a_block_that_unpacks_to_256_mb_is_refused_unread(tmp_path, states_its_size):
    packer = zstandard.ZstdCompressor(level=1).compressobj(2**28 if states_its_size else -1)
    payload = b"".join(packer.compress(bytes(2**20)) for _ in range(256)) + packer.flush()
    fields = struct.pack("<4s4sQIII", b"\xf7JFB", b"HEAD", 0, 0, len(payload), zlib.crc32(payload))
    path = tmp_path / "bomb.jfr"
    path.write_bytes(SIGNATURE + fields + struct.pack("<I", zlib.crc32(fields)) + payload)
    assert peak_bytes_of_refusal(lambda: Recording(path)) < 2**20


def test_a_table_that_claims_a_million_rows_is_refused_unread(tmp_path):
    def inflate(block):
        if block.kind == BlockKind.STATE:
            block.document["players"] = [10**6, bytes(len(block.document["players"][1]))]
        return block

    recording = Recording(rewrite(VERSION_1, tmp_path / "bomb.jfr", inflate))
    assert peak_bytes_of_refusal(lambda: recording.chunk(0)) < 2**20


def test_notes_without_end_are_refused(tmp_path):
    said = ["said", {"tick": 1, "seat": 0, "name": "", "text": " " * 10**6, "team_only": False}]
    data = rewrite(
        VERSION_1,
        tmp_path / "one.jfr",
        lambda block: block._replace(document=[said]) if block.kind == BlockKind.NOTES else block,
    ).read_bytes()
    location = next(
        p for p in Recording(tmp_path / "one.jfr").locations if p.kind == BlockKind.NOTES
    )
    (tmp_path / "many.jfr").write_bytes(data + data[location.start : location.end] * 5000)
    assert peak_bytes_of_refusal(lambda: Recording(tmp_path / "many.jfr").notes) < 2**24


def test_blocks_and_notes_that_a_later_release_adds_are_passed_over(tmp_path):
    def extend(block):
        if block.kind == BlockKind.NOTES:
            known = [[kind, fields | {"mood": 1}] for kind, fields in block.document]
            return block._replace(document=[["weather", {"tick": 1}], *known])
        return block._replace(kind=b"NEW!") if block.kind == BlockKind.PROOF else block

    later, now = Recording(rewrite(VERSION_1, tmp_path / "later.jfr", extend)), Recording(VERSION_1)
    assert (later.notes, later.ticks, later.defect) == (now.notes, now.ticks, None)


def test_times_read_as_they_are_written():
    assert [parse_timestamp(text) for text in ("7.5", format_timestamp(754), "1:00:01")] == [
        7.5,
        754,
        3601,
    ]
    with pytest.raises(BadInputError, match="MINUTES:SECONDS"):
        parse_timestamp("soon")
