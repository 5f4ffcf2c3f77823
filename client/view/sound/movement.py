"""How loud each loop is in each ear: jets, Glides and projectiles, and the player's own wind."""

import math

import numpy as np

from jetfall.client.core.scene import Scene
from jetfall.client.view.camera import Camera
from jetfall.client.view.sound.mixer import EarGains, ear_gains
from jetfall.client.view.sound.synth import Wave
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.records import MoveFlags

_FULL_SPEED = 80.0
_PLAYER_HALF_LOUD_M, _PROJECTILE_HALF_LOUD_M = 30.0, 9.0
_OWN_POWER = 0.5  # in each ear


def loop_gains(scene: Scene, camera: Camera, is_glide_held: bool) -> dict[str, EarGains]:
    rows = scene.as_numpy()
    players = rows["figures"][: scene.seat_limit]
    players = players[players["shown"] & (np.arange(len(players)) != scene.seat)]
    projectiles = rows["missiles"][: scene.missile_count]
    passing = projectiles["position"][projectiles["owner"] != scene.seat]
    powers = _ear_powers(camera, players["position"], _PLAYER_HALF_LOUD_M)
    flags, speeds = players["move_flags"], np.linalg.norm(players["velocity"], axis=1)
    gliding = MoveFlags.GLIDING | MoveFlags.GROUNDED
    glides = (flags & gliding == gliding) * np.minimum(1.0, speeds / _FULL_SPEED)

    body, is_alive = scene.own.body, scene.seat != NOBODY and scene.own.alive
    rush = min(1.0, math.hypot(*body.velocity) / _FULL_SPEED) * is_alive
    return {
        "jet": _mixed(powers @ (flags & MoveFlags.JETTING != 0), is_alive and body.jetting),
        "glide": _mixed(powers @ glides * 4, rush * (body.grounded and is_glide_held)),
        "projectile": _mixed(_ear_powers(camera, passing, _PROJECTILE_HALF_LOUD_M).sum(axis=1), 0),
        "wind": _mixed(np.zeros(2), rush**2),
    }


def _ear_powers(camera: Camera, points: Wave, half_loud_m: float) -> Wave:
    """A row for each ear. The fall is steep, or a whole match would be one roar."""
    offsets = points - camera.eye
    range_m = np.linalg.norm(offsets, axis=1)
    gains = ear_gains(offsets @ camera.right / (range_m + 1.0))
    return np.asarray((gains / (1.0 + (range_m / half_loud_m) ** 2)) ** 2)


def _mixed(others: Wave, own: float) -> EarGains:
    left, right = (min(1.0, math.sqrt(power + own * _OWN_POWER)) for power in others.tolist())
    return left, right
