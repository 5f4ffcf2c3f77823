"""The keyboard under Windows."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from pyglet.libs.win32 import _user32, constants
from pyglet.libs.win32.winkey import chmap, keymap
from pyglet.window import key

from jetfall.client.view.keyboard import positions
from jetfall.client.view.keyboard.base import Keyboard

_MESSAGES = constants.WM_KEYDOWN, constants.WM_KEYUP, constants.WM_SYSKEYDOWN, constants.WM_SYSKEYUP
_SCAN_CODE_TO_VIRTUAL_KEY, _VIRTUAL_KEY_TO_CHARACTER = 1, 2
_KEEP_DEAD_KEY_STATE = 4


class SystemKeyboard(Keyboard):
    def __init__(self, native: Any) -> None:
        super().__init__(positions.WINDOWS)
        self._code: int | None = None
        handlers = native._event_handlers
        for message in _MESSAGES:
            handlers[message] = partial(self._handle, handlers[message])

    def event_code(self) -> int | None:
        return self._code

    def character(self, code: int) -> str:
        """MapVirtualKey would give a Latin letter in every layout."""
        virtual_key = _user32.MapVirtualKeyW(code, _SCAN_CODE_TO_VIRTUAL_KEY)
        none_held, text = ctypes.create_string_buffer(256), ctypes.create_unicode_buffer(8)
        count = _user32.ToUnicode(
            virtual_key, code, none_held, text, len(text), _KEEP_DEAD_KEY_STATE
        )
        return text.value[: abs(count)]  # it is negative for a dead key

    def symbols(self, code: int) -> list[int]:
        virtual_key = _user32.MapVirtualKeyW(code, _SCAN_CODE_TO_VIRTUAL_KEY)
        if not virtual_key or positions.WINDOWS[code].startswith("NUM_"):
            return []  # the keypad would pass for the arrows
        character = _user32.MapVirtualKeyW(virtual_key, _VIRTUAL_KEY_TO_CHARACTER)
        return [keymap.get(virtual_key) or chmap.get(character) or key.user_key(virtual_key)]

    def _handle(
        self, handler: Callable[[int, int, int], int | None], message: int, which: int, details: int
    ) -> int | None:
        self._code = details >> 16 & 0x1FF  # with the bit that tells the arrows from the keypad
        try:
            return handler(message, which, details)
        finally:
            self._code = None
