"""Opens the window, and turns its events into a plain queue."""

import sys
import unicodedata
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import pyglet

from jetfall.client.view.clipboard import open_clipboard
from jetfall.shared.errors import RunFailedError
from jetfall.shared.util.text import clean_text

TITLE = "Jetfall"
_LEAST_USUAL_SIZE = (1280, 720)
ERASE, ERASE_ALL = "\b", "\x7f"  # among typed characters
_MIN_SIZE = (640, 360)
_MAX_PASTED_CHARS = 8192  # above every field's limit, so that a field can tell it was too long
_SETTLING_POLLS = 3  # capturing the pointer moves it, which must not turn the view
_SCREEN_SHARE = 2 / 3
_HAS_POINTS = sys.platform == "darwin"
_NEEDED_GL = (3, 3)
_OLD_GL = "the window needs OpenGL 3.3, which this graphics driver lacks; update the driver"


class WindowEvent(NamedTuple):
    kind: str  # press, release, text, move, turn or blur
    text: str = ""  # a key's name, or what was typed
    x: float = 0.0  # in pixels from the top left
    y: float = 0.0
    right: float = 0.0  # how far the mouse moved, or in degrees how far a stick turns the view
    up: float = 0.0
    key: str = ""  # the key that typed the text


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


def _open(size: tuple[int, int], vsync: bool, title: str) -> Any:
    major, minor = _NEEDED_GL
    config = pyglet.gl.Config(  # type: ignore[abstract]
        major_version=major,
        minor_version=minor,
        forward_compatible=True,
        double_buffer=True,
        depth_size=24,
    )
    try:
        native = pyglet.window.Window(*size, title, resizable=True, config=config, vsync=vsync)
    except Exception as error:  # from the platform, the context or pyglet's own first shader
        raise RunFailedError(f"{_OLD_GL} ({clean_text(str(error), 80)})") from error
    if not native.context.get_info().have_version(major, minor):
        raise RunFailedError(_OLD_GL)
    return native


