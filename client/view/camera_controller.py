"""Camera modes: first person, death orbit, and a spectator's chase, first person and flight."""

import math

from jetfall.client.core.scene import RenderPlayer, Scene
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
_SCOPED_ZOOM = 1.8
_ZOOM_EASING_S = 0.05
_TURN_EASING_S = 0.35
_FOLLOW_M, _DEATH_M, _OVERHEAD_M = 7.0, 10.0, 42.0
_FLY_SPEED, _FAST_FLY_SPEED = 35.0, 140.0
_SPEED_FOV_DEGREES, _SPEED_FOV_FULL_AT = 6.0, 70.0
_LOOK_DOWN, _OVERHEAD_LOOK_DOWN, _STEEPEST = -0.2, -0.75, -1.5
_TURNING_SPEED, _AUTOPILOT_EASING_S = 5.0, 0.9
_AIM_EASING_S = 0.08  # another player's aim comes in steps of a few degrees
_CARRIER_LINGERS_S = 1.5  # to see what became of the carry


def eased(value: float, target: float, elapsed_s: float, easing_s: float) -> float:
    return target + (value - target) * math.exp(-elapsed_s / easing_s)


def _turned(angle: float, target: float, elapsed_s: float, easing_s: float) -> float:
    """Eased the short way round."""
    return angle + eased(0.0, math.remainder(target - angle, math.tau), elapsed_s, easing_s)


def _course_of(player: RenderPlayer, otherwise: float) -> float:
    east, north, _ = player.velocity
    return math.atan2(north, east) if math.hypot(east, north) > _TURNING_SPEED else otherwise


def carriers_in(scene: Scene) -> list[int]:
    return [flag.carrier for flag in scene.standing.flags if flag.carrier != NOBODY]


