import pytest

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.modes.ctf import CtfHud
from jetfall.client.view.hud.modes.rabbit import RabbitHud
from jetfall.client.view.world.boundary import walls_near
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.state import Event
from tests.unit.shared.maps.helpers import small_map

AREA = (100.0, 200.0, 1100.0, 1000.0)


def view_of(at, velocity=(0, 0, 0), carrier=0):
    scene = Scene(seat=0)
    scene.own.body.position, scene.own.body.velocity = Vec3(*at), Vec3(*velocity)
    scene.standing.flags[0].carrier, scene.standing.flags[1].carrier = NOBODY, carrier
    return MatchView(scene, small_map(area=AREA), None, "", {}, {}, {})


@pytest.mark.parametrize("hud", [CtfHud(), RabbitHud()])
@pytest.mark.parametrize(
    ("at", "velocity", "carrier", "is_warned"),
    [
        ((600, 600, 0), (60, 0, 0), 0, False),
        ((980, 600, 0), (60, 0, 0), 0, True),
        ((980, 600, 0), (-60, 0, 0), 0, False),
        ((600, 210, 0), (0, 0, 0), 0, True),
        ((600, 210, 0), (0, 0, 0), 1, False),
    ],
)
def test_only_a_carrier_near_the_edge_or_heading_for_it_is_warned(
    hud, at, velocity, carrier, is_warned
):
    assert ("Turn back" in hud.warning(view_of(at, velocity, carrier))) == is_warned


def test_a_drop_at_the_edge_gives_its_reason_and_no_other_drop_does():
    def detail(reason):
        event = Event(kind=EventKind.FLAG_DROPPED, actor=0, target=1, detail=reason)
        return CtfHud().announce_flag(event, view_of((0, 0, 0))).detail

    assert detail(DropReason.OUT_OF_AREA) == "You left the play area"
    assert "play area" not in detail(DropReason.KILLED)


def test_walls_are_drawn_near_the_eye_sooner_for_a_carrier_and_never_without_a_flag():
    def walls(scene, x, y):
        return list(walls_near(scene, AREA, Vec3(x, y, 0.0)))

    carrying, other = (view_of((0, 0, 0), carrier=seat).scene for seat in (0, 1))
    assert not walls(carrying, 600, 600) and not walls(other, 220, 600)
    assert [each["wall"] for each in walls(carrying, 220, 600)] == [(100, 600, 0, 1)]
    assert [each["span"][1] for each in walls(other, 1090, 980)] == [20, 10]  # to the corner
    for flag in other.standing.flags:
        flag.state = FlagState.ABSENT
    assert not walls(other, 1090, 980)
