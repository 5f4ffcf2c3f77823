"""Places the camera: in the player's eyes, over a death, behind another player, or flying free."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.source import Showing
from jetfall.client.view.camera import Camera
from jetfall.client.view.controls import Controls
from jetfall.client.view.world.cast import first_obstacle
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import RADIANS_PER_STEP
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.movement import EYE_SHARE
from jetfall.shared.sim.vectors import UP

ZOOM = 4.0
_ZOOM_EASING_S = 0.05
_TURN_EASING_S = 0.35
_FOLLOW_M, _DEATH_M, _SURVEY_M = 7.0, 10.0, 42.0
_FLY_SPEED, _FAST_FLY_SPEED = 35.0, 140.0
_RUSH_DEGREES, _RUSH_SPEED = 6.0, 70.0
_LOOK_DOWN, _SURVEY_LOOK_DOWN, _STEEPEST = -0.2, -0.75, -1.5
_RIDE_TURNING_SPEED, _RIDE_EASING_S = 5.0, 0.9


def eased(value: float, target: float, elapsed_s: float, easing_s: float) -> float:
    return target + (value - target) * math.exp(-elapsed_s / easing_s)


class Director:
    def __init__(self) -> None:
        self.camera = Camera()
        self.zoom = 1.0
        self.followed = NOBODY
        self.is_free = False
        self.is_surveying = False  # from high enough to see the ground round the followed player
        self._subject: Vec3 | None = None  # where the one watched was last seen
        self._heading = 0.0
        self._reach_m = self._survey = 0.0
        self._rush = 0.0

    def follow_next(self, scene: Scene, step: int) -> None:
        seats = [seat for seat in range(scene.seat_limit) if scene.figures[seat].shown]
        if seats:
            self.followed = min(seats, key=lambda seat: (step * (seat - self.followed) - 1) % 1000)
            self.is_free = False

    def toggle_free(self, controls: Controls) -> None:
        self.is_free = not self.is_free
        controls.yaw = controls.yaw + self._heading if self.is_free else 0.0

    def film(
        self, showing: Showing, controls: Controls, lens: tuple[float, float], elapsed_s: float
    ) -> None:
        """`lens` is the field of view and the aspect."""
        scene, speed = showing.scene, 0.0
        if scene.rides:
            self._ride(showing, controls, elapsed_s)
        elif scene.seat != NOBODY and scene.own.alive:
            speed = math.hypot(*scene.own.body.velocity)
            self._from_own_eyes(scene, controls)
        elif scene.seat != NOBODY:
            self._orbit(showing, controls.yaw, min(controls.pitch, _LOOK_DOWN), _DEATH_M, elapsed_s)
        elif self.is_free:
            self._fly(controls, elapsed_s)
        else:
            self._follow(showing, controls, elapsed_s)
        self.zoom = eased(
            self.zoom, ZOOM if "zoom" in controls.held else 1.0, elapsed_s, _ZOOM_EASING_S
        )
        self._rush = eased(self._rush, min(1.0, speed / _RUSH_SPEED) ** 2, elapsed_s, 0.4)
        self.camera.set_lens(lens[0] + _RUSH_DEGREES * self._rush, lens[1], self.zoom)

    def _from_own_eyes(self, scene: Scene, controls: Controls) -> None:
        body = scene.own.body
        self._subject, self._reach_m = body.position, 0.0
        eye = body.position + UP * (scene.tuning.frames[body.frame].height * EYE_SHARE)
        self.camera.aim(eye, controls.yaw, controls.pitch)

    def _ride(self, showing: Showing, controls: Controls, elapsed_s: float) -> None:
        """The player's own view turns with the course, ready for taking the seat back."""
        figure = showing.scene.figures[showing.scene.seat]
        self._subject, (east, north, _) = showing.scene.own.body.position, figure.velocity
        if math.hypot(east, north) > _RIDE_TURNING_SPEED:
            turn = math.remainder(math.atan2(north, east) - controls.yaw, math.tau)
            controls.yaw += eased(0.0, turn, elapsed_s, _RIDE_EASING_S)
        pitch = max(_STEEPEST, controls.pitch + _LOOK_DOWN)
        self._orbit(showing, controls.yaw, pitch, _FOLLOW_M, elapsed_s)

    def _follow(self, showing: Showing, controls: Controls, elapsed_s: float) -> None:
        if self.followed not in showing.roster:
            self.follow_next(showing.scene, 1)
        if self.followed != NOBODY and (figure := showing.scene.figures[self.followed]).shown:
            self._subject = figure.position
            turn = math.remainder(figure.yaw * RADIANS_PER_STEP - self._heading, math.tau)
            self._heading += eased(0.0, turn, elapsed_s, _TURN_EASING_S)
        self._survey = eased(self._survey, self.is_surveying, elapsed_s, _TURN_EASING_S)
        look_down = _LOOK_DOWN + (_SURVEY_LOOK_DOWN - _LOOK_DOWN) * self._survey
        yaw, pitch = self._heading + controls.yaw, max(_STEEPEST, controls.pitch + look_down)
        self._orbit(showing, yaw, pitch, _SURVEY_M if self.is_surveying else _FOLLOW_M, elapsed_s)

    def _orbit(
        self, showing: Showing, yaw: float, pitch: float, reach_m: float, elapsed_s: float
    ) -> None:
        pivot = (self._subject or Vec3(*showing.game_map.bases[0].stand) + UP * 20.0) + UP * 2.1
        self._reach_m = eased(self._reach_m, reach_m, elapsed_s, 0.25)
        self.camera.aim(pivot, yaw, pitch)
        back = self.camera.forward * -self._reach_m
        clear, _ = first_obstacle(showing.arena, pivot, pivot + back)
        self.camera.eye = pivot + back * (clear * 0.88)

    def _fly(self, controls: Controls, elapsed_s: float) -> None:
        camera, order = self.camera, controls.input
        speed = _FAST_FLY_SPEED if "jet" in controls.held else _FLY_SPEED
        way = camera.forward * order.forward + camera.right * order.right
        camera.aim(camera.eye + way * (speed * elapsed_s), controls.yaw, controls.pitch)
