"""Names keys by their position, and labels them by the layout in use.

pyglet reports only the symbol that the layout gives a key, so each system's module reads the
key's hardware code from the native event.
"""

import sys
from importlib import import_module
from typing import Any

from jetfall.client.view.keyboard.base import Keyboard


def open_keyboard(native: Any) -> Keyboard:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "x11")
    keyboard: Keyboard = import_module(f"{__name__}.{system}").SystemKeyboard(native)
    return keyboard
