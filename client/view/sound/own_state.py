"""Sounds for changes in the player's own state: landing, spin-up, an empty weapon, low health."""

from jetfall.client.core.scene import Scene
from jetfall.client.view.controls import is_out_of_ammo
from jetfall.client.view.hud.gauges import LOW_HEALTH
from jetfall.client.view.sound.mixer import Mixer
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY

_SOFTEST_LANDING, _HARDEST_LANDING = 4.0, 25.0  # m/s of velocity lost
_LOW_HEALTH_EVERY_S = 1.2
_LOW_HEALTH_WARNINGS = 4  # after each hit, since health may stay low for minutes


class OwnStateSounds:
    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        self._life, self._health = -1, 0.0
        self._fall_speed, self._was_grounded = 0.0, True
        self._spin_ticks, self._was_dry_firing = 0, False
        self._warnings_left, self._warned_tick = 0, 0.0

    def update(self, scene: Scene, is_fire_held: bool) -> None:
        own = scene.own
        if scene.seat == NOBODY or not own.alive:
            return
        if own.life != self._life:
            self._life, self._health, self._was_grounded = own.life, own.health, True
        self._land(scene)
        self._pull_trigger(scene, is_fire_held)
        self._warn_of_low_health(scene)

    def _land(self, scene: Scene) -> None:
        body = scene.own.body
        lost = self._fall_speed + body.velocity.z
        if body.grounded and not self._was_grounded and lost > _SOFTEST_LANDING:
            self._mixer.play("landing", min(1.0, lost / _HARDEST_LANDING))
        self._fall_speed, self._was_grounded = -body.velocity.z, body.grounded

    def _pull_trigger(self, scene: Scene, is_fire_held: bool) -> None:
        arms = scene.own.arms
        if arms.spin_ticks and not self._spin_ticks:
            self._mixer.play("spin_up")
        is_loaded = scene.own_tick >= arms.loaded_tick[arms.weapon]
        is_dry_firing = is_fire_held and is_loaded and is_out_of_ammo(arms, arms.weapon)
        if is_dry_firing and not self._was_dry_firing:
            self._mixer.play("empty")
        self._spin_ticks, self._was_dry_firing = arms.spin_ticks, is_dry_firing

    def _warn_of_low_health(self, scene: Scene) -> None:
        own = scene.own
        if own.health > LOW_HEALTH * scene.tuning.frames[own.body.frame].health:
            self._warnings_left = 0
        elif own.health < self._health:
            self._warnings_left = _LOW_HEALTH_WARNINGS
        self._health = own.health
        is_due = abs(scene.own_tick - self._warned_tick) * TICK_S >= _LOW_HEALTH_EVERY_S
        if self._warnings_left and is_due:
            self._warnings_left, self._warned_tick = self._warnings_left - 1, scene.own_tick
            self._mixer.play("low_health")
