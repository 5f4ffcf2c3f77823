"""The keyboard under macOS."""

import ctypes
from ctypes import byref, c_uint16, c_uint32, c_ulong, c_void_p
from typing import Any

from pyglet.libs.darwin import cocoapy
from pyglet.libs.darwin.cocoapy.runtime import ObjCClass
from pyglet.libs.darwin.quartzkey import charmap, keymap

from jetfall.client.view.keyboard import positions
from jetfall.client.view.keyboard.base import Keyboard

_KEY_EVENTS = cocoapy.NSKeyDown, cocoapy.NSKeyUp, cocoapy.NSFlagsChanged
_ACTION_DISPLAY, _NO_DEAD_KEYS = 3, 1

_carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
_carbon.TISCopyCurrentKeyboardLayoutInputSource.restype = c_void_p
_carbon.TISGetInputSourceProperty.restype = c_void_p
_carbon.CFDataGetBytePtr.restype = c_void_p
_carbon.LMGetKbdType.restype = ctypes.c_uint8


class SystemKeyboard(Keyboard):
    def __init__(self, native: Any) -> None:
        super().__init__(positions.MACOS)
        self._application = ObjCClass("NSApplication").sharedApplication()

    def event_code(self) -> int | None:
        event = self._application.currentEvent()
        return int(event.keyCode()) if event and event.type() in _KEY_EVENTS else None

    def event_key(self, symbol: int | None) -> str:
        """Text comes before its key's press, and so without a symbol."""
        return super().event_key(symbol or keymap.get(self.event_code() or 0))

    def character(self, code: int) -> str:
        source = c_void_p(_carbon.TISCopyCurrentKeyboardLayoutInputSource())
        wanted = c_void_p.in_dll(_carbon, "kTISPropertyUnicodeKeyLayoutData")
        text, length = (c_uint16 * 4)(), c_ulong()
        if data := _carbon.TISGetInputSourceProperty(source, wanted):
            layout = c_void_p(_carbon.CFDataGetBytePtr(c_void_p(data)))
            stroke = code, _ACTION_DISPLAY, 0, _carbon.LMGetKbdType(), _NO_DEAD_KEYS
            result = c_ulong(len(text)), byref(length), text
            _carbon.UCKeyTranslate(layout, *stroke, byref(c_uint32()), *result)
        _carbon.CFRelease(source)
        return "".join(map(chr, text[: length.value]))

    def symbols(self, code: int) -> list[int | None]:
        return [keymap.get(code) or charmap.get(self.character(code).upper())]
