from collections import Counter
from types import SimpleNamespace

import pytest

from jetfall.client.view.hud.announcer import Announcer
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind, Mode, Phase
from jetfall.shared.sim.state import Event
from jetfall.shared.wire.messages import RosterRow
from tests.unit.client.view.helpers import Played, view_of


class Watched:
    def __init__(self, view):
        self.view, self.said, self.played = view, [], Played()
        self.feed = SimpleNamespace(
            now=0.0,
            award_counts=Counter(),
            show_banner=lambda heading, detail="", colour=None: self.said.append(heading),
            add_notice=lambda who, text: self.said.append(f"{who.name} {text}"),
        )
        self.announcer = Announcer(self.feed, self.played)

    def run(self, phase, seconds):
        self.view.scene.standing.phase = phase
        for _ in range(round(seconds / TICK_S)):
            self.view.scene.tick += 1
            self.feed.now += TICK_S
            self.announcer.update(self.view)


def test_a_match_is_counted_in_and_its_result_is_kept():
    watched = Watched(view := view_of(Mode.CTF, Ada=2, Bo=7))
    view.scene.standing.phase_end_tick = round(5 / TICK_S)
    watched.run(Phase.WARM_UP, 5)
    for scores in ((3, 1), (0, 2), (4, 2)):
        watched.run(Phase.PLAYING, 1)
        watched.run(Phase.OVER, 1)
        view.scene.standing.scores[0], view.scene.standing.scores[1] = scores  # they came late
        watched.run(Phase.OVER, 1)
    assert watched.said == ["You are on Red", *(f"Match starts in {n}" for n in "321"), "Go"]
    assert watched.played == [*["countdown"] * 3, "match_start"]
    assert watched.announcer.summary(view) == (
        "Best player: Bo",
        "Your matches here: 2 won, 1 lost",
        "You: place 2 of 2, top speed 0 m/s",
    )


def test_the_players_own_figures_are_of_this_match_alone():
    watched = Watched(view := view_of(Mode.CTF, Ada=9, Bo=7))
    for phase, speed in ((Phase.WARM_UP, 90.0), (Phase.PLAYING, 61.0), (Phase.OVER, 80.0)):
        view.scene.own.body.velocity = Vec3(speed, 0.0, 0.0)
        watched.run(phase, 1)
        watched.feed.award_counts["Mid-air"] += 1
    figures = "You: place 1 of 2, top speed 61 m/s. Awards: Mid-air (2)"
    assert watched.announcer.summary(view)[2] == figures


def test_overtime_and_the_edge_are_each_announced_once():
    watched = Watched(view := view_of(Mode.CTF, Ada=0, Bo=0))
    view.scene.standing.overtime, view.scene.standing.flags[1].carrier = True, 0
    watched.run(Phase.PLAYING, 1)
    view.scene.own.body.position = Vec3(*view.game_map.area[:2], 0.0)
    watched.run(Phase.PLAYING, 5)
    assert (watched.said[1:], watched.played) == (["Overtime"], ["overtime", "warning"])


def test_people_are_announced_but_not_bots_or_a_reseating():
    watched = Watched(view := view_of(Mode.RABBIT, Ada=0, Bo=0))
    watched.run(Phase.PLAYING, 2)
    bo = view.roster.pop(1)
    watched.run(Phase.PLAYING, 0.4)
    view.roster.update({1: bo, 2: RosterRow(2, "Cy", 0, False), 3: RosterRow(3, "Bot", 1, True)})
    watched.run(Phase.PLAYING, 2)
    del view.roster[1], view.roster[3]
    watched.run(Phase.PLAYING, 2)
    assert watched.said == ["Cy joined the match", "Bo left the match"]


@pytest.mark.parametrize(
    ("seat", "headings"),
    [
        (0, ["Your flag taken", "The enemy scores"]),
        (1, ["Enemy flag taken", "Your team scores"]),
        (NOBODY, ["Red flag taken", "Blue scores"]),
    ],
)
def test_flag_news_is_told_from_the_players_side(seat, headings):
    view = view_of(Mode.CTF, Ada=0, Bo=0)
    view.scene.seat, kinds = seat, (EventKind.FLAG_TAKEN, EventKind.FLAG_CAPTURED)
    events = [Event(kind=kind, actor=1, target=0) for kind in kinds]
    assert [hud_of(view.scene).announce_flag(each, view).heading for each in events] == headings
