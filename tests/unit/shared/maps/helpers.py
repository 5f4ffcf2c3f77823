"""Maps for tests, and a player who moves by the real rules."""

import math
import os
from functools import cache

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.heightfield import gradients
from jetfall.shared.maps.model import GameMap, SpawnPoint, Structure, TeamBase
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.state import Body, Input
from jetfall.shared.sim.tuning_vars import make_tuning

FUZZ_RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "300"))
STRIDER, BULWARK = 0, 2
TUNING = make_tuning()

loaded = cache(load_map)


def small_map(**changes):
    """Level ground 10 m up, 256 by 160 m, with one box."""
    bases = tuple(
        TeamBase((x, 80.0, 10.0), (SpawnPoint((x, 60.0, 10.0), yaw),), ((x, 100.0, 10.0),))
        for x, yaw in ((40.0, 0.0), (216.0, 180.0))
    )
    fields = {
        "name": "small",
        "heights": np.full((21, 33), 10.0, dtype=np.float32),
        "area": (8.0, 8.0, 248.0, 152.0),
        "bases": bases,
        "structures": (Structure("box", (128.0, 80.0, 9.0), (4.0, 6.0, 5.0), 30.0, 1, "wall"),),
    }
    return GameMap(**fields | changes)


def same_map(one, other):
    looks = [(each.name, each.biome, each.structures) for each in (one, other)]
    return looks[0] == looks[1] and bytes(build_arena(one)) == bytes(build_arena(other))


def steepest_degrees(heights):
    return math.degrees(math.atan(gradients(heights).max()))


def offset(point, degrees, metres):
    angle = math.radians(degrees)
    return point[0] + metres * math.cos(angle), point[1] + metres * math.sin(angle), point[2]


class Player:
    def __init__(self, arena, at, frame=BULWARK, velocity=(0.0, 0.0, 0.0)):
        self.arena, self.damage = arena, 0.0
        self.body = Body(position=Vec3(*at), velocity=Vec3(*velocity), frame=frame, grounded=True)

    @property
    def at(self):
        return tuple(self.body.position)

    @property
    def speed(self):
        return math.hypot(*self.body.velocity)

    def tick(self, **order):
        self.damage += move_body(self.body, Input(**order), TUNING, self.arena)

    def run_to(self, goal):
        """Whether it gets there in a straight line, without a jump or a jet, and is not slowed."""
        pace_m = TUNING.frames[self.body.frame].run_speed * TICK_S
        for _ in range(int(1.2 * math.dist(self.at, goal) / pace_m) + 15):
            east, north = goal[0] - self.at[0], goal[1] - self.at[1]
            if math.hypot(east, north) < 0.6:
                return True
            self.tick(forward=1, yaw=round(math.atan2(north, east) / math.tau * TURN) % TURN)
        return False


def damaged(rng, data):
    """The bytes with a few cuts, changes or repeats."""
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        at, span = int(rng.integers(len(data) + 1)), int(rng.integers(1, 12))
        data[at : at + span] = (
            b"",
            rng.bytes(span),
            data[at : at + span] * 3,
            bytes(rng.choice(list(b"0123456789-.e,[]= \n"), span).tolist()),
        )[rng.integers(4)]
    return bytes(data)
