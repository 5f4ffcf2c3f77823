"""A Retina display, with a fake window that does what pyglet's source says."""

import re
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import MagicMock

import pyglet
import pytest

from jetfall.client.view import window
from tests.support.display import display, in_process  # noqa: F401

COCOA = Path(find_spec("pyglet").origin).with_name("window") / "cocoa"


def on_a_retina_display():
    window.require_display()
    native = MagicMock(scale=2.0, height=1440, fullscreen=False)
    native.get_framebuffer_size.return_value = 2560, 1440
    window._open, window._HAS_POINTS = lambda *_: native, True
    from jetfall.client.view import keyboard

    keyboard.open_keyboard = MagicMock()
    pyglet.app.platform_event_loop.start = start = MagicMock()
    opened = window.Window()
    start.assert_called_once()

    opened.on_mouse_motion(0, 0, 3 * native.scale, 5 * native.scale)
    opened.on_mouse_drag(0, 0, 3, 5, 1, 0)
    assert [(event.right, event.up) for event in opened.events] == [(3, 5)] * 2

    opened.set_full_screen(True)
    native.fullscreen, native.get_framebuffer_size.return_value = True, (3024, 1964)
    opened.set_full_screen(False)
    native.set_fullscreen.assert_called_with(False, width=1280, height=720)


@pytest.mark.usefixtures("display")
def test_aim_is_equal_while_firing_and_the_window_keeps_its_size():
    in_process(on_a_retina_display)


def test_pyglet_scales_a_motion_and_no_drag():
    calls = re.findall(r"'on_mouse_(motion|drag)', x, y, (.*?),", read("pyglet_view.py"))
    assert set(calls) == {("motion", "dx * factor"), ("drag", "dx")}


def test_pyglet_does_not_divide_the_size_that_is_asked_for():
    (mode,) = re.findall(r'dpi_scaling == "(\w+)":\n.*get_scale\(\)', read("__init__.py"))
    assert pyglet.options.dpi_scaling != mode


def read(name):
    return (COCOA / name).read_text()
