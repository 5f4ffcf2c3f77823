"""Turns gamepads into the window's events: presses and releases, and turns of the view."""

import ctypes
import math
import sys
import warnings
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from jetfall.client.settings import PlayerSettings
from jetfall.client.view.background import in_background
from jetfall.client.view.window import WindowEvent
from jetfall.shared.util.text import clean_text

Tilt = tuple[float, float]  # rightward and upward, each from -1 to 1
TURN_DEGREES_PER_S = 240.0
_PITCH_SHARE = 0.7
_FULL_TILT = 0.95  # a worn stick does not reach 1
_LINEAR_SHARE = 0.2  # of the response curve; the rest is cubic
# Each pair is a threshold for a press and a lower one for the release, so that nothing flutters.
_TRIGGER_AT = (0.3, 0.2)
_MOVE_AT = (0.25, 0.15)  # of the tilt that is past the dead zone
_EIGHT_WAYS, _FOUR_WAYS = (0.42, 0.34), (0.75, 0.6)  # cosines of the angle to a direction
_WAYS = {"UP": (0, 1), "DOWN": (0, -1), "LEFT": (-1, 0), "RIGHT": (1, 0)}
_REPEAT_AFTER_S, _REPEAT_EVERY_S = 0.4, 0.08
_MAX_NAME_CHARS, _MAX_CAUSE_CHARS = 40, 100


def past_dead_zone(tilt: Tilt, dead_zone: float) -> float:
    """From 0 at the edge of a round dead zone, to 1 at full tilt."""
    return min(1.0, max(0.0, (math.hypot(*tilt) - dead_zone) / (_FULL_TILT - dead_zone)))


def turn_rate(tilt: Tilt, settings: PlayerSettings) -> Tilt:
    """In degrees a second. It is fine near the middle for aiming, and fast at the rim."""
    if not (share := past_dead_zone(tilt, settings.stick_dead_zone)):
        return 0.0, 0.0
    curved = _LINEAR_SHARE * share + (1 - _LINEAR_SHARE) * share**3
    rate = TURN_DEGREES_PER_S * settings.stick_sensitivity * curved / math.hypot(*tilt)
    return tilt[0] * rate, tilt[1] * rate * _PITCH_SHARE


def _open_manager() -> Any:
    """On Linux and macOS it joins the event loop, and so needs the window's thread."""
    if sys.platform == "win32":
        ctypes.windll.ole32.CoInitializeEx(None, 0)  # each thread needs its own
    warnings.filterwarnings("ignore", module="pyglet.input")  # of each model that it does not know
    from pyglet.input import ControllerManager

    return ControllerManager()


@dataclass
class _PadState:
    down: set[str] = field(default_factory=set)
    look: Tilt = (0.0, 0.0)

    def set(self, name: str, is_down: bool) -> None:
        (self.down.add if is_down else self.down.discard)(f"PAD_{name.upper()}")

    def has(self, name: str) -> bool:
        return f"PAD_{name.upper()}" in self.down


