import pytest

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import TEAM_COLOURS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import EventKind, FlagState, Mode
from jetfall.shared.sim.state import Event
from jetfall.shared.wire.messages import RosterRow, ScoreRow
from tests.support.arenas import MIDDLE_M, made_up_map
from tests.unit.shared.sim.rig import Game

RED, BLUE = TEAM_COLOURS


def view_of(mode, **scores):
    """From seat 0, in the middle of the map. Seats alternate between the teams."""
    world = Game(mode=mode).world
    scene = Scene(standing=world.match_state, tuning=world.tuning, own_tick=1000.0)
    scene.own.alive, scene.own.body.position = True, Vec3(MIDDLE_M, MIDDLE_M, 0.0)
    roster = {seat: RosterRow(seat, name, seat % 2, False) for seat, name in enumerate(scores)}
    rows = {seat: ScoreRow(seat, score) for seat, score in enumerate(scores.values())}
    return MatchView(scene, made_up_map(), None, "", roster, rows, {})


def test_in_rabbit_colours_follow_the_flag_and_not_the_roster():
    view = view_of(Mode.RABBIT, Ada=0, Bo=0, Cy=0)
    kill = Event(kind=EventKind.KILL, actor=1, target=0)
    assert hud_of(view.scene).victim_colour(kill, view) == BLUE
    flag = view.scene.standing.flags[0]
    flag.state, flag.carrier = FlagState.CARRIED, 2
    assert [player_label(view, seat).colour for seat in range(3)] == [RED, RED, BLUE]


@pytest.mark.parametrize(("third", "result"), [(5, "Bo wins"), (9, "A draw")])
def test_rabbit_ranks_everybody_together(third, result):
    view = view_of(Mode.RABBIT, Ada=1, Bo=9, Cy=third)
    (table,) = hud_of(view.scene).tables(view)
    assert [row.name for row in table.rows] == ["Bo", "Cy", "Ada"]
    assert hud_of(view.scene).result(view)[0] == result


@pytest.mark.parametrize(("more", "result"), [({}, "Bo wins"), ({"Cy": 0}, "Blue wins")])
def test_a_duel_is_won_by_name(more, result):
    view = view_of(Mode.DEATHMATCH, Ada=0, Bo=0, **more)
    view.scene.standing.scores[1] = 3
    assert hud_of(view.scene).result(view)[0] == result


@pytest.mark.parametrize(
    ("mode", "near", "far"),
    [(Mode.CTF, 2, 2), (Mode.DEATHMATCH, 0, 1), (Mode.RABBIT, 1, 1), (Mode.CUSTOM, 0, 0)],
)
def test_each_mode_marks_only_its_own_objectives(mode, near, far):
    view = view_of(mode, Ada=0)
    hud = hud_of(view.scene)
    assert (len(hud.markers(view)), hud.throw_hint(view.scene)) == (near, "")
    view.scene.own.body.position = Vec3(100.0, MIDDLE_M, 0.0)
    assert len(hud.markers(view)) == far
    assert ("Redeploy" in hud.throw_hint(view.scene)) == (mode == Mode.RABBIT)