class CameraController:
    def __init__(self) -> None:
        self.camera = Camera()
        self.zoom = 1.0
        self.followed = NOBODY
        self.killer = NOBODY  # to whom a dead player's view turns
        self.viewer = NOBODY  # through whose eyes the last frame was seen
        self.is_free = False
        self.is_first_person = False  # of a spectator
        self.follows_carrier = False
        self.follows_course = False  # a chase looks along the player's way, and not its aim
        self.is_overhead = False  # from high enough to see the ground round the followed player
        self._subject: Vec3 | None = None  # where the one watched was last seen
        self._heading = self._pitch = self._without_flag_s = 0.0
        self._headed_as = NOBODY  # whose heading that is
        self._reach_m = self._overhead = 0.0
        self._speed_effect = 0.0

    @property
    def is_scoped(self) -> bool:
        """Whether it has zoomed far enough for the scope to replace the held weapon."""
        return self.zoom > _SCOPED_ZOOM

    @property
    def watched_aim(self) -> tuple[float, float]:
        """The yaw and pitch of a spectator's first person."""
        return self._heading, self._pitch

    def take_spectator_action(self, action: str, scene: Scene, controls: Controls) -> bool:
        """Returns whether the action was one of a spectator's."""
        if action == "fire":
            self.keep_to_player(controls)
            self.follow_next(scene, 1)
        elif action == "jump":
            self.toggle_free(controls)
        elif action == "jet" and not self.is_free:
            self.is_first_person ^= True
        elif action == "spot":
            self.toggle_carrier(scene, controls)
        else:
            return False
        return True

    def follow_next(self, scene: Scene, step: int) -> None:
        seats = [seat for seat in range(scene.seat_limit) if scene.figures[seat].shown]
        if seats:
            self.followed = min(seats, key=lambda seat: (step * (seat - self.followed) - 1) % 1000)

    def keep_to_player(self, controls: Controls) -> None:
        """Leaves the free camera and the carrier view."""
        self.follows_carrier = False
        if self.is_free:
            self.toggle_free(controls)

    def toggle_free(self, controls: Controls) -> None:
        self.is_free = not self.is_free
        controls.yaw = controls.yaw + self._heading if self.is_free else 0.0

    def toggle_carrier(self, scene: Scene, controls: Controls) -> None:
        """While two carry a flag, it goes to the first, then to the second, and then off."""
        carriers = carriers_in(scene)
        if self.is_free:
            self.keep_to_player(controls)
        if not self.follows_carrier:
            self.follows_carrier, self.followed = True, next(iter(carriers), self.followed)
        elif self.followed in carriers[:-1]:
            self.followed = carriers[-1]
        else:
            self.follows_carrier = False

    def keep_to_carrier(self, scene: Scene, elapsed_s: float) -> None:
        """While nobody carries a flag, the view stays with the last player."""
        carriers = carriers_in(scene)
        self._without_flag_s = (self._without_flag_s + elapsed_s) * (self.followed not in carriers)
        if self.follows_carrier and carriers and self._without_flag_s > _CARRIER_LINGERS_S:
            self.followed = carriers[0]

    def update(
        self, view: MatchView, controls: Controls, lens: tuple[float, float], elapsed_s: float
    ) -> None:
        """`lens` is the field of view and the aspect."""
        scene, speed = view.scene, 0.0
        self.viewer = NOBODY if scene.on_autopilot else scene.seat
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
            self._watch(view, controls, elapsed_s)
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
        self._look_from(scene, body.position, body.frame, (controls.yaw, controls.pitch))

    def _look_from(self, scene: Scene, feet: Vec3, frame: int, aim: tuple[float, float]) -> None:
        self.camera.aim(feet + UP * (scene.tuning.frames[frame].height * EYE_SHARE), *aim)

    def _face_killer(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        """With no killer in sight, the mouse orbits the place of death."""
        highest = _LOOK_DOWN
        if self.killer != NOBODY and (killer := view.scene.figures[self.killer]).shown:
            east, north, up = killer.position - (self._subject or self.camera.eye)
            controls.yaw = _turned(controls.yaw, math.atan2(north, east), elapsed_s, _TURN_EASING_S)
            highest = math.atan2(up, math.hypot(east, north)) + _LOOK_DOWN
            controls.pitch = eased(controls.pitch, highest, elapsed_s, _TURN_EASING_S)
        pitch = max(_STEEPEST, min(controls.pitch, max(highest, _LOOK_DOWN)))
        self._orbit(view, controls.yaw, pitch, _DEATH_M, elapsed_s)

    def _follow_autopilot(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        """The player's own view turns with the course, ready for taking the seat back."""
        self._subject = view.scene.own.body.position
        course = _course_of(view.scene.figures[view.scene.seat], controls.yaw)
        controls.yaw = _turned(controls.yaw, course, elapsed_s, _AUTOPILOT_EASING_S)
        pitch = max(_STEEPEST, controls.pitch + _LOOK_DOWN)
        self._orbit(view, controls.yaw, pitch, _FOLLOW_M, elapsed_s)

    def _watch(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
        """While the followed player is dead, the view orbits the place of death."""
        if self.followed not in view.roster:
            self.follow_next(view.scene, 1)
        if self.followed != NOBODY and (player := view.scene.figures[self.followed]).shown:
            is_inside = self.is_first_person and not self.is_overhead
            self._track(player, _AIM_EASING_S if is_inside else _TURN_EASING_S, elapsed_s)
            if is_inside:
                self.viewer, self._reach_m = self.followed, 0.0
                controls.yaw = controls.pitch = 0.0
                self._look_from(view.scene, player.position, player.frame, self.watched_aim)
                return
        self._chase(view, controls, elapsed_s)

    def _track(self, player: RenderPlayer, easing_s: float, elapsed_s: float) -> None:
        yaw, pitch = player.yaw * RADIANS_PER_STEP, player.pitch * RADIANS_PER_STEP
        if self._headed_as != self.followed:
            self._headed_as, self._pitch = self.followed, pitch
            self._heading = _course_of(player, yaw) if self.follows_course else yaw
        yaw = _course_of(player, self._heading) if self.follows_course else yaw
        self._subject = player.position
        self._heading = _turned(self._heading, yaw, elapsed_s, easing_s)
        self._pitch = _turned(self._pitch, pitch, elapsed_s, easing_s)

    def _chase(self, view: MatchView, controls: Controls, elapsed_s: float) -> None:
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
