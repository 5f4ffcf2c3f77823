"""Camera modes: first person, death orbit, chase and free flight."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.controls import Controls
from jetfall.client.view.world.instances import first_obstacle
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.physics.movement import EYE_SHARE

ZOOM = 4.0
_ZOOM_EASING_S = 0.05
_TURN_EASING_S = 0.35
_FOLLOW_M, _DEATH_M, _OVERHEAD_M = 7.0, 10.0, 42.0
_FLY_SPEED, _FAST_FLY_SPEED = 35.0, 140.0
_SPEED_FOV_DEGREES, _SPEED_FOV_FULL_AT = 6.0, 70.0
_LOOK_DOWN, _OVERHEAD_LOOK_DOWN, _STEEPEST = -0.2, -0.75, -1.5
_AUTOPILOT_TURNING_SPEED, _AUTOPILOT_EASING_S = 5.0, 0.9


def eased(value: float, target: float, elapsed_s: float, easing_s: float) -> float:
    return target + (value - target) * math.exp(-elapsed_s / easing_s)


class CameraController:
    def __init__(self) -> None:
        self.camera = Camera()
        self.zoom = 1.0
        self.followed = NOBODY
        self.killer = NOBODY  # to whom a dead player's view turns
        self.is_free = False
        self.is_overhead = False  # from high enough to see the ground round the followed player
        self._subject: Vec3 | None = None  # where the one watched was last seen
        self._heading = 0.0
        self._reach_m = self._overhead = 0.0
        self._speed_effect = 0.0

    def follow_next(self, scene: Scene, step: int) -> None:
        seats = [seat for seat in range(scene.seat_limit) if scene.figures[seat].shown]
        if seats:
            self.followed = min(seats, key=lambda seat: (step * (seat - self.followed) - 1) % 1000)
            self.is_free = False

    def toggle_free(self, controls: Controls) -> None:
        self.is_free = not self.is_free
        controls.yaw = controls.yaw + self._heading if self.is_free else 0.0

    def update(
        self, view: MatchView, controls: Controls, lens: tuple[float, float], elapsed_s: float
    ) -> None:
        """`lens` is the field of view and the aspect."""
        scene, speed = view.scene, 0.0
        if scene.on_autopilot:
            self._follow_autopilot(view, controls, elapsed_s)
        elif scene.seat != NOBODY and scene.own.alive:
            speed = math.hypot(*scene.own.body.velocity)
            self._first_person(scene, controls)
        elif scene.seat != NOBODY:
            self._face_killer(view, controls, elapsed_s)
        elif self.is_free:
            self._fly(controls, elapsed_s)
        else:
            self._follow(view, controls, elapsed_s)
        self.zoom = eased(
            self.zoom, ZOOM if "zoom" in controls.held else 1.0, elapsed_s, _ZOOM_EASING_S
        )
        self._speed_effect = eased(
            self._speed_effect, min(1.0, speed / _SPEED_FOV_FULL_AT) ** 2, elapsed_s, 0.4
        )
        self.camera.set_lens(lens[0] + _SPEED_FOV_DEGREES * self._speed_effect, lens[1], self.zoom)

    def _first_person(self, scene: Scene, controls: Controls) -> None:
        body = scene.own.body
        self._subject, self._reach_m = body.position, 0.0
        eye = body.position + UP * (scene.tuning.frames[body.frame].height * EYE_SHARE)
        self.camera.aim(eye, controls.yaw, controls.pitch)

    def _face_killer(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        """With no killer in sight, the mouse orbits the place of death."""
        highest = _LOOK_DOWN
        if self.killer != NOBODY and (killer := view.scene.figures[self.killer]).shown:
            east, north, up = killer.position - (self._subject or self.camera.eye)
            turn = math.remainder(math.atan2(north, east) - controls.yaw, math.tau)
            controls.yaw += eased(0.0, turn, elapsed_s, _TURN_EASING_S)
            highest = math.atan2(up, math.hypot(east, north)) + _LOOK_DOWN
            controls.pitch = eased(controls.pitch, highest, elapsed_s, _TURN_EASING_S)
        pitch = max(_STEEPEST, min(controls.pitch, max(highest, _LOOK_DOWN)))
        self._orbit(view, controls.yaw, pitch, _DEATH_M, elapsed_s)

    def _follow_autopilot(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        """The player's own view turns with the course, ready for taking the seat back."""
        player = view.scene.figures[view.scene.seat]
        self._subject, (east, north, _) = view.scene.own.body.position, player.velocity
        if math.hypot(east, north) > _AUTOPILOT_TURNING_SPEED:
            turn = math.remainder(math.atan2(north, east) - controls.yaw, math.tau)
            controls.yaw += eased(0.0, turn, elapsed_s, _AUTOPILOT_EASING_S)
        pitch = max(_STEEPEST, controls.pitch + _LOOK_DOWN)
        self._orbit(view, controls.yaw, pitch, _FOLLOW_M, elapsed_s)

    def _follow(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        if self.followed not in view.roster:
            self.follow_next(view.scene, 1)
        if self.followed != NOBODY and (player := view.scene.figures[self.followed]).shown:
            self._subject = player.position
            turn = math.remainder(player.yaw * RADIANS_PER_STEP - self._heading, math.tau)
            self._heading += eased(0.0, turn, elapsed_s, _TURN_EASING_S)
        self._overhead = eased(self._overhead, self.is_overhead, elapsed_s, _TURN_EASING_S)
        look_down = _LOOK_DOWN + (_OVERHEAD_LOOK_DOWN - _LOOK_DOWN) * self._overhead
        yaw, pitch = self._heading + controls.yaw, max(_STEEPEST, controls.pitch + look_down)
        self._orbit(view, yaw, pitch, _OVERHEAD_M if self.is_overhead else _FOLLOW_M, elapsed_s)

    def _orbit(
        self, view: MatchView, yaw: float, pitch: float, reach_m: float, elapsed_s: float
    ) -> None:
        pivot = (self._subject or Vec3(*view.game_map.bases[0].stand) + UP * 20.0) + UP * 2.1
        self._reach_m = eased(self._reach_m, reach_m, elapsed_s, 0.25)
        self.camera.aim(pivot, yaw, pitch)
        back = self.camera.forward * -self._reach_m
        clear, _ = first_obstacle(view.arena, pivot, pivot + back)
        self.camera.eye = pivot + back * (clear * 0.88)

    def _fly(self, controls: Controls, elapsed_s: float) -> None:
        camera, input = self.camera, controls.input
        speed = _FAST_FLY_SPEED if "jet" in controls.held else _FLY_SPEED
        way = camera.forward * input.forward + camera.right * input.right
        camera.aim(camera.eye + way * (speed * elapsed_s), controls.yaw, controls.pitch)
