"""The first-person viewmodel: how the held weapon sways, bobs, recoils and is changed."""

import math

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.client.view.camera_controller import eased
from jetfall.client.view.controls import Controls
from jetfall.client.view.world.renderer import ViewmodelPose
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.weapons.definitions import DEFINITIONS, WeaponKind
from jetfall.shared.wire.records import MoveFlags

_GRIP = (0.9, -0.41, -0.42)
_TOE_IN = 0.07
_MAX_SWAY = 0.07
_WATCHED_SPIN_TICKS = 12

Aim = tuple[float, float]  # yaw and pitch


def reload_progress(scene: Scene) -> float:
    """How far the held weapon has reloaded, from 0 to 1. One that fires bullets shows no reload."""
    arms = scene.own.arms
    if DEFINITIONS[arms.weapon].kind == WeaponKind.BULLET:
        return 1.0
    left_s = (arms.loaded_tick[arms.weapon] - scene.own_tick) * TICK_S
    return max(0.0, min(1.0, 1.0 - left_s / scene.tuning.weapons[arms.weapon].cycle))


class Viewmodel:
    def __init__(self) -> None:
        self._kick = self._spin = self._stride = self._bob = self._lift = 0.0
        self._lagging_yaw = self._lagging_pitch = 0.0

    def recoil(self, weapon: int) -> None:
        self._kick = VISUALS[weapon].recoil

    def update(self, scene: Scene, controls: Controls, elapsed_s: float) -> ViewmodelPose:
        body, arms, aim = scene.own.body, scene.own.arms, (controls.yaw, controls.pitch)
        is_running = body.grounded and "jump" not in controls.held
        self._move(body.velocity, is_running, arms.spin_ticks, aim, elapsed_s)
        switch_s = max(scene.tuning.match.weapon_switch, TICK_S)
        lowered = max(0.0, min(1.0, (arms.drawn_tick - scene.own_tick) * TICK_S / switch_s)) ** 2
        team = scene.figures[scene.seat].team
        return self._pose(arms.weapon, team, aim, lowered, reload_progress(scene) ** 3)

    def watch(self, player: RenderPlayer, aim: Aim, elapsed_s: float) -> ViewmodelPose:
        """For a spectator, who is not sent the state of another player's weapon."""
        flags = player.move_flags
        is_running = flags & (MoveFlags.GROUNDED | MoveFlags.GLIDING) == MoveFlags.GROUNDED
        spin_ticks = _WATCHED_SPIN_TICKS if flags & MoveFlags.FIRING else 0
        self._move(player.velocity, is_running, spin_ticks, aim, elapsed_s)
        return self._pose(player.weapon, player.team, aim, 0.0, 1.0)

    def _pose(
        self, weapon: int, team: int, aim: Aim, lowered: float, charge: float
    ) -> ViewmodelPose:
        kick = self._kick
        sway_yaw, sway_pitch = (
            max(-_MAX_SWAY, min(_MAX_SWAY, lag * 0.3))
            for lag in (self._lagging_yaw - aim[0], self._lagging_pitch - aim[1])
        )
        bob_left = math.sin(self._stride) * 0.012 * self._bob
        bob_up = abs(math.cos(self._stride)) * 0.014 * self._bob
        ahead, left, up = _GRIP
        grip = (ahead - 0.13 * kick, left + bob_left, up + bob_up + self._lift - 0.25 * lowered)
        pitch = 0.03 + sway_pitch + 0.13 * kick - 0.6 * lowered
        pose = (_TOE_IN + sway_yaw, pitch, self._spin, charge)
        return ViewmodelPose(weapon, team, grip, pose)

    def _move(
        self, velocity: Vec3, is_running: bool, spin_ticks: int, aim: Aim, elapsed_s: float
    ) -> None:
        speed = math.hypot(*velocity[:2])
        self._stride += min(speed, 13.0) * 0.6 * elapsed_s
        self._bob = eased(self._bob, min(1.0, speed / 8.0) * is_running, elapsed_s, 0.1)
        self._lift = eased(self._lift, math.tanh(-velocity.z / 25) * 0.03, elapsed_s, 0.12)
        self._kick = eased(self._kick, 0.0, elapsed_s, 0.11)
        self._spin = (self._spin + spin_ticks * 1.3 * elapsed_s) % math.tau
        self._lagging_yaw = eased(self._lagging_yaw, aim[0], elapsed_s, 0.07)
        self._lagging_pitch = eased(self._lagging_pitch, aim[1], elapsed_s, 0.07)
