"""Tests of flying alone: a course of rings, and a low gap followed by a high one."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jetfall.bots.nav.flow_fields import FIELDS_PER_TEAM, NO_FIELD
from jetfall.bots.nav.goal import FLAT_OUT, MoveGoal
from jetfall.lab.matches.run import without_time_limit
from jetfall.server.core.match.game import Game
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import Stage, prepare_stage
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CELL_M, TICK_S
from jetfall.shared.maps.model import GameMap, Point, SpawnPoint, Structure, TeamBase

LAPS = 3
_POINTS = 97
_SIDE_M = (_POINTS - 1) * CELL_M
_ENEMY_STAND_FIELD = FIELDS_PER_TEAM  # the direct lane of the second team

# East, north, height of the centre, and the bearing that it is flown on: out by one lane and
# back by the next.
_RINGS = (
    *((200, 300, 8, 0), (300, 300, 14, 0), (400, 315, 10, 0), (500, 300, 18, 0)),
    *((590, 380, 10, 90), (500, 460, 12, 180), (380, 445, 20, 180), (250, 460, 9, 180)),
    (120, 380, 12, 270),
)
_OPENING_M = 8.0
_FRAME_M = 1.0
_RING_REACH_M = 1.8
_RING_PACE = 22.0
_RING_LIMIT_S = 30.0
_CENTRE_M = 1.15  # of a Strider, above its feet

_HALL_WEST_M, _HALL_NORTH_M = 300.0, 384.0
_HALL_LENGTH_M, _HALL_WIDTH_M, _HALL_HEIGHT_M = 120.0, 36.0, 26.0
_WALL_M = 2.0
_GAP_WIDTH_M, _GAP_HEIGHT_M = 6.0, 5.0
_GAPS = ((45.0, -6.0, 0.0), (80.0, 6.0, 16.0))  # along the hall, left of its middle, sill height
_GAP_LIMIT_S = 20.0


class Ring(NamedTuple):
    centre: Vec3
    bearing: float

    def offsets(self, point: Vec3) -> Vec3:
        """Metres past its plane, to the left, and above its centre."""
        x, y, z = point - self.centre
        cos, sin = math.cos(math.radians(self.bearing)), math.sin(math.radians(self.bearing))
        return Vec3(x * cos + y * sin, y * cos - x * sin, z)

    def frame(self) -> list[Structure]:
        reach_m, (x, y, z) = (_OPENING_M + _FRAME_M) / 2, self.centre
        cos, sin = math.cos(math.radians(self.bearing)), math.sin(math.radians(self.bearing))
        bar, post = (
            (_FRAME_M, _OPENING_M + 2 * _FRAME_M, _FRAME_M),
            (_FRAME_M, _FRAME_M, _OPENING_M),
        )
        parts = [((x, y, z + side * reach_m - _FRAME_M / 2), bar) for side in (1, -1)]
        for side in (reach_m, -reach_m):
            parts.append(((x - side * sin, y + side * cos, z - _OPENING_M / 2), post))
        return [Structure("box", at, size, self.bearing) for at, size in parts]


RINGS = tuple(Ring(Vec3(x, y, z), bearing) for x, y, z, bearing in _RINGS)


def _flat_stage(name: str, start: Point, finish: Point, structures: list[Structure]) -> Stage:
    home, away = (TeamBase(at, (SpawnPoint(at, 0.0),), ()) for at in (start, finish))
    heights, area = np.zeros((_POINTS, _POINTS), np.float32), (0.0, 0.0, _SIDE_M, _SIDE_M)
    return prepare_stage(GameMap(name, heights, area, (home, away), tuple(structures)))


def _lone_bot(stage: Stage, seed: int, tuning: Mapping[str, float] | None) -> Game:
    tuning = without_time_limit(tuning)
    game = Game(Settings(stages=(stage,), bots=1, seed=seed, tuning=tuning, fixed_duration=True))
    game.crew.add(0, autopilot=True)  # so it stays a Strider, however the tuning weakens that
    game.tick()
    return game


def ring_stage() -> Stage:
    frames = [part for ring in RINGS for part in ring.frame()]
    return _flat_stage("rings", (100.0, 300.0, 0.0), (700.0, 700.0, 0.0), frames)


def fly_rings(
    stage: Stage, seed: int, tuning: Mapping[str, float] | None = None
) -> list[float | None]:
    """For each ring of each lap, how far from its centre the bot went through, or None if not.

    The bot is given the centres. To it, the frames are structures like any other.
    """
    game = _lone_bot(stage, seed, tuning)
    return [_fly_through(game, *pair) for pair in pairwise((*RINGS * LAPS, RINGS[0]))]


def _fly_through(game: Game, ring: Ring, after: Ring) -> float | None:
    body, lift = game.match.world.players[0].pawn.body, Vec3(0.0, 0.0, _CENTRE_M)
    position, onward = ring.centre - lift, after.centre - ring.centre
    game.crew.order(
        0,
        MoveGoal(
            field=NO_FIELD, position=position, touch_m=_RING_REACH_M, pace=_RING_PACE, onward=onward
        ),
    )
    for _ in range(round(_RING_LIMIT_S / TICK_S)):
        before = ring.offsets(body.position + lift)
        game.tick()
        now = ring.offsets(body.position + lift)
        if before.x < 0.0 <= now.x:  # its first crossing of the plane is the one that counts
            _, left_m, above_m = before + (now - before) * (before.x / (before.x - now.x))
            inside = max(abs(left_m), abs(above_m)) < _OPENING_M / 2
            return math.hypot(left_m, above_m) if inside else None
    return None


def clean_laps(misses: list[float | None]) -> int:
    laps = (misses[start : start + len(RINGS)] for start in range(0, len(misses), len(RINGS)))
    return sum(None not in lap for lap in laps)


def _slab(
    along_m: tuple[float, float], left_m: tuple[float, float], up_m: tuple[float, float]
) -> Structure:
    at = _HALL_WEST_M + sum(along_m) / 2, _HALL_NORTH_M + sum(left_m) / 2, up_m[0]
    length_m, width_m, height_m = (high - low for low, high in (along_m, left_m, up_m))
    return Structure("box", at, (length_m, width_m, height_m))


def gap_stage() -> Stage:
    """A closed hall, so the only way from one end to the other is through both gaps."""
    half_m, whole, tall = _HALL_WIDTH_M / 2, (0.0, _HALL_LENGTH_M), (-1.0, _HALL_HEIGHT_M)
    wide = (-half_m - _WALL_M, half_m + _WALL_M)
    slabs = [_slab(whole, wide, (_HALL_HEIGHT_M, _HALL_HEIGHT_M + _WALL_M))]
    slabs += [_slab(whole, (side, side + _WALL_M), tall) for side in (wide[0], half_m)]
    slabs += [_slab((end, end + _WALL_M), wide, tall) for end in (0.0, _HALL_LENGTH_M - _WALL_M)]
    for along_m, left_m, sill_m in _GAPS:
        wall = (along_m, along_m + _WALL_M)
        gap = (left_m - _GAP_WIDTH_M / 2, left_m + _GAP_WIDTH_M / 2)
        slabs += [_slab(wall, (-half_m, gap[0]), tall), _slab(wall, (gap[1], half_m), tall)]
        slabs.append(_slab(wall, gap, (sill_m + _GAP_HEIGHT_M, _HALL_HEIGHT_M)))
        slabs += [_slab(wall, gap, (-1.0, sill_m))] if sill_m else []
    start, finish = ((_HALL_WEST_M + along_m, _HALL_NORTH_M, 0.0) for along_m in (10.0, 108.0))
    return _flat_stage("gaps", start, finish, slabs)


def pass_gaps(stage: Stage, seed: int, tuning: Mapping[str, float] | None = None) -> float | None:
    """Seconds until the bot takes the flag at the far end of the hall, or None if it does not."""
    game = _lone_bot(stage, seed, tuning)
    stand, player = stage.arena.bases[1].stand, game.match.world.players[0]
    game.crew.order(
        0, MoveGoal(field=_ENEMY_STAND_FIELD, position=stand, touch_m=2.0, pace=FLAT_OUT)
    )
    for tick in range(round(_GAP_LIMIT_S / TICK_S)):
        game.tick()
        if player.tally.grabs:
            return tick * TICK_S
    return None
