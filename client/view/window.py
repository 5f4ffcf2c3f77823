"""Opens the window, and turns its events into a plain queue."""

from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import pyglet

from jetfall.shared.errors import RunFailedError
from jetfall.shared.text import clean_text

_LEAST_USUAL_SIZE = (1280, 720)
ERASE, ERASE_ALL = "\b", "\x7f"  # among typed characters
_MIN_SIZE = (640, 360)
_MAX_PASTED_CHARS = 4096
_SETTLING_POLLS = 3  # capturing the pointer moves it, which must not turn the view
_SCREEN_SHARE = 2 / 3
_NEEDED_GL = (3, 3)
_OLD_GL = "the window needs OpenGL 3.3, which this graphics driver lacks; update the driver"


class Happened(NamedTuple):
    kind: str  # press, release, text, move, scroll or blur
    text: str = ""  # a key's name, or what was typed
    x: float = 0.0  # in pixels from the top left
    y: float = 0.0
    right: float = 0.0  # how far the mouse or its wheel moved
    up: float = 0.0


def require_display() -> None:
    try:
        pyglet.display.get_display()
        pyglet.gl.Config  # noqa: B018 (loads the OpenGL library)
    except ImportError as error:
        raise RunFailedError(f"cannot open a window: {error}") from error
    except Exception as error:  # each platform has a class of its own
        raise RunFailedError(f"cannot open a window: there is no display ({error})") from error


def _usual_size() -> tuple[int, int]:
    (width, height), screen = _LEAST_USUAL_SIZE, pyglet.display.get_display().get_default_screen()
    scale = max(1.0, _SCREEN_SHARE * min(screen.width / width, screen.height / height))
    return round(width * scale), round(height * scale)


def _open(size: tuple[int, int], vsync: bool) -> Any:
    major, minor = _NEEDED_GL
    config = pyglet.gl.Config(  # type: ignore[abstract]
        major_version=major,
        minor_version=minor,
        forward_compatible=True,
        double_buffer=True,
        depth_size=24,
    )
    try:
        native = pyglet.window.Window(*size, "Jetfall", resizable=True, config=config, vsync=vsync)
    except Exception as error:  # from the platform, the context or pyglet's own first shader
        raise RunFailedError(f"{_OLD_GL} ({clean_text(str(error), 80)})") from error
    if not native.context.get_info().have_version(major, minor):
        raise RunFailedError(_OLD_GL)
    return native


class Window:
    def __init__(self, size: tuple[int, int] | None = None, vsync: bool = True) -> None:
        require_display()
        self.native = _open(size or _usual_size(), vsync)
        self.native.set_minimum_size(*_MIN_SIZE)
        self.native.push_handlers(self)
        self.events: deque[Happened] = deque()
        self.is_closing = False
        self._is_captured = False
        self._settling_polls = 0

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.native.get_framebuffer_size()
        return max(1, width), max(1, height)

    @property
    def renderer_name(self) -> str:
        return str(self.native.context.get_info().get_renderer())

    def poll(self) -> None:
        self.native.dispatch_events()
        self._settling_polls = max(0, self._settling_polls - 1)
        pyglet.clock.tick()
        pyglet.app.platform_event_loop.dispatch_posted_events()  # sounds that have ended

    def capture_mouse(self, is_captured: bool) -> None:
        if is_captured != self._is_captured:
            self._is_captured, self._settling_polls = is_captured, _SETTLING_POLLS
            self.native.set_exclusive_mouse(is_captured)

    def set_full_screen(self, is_full: bool) -> None:
        if is_full != self.native.fullscreen:
            self.capture_mouse(False)
            self.native.set_fullscreen(is_full)

    # pyglet calls the rest.

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        key = pyglet.window.key
        if modifiers & key.MOD_ACCEL and symbol == key.V and not self._is_captured:
            with suppress(UnicodeError):
                pasted = clean_text(self.native.get_clipboard_text(), _MAX_PASTED_CHARS)
                self.events.append(Happened("text", pasted))
        else:
            self.events.append(Happened("press", _key_name(symbol)))
        return True  # or Escape would close the window

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.events.append(Happened("release", _key_name(symbol)))

    def on_text(self, text: str) -> None:
        self.events.append(Happened("text", "".join(filter(str.isprintable, text))))

    def on_text_motion(self, motion: int) -> None:
        key = pyglet.window.key
        if erasure := {key.MOTION_BACKSPACE: ERASE, key.MOTION_DELETE: ERASE_ALL}.get(motion):
            self.events.append(Happened("text", erasure))

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        self.events.append(Happened("press", _button_name(button)))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.events.append(Happened("release", _button_name(button)))

    def on_mouse_motion(self, x: int, y: int, right: float, up: float) -> None:
        if self._settling_polls and self._is_captured:
            return
        self.events.append(Happened("move", "", x, self.native.height - y, right, up))

    def on_mouse_drag(self, x: int, y: int, right: float, up: float, *_: int) -> None:
        self.on_mouse_motion(x, y, right, up)

    def on_mouse_scroll(self, x: int, y: int, right: float, up: float) -> None:
        self.events.append(Happened("scroll", up=up))

    def on_deactivate(self) -> None:
        self.events.append(Happened("blur"))

    def on_close(self) -> bool:
        self.is_closing = True
        return True


def _key_name(symbol: int) -> str:
    name = str(pyglet.window.key.symbol_string(symbol))
    return "ENTER" if name == "RETURN" else name


def _button_name(button: int) -> str:
    return f"MOUSE_{pyglet.window.mouse.buttons_string(button)}"
