"""Turns held actions and mouse motion into the input of each tick."""

import math
from collections.abc import Iterable

from jetfall.client.settings import PlayerSettings
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.loadout import DEFAULT_WEAPONS
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.state import Input, WeaponState
from jetfall.shared.sim.weapons.definitions import DEFINITIONS, WeaponKind

_DEGREES_PER_COUNT = 0.1
_STEEPEST = math.radians(89)
_CONTINUOUS = {"forward", "back", "left", "right", "jump", "jet", "fire", "zoom", "scores"}
_BUTTONS = {button.name.lower(): int(button) for button in Button}


def weapons_in(carried: int) -> list[int]:
    """In the order of their slots."""
    return [weapon for weapon in DEFAULT_WEAPONS if carried >> weapon & 1]


def is_out_of_ammo(arms: WeaponState, weapon: int) -> bool:
    return not arms.ammo[weapon] and DEFINITIONS[weapon].kind != WeaponKind.HITSCAN


class Controls:
    def __init__(self) -> None:
        self.yaw = self.pitch = 0.0  # in radians
        self.held: set[str] = set()
        self.toggles: set[str] = set()  # actions that one press holds, and the next lets go
        self.input = Input()
        self._tapped: set[str] = set()  # pressed since the last tick, even if let go again
        self._last_weapon = 0

    def set_toggles(self, actions: set[str]) -> None:
        """One that is no longer a toggle is let go, since no release of its key will come."""
        self.held -= self.toggles - actions
        self.toggles = actions

    def press(self, action: str) -> None:
        if action in self.toggles & self.held:
            self.held.remove(action)
        else:
            self.held.add(action)
            self._tapped.add(action)

    def release(self, action: str) -> None:
        if action not in self.toggles:
            self.held.discard(action)

    def release_all(self) -> None:
        self.held.clear()
        self._tapped.clear()

    def suspend(self) -> None:
        """The keys are wanted elsewhere. A Glide goes on, since ending it would be a dead stop."""
        self.held &= {"jump"}
        self._tapped.clear()

    def resume(self, down: Iterable[str]) -> None:
        """The last letter that was typed may still be down, and must not throw the flag."""
        self.held = _CONTINUOUS.intersection(down) - self.toggles | self.held & self.toggles

    def end_tick(self) -> None:
        self._tapped.clear()

    def look(self, right: float, up: float, settings: PlayerSettings, zoom: float) -> None:
        """By a mouse's counts."""
        pace = _DEGREES_PER_COUNT * settings.sensitivity
        self.turn(right * pace, up * pace, settings, zoom)

    def turn(self, right: float, up: float, settings: PlayerSettings, zoom: float) -> None:
        """In degrees, as they would be without zoom."""
        pace = math.radians(1) / zoom
        if "zoom" in self.held:
            pace *= settings.zoom_sensitivity
        self.yaw -= right * pace
        pitch = self.pitch + (-up if settings.invert else up) * pace
        self.pitch = max(-_STEEPEST, min(_STEEPEST, pitch))

    def choose_slot(self, arms: WeaponState, slot: int) -> None:
        for weapon in weapons_in(arms.carried)[slot : slot + 1]:
            self._choose(weapon)

    def cycle_weapon(self, arms: WeaponState, step: int) -> None:
        if self.input.weapon in (weapons := weapons_in(arms.carried)):
            self._choose(weapons[(weapons.index(self.input.weapon) + step) % len(weapons)])

    def choose_last_weapon(self) -> None:
        self._choose(self._last_weapon)

    def keep_to_carried(self, arms: WeaponState) -> None:
        if not arms.carried >> self.input.weapon & 1:
            self.input.weapon = arms.weapon

    def read(self) -> Input:
        input, active = self.input, self.held | self._tapped
        input.forward = ("forward" in active) - ("back" in active)
        input.right = ("right" in active) - ("left" in active)
        input.buttons = sum(_BUTTONS.get(action, 0) for action in active)
        input.yaw = round(self.yaw % math.tau / RADIANS_PER_STEP)
        input.pitch = round(self.pitch / RADIANS_PER_STEP)
        return input

    def _choose(self, weapon: int) -> None:
        if weapon != self.input.weapon:
            self._last_weapon, self.input.weapon = self.input.weapon, weapon
