import csv
from itertools import product

import pytest

from jetfall.server.core.observer import Observer
from jetfall.server.reports import links, tables
from jetfall.server.reports.export import write_tables
from jetfall.server.reports.findings.samples import group_sums
from jetfall.server.reports.match_context import VariantLabels
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.rows import FRAMES
from jetfall.shared.sim.enums import Button, Phase
from jetfall.shared.sim.match import StartPhase, Teleport
from tests.support.recordings import FORMULA_CHAT, FORMULA_NAME, MARKUP_NAME, VERSION_1, Recorded


def study(*paths):
    report = ReportData()
    for path in paths:
        report.add(path)
    return report


class Odometer(Observer):
    def __init__(self, world):
        self.world, self.speeds = world, []

    def on_tick(self, commands):
        if (pawn := self.world.players[0].pawn).alive:
            self.speeds.append(sum(part**2 for part in pawn.body.velocity) ** 0.5)


def test_metrics_agree_with_the_servers_own_tallies(tmp_path):
    net = Recorded(tmp_path, bots=16)
    net.game.observers.append(odometer := Odometer(net.world))
    net.game.observe_ticks(odometer)
    net.run(120)
    report = study(*net.finish())
    rows = {row.name: row for row in tables.players(report)}
    tallies = {m.name: net.world.players[m.seat].tally for m in net.game.roster.members.values()}
    for name, tally in tallies.items():
        for field in ("kills", "deaths", "grabs", "captures", "returns", "damage"):
            assert getattr(rows[name], field) == pytest.approx(getattr(tally, field), abs=0.02)
    weapons = tables.weapons(report)
    assert sum(row.shots for row in weapons) == sum(tally.shots for tally in tallies.values())
    assert sum(row.kills for row in tables.frames(report)) == sum(w.kills for w in weapons) > 0
    mean_speed = sum(odometer.speeds) / len(odometer.speeds)
    assert rows[net.game.roster.members[0].name].speed_mean == pytest.approx(mean_speed, abs=0.05)


def test_each_way_that_a_carry_ends_is_told(tmp_path):
    net = Recorded(tmp_path)
    peer, _ = net.enter("Ada"), net.enter("Bo")
    home, theirs = (base.stand for base in net.game.stage.game_map.bases)

    def go(place):
        net.game.match.apply(Teleport(peer.seat, tuple(place)))
        net.run(1)

    go(theirs), go(home)
    go(theirs), go((theirs[0], theirs[1], theirs[2] + 300))
    peer.controls.buttons = Button.THROW
    net.run(0.5)
    net.game.match.apply(StartPhase(Phase.PLAYING))
    net.run(0.5)
    go(theirs)
    net.game.match.apply(StartPhase(Phase.OVER))
    net.run(0.5)
    net.game.match.apply(StartPhase(Phase.PLAYING))
    net.run(0.5)
    go(theirs)
    peer.leave()
    net.run(0.5)
    [match] = study(*net.finish()).matches
    assert [c.ending for c in match.carries] == ["captured", "thrown", "match_ended", "left"]
    assert {(c.carrier, c.is_bot, c.taken_from) for c in match.carries} == {("Ada", False, "home")}
    assert match.carries[0].duration_s == pytest.approx(1, abs=2 * TICK_S)


def test_variants_links_and_ratings_of_a_playtest():
    report = study(VERSION_1)
    played_s = report.matches[0].played_s
    assert sum(played_s.values()) == pytest.approx(8, abs=0.1) and played_s["A"] > played_s["B"] > 0
    assert [(each.variant, each.stars) for each in report.ratings] == [("A", 4), ("A", 2)]
    assert [mark.variant for mark in report.bookmarks] == ["A"]
    assert [report.variants.values[v]["strider.lateral_jet_control"] for v in "AB"] == [1.1, 1]
    trips = {row.player: row.rtt_median_ms for row in links.link_qualities(report.readings)}
    assert trips == pytest.approx({MARKUP_NAME: 40, FORMULA_NAME: 160}, rel=0.15)


def test_one_name_with_other_values_is_another_variant():
    variants = VariantLabels()
    labels = [variants.label("A", {"x": 1}, changes) for changes in ({}, {"x": 2}, {"x": 1})]
    assert labels == ["A", "A (2)", "A"]


def test_no_csv_cell_is_a_formula_or_holds_an_escape(tmp_path):
    write_tables(study(VERSION_1), tmp_path)
    texts = set()
    for path in tmp_path.glob("*.csv"):
        with path.open(newline="", encoding="utf-8-sig") as file:
            texts |= {cell for row in csv.reader(file) for cell in row}
    assert {f"'{FORMULA_NAME}", f"'{FORMULA_CHAT}", MARKUP_NAME} <= texts
    assert not [text for text in texts if text.startswith(("=", "+", "@")) or "\x1b" in text]


def test_the_frames_of_people_and_of_bots_each_add_up_to_their_own_time():
    groups = group_sums(study(VERSION_1))
    for key in product("AB", ("People", "Bots")):
        by_frame = (groups[key].total(f"alive_s {frame}") for frame in FRAMES)
        assert sum(by_frame) == pytest.approx(groups[key].total("alive_s"))
