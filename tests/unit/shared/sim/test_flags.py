import pytest
from pytest import approx

from jetfall.shared.sim.enums import NOBODY, Button, DropReason, EventKind, FlagState, Phase
from jetfall.shared.sim.match import StartPhase, Vacate
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.support.arenas import BORDER_M, STANDS
from tests.unit.shared.sim.helpers import FLAT, Game, M, angle, ticks

OURS, THEIRS = STANDS


def carrying(arena=FLAT, tuning=None):
    """A player of team 0 in the middle, with team 1's flag."""
    game = Game(arena, tuning)
    carrier = game.join(*THEIRS)
    game.run(1)
    carrier.put(M, M)
    game.run(1)
    return game, carrier, game.world.match_state.flags[1]


def drops(game):
    return [event.detail for event in game.events(EventKind.FLAG_DROPPED)]


@pytest.mark.parametrize(("team", "away_m", "taken"), [(0, 2.9, 1), (0, 3.1, 0), (1, 0, 0)])
def test_an_enemy_within_3_m_takes_the_flag(team, away_m, taken):
    game = Game()
    player = game.join(THEIRS[0] - away_m, THEIRS[1], team)
    game.run(1)
    flag = game.world.match_state.flags[1]
    assert (flag.state, flag.carrier) == ((FlagState.CARRIED, 0) if taken else (0, NOBODY))
    assert flag.position == (player.position if taken else (*THEIRS, 0))
    assert player.tally.grabs == taken


@pytest.mark.parametrize("start_m", [20, 21, 22, 23, 24])
def test_a_pass_at_top_speed_cannot_step_over_the_flag(start_m):
    game = Game()
    runner = game.join().put(THEIRS[0] - start_m, THEIRS[1] + 2.8, velocity=(150, 0, 0))
    game.run(8)
    assert runner.tally.grabs == 1


def test_a_flag_cannot_be_taken_through_a_wall():
    game = Game(arenas.flat(arenas.box(THEIRS[0] - 1, THEIRS[1], 0.2, 9, 9)))
    runner = game.join(THEIRS[0] - 2, THEIRS[1])
    game.run(3)
    assert runner.tally.grabs == 0


def test_taking_the_flag_ends_protection():
    game, carrier, _ = carrying(tuning={"match.protection": 30})
    assert carrier.protected_until <= game.world.tick


def test_bringing_it_to_ones_own_flag_captures():
    game, carrier, flag = carrying()
    assert flag.position == carrier.position
    carrier.put(*OURS)
    game.run(5)
    assert (list(game.world.match_state.captures), carrier.tally.captures) == ([1, 0], 1)
    assert (flag.state, flag.carrier, flag.position) == (FlagState.HOME, NOBODY, (*THEIRS, 0))


def test_a_capture_waits_for_ones_own_flag_to_be_home():
    game, carrier, _ = carrying(tuning={"match.flag_return": 2})
    thief = game.join(*OURS, team=1)
    game.run(1)
    thief.put(M, M)
    carrier.put(*OURS)
    game.run(ticks(1))
    game.apply(Vacate(thief.seat))
    assert game.run_until(lambda: carrier.tally.captures) == ticks(2) + 1


def test_a_thrown_flag_keeps_the_carriers_velocity_and_is_not_caught_at_once():
    game, carrier, flag = carrying()
    carrier.put(M, M, 100, velocity=(0, 30, 0)).tap(Button.THROW)
    assert (drops(game), flag.velocity[:2]) == ([DropReason.THROWN], approx((20, 30)))
    game.run(ticks(10))
    assert (flag.state, flag.velocity) == (FlagState.DROPPED, (0, 0, 0))
    assert flag.position.z == approx(0, abs=0.02)


def test_a_teammate_catches_a_pass_and_can_capture_with_it():
    game, carrier, flag = carrying()
    mate = game.join(M + 14)
    carrier.tap(Button.THROW, pitch=angle(35))
    game.run_until(lambda: flag.carrier == mate.seat, ticks(1))
    mate.put(*OURS)
    game.run(1)
    assert (mate.tally.grabs, mate.tally.captures, carrier.tally.captures) == (0, 1, 0)


def test_the_thrower_may_take_it_again_after_a_second_and_a_held_key_throws_once():
    game, carrier, flag = carrying()
    carrier.hold(Button.THROW, pitch=angle(-90))
    game.run(1)
    assert game.run_until(lambda: flag.carrier == carrier.seat) == ticks(1)
    game.run(5)
    assert drops(game) == [DropReason.THROWN]


def test_only_the_carrier_can_throw_it():
    game, carrier, flag = carrying()
    game.join(M + 1).tap(Button.THROW)
    assert flag.carrier == carrier.seat


def test_a_defenders_touch_returns_a_dropped_flag():
    game, carrier, flag = carrying()
    carrier.tap(Button.THROW)
    game.run(ticks(3))
    defender = game.join(*flag.position[:2], team=1)
    game.run(1)
    assert (flag.state, flag.position, defender.tally.returns) == (FlagState.HOME, (*THEIRS, 0), 1)


def test_a_dropped_flag_returns_by_itself_after_45_s():
    game, carrier, flag = carrying()
    carrier.tap(Button.THROW)
    assert game.run_until(lambda: flag.state == FlagState.HOME) == ticks(45)
    assert game.events(EventKind.FLAG_RETURNED)[0].actor == NOBODY


def test_a_killed_carrier_drops_it_in_the_same_tick():
    game, carrier, flag = carrying()
    carrier.pawn.health = 0.1
    game.join(M - 40, team=1, weapon=Weapon.LANCE).shoot(carrier.eye)
    assert (drops(game), flag.state, flag.position[:2]) == ([DropReason.KILLED], 2, (M, M))


def test_a_carrier_who_disconnects_drops_it():
    game, carrier, flag = carrying()
    game.apply(Vacate(carrier.seat))
    assert (drops(game), flag.carrier, flag.position[:2]) == ([DropReason.LEFT], NOBODY, (M, M))


def test_the_next_player_in_a_leavers_seat_may_take_the_flag_at_once():
    game, carrier, flag = carrying()
    game.apply(Vacate(carrier.seat))
    newcomer = game.join(M, M)
    game.run(1)
    assert flag.carrier == newcomer.seat == carrier.seat


def test_a_carrier_who_leaves_the_area_drops_it_at_the_boundary():
    game, carrier, flag = carrying()
    carrier.put(BORDER_M + 1, M).hold(forward=-1)
    game.run_until(lambda: flag.state == FlagState.DROPPED)
    carrier.hold(forward=0)
    game.run(ticks(3))
    assert drops(game) == [DropReason.OUT_OF_AREA]
    assert flag.position == approx((BORDER_M, M, 0), abs=0.02)
    carrier.put(BORDER_M + 1, M)
    game.run(1)
    assert flag.carrier == carrier.seat


def test_a_flag_cannot_be_thrown_out_of_the_area():
    game, carrier, flag = carrying(arenas.slope(30))
    carrier.put(BORDER_M + 8, M).tap(Button.THROW, yaw=angle(180), pitch=angle(30))
    assert min(game.watch(ticks(5), lambda: flag.position.x)) == BORDER_M


def test_flags_stay_put_after_the_match():
    game, carrier, _ = carrying()
    game.apply(StartPhase(Phase.OVER))
    carrier.put(*OURS)
    game.run(3)
    assert list(game.world.match_state.captures) == [0, 0]
