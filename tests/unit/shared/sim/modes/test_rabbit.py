import math

import pytest

from jetfall.shared.sim.enums import NOBODY, Button, FlagState, Mode, Phase
from jetfall.shared.sim.match import StartPhase, Vacate
from jetfall.shared.sim.modes.rabbit import CHASER_TEAM, RABBIT_TEAM
from tests.support.arenas import STANDS, STATION_NORTH_M
from tests.unit.shared.sim.helpers import Game, M, ticks


class Chase(Game):
    """Three players from both teams of the roster stand near the flag, in the middle."""

    def __init__(self, tuning=None):
        super().__init__(tuning=tuning, mode=Mode.RABBIT)
        self.flag = self.world.match_state.flags[CHASER_TEAM]
        self.trio = [self.join(M + 30 * (seat + 1), M, team=seat % 2) for seat in range(3)]

    def grab(self, player):
        player.put(*self.flag.position[:2])
        self.run(1)
        assert self.flag.carrier == player.seat
        return player

    def harms(self, shooter, target):
        before = target.health
        shooter.put(M + 100, M + 40 * shooter.seat)
        target.put(M + 125, M + 40 * shooter.seat)
        shooter.shoot(target.eye)
        self.run(ticks(2))
        return target.health < before

    def teams(self):
        return [player.team for player in self.trio]


def test_only_the_rabbit_and_a_chaser_can_harm_each_other():
    game = Chase({"rabbit.drain": 0, "rabbit.head_start": 0})
    first, second, third = game.trio
    assert not game.harms(first, second)
    game.grab(first)
    assert game.teams() == [RABBIT_TEAM, CHASER_TEAM, CHASER_TEAM]
    assert not game.harms(second, third)
    assert game.harms(first, third)
    assert game.harms(second, first)


def test_the_rabbit_scores_by_the_second_and_wins_at_the_limit():
    game = Chase({"points.grab": 0, "points.rabbit_second": 2, "rabbit.score_limit": 20})
    game.world.score_limit_applies = True
    rabbit = game.grab(game.trio[1])
    held = game.run_until(lambda: game.world.match_state.phase == Phase.OVER)
    assert held == pytest.approx(ticks(10), abs=2)
    game.run(ticks(3))
    assert [player.tally.score for player in game.trio] == [0, 20, 0]
    game.apply(StartPhase(Phase.PLAYING))
    assert (rabbit.team, game.flag.state) == (CHASER_TEAM, FlagState.HOME)


def test_a_killed_rabbit_is_a_kill_and_a_chaser_again():
    game = Chase({"rabbit.head_start": 0})
    rabbit, chaser = game.grab(game.trio[0]), game.trio[1]
    rabbit.pawn.health = 0.01
    game.harms(chaser, rabbit)
    assert (chaser.tally.kills, game.flag.state) == (1, FlagState.DROPPED)
    assert game.teams() == [CHASER_TEAM] * 3


def test_a_new_rabbit_gets_a_head_start_but_not_by_catching_its_own_throw():
    game = Chase({"rabbit.drain": 0})
    rabbit = game.trio[0]
    rabbit.pawn.health = 0.125
    game.grab(rabbit)
    assert rabbit.health > 0.65 and not game.harms(game.trio[1], rabbit)
    rabbit.pawn.health = 0.125
    rabbit.tap(Button.THROW)
    game.run(ticks(4))
    game.grab(rabbit)
    assert (rabbit.health, rabbit.protected_until) == (0.125, 0)


def test_the_flag_drains_health_but_never_kills_and_no_station_helps():
    game = Chase()
    rabbit, chaser = game.grab(game.trio[0]), game.trio[1]
    chaser.pawn.health = 0.125
    for player in (rabbit, chaser):
        player.put(STANDS[1][0], STANDS[1][1] + STATION_NORTH_M)
    game.run(ticks(30))
    assert (rabbit.health, chaser.health) == pytest.approx((0.66 * 0.15, 0.66), abs=1e-3)


def test_a_flag_carried_out_of_the_area_goes_back_to_the_centre():
    game = Chase()
    game.grab(game.trio[0]).put(10, M)
    game.run(1)
    assert (game.flag.state, game.flag.position) == (FlagState.HOME, game.world.centre)
    assert game.teams() == [CHASER_TEAM] * 3


def test_the_flag_of_a_rabbit_who_leaves_can_be_taken():
    game = Chase()
    game.apply(Vacate(game.grab(game.trio[0]).seat))
    assert game.flag.carrier == NOBODY
    game.run(ticks(2))
    assert game.grab(game.trio[1]).team == RABBIT_TEAM


def test_only_a_chaser_who_is_far_behind_redeploys_and_then_it_must_wait():
    game = Chase()
    rabbit, near, far = game.grab(game.trio[0]), *game.trio[1:]
    game.run(ticks(6))
    lives = near.life, far.life
    far.put(100, 100).hold(Button.THROW)
    near.hold(Button.THROW)
    game.run(1)
    assert math.dist(far.position, rabbit.position) < 150
    far.put(100, 100)
    game.run(ticks(5))
    assert (near.life, far.life, far.tally.deaths) == (lives[0], lives[1] + 1, 0)