class Window:
    def __init__(
        self, size: tuple[int, int] | None = None, vsync: bool = True, title: str = TITLE
    ) -> None:
        require_display()
        from jetfall.client.view.keyboard import open_keyboard  # it needs the display

        self.native = _open(size or _usual_size(), vsync, title)
        self.keyboard = open_keyboard(self.native)
        self.clipboard = open_clipboard(self.native)
        self.native.set_minimum_size(*_MIN_SIZE)
        self.native.push_handlers(self)
        self.events: deque[WindowEvent] = deque()
        self.is_closing = False
        self._is_captured = False
        self._settling_polls = 0
        self._has_focus = True
        self._down: set[str] = set()
        self._last_key = self._half_character = ""
        self._vsync, self._is_changing_mode = vsync, False
        self._windowed_size: dict[str, int] = {}
        self._apply_vsync()
        pyglet.app.platform_event_loop.start()  # on macOS, this gives the program the keyboard

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.native.get_framebuffer_size()
        return max(1, width), max(1, height)

    @property
    def has_focus(self) -> bool:
        return self._has_focus

    @property
    def renderer_name(self) -> str:
        return str(self.native.context.get_info().get_renderer())

    @property
    def _pixels_per_point(self) -> float:
        return float(self.native.scale) if _HAS_POINTS else 1.0

    def poll(self) -> None:
        self.native.dispatch_events()
        self._step_event_loop()
        if not self._has_focus:  # under X11, pyglet may hand on earlier presses after the blur
            self._release(*self._down)
        self._settling_polls = max(0, self._settling_polls - 1)
        pyglet.clock.tick()

    def _step_event_loop(self) -> None:
        """Reads gamepads, learns of sounds that have ended, and under X11 serves the clipboard.

        It may meet an event of the window too. pyglet would queue that, and lose the key's code.
        """
        self.native._allow_dispatch_event = True
        pyglet.app.platform_event_loop.step(0)
        self.native._allow_dispatch_event = False

    def capture_mouse(self, is_captured: bool) -> None:
        if is_captured != self._is_captured:
            self._is_captured, self._settling_polls = is_captured, _SETTLING_POLLS
            self.native.set_exclusive_mouse(is_captured)

    def set_full_screen(self, is_full: bool) -> None:
        if is_full == self.native.fullscreen:
            return
        self.capture_mouse(False)
        self._is_changing_mode = True  # the window is hidden or replaced, and so loses the focus
        if is_full:  # pyglet would remember pixels, and take them for points
            width, height = (round(side / self._pixels_per_point) for side in self.size)
            self._windowed_size = {"width": width, "height": height}
        self.native.set_fullscreen(is_full, **({} if is_full else self._windowed_size))
        self._apply_vsync()
        # pyglet drops events meanwhile, such as releases and the focus's return.
        self.native.dispatch_events()
        self._release(*self._down)
        self._has_focus, self._is_changing_mode = True, False

    def _apply_vsync(self) -> None:
        """On Windows, pyglet turns it off in a window, and waits for nothing in its place."""
        self.native.context.set_vsync(self._vsync)

    def _press(self, name: str) -> None:
        self._down.add(name)
        self.events.append(WindowEvent("press", name))

    def _release(self, *names: str) -> None:
        self._down.difference_update(names)
        self.events.extend(WindowEvent("release", name) for name in names)

    def _move(self, x: int, y: int, right: float, up: float) -> None:
        if not (self._settling_polls and self._is_captured):
            self.events.append(WindowEvent("move", "", x, self.native.height - y, right, up))

    def _paste(self) -> None:
        with suppress(UnicodeError):
            lines = self.clipboard.read()[:_MAX_PASTED_CHARS].strip().splitlines()
            pasted = "\n".join(clean_text(line, _MAX_PASTED_CHARS) for line in lines)
            self.events.append(WindowEvent("text", pasted))

    # pyglet calls the rest.

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        key, keyboard = pyglet.window.key, self.keyboard
        name = self._last_key = keyboard.event_key(symbol)
        if not name or (keyboard.repeats_presses and name in self._down):
            return True
        keyboard.forget_labels()
        # Windows reports AltGr as Ctrl and Alt.
        is_shortcut = modifiers & (key.MOD_ACCEL | key.MOD_ALT) == key.MOD_ACCEL
        if is_shortcut and keyboard.is_shortcut(name, "V") and not self._is_captured:
            self._down.add(name)
            self._paste()
        else:
            self._press(name)
        return True  # or Escape would close the window

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        name = self.keyboard.event_key(symbol)
        self.keyboard.forget_labels()
        # macOS reports no release of another key while Command is down.
        self._release(*(self._down if name.endswith("COMMAND") else [name]))

    def on_text(self, text: str) -> None:
        """Windows sends an emoji as two surrogates, one at a time."""
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1:] < "\udc00":
            text, self._half_character = text[:-1], text[-1]
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        typed = "".join(each for each in text if unicodedata.category(each) != "Cc")
        key = self.keyboard.event_key(None) or self._last_key
        self.events.append(WindowEvent("text", typed, key=key))

    def on_text_motion(self, motion: int) -> None:
        key = pyglet.window.key
        if erasure := {key.MOTION_BACKSPACE: ERASE, key.MOTION_DELETE: ERASE_ALL}.get(motion):
            self.events.append(WindowEvent("text", erasure))

    on_text_motion_select = on_text_motion  # Backspace with Shift still down

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._move(x, y, 0, 0)
        self._press(_button_name(button))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self._release(_button_name(button))

    def on_mouse_motion(self, x: int, y: int, right: float, up: float) -> None:
        scale = self._pixels_per_point  # pyglet multiplies a motion by it, but not a drag
        self._move(x, y, right / scale, up / scale)

    def on_mouse_drag(self, x: int, y: int, right: float, up: float, *_: int) -> None:
        self._move(x, y, right, up)

    def on_mouse_scroll(self, x: int, y: int, right: float, up: float) -> None:
        if up:
            key = "WHEEL_UP" if up > 0 else "WHEEL_DOWN"
            self.events += WindowEvent("press", key), WindowEvent("release", key)

    def on_activate(self) -> None:
        self._has_focus = True
        self.keyboard.forget_labels()

    def on_deactivate(self) -> None:
        if self._is_changing_mode:
            return
        self._has_focus = False
        self._release(*self._down)  # another window will get the real releases
        self.events.append(WindowEvent("blur"))

    def on_close(self) -> bool:
        self.is_closing = True
        return True


def _button_name(button: int) -> str:
    return f"MOUSE_{pyglet.window.mouse.buttons_string(button)}"
