"""Awards from real play: a server, a poor link, and the events that a client's frames are given."""

import math

import pytest

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.awards import Awards
from jetfall.netbench.links import Link
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, EventKind, Mode
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.arenas import MIDDLE_M as M
from tests.support.scenarios import UNPROTECTED, ServerLog, aim_at, enter, network, place

LINK = Link.of(200, 20, 2)
ONE_HIT = {"impulse.damage": 5, "lance.damage": 5}


class Earned(list):
    """The awards that this player's window would show."""

    def __init__(self, peer):
        self._awards, self._seen = Awards(), 0
        peer.draw_frames(60, self._draw)

    def _draw(self, peer, scene):
        core = peer.core
        view = MatchView(scene, core.game_map, core.match_client.arena, "", core.roster, {}, {})
        fresh, self._seen = events_since(scene.events, self._seen), scene.events.count
        self += self._awards.earned(fresh, view)

    @property
    def titles(self):
        return [award.title for award in self]

    def number_in(self, title):
        (detail,) = (award.detail for award in self if award.title == title)
        return float(detail.split()[0])


def duel(tuning, **settings):
    net = network(tuning=tuning, **settings)
    ada, bo = enter(net, "Ada", LINK), enter(net, "Bo")
    place(net, ada, M - 60, M + 100)
    net.run(1)
    return net, ada, bo, Earned(ada)


def shoot(net, ada, victim, weapon=Weapon.IMPULSE):
    ada.controls.weapon = weapon
    net.run(1)
    aim_at(ada, ada.scene, victim.on_server.pawn.body.position + Vec3(0, 0, 0.8))
    ada.controls.buttons = Button.FIRE
    net.run(0.1)
    ada.controls.buttons = 0


def hover(net, peer, height_m):
    place(net, peer, M, M + 100, height_m)
    net.world.tuning.movement.gravity = 0.0  # the shooter stands still, so need not know


def test_a_mid_air_gives_the_length_of_the_shot_however_the_shooter_moves_on():
    net, ada, bo, earned = duel(UNPROTECTED | {"impulse.speed": 40})
    hover(net, bo, 30)
    shoot(net, ada, bo)
    ada.controls.forward = -1
    net.run(3)
    assert earned.number_in("Mid-air") == pytest.approx(math.hypot(60, 29), abs=1.5)


@pytest.mark.parametrize("tuning", [UNPROTECTED, {"match.protection": 30}])
def test_a_direct_hit_on_the_ground_or_for_no_damage_is_no_mid_air(tuning):
    net, ada, bo, earned = duel(tuning)
    log = ServerLog(net)
    hover(net, bo, 0 if tuning is UNPROTECTED else 30)
    shoot(net, ada, bo)
    net.run(2)
    assert ([blast.target for blast in log.of(EventKind.BLAST)], earned) == ([bo.seat], [])


def test_a_mid_air_that_kills_the_rabbit_earns_both_awards():
    net, ada, bo, earned = duel(
        UNPROTECTED | ONE_HIT | {"rabbit.head_start": 0}, modes=(Mode.RABBIT,)
    )
    place(net, bo, *net.world.centre)
    net.run(0.3)
    hover(net, bo, 30)
    shoot(net, ada, bo)
    net.run(2)
    assert sorted(earned.titles) == ["Carrier kill", "Mid-air"]


def test_three_kills_are_a_streak_and_one_was_the_carrier():
    net, ada, bo, earned = duel(UNPROTECTED | ONE_HIT | {"match.respawn": 0.5})
    for has_flag in (False, False, True):
        if has_flag:
            place(net, bo, *net.world.match_state.flags[0].position)
            net.run(0.3)
        place(net, bo, M, M + 100)
        shoot(net, ada, bo, Weapon.LANCE)
        net.run(1.5)
    assert earned == [("Carrier kill", "Bo"), ("Streak", "3 kills")]


def glide_through(net, peer, stand, speed):
    """Eastward, from 30 m before it."""
    peer.controls.buttons = Button.JUMP
    net.run(1)
    place(net, peer, stand[0] - 30, stand[1])
    net.run(TICK_S)
    peer.on_server.pawn.body.velocity = Vec3(speed, 0.0, 0.0)


@pytest.mark.parametrize(("speed", "awards"), [(42.0, [("Fast grab", "42 m/s")]), (38.0, [])])
def test_a_grab_is_judged_by_the_speed_at_the_flag_not_when_the_news_comes(speed, awards):
    def brake_at_the_flag(peer, scene):
        if scene.own.body.position.x > stand[0] and scene.own.body.velocity.x > 0:
            peer.controls.buttons = 0

    net, ada, _, earned = duel({})
    stand = ada.core.game_map.bases[1].stand
    glide_through(net, ada, stand, speed)
    ada.player = brake_at_the_flag
    net.run(2)
    assert (net.world.match_state.flags[1].carrier, earned) == (ada.seat, awards)


@pytest.mark.parametrize(("speed", "is_quick"), [(100.0, True), (24.0, False)])
def test_a_quick_capture_gives_the_servers_time(speed, is_quick):
    net, ada, _, earned = duel({})
    log, (home, away) = ServerLog(net), (Vec3(*base.stand) for base in ada.core.game_map.bases)
    ada.controls.buttons = Button.JUMP
    place(net, ada, *away)
    net.run(1)
    ada.on_server.pawn.body.velocity = (home - away) * (speed / math.dist(home, away))
    net.run_until(lambda: log.of(EventKind.FLAG_CAPTURED), 60)
    net.run(0.5)
    ticks = log.of(EventKind.FLAG_CAPTURED)[0].tick - log.of(EventKind.FLAG_TAKEN)[0].tick
    assert earned == [("Quick capture", f"{ticks * TICK_S:.1f} s")] * is_quick
