"""The practice course: its map and its lessons."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.forts import RING, build_fort
from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.heightfield import smoothstep
from jetfall.shared.maps.model import GameMap, SpawnPoint, TeamBase
from jetfall.shared.sim.state import Body

_POINTS = 177
_LANE_M = 704.0  # the course runs east along this line
_START_M, _DIP_M, _TOWER_M, _FORT_M = 250.0, 520.0, 800.0, 1080.0
_TOP_M, _BOTTOM_M, _PLATEAU_M = 90.0, 10.0, 44.0
_TOWER_HEIGHT_M, _TOWER_SIDE_M = 14.0, 26.0
_GLIDE_SPEED, _LAUNCH_SPEED = 40.0, 28.0
_DECK_M = _PLATEAU_M + _TOWER_HEIGHT_M


class LessonSample(NamedTuple):
    """What a lesson is judged on, in one tick."""

    body: Body
    is_gliding: bool
    was_blasted: bool  # by the player's own Impulse round
    has_flag: bool


class Lesson(NamedTuple):
    heading: str
    instructions: str  # an action's name in braces stands for its key
    start: Vec3  # where a retry begins
    goal: Vec3 | None
    is_passed: Callable[[LessonSample], bool]


def _on_lane(east_m: float, height_m: float) -> Vec3:
    return Vec3(east_m, _LANE_M, height_m)


def _speed(sample: LessonSample) -> float:
    return math.hypot(*sample.body.velocity)


def _is_on_tower(sample: LessonSample) -> bool:
    feet = sample.body.position
    is_near = math.dist(feet, _on_lane(_TOWER_M, _DECK_M)) < _TOWER_SIDE_M
    return sample.body.grounded and is_near and feet.z > _DECK_M - 0.5


LESSONS = (
    Lesson(
        "Glide",
        "Run over the edge with {forward}, then hold {jump}. While you hold it there is no "
        f"friction, and the slope turns your fall into speed. Reach {_GLIDE_SPEED:.0f} m/s.",
        _on_lane(_START_M, _TOP_M),
        _on_lane(_DIP_M, _BOTTOM_M + 4),
        lambda sample: sample.is_gliding and _speed(sample) >= _GLIDE_SPEED,
    ),
    Lesson(
        "Jets",
        "Hold {jet} to fly, and steer with {forward} {left} {back} {right}. Energy runs out fast "
        "and comes back slowly. Land on top of the platform. {retry} puts you back in front of it.",
        _on_lane(_TOWER_M - 50, _PLATEAU_M),
        _on_lane(_TOWER_M, _DECK_M + 4),
        _is_on_tower,
    ),
    Lesson(
        "Impulse jump",
        "Look at your feet, jump with {jump}, and fire the Impulse Launcher with {fire}. "
        "The blast throws you much faster than jets can, and costs most of your health.",
        _on_lane(_TOWER_M + 40, _PLATEAU_M),
        None,
        lambda sample: sample.was_blasted and _speed(sample) >= _LAUNCH_SPEED,
    ),
    Lesson(
        "Take the flag",
        "Touch the blue flag, the faster the better. In a match you then carry it to your own "
        "flag to score. {retry} puts you back at the top of the hill, for a longer run.",
        _on_lane(_START_M, _TOP_M),
        None,
        lambda sample: sample.has_flag,
    ),
)
FINISHED = Lesson(
    "Course complete",
    "You are ready for a match. Press Escape to leave, or {retry} to run the course again.",
    LESSONS[0].start,
    None,
    lambda sample: False,
)


def course_map() -> GameMap:
    """A half-pipe that drops from the start, and rises to a plateau with a platform and a fort."""
    north, east = np.indices((_POINTS, _POINTS)) * CELL_M
    terrain = _TOP_M - (_TOP_M - _BOTTOM_M) * smoothstep(east, _START_M, _DIP_M)
    terrain += (_PLATEAU_M - _BOTTOM_M) * smoothstep(east, _DIP_M, _TOWER_M - 70)
    banks = 62 + 16 * np.sin(east / 67) * np.sin(north / 83)
    terrain += banks * smoothstep(np.abs(north - _LANE_M), 70.0, 340.0)
    terrain += 70 * smoothstep(east, _FORT_M + 90, _FORT_M + 320)
    heights = terrain.astype(np.float32)
    enemy, structures = build_fort(Placement(heights, _FORT_M, _LANE_M, 180.0, team=1), RING)
    platform = Placement(heights, _TOWER_M, _LANE_M)
    structures.append(platform.grounded_box("deck", _TOWER_SIDE_M, _TOWER_SIDE_M, _TOWER_HEIGHT_M))
    for east_m in np.arange(_START_M + 30, _TOWER_M - 60, 70):
        posts = [
            Placement(heights, float(east_m), _LANE_M + aside_m, team=0) for aside_m in (-30, 30)
        ]
        structures += [post.grounded_box("tower", 1.8, 1.8, 10.0) for post in posts]
    home = TeamBase(_on_lane(_START_M - 40, _TOP_M), (SpawnPoint(LESSONS[0].start, 0.0),), ())
    area = (120.0, _LANE_M - 200, _FORT_M + 140, _LANE_M + 200)
    return GameMap("the practice course", heights, area, (home, enemy), tuple(structures), "tundra")
