"""Windows and macOS, with fakes for the system's calls.

X11 is tested in a real window.
"""

import ctypes
import re
import sys
from collections import defaultdict
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from jetfall.client.view import keyboard, window
from jetfall.client.view.clipboard import Clipboard
from jetfall.client.view.keyboard import positions
from tests.support.display import display, in_process  # noqa: F401


def open_window(system):
    from pyglet.window import key

    native = MagicMock(_event_handlers=defaultdict(MagicMock))
    native.get_clipboard_text.return_value = "pasted"
    window._open, window.open_clipboard = lambda *_: native, Clipboard
    keyboard.open_keyboard = import_module(f"{keyboard.__name__}.{system}").SystemKeyboard
    return native, key


def happened(opened):
    return [opened.events.popleft()[:2] for _ in range(len(opened.events))]


def on_windows():
    """A French layout: Z is where a US keyboard has W."""
    window.require_display()
    virtual_keys, down, up = {0x11: ord("Z"), 0x2F: ord("V"), 0x47: 0x24}, 0x100, 0x101

    def to_unicode(virtual_key, code, state, text, size, flags):
        text.value = chr(virtual_key).lower()
        return 1

    user32 = SimpleNamespace(
        MapVirtualKeyW=lambda code, kind: virtual_keys.get(code, 0) if kind == 1 else 0,
        ToUnicode=to_unicode,
    )
    messages = SimpleNamespace(WM_KEYDOWN=down, WM_KEYUP=up, WM_SYSKEYDOWN=4, WM_SYSKEYUP=5)
    symbols = {ord("Z"): ord("z"), ord("V"): ord("v"), 0x24: 0xFF50}
    sys.modules["pyglet.libs.win32"] = SimpleNamespace(_user32=user32, constants=messages)
    sys.modules["pyglet.libs.win32.winkey"] = SimpleNamespace(keymap=symbols, chmap={})
    native, key = open_window("windows")
    modifiers, handlers = 0, native._event_handlers
    handlers[down] = lambda _, which, details: opened.on_key_press(symbols[which], modifiers)
    handlers[up] = lambda _, which, details: opened.on_key_release(symbols[which], modifiers)
    opened = window.Window()

    handlers[down](down, ord("Z"), 0x11_0001)
    handlers[up](up, ord("Z"), 0xC011_0001)
    handlers[down](down, 0x24, 0x47_0001)  # the keypad's 7, without Num Lock
    handlers[down](down, 0x24, 0x147_0001)
    opened.on_key_press(key.LSHIFT, 0)  # pyglet takes it from raw input
    pressed = [("press", name) for name in ("NUM_7", "HOME", "LSHIFT")]
    assert happened(opened) == [("press", "W"), ("release", "W"), *pressed]
    assert opened.keyboard.label("W") == "Z"
    assert [opened.keyboard.position_of(name) for name in ("Z", "HOME")] == ["W", "HOME"]

    modifiers = key.MOD_CTRL | key.MOD_ALT  # AltGr
    handlers[down](down, ord("V"), 0x2F_0001)
    modifiers = key.MOD_CTRL
    handlers[down](down, ord("V"), 0x2F_0001)
    assert happened(opened) == [("press", "V"), ("text", "pasted")]

    opened.on_text("\ud83d")
    opened.on_text("\ude80")
    assert "".join(text for _, text in happened(opened)) == "\U0001f680"


def on_macos():
    """A Russian layout, for whose letters pyglet has no symbol."""
    window.require_display()
    import pyglet.window  # noqa: F401 (before ctypes is patched)

    event, carbon, runtime = MagicMock(), MagicMock(), MagicMock()
    event.type.return_value = 10
    runtime.ObjCClass().sharedApplication().currentEvent.return_value = event
    cocoapy = SimpleNamespace(NSKeyDown=10, NSKeyUp=11, NSFlagsChanged=12)
    sys.modules["pyglet.libs.darwin"] = SimpleNamespace(cocoapy=cocoapy)
    sys.modules["pyglet.libs.darwin.cocoapy.runtime"] = runtime
    sys.modules["pyglet.libs.darwin.quartzkey"] = SimpleNamespace(keymap={}, charmap={})
    load = ctypes.CDLL
    ctypes.CDLL = lambda name, **options: carbon if "Carbon" in name else load(name, **options)
    _, key = open_window("macos")
    opened = window.Window()
    for code, symbol in ((0x0D, None), (0x00, None), (0x66, None), (0x37, key.LCOMMAND)):
        event.keyCode.return_value = code
        opened.on_key_press(symbol, 0)
    names = ["W", "A", "user_key(66)", "LCOMMAND"]
    assert happened(opened) == [("press", name) for name in names]
    opened.on_key_release(key.LCOMMAND, 0)
    assert sorted(happened(opened)) == [("release", name) for name in sorted(names)]


@pytest.mark.usefixtures("display")
@pytest.mark.parametrize("system", [on_windows, on_macos])
def test_keys_are_named_by_position(system):
    in_process(system)


def test_the_macos_codes_agree_with_pyglets_constants():
    source = Path(find_spec("pyglet").origin).with_name("libs") / "darwin" / "quartzkey.py"
    codes = dict(re.findall(r"QZ_(\w|KP\d) = (\w+)", source.read_text()))
    assert len(codes) == 46
    for name, code in codes.items():
        assert positions.MACOS[int(code, 16)].lstrip("_") == name.upper().replace("KP", "NUM_")
