"""The screens that wait: for the first compile, and before a match."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future

from pyglet import gl

from jetfall.client.sources.match_source import MatchSource
from jetfall.client.view import gpu
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.prompts import draw_hints
from jetfall.client.view.palette import ACCENT, INK, MUTED, TEAM_COLOURS, WELL, WHITE, Colour, faded
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, Canvas
from jetfall.client.view.ui.widgets import fitted
from jetfall.client.view.window import TITLE, Window, WindowEvent

STEPS = 4  # finding the server, joining it, building the map, playing
_TIP_S = 6.0
_TIPS = (
    "Glide down every slope, and jet up the next.",
    "Land on a downhill, and your fall turns into speed.",
    "Shots inherit your velocity. Aim where they will land, not where they are.",
    "Your flag must be at home for you to capture.",
    "A station repairs you, rearms you and changes your frame.",
)


def draw_logo(canvas: Canvas, x: float, y: float, size: float, align: float = 0.0) -> None:
    width = canvas.title("Jetfall", x, y, size, WHITE, align)
    left, colours = x - width * align - size * 0.12, (*TEAM_COLOURS, WHITE)
    for start, share, colour in zip((0.0, 0.62, 0.9), (0.6, 0.26, 0.07), colours, strict=True):
        canvas.rect(left + width * start, y + size * 0.7, width * share, size * 0.1, colour, LEAN)


def clear_screen(colour: Colour = INK) -> None:
    gl.glClearColor(*colour)
    gpu.draw_call(gl.glClear, gl.GL_COLOR_BUFFER_BIT)


def draw_waiting(canvas: Canvas, status: str, step: int, now: float) -> None:
    clear_screen()
    x, y = canvas.width / 2, canvas.height / 2
    for index in range(7):
        drift = (now * 26 * (1 + index % 3) + index * 310) % (canvas.width + 600) - 300
        canvas.band(drift, y - 300 + index * 97, 240, 2, faded(TEAM_COLOURS[index % 2], 0.3))
    draw_logo(canvas, x, y - 80, 60, MIDDLE)
    canvas.text(fitted(canvas, status, 20, 900), x, y + 24, 20, WHITE, MIDDLE)
    for index in range(STEPS):
        pulse = faded(ACCENT, 0.55 + 0.35 * math.sin(now * 6))
        colour = ACCENT if index < step else pulse if index == step else WELL
        canvas.rect(x - 158 + index * 80, y + 54, 76, 6, colour, LEAN)
    canvas.text(_TIPS[int(now / _TIP_S) % len(_TIPS)], x, y + 170, 16, MUTED, MIDDLE)
    draw_hints(canvas, [("ESC", "Cancel")], canvas.height - 50)


def compiling_status(share: float) -> str:
    return f"Compiling the game for this machine: {share:.0%}. Later starts skip this."


class CompileProgress:
    """For a player who started the game without a terminal. It needs no compiled code."""

    def __init__(self) -> None:
        self._opened: tuple[Window, Canvas] | None = None  # most starts compile nothing

    def show(self, share: float) -> None:
        """Ends the program if the player cancels."""
        self._opened = self._opened or (Window(title=f"{TITLE} (compiling)"), Canvas())
        window, canvas = self._opened
        window.poll()
        if window.is_closing or any(event[:2] == ("press", "ESCAPE") for event in window.events):
            raise SystemExit
        window.events.clear()
        canvas.begin(window.size)
        draw_waiting(canvas, compiling_status(share), 0, time.perf_counter())
        canvas.finish()
        window.native.flip()

    def finish(self) -> Window:
        """The window for the game."""
        window = self._opened[0] if self._opened else Window()
        window.native.set_caption(TITLE)
        return window


class LoadingScreen:
    """Makes a source in the background, and hands it on."""

    def __init__(
        self,
        context: AppContext,
        status: Callable[[], str],
        make: Callable[[], MatchSource],
        enter: Callable[[MatchSource], object],
        cancel: Callable[[], None],
        leave: Callable[[], None],
    ) -> None:
        self._context, self._status = context, status
        self._enter, self._cancel, self._leave = enter, cancel, leave
        self._work = in_background(make)
        self._is_handed_on = False

    def draw(self, now: float, elapsed_s: float) -> None:
        self._context.mixer.set_loops({})
        draw_waiting(self._context.canvas, self._status(), 0, now)
        if self._work.done():
            source, self._is_handed_on = self._work.result(), True
            self._enter(source)

    def handle(self, event: WindowEvent) -> None:
        if event[:2] == ("press", "ESCAPE"):
            self._leave()

    def close(self) -> None:
        if not self._is_handed_on:
            self._cancel()
            self._work.add_done_callback(_discard)


def _discard(work: Future[MatchSource]) -> None:
    if not work.exception():
        work.result().close()
