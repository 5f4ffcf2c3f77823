"""The lessons. Each attempt is a new object, which watches the world and judges the player."""

import math
from collections.abc import Sequence
from typing import ClassVar

from jetfall.client.practice import course
from jetfall.client.practice.seats import OTHER_SEAT, SEAT
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.physics.movement import EYE_SHARE
from jetfall.shared.sim.state import Event, Input, World
from jetfall.shared.sim.weapons.definitions import Weapon

_EAST, _NORTH = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0)
_HEALING_PER_TICK = 0.005
_SLOW = 4.0  # m/s


class Lesson:
    heading: ClassVar[str]
    # Formatted with the label of each action's key, with `tuning`, and with itself as `lesson`.
    instructions: ClassVar[str]
    start: ClassVar[Vec3]  # facing east
    start_pitch_degrees = 0.0
    target_start: ClassVar[Vec3 | None] = None  # of an enemy, whom `target_input` moves
    keeps_loadout = False  # or else the player is a Strider with the usual weapons
    has_flag = False
    goal: Vec3 | None = None

    def __init__(self, world: World, controls: Input) -> None:
        self.world, self.pawn, self.controls = world, world.players[SEAT].pawn, controls
        self.is_passed = False
        self.failure = ""  # why this attempt is over
        self.progress = ""  # formatted like `instructions`

    @property
    def speed(self) -> float:
        return math.hypot(*self.pawn.body.velocity)

    @property
    def advice(self) -> str:
        """What to do just now, shown near the crosshair."""
        body = self.pawn.body
        if body.grounded and body.jump_held and self.speed < _SLOW:
            return "A Glide has no push. Let go of {jump}, and run first."
        return ""

    def update(self, events: Sequence[Event]) -> None:
        raise NotImplementedError

    def target_input(self) -> Input:
        return Input()

    def resupply(self) -> None:
        frame = self.world.tuning.frames[self.pawn.body.frame]
        self.pawn.health = min(frame.health, self.pawn.health + _HEALING_PER_TICK)
        self.pawn.arms.ammo = frame.ammo


class GlideLesson(Lesson):
    heading, start, goal = "Glide", course.SLOPE_TOP, course.SLOPE_BOTTOM + UP * 4
    instructions = (
        "Run over the edge with {forward}, then hold {jump}. A Glide has no friction and no push: "
        "from a standstill it goes nowhere, but a slope turns your fall into speed."
    )
    wanted_speed = 50.0

    def update(self, events: Sequence[Event]) -> None:
        body = self.pawn.body
        self.progress = f"{self.speed:.0f} of {self.wanted_speed:.0f} m/s"
        self.is_passed = body.grounded and body.jump_held and self.speed >= self.wanted_speed


class JetsLesson(Lesson):
    heading, start = "Jets", course.PLATFORM - _EAST * 50
    goal = course.PLATFORM + UP * (course.PLATFORM_HEIGHT_M + 4)
    instructions = (
        "Hold {jet} to fly. Moving takes thrust away from lift, so with {forward} held you barely "
        "climb. Run at the platform, let go of {forward}, and jet onto it."
    )

    @property
    def advice(self) -> str:
        body = self.pawn.body
        is_pushing = body.jetting and self.controls.forward > 0 and body.velocity.z < _SLOW
        return "Let go of {forward} to climb." if is_pushing else super().advice

    def update(self, events: Sequence[Event]) -> None:
        body = self.pawn.body
        east, north, up = body.position - course.PLATFORM
        is_over = max(abs(east), abs(north)) < course.PLATFORM_SIDE_M
        self.progress = f"{max(0, up):.0f} of {course.PLATFORM_HEIGHT_M:.0f} m up"
        self.is_passed = body.grounded and is_over and up > course.PLATFORM_HEIGHT_M - 0.5


class HillsLesson(Lesson):
    heading, start, goal = "Chain the hills", course.FIRST_CREST, course.LAST_CREST + UP * 6
    instructions = (
        "Run off the top, then keep {jump} held all the way. Glide down each hill while your "
        "energy comes back, and add {jet} on the way up the next. Reach the star in "
        "{lesson.limit_s:g} s."
    )
    limit_s = 25.0
    _ticks, _is_time_to_jet = 0, False

    @property
    def advice(self) -> str:
        cue = "Jets now: add {jet}" if self._is_time_to_jet else "Glide: hold only {jump}"
        return super().advice or (cue if self.speed > _SLOW else "")

    def update(self, events: Sequence[Event]) -> None:
        body = self.pawn.body
        self._ticks += bool(self._ticks or math.dist(body.position[:2], self.start[:2]) > 1.0)
        left_s, along = self.limit_s - self._ticks * TICK_S, body.position.x - self.start.x
        hills = along / (course.LAST_CREST.x - self.start.x) * course.HILL_COUNT
        self._is_time_to_jet = hills > 0 and 0.55 < hills % 1 < 0.85
        self.progress = f"{math.ceil(left_s)} s left"
        self.is_passed = hills >= course.HILL_COUNT
        if left_s <= 0 and not self.is_passed:
            self.failure = "Too slow. Feet on the ground brake you unless {jump} is held."


