"""Recordings that release 0.1.0 made, against what that release read from them."""

import json
from pathlib import Path

import pytest

from jetfall.client.sources.playback import Playback
from jetfall.server.reports import tables
from jetfall.server.reports.export import write_tables
from jetfall.server.reports.rendering import render_page
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.compiled.source_digest import rules_digest
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from tests.support.readings import reading_of

FOLDER = Path(__file__).parents[3] / "fixtures" / "release-0.1.0"
READINGS = json.loads((FOLDER / "readings.json").read_text())
CHAT = ["Two minutes", "watching", "on my way", "héllo 🚀"]


@pytest.mark.parametrize("name", READINGS)
def test_every_value_reads_the_same(name):
    now, then = reading_of(FOLDER / name), READINGS[name]
    assert now["flaw"] is None
    assert now == then


def test_the_report_has_the_same_facts(tmp_path):
    report = ReportData()
    for name in READINGS:
        report.add(FOLDER / name)
    match = report.matches[0]
    assert (match.summary.variants, match.summary.people) == ("A, B, No variant", 2)
    assert [each.summary.played_s for each in report.matches] == pytest.approx([14.016, 1.376])
    assert [(kill.time_s, kill.victim, kill.weapon) for kill in match.kills] == [
        (12.032, "Zoé", "Impact"),
        (14.688, "Alder", "Impact"),
    ]
    assert [use.shots for use in tables.weapons(report)][:6] == [6, 2, 3, 2, 4, 2]
    assert [(mark.variant, mark.player, mark.note) for mark in match.annotations.bookmarks] == [
        ("A", "Zoé", "floaty"),
        ("B", "玩家", ""),
    ]
    assert [(each.player, each.stars) for each in report.ratings] == [
        ("Zoé", 4),
        ("玩家", 2),
    ]
    assert "floaty" in render_page(report)
    write_tables(report, tmp_path)
    assert "héllo 🚀" in (tmp_path / "chat.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("name", "chat", "variants"),
    [("match-1.jfr", CHAT, {"A", "B", None}), ("match-2.jfr", [], {None})],
)
def test_they_replay_to_the_end(name, chat, variants):
    playback, seen = Playback(Recording(FOLDER / name)), set()
    while not playback.has_ended:
        playback.seat = min(playback.roster)
        playback.advance(0.05)
        seen.add(playback.variant)
    assert ([line.text for line in playback.inbox], seen) == (chat, variants)
    assert "Zoé" in [row.name for row in playback.roster.values()]


@pytest.mark.parametrize("name", READINGS)
def test_they_verify_or_say_that_the_rules_have_changed(name):
    with Recording(FOLDER / name) as recording:
        ticks, fault = verify(recording)
        if fault is None:
            assert ticks == recording.ticks
        else:
            assert recording.header.rules != rules_digest()
            assert "Jetfall 0.1.0" in fault and "only the same rules can verify it" in fault
