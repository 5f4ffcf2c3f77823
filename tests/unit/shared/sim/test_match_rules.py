"""Loadouts, stations, spotting, phases and seats."""

import pytest
from pytest import approx

from jetfall.shared.sim.enums import Button, EventKind, FlagState, Frame, Phase
from jetfall.shared.sim.match import Outfit, Seat, StartPhase, Vacate
from jetfall.shared.sim.state import Player
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.support.arenas import STANDS
from tests.unit.shared.sim.helpers import FLAT, Game, M, angle, ticks

IMPULSE, CANNON, LANCE, SHOCK, GRENADE, MORTAR = Weapon


def carried(actor):
    return {weapon for weapon in Weapon if actor.arms.carried >> weapon & 1}


def station(team):
    return FLAT.bases[team].stations[0].x, FLAT.bases[team].stations[0].y


def capture(game, runner):
    for stand in reversed(STANDS):
        runner.put(*stand)
        game.run(1)


@pytest.mark.parametrize(
    ("frame", "asked", "given"),
    [
        (Frame.STRIDER, MORTAR, {IMPULSE, CANNON, LANCE}),
        (Frame.STRIDER, SHOCK, {IMPULSE, CANNON, SHOCK}),
        (Frame.RANGER, LANCE, {IMPULSE, CANNON, GRENADE, SHOCK}),
        (Frame.RANGER, MORTAR, {IMPULSE, CANNON, GRENADE, SHOCK}),
        (Frame.BULWARK, LANCE, {IMPULSE, CANNON, GRENADE, SHOCK, MORTAR}),
    ],
)
def test_a_frame_fills_its_slots_with_weapons_that_it_may_carry(frame, asked, given):
    assert carried(Game().join(frame=frame, weapon=asked)) == given


@pytest.mark.parametrize(("owner", "serves"), [(0, True), (1, False)])
def test_ones_own_station_repairs_rearms_and_changes_frame_and_weapons(owner, serves):
    game = Game()
    player = game.join(weapon=LANCE)
    player.pawn.health, player.arms.ammo[IMPULSE] = 0.125, 0
    game.apply(Outfit(player.seat, Frame.BULWARK, 1 << MORTAR))
    game.run(5)
    assert player.frame == Frame.STRIDER
    player.put(*station(owner))
    game.run(ticks(3))
    state = (player.frame, player.health, player.arms.ammo[IMPULSE], player.arms.weapon)
    assert state == approx((2, 1.32, 15, IMPULSE) if serves else (0, 0.125, 0, LANCE), abs=1e-3)
    assert (MORTAR in carried(player), len(game.events(EventKind.REFIT))) == (serves, serves)


@pytest.mark.parametrize(("east_m", "serves"), [(2.8, False), (-2.8, True)])
def test_a_station_does_not_serve_through_a_wall(east_m, serves):
    x, y = station(0)
    game = Game(arena=arenas.flat(arenas.box(x + 1.5, y, 0.4, 10, 4)))
    player = game.join()
    player.arms.ammo[IMPULSE] = 0
    player.put(x + east_m, y)
    game.run(2)
    assert bool(player.arms.ammo[IMPULSE]) == serves


def test_a_lighter_frame_keeps_none_of_the_heavier_ones_health_or_energy():
    game = Game()
    player = game.join(frame=Frame.BULWARK)
    game.apply(Outfit(player.seat, Frame.STRIDER, 0))
    player.put(*station(0))
    game.run(1)
    assert (player.health, player.energy) == approx((0.66, 60), abs=1e-3)


def test_the_spot_key_marks_the_enemy_nearest_the_crosshair_for_5_s():
    game = Game()
    spotter, mate = game.join(), game.join(M + 50)
    aside, ahead = game.join(M + 100, M + 10, team=1), game.join(M + 300, team=1)
    spotter.tap(Button.SPOT)
    assert ahead.marked_until - game.world.tick == ticks(5) - 1
    assert (aside.marked_until, mate.marked_until) == (0, 0)


@pytest.mark.parametrize(
    ("place", "marked"),
    [((400, M), True), ((400, M + 90), False), ((800, M), False), ((400, M - 20), False)],
    ids=["in view", "off the crosshair", "too far", "behind a wall"],
)
def test_only_an_enemy_in_view_is_marked(place, marked):
    game = Game(arenas.flat(arenas.box(390, M - 20, 1, 10, 10)))
    spotter, _ = game.join(100), game.join(*place, team=1)
    spotter.tap(Button.SPOT)
    assert len(game.events(EventKind.SPOT)) == marked


def test_warm_up_gives_way_to_a_fresh_match():
    game = Game()
    game.apply(StartPhase(Phase.WARM_UP))
    runner, match_state = game.join(), game.world.match_state
    capture(game, runner)
    runner.put(*STANDS[1]).tap(Button.FIRE, pitch=angle(80))
    assert game.run_until(lambda: match_state.phase == Phase.PLAYING) == ticks(10) - 3
    assert (list(match_state.captures), match_state.flags[1].state) == ([0, 0], FlagState.HOME)
    assert (runner.alive, runner.life, any(bytes(runner.tally))) == (True, 2, False)


@pytest.mark.parametrize("limit_applies", [True, False])
def test_five_captures_end_a_match_unless_its_length_is_fixed(limit_applies):
    game = Game()
    game.world.score_limit_applies = limit_applies
    runner = game.join()
    for _ in range(7):
        capture(game, runner)
    outcome = (game.world.match_state.captures[0], game.world.match_state.phase)
    assert outcome == ((5, Phase.OVER) if limit_applies else (7, Phase.PLAYING))


def test_twenty_minutes_end_a_match():
    game = Game()
    match_state = game.world.match_state
    assert game.run_until(lambda: match_state.phase == Phase.OVER, 40000) == ticks(20 * 60) + 1


def test_a_vacated_seat_leaves_no_shot_score_or_claim_to_an_assist():
    game = Game()
    leaver, victim = game.join(weapon=LANCE), game.join(M + 50, team=1)
    killer = game.join(M + 90, weapon=LANCE)
    leaver.shoot(victim.eye)
    leaver.hold(Button.FIRE, weapon=IMPULSE)
    game.run_until(lambda: leaver.projectiles.count)
    game.apply(Vacate(leaver.seat))
    blank = Player()
    blank.pawn.life, blank.pawn.pushes = leaver.life, leaver.pushes
    assert bytes(leaver.player) == bytes(blank)

    newcomer = game.join(M - 100)
    game.run(ticks(1))
    killer.shoot(victim.eye)
    assert (newcomer.seat, killer.tally.kills) == (leaver.seat, 1)
    assert not any(bytes(newcomer.tally))
    assert not game.events(EventKind.BLAST)


def test_an_empty_seat_does_nothing_whatever_its_inputs():
    game = Game(tick=0)
    leaver = game.join(weapon=LANCE)
    game.apply(Vacate(leaver.seat))
    count = game.world.events.count
    leaver.hold(sum(Button), has_muzzle=True, view_lag=1024)
    game.run(ticks(4))
    assert game.world.events.count == count


def test_a_player_who_comes_back_has_the_old_score():
    game = Game()
    game.apply(Seat(127, 1, {"score": 9, "damage": 1.5}))
    game.run(1)
    player = game.world.players[127]
    assert (player.pawn.alive, player.tally.score, player.tally.damage) == (True, 9, 1.5)
