import pytest

from jetfall.client.view.hud.awards import Awards
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState, Mode
from jetfall.shared.sim.state import Event
from tests.support.arenas import MIDDLE_M
from tests.unit.client.view.helpers import view_of


def kill(victim):
    return Event(kind=EventKind.KILL, actor=0, target=victim)


@pytest.fixture
def view():
    return view_of(Mode.CTF, Ada=0, Enemy=0, Teammate=0)


@pytest.mark.parametrize(
    ("target", "height_m", "awards"),
    [(1, 30.0, [("Mid-air", "50 m")]), (1, 2.0, []), (2, 30.0, []), (NOBODY, 30.0, [])],
)
def test_a_mid_air_is_a_direct_hit_on_an_enemy_high_above_the_ground(
    view, target, height_m, awards
):
    at = Vec3(MIDDLE_M + 40, MIDDLE_M, height_m)
    blast = Event(kind=EventKind.BLAST, actor=0, target=target, position=at)
    hit = Event(kind=EventKind.HIT, actor=0, target=target, amount=0.5)
    assert list(Awards().earned([blast, hit], view)) == awards


def test_a_streak_counts_enemies_in_one_life(view):
    awards = Awards()
    earned = awards.earned([kill(victim) for victim in (1, 2, 0, 1, 1, 1, 1, 1)], view)
    assert [award.detail for award in earned] == ["3 kills", "5 kills"]
    view.scene.own.life += 1
    assert [award.detail for award in awards.earned([kill(1)] * 4, view)] == ["3 kills"]


@pytest.mark.parametrize("mode", [Mode.CTF, Mode.RABBIT])
def test_a_carrier_kill(mode):
    drop = Event(kind=EventKind.FLAG_DROPPED, actor=1, detail=DropReason.KILLED)
    earned = Awards().earned([drop, kill(1)], view_of(mode, Ada=0, Bo=0))
    assert list(earned) == [("Carrier kill", "Bo")]


@pytest.mark.parametrize(
    ("taken_from", "speed", "ticks", "awards"),
    [
        (FlagState.HOME, 55.0, 1000, [("Fast grab", "55 m/s"), ("Quick capture", "32.0 s")]),
        (FlagState.HOME, 20.0, 2000, []),
        (FlagState.DROPPED, 55.0, 100, []),
    ],
)
def test_a_run_from_the_stand_earns_awards_by_its_speed(view, taken_from, speed, ticks, awards):
    view.scene.own.body.velocity = Vec3(speed, 0.0, 0.0)
    grab = Event(kind=EventKind.FLAG_TAKEN, actor=0, target=1, detail=taken_from, tick=500)
    capture = Event(kind=EventKind.FLAG_CAPTURED, actor=0, target=1, tick=500 + ticks)
    assert list(Awards().earned([grab, capture], view)) == awards
