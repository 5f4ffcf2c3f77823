"""Files whose heads name other words and columns than this release writes."""

from collections import Counter

import numpy as np
import pytest

from jetfall.client.sources.playback import Playback
from jetfall.server.reports import tables
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.blocks import BlockKind
from jetfall.shared.recording.column_codec import encode_grid
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import KINDS
from jetfall.shared.recording.tables import read_grids
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.recordings import rewrite
from tests.unit.shared.recording.test_released import FOLDER

RELEASED = FOLDER / "match-1.jfr"


def renamed(document, names):
    if isinstance(document, dict):
        return {names.get(key, key): renamed(each, names) for key, each in document.items()}
    if isinstance(document, list):
        return [renamed(each, names) for each in document]
    return names.get(document, document)


def with_names(tmp_path, names, **fields):
    def change(block):
        is_head = block.kind == BlockKind.HEAD
        return (
            block._replace(document=renamed(block.document, names) | fields) if is_head else block
        )

    return rewrite(RELEASED, tmp_path / "renamed.jfr", change)


def column(path, table, name):
    with Recording(path) as recording:
        return np.concatenate([getattr(chunk, table)[name] for chunk in recording.chunks()])


def shots(path):
    report = ReportData()
    report.add(path)
    return {use.weapon: use.shots for use in tables.weapons(report)}


def replayed(path):
    playback = Playback(Recording(path))
    while not playback.has_ended:
        playback.seat = min(playback.roster)
        playback.advance(0.05)
    return Counter((event.kind, event.detail) for event in events_since(playback.scene.events, 0))


def test_numbers_mean_the_words_that_the_file_lists(tmp_path):
    path = with_names(tmp_path, {"impulse": "mortar", "mortar": "impulse"})
    before = shots(RELEASED)
    swapped = {"Mortar": before["Impulse Launcher"], "Impulse Launcher": before["Mortar"]}
    assert shots(path) == before | swapped != before
    carried, now = (column(each, "players", "carried") for each in (RELEASED, path))
    assert np.array_equal(now >> Weapon.MORTAR & 1, carried >> Weapon.IMPULSE & 1)


def test_an_unknown_weapon_reports_by_its_name_and_replays_as_one_of_its_kind(tmp_path):
    path = with_names(tmp_path, {"shock": "arc_gun"}, weapon_kinds={"arc_gun": "hitscan"})
    before = shots(RELEASED)
    assert shots(path) == before | {"Shock Lance": 0, "Arc Gun": before["Shock Lance"]}
    expected = replayed(RELEASED)
    expected[EventKind.BEAM, Weapon.LANCE] += expected.pop((EventKind.BEAM, Weapon.SHOCK))
    assert replayed(path) == expected


def test_an_unknown_kind_of_event_is_passed_over(tmp_path):
    kinds = column(RELEASED, "events", "kind")
    left = column(with_names(tmp_path, {"beam": "taunt"}), "events", "kind")
    assert np.array_equal(left, kinds[kinds != KINDS.index("beam")]) and len(left) < len(kinds)


def test_a_missing_ammo_column_reads_as_0_and_an_unknown_one_is_passed_over(tmp_path):
    path = with_names(tmp_path, {"ammo_impulse": "ammo_flak"})
    assert column(RELEASED, "players", "ammo_impulse").any()
    assert not column(path, "players", "ammo_impulse").any()
    assert "ammo_flak" not in Recording(path).chunk(0).players


def test_columns_may_come_in_any_order(tmp_path):
    layout = Recording(RELEASED).header.tables

    def reverse(block):
        if block.kind == BlockKind.HEAD:
            block.document["tables"] = {table: each[::-1] for table, each in layout.items()}
        if block.kind != BlockKind.STATE:
            return block
        shapes, blob = {}, b""
        for table, grid in read_grids(block, layout).items():
            twice = np.array([each.order == 2 for each in layout[table]])
            shapes[table], part = encode_grid(grid[::-1].copy(), twice[::-1])
            blob += part
        return block._replace(document=shapes, blob=blob)

    assert shots(rewrite(RELEASED, tmp_path / "reversed.jfr", reverse)) == shots(RELEASED)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"bulwark": "titan"}, "`titan`, which this release does not have"),
        ({"health": "armour"}, "players has no column health"),
        ({"health": "energy"}, "players names a column twice"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, names, cause):
    with pytest.raises(BadInputError, match=cause):
        column(with_names(tmp_path, names), "players", "x")