class Gamepads:
    """All that are connected work the same player. Start is Escape."""

    def __init__(self, events: deque[WindowEvent], settings: PlayerSettings) -> None:
        self.is_in_use = False  # rather than the keyboard and mouse
        self.news = ""  # for the player, of the last one to come or go
        self._events, self._settings = events, settings
        self._manager: Any = None
        self._finding: Future[Any] | None = None
        self._pads: dict[Any, _PadState] = {}
        self._down: set[str] = set()  # as the window has been told
        self._has_searched = self._is_in_menu = False
        self._is_heard = True
        self._repeating, self._repeat_in_s = "", 0.0

    @property
    def names(self) -> list[str]:
        return [clean_text(str(controller.name), _MAX_NAME_CHARS) for controller in self._pads]

    def search(self) -> None:
        """Call it every frame. It starts one search, and takes up what that finds."""
        if self._has_searched or not self._settings.gamepad:
            return
        if sys.platform == "win32":  # there it asks WMI for every device, which can take seconds
            self._finding = self._finding or in_background(_open_manager)
            if not self._finding.done():
                return
        self._has_searched = True
        try:
            self.follow(self._finding.result() if self._finding else _open_manager())
        except FileNotFoundError:
            pass  # Linux has no /dev/input until there is a device
        except Exception as error:  # each system has its own, and none is worth a player's match
            self.news = f"Gamepads are not available: {clean_text(str(error), _MAX_CAUSE_CHARS)}"

    def follow(self, manager: Any) -> None:
        self._manager = manager  # nothing else keeps it
        manager.push_handlers(self)
        for controller in manager.get_controllers():
            self.on_connect(controller)

    def update(self, elapsed_s: float, has_focus: bool, is_in_menu: bool) -> None:
        self._is_heard, self._is_in_menu = has_focus and self._settings.gamepad, is_in_menu
        if not self._pads:
            return
        self._tell_window()
        if is_in_menu:
            self._repeat(elapsed_s)
        elif self._is_heard:
            self._repeating = ""
            for pad in self._pads.values():
                right, up = turn_rate(pad.look, self._settings)
                if right or up:
                    turn = WindowEvent("turn", right=right * elapsed_s, up=up * elapsed_s)
                    self._events.append(turn)

    def _tell_window(self) -> None:
        down = {name for pad in self._pads.values() for name in pad.down if self._is_heard}
        for kind, names in (("release", self._down - down), ("press", down - self._down)):
            for name in sorted(names):
                self._events.append(WindowEvent(kind, "ESCAPE" if name == "PAD_START" else name))
                if kind == "press" and self._is_in_menu and name.endswith(tuple(_WAYS)):
                    self._repeating, self._repeat_in_s = name, _REPEAT_AFTER_S
        self._down = down

    def _repeat(self, elapsed_s: float) -> None:
        self._repeat_in_s -= elapsed_s
        if self._repeating in self._down and self._repeat_in_s <= 0:
            self._repeat_in_s = _REPEAT_EVERY_S
            self._events.append(WindowEvent("press", self._repeating))

    # pyglet calls the rest.

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        if controller in self._pads:
            return
        try:
            controller.open()
        except (DeviceException, OSError) as error:
            self.news = f"A gamepad could not be opened: {error}"
            return
        self._pads[controller], self.news = _PadState(), "Gamepad connected"
        controller.push_handlers(self)

    def on_disconnect(self, controller: Any) -> None:
        if self._pads.pop(controller, None):
            controller.remove_handlers(self)
            controller.close()
            self.news, self.is_in_use = "Gamepad disconnected", False
            self._tell_window()

    def on_button_press(self, controller: Any, button: str) -> None:
        self._pads[controller].set(button, True)
        self._tell_window()

    def on_button_release(self, controller: Any, button: str) -> None:
        self._pads[controller].set(button, False)
        self._tell_window()

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        pad = self._pads[controller]
        pad.set(trigger, value > _TRIGGER_AT[pad.has(trigger)])
        self._tell_window()

    def on_dpad_motion(self, controller: Any, tilt: Tilt) -> None:
        for way, (right, up) in _WAYS.items():
            self._pads[controller].set(f"DPAD_{way}", tilt[0] * right + tilt[1] * up > 0.5)
        self._tell_window()

    def on_stick_motion(self, controller: Any, stick: str, tilt: Tilt) -> None:
        pad = self._pads[controller]
        if stick == "rightstick":
            pad.look = tilt[0], tilt[1]
            return
        share, length = past_dead_zone(tilt, self._settings.stick_dead_zone), math.hypot(*tilt)
        cosines = _FOUR_WAYS if self._is_in_menu else _EIGHT_WAYS
        for way, (right, up) in _WAYS.items():
            was_down = pad.has(f"STICK_{way}")
            is_that_way = tilt[0] * right + tilt[1] * up > cosines[was_down] * length
            pad.set(f"STICK_{way}", is_that_way and share > _MOVE_AT[was_down])
        self._tell_window()
