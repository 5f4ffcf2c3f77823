"""The keyboard under X11, and so under XWayland."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from pyglet.libs.x11 import xlib
from pyglet.window import key

from jetfall.client.view.keyboard import positions
from jetfall.client.view.keyboard.base import Keyboard

_CORE_KEYBOARD = 0x100
_STATE_BYTES = 32  # room for an XkbStateRec, whose first byte is the group
_GROUPS, _LEVELS = 4, 2
_DEAD_KEYS = {0xFE50: "`", 0xFE51: "\xb4", 0xFE52: "^", 0xFE53: "~", 0xFE57: "\xa8"}

_x11 = ctypes.CDLL(xlib._lib._name)
_x11.XkbKeycodeToKeysym.restype = ctypes.c_ulong


class SystemKeyboard(Keyboard):
    repeats_presses = True

    def __init__(self, native: Any) -> None:
        super().__init__(positions.X11)
        self._native = native
        self._code: int | None = None
        for handlers in (native._event_handlers, native._view_event_handlers):
            for kind in (xlib.KeyPress, xlib.KeyRelease):
                handlers[kind] = partial(self._handle, handlers[kind])

    def event_code(self) -> int | None:
        return self._code

    def event_key(self, symbol: int | None) -> str:
        """Shift would make Tab and Alt into other keys."""
        return super().event_key(self._symbol(self._code, 0, 0) if self._code else symbol)

    def character(self, code: int) -> str:
        keysym = self._keysym(code, self._group(), 0) or self._keysym(code, 0, 0)
        text, symbol = ctypes.create_string_buffer(16), ctypes.byref(ctypes.c_ulong(keysym))
        _x11.XkbTranslateKeySym(self._native._x_display, symbol, 0, text, len(text), None)
        return _DEAD_KEYS.get(keysym) or text.value.decode(errors="ignore")

    def symbols(self, code: int) -> list[int]:
        groups = (self._group(), *range(_GROUPS))
        return [self._symbol(code, group, level) for level in range(_LEVELS) for group in groups]

    def _handle(self, handler: Callable[[Any], None], event: Any) -> None:
        native = self._native
        # pyglet tells repeats by symbol, and drops a key for good if it misses the release.
        native.pressed_keys = set()
        # The input method composes only for the outer window, and the pointer is over an inner one.
        event.xkey.window = native._window
        self._code = event.xkey.keycode or None
        handler(event)
        self._code = None
        # What it composed comes back with no key code, and must not wait behind later keys.
        following = xlib.XEvent()
        if xlib.XEventsQueued(native._x_display, xlib.QueuedAlready):
            xlib.XPeekEvent(native._x_display, following)
            if following.type == xlib.KeyPress and not following.xkey.keycode:
                xlib.XNextEvent(native._x_display, following)
                handler(following)

    def _group(self) -> int:
        state = ctypes.create_string_buffer(_STATE_BYTES)
        _x11.XkbGetState(self._native._x_display, _CORE_KEYBOARD, state)
        return state.raw[0]

    def _keysym(self, code: int, group: int, level: int) -> int:
        return int(_x11.XkbKeycodeToKeysym(self._native._x_display, code, group, level))

    def _symbol(self, code: int, group: int, level: int) -> int:
        keysym = self._keysym(code, group, level)
        return keysym if not keysym or keysym in key._key_names else key.user_key(code)
