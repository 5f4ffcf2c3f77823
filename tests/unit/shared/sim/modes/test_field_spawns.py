import math
from random import Random

import numpy as np
import pytest

from jetfall.shared.sim.enums import Button, Mode
from jetfall.shared.sim.match import Seat, Vacate
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from tests.support import arenas
from tests.unit.shared.sim.helpers import Actor, Game, M, ticks

HALL_M = 160


def spawns(game, enemy, places):
    """Of a newcomer, with the enemy at each place in turn."""
    for place in places:
        enemy.put(*place)
        game.apply(Seat(1, 1))
        game.run(1)
        yield Actor(game, 1)
        game.apply(Vacate(1))


def test_spawns_are_near_an_enemy_facing_it_on_open_ground_inside_the_area():
    rng, hall = Random(1), arenas.box(M, M, HALL_M, HALL_M, 60, z=-30)
    game = Game(arenas.shaped(arenas.hills, hall), mode=Mode.DEATHMATCH)
    enemy = game.join()
    places = [(rng.uniform(70, 950), rng.uniform(70, 950)) for _ in range(300)]
    for player in spawns(game, enemy, places):
        x, y, z = player.position
        offset = enemy.position - player.position
        assert 60 < math.hypot(*offset[:2]) < 175
        facing = player.spawn_yaw * RADIANS_PER_STEP - math.atan2(offset.y, offset.x)
        assert math.cos(facing) > 0.5
        assert max(abs(x - M), abs(y - M)) > HALL_M / 2
        assert min(x, y) > arenas.BORDER_M and max(x, y) < arenas.SIZE_M - arenas.BORDER_M
        assert z == pytest.approx(arenas.hills(x, y), abs=1)


def test_the_flag_of_rabbit_stands_beside_a_structure_in_the_middle():
    game = Game(arenas.flat(arenas.box(M, M, HALL_M, HALL_M, 30)), mode=Mode.RABBIT)
    x, y, _ = game.world.match_state.flags[0].position
    assert HALL_M / 2 < max(abs(x - M), abs(y - M)) < HALL_M


def test_a_map_with_no_open_ground_is_played_from_the_bases():
    game = Game(arenas.shaped(lambda x, y: np.asarray(x) * 1.0), mode=Mode.DEATHMATCH)
    (player,) = (each.position for each in spawns(game, game.join(), [(M, M)]))
    assert math.dist(player[:2], arenas.STANDS[1]) < arenas.STATION_NORTH_M + 2


def test_a_spawn_is_known_ahead_so_that_its_view_can_be_sent():
    game = Game(mode=Mode.DEATHMATCH)
    game.join()
    game.apply(Seat(1, 1, wait_ticks=ticks(3)))
    player = Actor(game, 1)
    game.run(ticks(2.5))
    planned = player.next_spawn.position
    game.run_until(lambda: player.alive)
    assert math.dist(player.position, planned) < 0.1


@pytest.mark.parametrize(
    ("size", "least_m", "most_m"), [(12, 31, 33), (16, 75, 126), (64, 159, 261)]
)
def test_a_large_team_starts_at_its_base_and_respawns_out_to_the_right(size, least_m, most_m):
    game = Game()
    for seat in range(size):
        game.apply(Seat(seat, 1))
    game.run(1)
    players, stand = [Actor(game, seat) for seat in range(size)], arenas.STANDS[1]
    assert all(math.dist(player.position[:2], stand) < 33 for player in players)
    for player in players:
        player.hold(Button.RESPAWN)
    game.run_until(lambda: not players[0].alive)
    game.run_until(lambda: players[0].alive)
    places = [player.position[:2] for player in players]
    assert all(least_m < math.dist(place, stand) < most_m for place in places)
    if size > 12:
        assert len(set(places)) == size and sum(y > x for x, y in places) > 0.9 * size