class ImpulseJumpLesson(Lesson):
    heading, start = "Impulse jump", course.OPEN_GROUND
    instructions = (
        "Look at your feet, jump with {jump}, and fire the Impulse Launcher with {fire}. "
        "The blast throws you much faster than jets can, and costs most of your health."
    )
    _LAUNCH_SPEED = 28.0

    def update(self, events: Sequence[Event]) -> None:
        was_blasted = any((e.kind, e.detail) == (EventKind.HIT, Weapon.IMPULSE) for e in events)
        self.is_passed = was_blasted and self.speed >= self._LAUNCH_SPEED


class LeadLesson(Lesson):
    """From far enough that a shot at the runner itself bursts out of reach."""

    heading, start = "Lead a shot", course.TOWER_EDGE
    start_pitch_degrees = -22.0
    instructions = (
        "An Impulse round flies at {tuning.weapons[0].speed:g} m/s, and hurts within "
        "{tuning.weapons[0].radius:g} m. Fire with {fire} at the ground where the runner will be "
        "when it arrives. The star shows you where, until the last hit."
    )
    _HALF_RUN_M = 70.0
    _HITS, _STRAY_M = 3, 8.0
    target_start = course.TOWER_FOOT + _EAST * 70 + _NORTH * _HALF_RUN_M
    _hits = 0

    def update(self, events: Sequence[Event]) -> None:
        target = self.world.players[OTHER_SEAT].pawn
        target.health = self.world.tuning.frames[target.body.frame].health
        if math.dist(self.pawn.body.position[:2], self.start[:2]) > self._STRAY_M:
            self.failure = "Stay on the tower."
        hit = (EventKind.HIT, OTHER_SEAT, Weapon.IMPULSE)
        if any((e.kind, e.target, e.detail) == hit for e in events):
            self._hits += 1
        if target.body.position.y < self.start.y - self._HALF_RUN_M:
            target.body.position = self.target_start  # turning round would make it an easy target
        self.progress = f"{self._hits} of {self._HITS} hits"
        self.goal = self._aim_point() if self._hits < self._HITS - 1 else None
        self.is_passed = self._hits >= self._HITS

    def target_input(self) -> Input:
        """It runs south, and back onto its line after a blast."""
        aside_m = self.target_start.x - self.world.players[OTHER_SEAT].pawn.body.position.x
        return Input(forward=1, yaw=round(math.atan2(-20.0, aside_m) % math.tau / RADIANS_PER_STEP))

    def _aim_point(self) -> Vec3:
        tuning, own = self.world.tuning, self.pawn.body
        gun, target = tuning.weapons[Weapon.IMPULSE], self.world.players[OTHER_SEAT].pawn.body
        eye = own.position + UP * (tuning.frames[own.frame].height * EYE_SHARE)
        point = feet = target.position._replace(z=self.target_start.z)
        drift = target.velocity._replace(z=0.0) - own.velocity * gun.inherit
        for _ in range(3):
            point = feet + drift * (math.dist(eye, point) / gun.speed)
        return point


class StationLesson(Lesson):
    heading, start, goal = "Stations", course.STATION - _EAST * 40, course.STATION + UP * 3
    instructions = (
        "You are hurt and out of ammunition. {loadout} shows what each frame and weapon does. "
        "Then stand within {tuning.match.station_reach:g} m of the station: it repairs you, "
        "rearms you and gives you what you chose."
    )
    keeps_loadout = True

    def __init__(self, world: World, controls: Input) -> None:
        super().__init__(world, controls)
        self.pawn.health /= 2
        for weapon in Weapon:
            self.pawn.arms.ammo[weapon] = 0

    def update(self, events: Sequence[Event]) -> None:
        self.is_passed = any(event.kind == EventKind.REFIT for event in events)

    def resupply(self) -> None:
        """That is for the station to do."""


class GrabLesson(Lesson):
    heading, start = "Take the flag", course.SLOPE_TOP
    instructions = (
        "Glide down, and pass through the blue flag at {lesson.wanted_speed:g} m/s or more. "
        "A Glide cannot turn: steer with {jet} and {left} or {right}. In a match, you then carry "
        "it to your own flag."
    )
    has_flag, wanted_speed = True, 20.0

    def update(self, events: Sequence[Event]) -> None:
        if any(event.kind == EventKind.FLAG_TAKEN for event in events):
            self.is_passed = self.speed >= self.wanted_speed
            self.failure = "" if self.is_passed else "Too slow. Keep {jump} held up to the flag."


# By the name under which the settings remember that one was passed.
LESSONS: dict[str, type[Lesson]] = {
    "glide": GlideLesson,
    "jets": JetsLesson,
    "hills": HillsLesson,
    "impulse_jump": ImpulseJumpLesson,
    "lead": LeadLesson,
    "station": StationLesson,
    "grab": GrabLesson,
}
