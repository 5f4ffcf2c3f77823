import pytest

from jetfall.shared.sim.enums import FlagState, Mode, Phase
from jetfall.shared.sim.match import AddScore, AddTeamScore, Heal, SetPhaseEnd, Vacate
from jetfall.shared.sim.state import MAX_SCORE
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.arenas import STANDS
from tests.unit.shared.sim.helpers import Game, M, ticks


def duel(mode=Mode.DEATHMATCH, **tuning):
    game = Game(tuning={name.replace("__", "."): n for name, n in tuning.items()}, mode=mode)
    return game, game.join(), game.join(M + 30, M, team=1)


def kill(game, killer, victim):
    victim.pawn.health = 0.01
    killer.shoot(victim.position)
    game.run_until(lambda: not victim.alive)


def test_a_kill_scores_for_the_team_and_heals_the_killer():
    game, red, blue = duel(points__kill=7, points__enemy_death=3, deathmatch__kill_heal=0.5)
    red.pawn.health = 0.125
    kill(game, red, blue)
    assert (list(game.world.match_state.scores), red.tally.score) == ([3, 0], 7)
    assert red.health == pytest.approx(0.125 + 0.66 / 2, abs=1e-3)


def test_dying_of_ones_own_blast_gives_the_enemy_the_point():
    game, red, _ = duel()
    kill(game, red, red)
    assert (list(game.world.match_state.scores), red.tally.score) == ([0, 1], 0)


def test_the_limit_grows_with_the_players_and_stays_when_they_leave():
    game, *_ = duel()
    game.world.score_limit_applies, match_state = True, game.world.match_state
    game.run(1)
    assert match_state.score_limit == 10
    game.apply(Vacate(game.join().seat))
    game.apply(AddTeamScore(1, 14))
    game.run(2)
    assert (match_state.score_limit, match_state.phase) == (15, Phase.PLAYING)
    game.apply(AddTeamScore(1, 1))
    game.run(1)
    assert match_state.phase == Phase.OVER


@pytest.mark.parametrize("mode", [Mode.DEATHMATCH, Mode.CUSTOM])
def test_there_are_no_flags_to_take(mode):
    game, red, _ = duel(mode)
    for place in (*STANDS, (0, 0)):
        red.put(*place)
        game.run(2)
    assert [flag.state for flag in game.world.match_state.flags] == [FlagState.ABSENT] * 2


@pytest.mark.parametrize(("mode", "rounds"), [(Mode.CTF, 0), (Mode.DEATHMATCH, 15)])
def test_ammunition_comes_by_the_clock_away_from_the_bases(mode, rounds):
    game, red, _ = duel(mode)
    red.arms.ammo[Weapon.IMPULSE] = 0
    game.run(ticks(20))
    assert red.arms.ammo[Weapon.IMPULSE] == rounds


def test_in_a_custom_mode_only_commands_score_for_a_team_and_only_time_ends_it():
    game, red, blue = duel(Mode.CUSTOM)
    game.world.score_limit_applies, match_state = True, game.world.match_state
    kill(game, red, blue)
    assert list(match_state.scores) == [0, 0]
    for command in (AddTeamScore(0, 10**7), AddTeamScore(1, -5), AddScore(red.seat, 3)):
        game.apply(command)
    game.apply(SetPhaseEnd(game.world.tick + 20))
    assert game.run_until(lambda: match_state.phase == Phase.OVER) == 21
    assert (list(match_state.scores), red.tally.score) == ([MAX_SCORE, 0], 5)


def test_healing_stops_at_full_health_and_raises_nobody():
    game, red, blue = duel(Mode.CUSTOM)
    full = red.health
    kill(game, red, blue)
    red.pawn.health = 0.1
    for seat in (red.seat, blue.seat):
        game.apply(Heal(seat, 5))
    assert (red.health, blue.health) == (full, 0)
