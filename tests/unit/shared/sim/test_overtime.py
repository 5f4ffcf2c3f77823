import pytest

from jetfall.shared.sim.enums import Mode, Phase
from jetfall.shared.sim.match import AddScore, AddTeamScore, Retune, StartPhase, Vacate
from tests.unit.shared.sim.helpers import Game, M, ticks

RULES = {"match.time_limit": 10, "match.overtime": 0.5}
MODES = [Mode.CTF, Mode.DEATHMATCH, Mode.RABBIT]


def match_of_two(mode=Mode.CTF, rules=RULES):
    game = Game(tuning=rules, mode=mode)
    game.world.score_limit_applies = True
    game.join(M - 60), game.join(M + 60, team=1)
    return game, game.world.match_state


def length_ticks(game):
    game.run_until(lambda: game.world.match_state.phase == Phase.OVER)
    return game.world.tick - 1001


def score(game, side):
    is_solo = game.world.match_state.mode == Mode.RABBIT
    game.apply(AddScore(side, 1) if is_solo else AddTeamScore(side, 1))


@pytest.mark.parametrize("mode", MODES)
def test_a_tie_that_nobody_breaks_is_a_draw_after_one_overtime(mode):
    game, state = match_of_two(mode)
    assert length_ticks(game) == ticks(10) + ticks(5)
    assert state.overtime
    game.apply(StartPhase(Phase.WARM_UP))
    assert not state.overtime


@pytest.mark.parametrize("mode", MODES)
def test_overtime_goes_on_from_where_play_stood_and_the_next_score_ends_it(mode):
    game, state = match_of_two(mode)
    score(game, 0), score(game, 1)
    game.run(ticks(11))
    assert (state.phase, state.overtime) == (Phase.PLAYING, True)
    assert game.world.players[0].pawn.life == 1
    score(game, 1)
    assert game.run_until(lambda: state.phase == Phase.OVER) == 1


@pytest.mark.parametrize("mode", MODES)
def test_a_lead_at_the_time_limit_wins(mode):
    game, state = match_of_two(mode)
    score(game, 0)
    assert (length_ticks(game), state.overtime) == (ticks(10), False)


def test_in_rabbit_a_tie_for_second_place_is_no_tie():
    game, _ = match_of_two(Mode.RABBIT)
    score(game, game.join(M - 90).seat)
    assert length_ticks(game) == ticks(10)


@pytest.mark.parametrize("mode", MODES)
def test_there_is_no_overtime_without_a_rival(mode):
    game, _ = match_of_two(mode)
    game.apply(Vacate(1))
    assert length_ticks(game) == ticks(10)


@pytest.mark.parametrize(("points", "seconds"), [(0, 10), (3, 15)])
def test_a_plugins_mode_has_overtime_only_if_it_uses_team_scores(points, seconds):
    game, _ = match_of_two(Mode.CUSTOM)
    game.apply(AddTeamScore(0, points)), game.apply(AddTeamScore(1, points))
    assert length_ticks(game) == pytest.approx(ticks(seconds), abs=1)


def test_there_is_no_overtime_if_it_is_turned_off_or_the_length_is_fixed():
    game, state = match_of_two(rules=RULES | {"match.overtime": 0})
    assert (length_ticks(game), state.overtime) == (ticks(10), False)
    game, state = match_of_two()
    game.world.score_limit_applies = False
    assert (length_ticks(game), state.overtime) == (ticks(10), False)


def test_a_new_length_applies_to_a_running_overtime():
    game, _ = match_of_two()
    game.run(ticks(11))
    game.apply(Retune(RULES | {"match.overtime": 0.2}))
    assert length_ticks(game) == pytest.approx(ticks(12), abs=1)
