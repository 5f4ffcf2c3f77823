import pytest

from jetfall.shared.sim.enums import Button, DropReason, EventKind, FlagState, Mode, Phase
from jetfall.shared.sim.match import StartPhase
from jetfall.shared.sim.weapons.definitions import RESPAWN, Weapon
from tests.unit.shared.sim.helpers import FLAT, Game, M, alone, ticks


def give_up(game, player):
    player.hold(Button.RESPAWN)
    return game.run_until(lambda: not player.alive)


def kills(game):
    return [(each.actor, each.target, each.detail) for each in game.events(EventKind.KILL)]


def test_holding_the_key_is_a_death_with_a_longer_wait():
    game, player = alone()
    assert give_up(game, player) == ticks(1.5) + 1
    assert (kills(game), player.tally.deaths, player.tally.kills) == ([(0, 0, RESPAWN)], 1, 0)
    assert game.run_until(lambda: player.alive) == ticks(3) + ticks(4)


def test_letting_go_starts_the_hold_again():
    game, player = alone()
    for _ in range(3):
        player.hold(Button.RESPAWN)
        game.run(ticks(1.4))
        player.tap(0)
    assert player.tally.deaths == 0


def test_a_key_that_stays_down_kills_once():
    game, player = alone()
    give_up(game, player)
    game.run(ticks(20))
    assert player.tally.deaths == 1


def test_missing_inputs_do_not_count_as_holding():
    game, player = alone()
    player.hold(Button.RESPAWN)
    game.run(5)
    player.hold(Button.RESPAWN, is_repeated=True)
    game.run(ticks(3))
    assert player.alive


def test_a_carrier_drops_the_flag_where_it_dies():
    game, player = alone()
    player.put(*FLAT.bases[1].stand)
    game.run(1)
    give_up(game, player.put(M, M))
    flag = game.world.match_state.flags[1]
    assert (flag.state, *flag.position[:2]) == (FlagState.DROPPED, M, M)
    assert game.events(EventKind.FLAG_DROPPED)[0].detail == DropReason.KILLED


@pytest.mark.parametrize(("wait_s", "is_earned"), [(6, True), (7, False)])
def test_the_last_enemy_to_do_damage_gets_the_kill_and_the_one_before_an_assist(wait_s, is_earned):
    game = Game(tuning={"lance.damage": 0.1})
    victim = game.join(team=1)
    first, last = game.join(M + 50, weapon=Weapon.LANCE), game.join(M - 50, weapon=Weapon.LANCE)
    first.shoot(victim.eye)
    last.shoot(victim.eye)
    game.run(ticks(wait_s))
    give_up(game, victim)
    killer, cause = (last.seat, Weapon.LANCE) if is_earned else (victim.seat, RESPAWN)
    assert kills(game) == [(killer, victim.seat, cause)]
    assert (last.tally.kills, first.tally.assists) == (is_earned, is_earned)


def test_in_deathmatch_it_is_a_point_for_the_enemy():
    game = Game(mode=Mode.DEATHMATCH)
    give_up(game, game.join())
    assert list(game.world.match_state.scores) == [0, 1]


def test_it_does_nothing_once_the_match_is_over():
    game, player = alone()
    game.apply(StartPhase(Phase.OVER))
    player.hold(Button.RESPAWN)
    game.run(ticks(3))
    assert player.alive
