import pytest

from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import TEAM_COLOURS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import EventKind, FlagState, Mode
from jetfall.shared.sim.state import Event
from tests.support.arenas import MIDDLE_M
from tests.unit.client.view.helpers import view_of

RED, BLUE = TEAM_COLOURS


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
