"""The system's clipboard, through pyglet, and what that leaves undone under X11."""

import sys
from typing import Any


class Clipboard:
    def __init__(self, native: Any) -> None:
        self._native = native

    def read(self) -> str:
        return str(self._native.get_clipboard_text())

    def write(self, text: str) -> None:
        self._native.set_clipboard_text(text)


class _X11Clipboard(Clipboard):
    """Here the text stays with the window that copied it, which hands it to each that pastes."""

    def read(self) -> str:
        from pyglet.libs.x11 import xlib

        native = self._native
        if xlib.XGetSelectionOwner(native._x_display, native._clipboard_atom) != native._window:
            native._clipboard_str = None  # or pyglet would paste its own text for ever
        return super().read()

    def write(self, text: str) -> None:
        # pyglet hands over as many bytes as the text has characters.
        super().write(text.ljust(len(text.encode())))


def open_clipboard(native: Any) -> Clipboard:
    return (Clipboard if sys.platform in ("win32", "darwin") else _X11Clipboard)(native)
