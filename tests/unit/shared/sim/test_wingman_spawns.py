import math
from itertools import combinations

import pytest

from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.sim.enums import NOBODY, Mode, Phase
from jetfall.shared.sim.match import Seat, SetLeader, StartPhase
from tests.unit.shared.sim.helpers import Actor, Game, M, ticks

HIGHLAND = build_arena(load_map("highland"))  # its spawns are in two groups, 100 m apart
SPAWNS = [HIGHLAND.bases[0].spawns[i].position for i in range(HIGHLAND.bases[0].spawn_count)]


def squad(leader_seat=0, **options):
    game, seats = Game(**options), [leader_seat, *({0, 1, 2} - {leader_seat})]
    for seat in seats:
        game.apply(Seat(seat, 0))
    for seat in seats[1:]:
        game.apply(SetLeader(seat, leader_seat))
    return game, [Actor(game, seat) for seat in seats]


def gaps_at_starts(game, players):
    for _ in range(20):
        game.apply(StartPhase(Phase.PLAYING))
        game.run(1)
        yield from (math.dist(a.position, b.position) for a, b in combinations(players, 2))


def kill(game, player, wait_s):
    player.pawn.alive, player.pawn.respawn_tick = False, game.world.tick + ticks(wait_s)


@pytest.mark.parametrize("leader_seat", [0, 2])
def test_a_squad_starts_together_and_each_on_a_spawn_of_its_own(leader_seat):
    assert all(2 < gap < 20 for gap in gaps_at_starts(*squad(leader_seat, arena=HIGHLAND)))


def test_a_leader_spawns_where_it_would_have_alone_and_a_dismissed_wingman_anywhere():
    (led, together), (alone, apart) = squad(arena=HIGHLAND), squad(arena=HIGHLAND)
    for wingman in apart[1:]:
        alone.apply(SetLeader(wingman.seat, NOBODY))
    gaps = []
    for _, gap in zip(gaps_at_starts(led, together), gaps_at_starts(alone, apart), strict=True):
        assert together[0].position == apart[0].position
        gaps.append(gap)
    assert max(gaps) > 80


def test_a_wingman_spawns_where_its_dead_leader_will_and_no_sooner_than_anybody():
    game, (leader, wingman, _) = squad(arena=HIGHLAND)
    for _ in range(10):
        kill(game, wingman, 1)
        kill(game, leader, 3)
        assert game.run_until(lambda: wingman.alive) == ticks(1) + 1
        game.run_until(lambda: leader.alive)
        assert math.dist(leader.position, wingman.position) < 20


@pytest.mark.parametrize("north_m", [200, -200])
def test_it_takes_the_spawn_nearest_to_a_leader_in_the_field(north_m):
    game, (leader, wingman, other) = squad(arena=HIGHLAND)
    game.run(1)
    x, y, _ = HIGHLAND.bases[0].stand
    for player in (leader, other):
        player.put(x + 300, y + north_m)
    kill(game, wingman, 0)
    game.run(1)
    nearest = min(SPAWNS, key=lambda point: math.dist(point, leader.position))
    assert math.dist(wingman.position, nearest) < 1


def test_in_deathmatch_it_spawns_by_its_leader_s_fight_and_as_far_from_the_enemy_as_anybody():
    game, (leader, wingman, _) = squad(mode=Mode.DEATHMATCH)
    near = game.join(M - 250, M, team=1)
    game.join(M + 300, M, team=1)
    leader.put(M - 250, M + 70)
    for _ in range(10):
        kill(game, wingman, 0)
        game.run(1)
        assert math.dist(wingman.position, leader.position) < 200
        assert 85 < math.dist(wingman.position, near.position) < 150
