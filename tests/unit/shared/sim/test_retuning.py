import pytest
from pytest import approx

from jetfall.shared.sim.enums import Button, FlagState, Phase
from jetfall.shared.sim.match import Retune, StartPhase
from tests.support.arenas import STANDS
from tests.unit.shared.sim.helpers import Game, M, ticks


@pytest.mark.parametrize("seconds", [6, 30, 2000])
@pytest.mark.parametrize(
    ("phase", "name"), [(Phase.PLAYING, "time_limit"), (Phase.WARM_UP, "warm_up")]
)
def test_a_new_length_applies_to_the_phase_that_is_running(phase, name, seconds):
    seconds = min(seconds, 600)
    game = Game()
    game.apply(StartPhase(phase))
    game.run(ticks(3))
    game.apply(Retune({f"match.{name}": seconds}))
    left = game.run_until(lambda: game.world.match_state.phase != phase, 20_000)
    assert left == approx(ticks(seconds - 3), abs=2)


def test_a_limit_that_has_already_passed_ends_the_match_at_once():
    game = Game()
    game.run(ticks(40))
    game.apply(Retune({"match.time_limit": 30}))
    game.run(1)
    assert game.world.match_state.phase == Phase.OVER


def test_a_change_of_another_value_moves_no_timer():
    game = Game()
    end_tick = game.world.match_state.phase_end_tick
    game.run(100)
    game.apply(Retune({"movement.gravity": 5}))
    assert game.world.match_state.phase_end_tick == end_tick


def test_the_dead_wait_for_the_new_respawn_time():
    game = Game(tuning={"match.respawn": 60, "strider.health": 0.1})
    player = game.join()
    player.shoot(player.position)
    game.run_until(lambda: not player.alive)
    game.apply(Retune({"match.respawn": 2}))
    assert game.run_until(lambda: player.alive) == approx(ticks(2), abs=2)


def test_a_dropped_flag_goes_home_after_the_new_time():
    game = Game(tuning={"match.flag_return": 600})
    carrier, flag = game.join(*STANDS[1]), game.world.match_state.flags[1]
    game.run(1)
    carrier.put(M, M).tap(Button.THROW)
    carrier.put(M, M + 200)
    game.apply(Retune({"match.flag_return": 5}))
    assert game.run_until(lambda: flag.state == FlagState.HOME) == approx(ticks(5), abs=2)


def test_nobody_keeps_more_than_the_new_full_health():
    game = Game(tuning={"strider.health": 20})
    player = game.join()
    game.apply(Retune({"strider.health": 1}))
    assert player.health == 1
