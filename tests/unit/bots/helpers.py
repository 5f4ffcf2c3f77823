from functools import cache

import numpy as np

from jetfall.bots.manager import Crew
from jetfall.bots.nav.bake import bake_navigation
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.model import GameMap, SpawnPoint, Structure, TeamBase
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.match import Match, Seat, Teleport
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.world import new_world

HOME, AWAY = (150.0, 400.0, 0.0), (850.0, 400.0, 0.0)


def box(x, y, size, z=0.0):
    return Structure("box", (x, y, z), size)


def plain(*structures, heights=None, away=AWAY):
    home_base = TeamBase(HOME, (SpawnPoint((150.0, 430.0, 0.0), 0.0),), ((120.0, 400.0, 0.0),))
    away_base = TeamBase(away, (SpawnPoint((850.0, 460.0, 0.0), 180.0),), ((900.0, 400.0, 0.0),))
    heights = np.zeros((101, 126), np.float32) if heights is None else heights
    game_map = GameMap("plain", heights, (0, 0, 1000, 800), (home_base, away_base), structures)
    return bake_navigation(game_map, build_arena(game_map))


@cache
def nav_of(name):
    game_map = load_map(name)
    return bake_navigation(game_map, build_arena(game_map))


class Field:
    """A match with bots in the even seats on team 0 and the odd seats on team 1."""

    def __init__(self, nav, bots, people=(), seed=1, difficulty="normal", mode=Mode.CTF):
        self.match = Match(new_world(nav.arena, make_tuning(), seed, mode=mode), nav.arena)
        self.world, self.crew = self.match.world, Crew(nav, seed, difficulty)
        self.seat_bots(bots)
        for seat in people:
            self.match.apply(Seat(seat, seat % 2))

    def seat_bots(self, seats):
        for seat in seats:
            self.match.apply(Seat(seat, seat % 2))
            self.crew.add(seat)

    def tick(self):
        for outfit in self.crew.think(self.world, self.match.inputs):
            self.match.apply(outfit)
        self.match.step()

    def run(self, seconds, until=lambda: False):
        """Returns whether `until` came true."""
        for _ in range(round(seconds / TICK_S)):
            self.tick()
            if until():
                return True
        return False

    def put(self, seat, x, y, z=0.0):
        self.match.apply(Teleport(seat, (x, y, z)))

    def pawn(self, seat):
        return self.world.players[seat].pawn

    def distance(self, seat, point):
        return float(np.linalg.norm(self.pawn(seat).body.position - Vec3(*point)))

    def described(self, key, team=0):
        return [
            self.crew.describe(seat)[key] for seat in sorted(self.crew.seats) if seat % 2 == team
        ]
