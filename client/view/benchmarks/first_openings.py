"""Opens every screen and page for the first time, and notes the longest frame of each."""

import gc
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jetfall.client.actions import ACTIONS
from jetfall.client.view.app import App
from jetfall.client.view.context import Page
from jetfall.client.view.screens import dialogs
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.screens.menu.join import JoinPage
from jetfall.client.view.screens.menu.local_match import BotsPage, HostPage
from jetfall.client.view.screens.options import KeysPage, gamepad_page, options_page
from jetfall.client.view.window import WindowEvent
from jetfall.shared.errors import RunFailedError

_OPEN_WITHIN_S = 300.0  # practice may have to compile
_LEAST_FRAMES = 4
_BACKGROUND_S = 0.6  # for what a page loads in the background
_HELD_SCREENS = ("scores", "zoom")
_NO_SCREEN = ("weapon", "preset", "autopilot")


class Stall(NamedTuple):
    wall_ms: float
    cpu_ms: float  # of the window's thread, with the driver's calls


class FirstOpenings:
    def __init__(self, app: App, serve: Callable[[float], None]) -> None:
        """`serve` runs between frames while the match is on the screen."""
        self._app, self._context, self._serve = app, app.context, serve
        self._stalls: dict[str, Stall] = {}
        self._match: MatchScreen | None = None

    @property
    def result(self) -> dict[str, Any]:
        worst = max(self._stalls, key=lambda name: self._stalls[name].wall_ms)
        return {
            "first_open_ms": self._stalls[worst].wall_ms,
            "first_open_cpu_ms": max(stall.cpu_ms for stall in self._stalls.values()),
            "first_open_screen": worst,
            "screens_opened": len(self._stalls),
        }

    def enter_match(self, screen: MatchScreen) -> None:
        self._match = screen
        gc.freeze()  # as `App.run` does
        self._time("match", lambda: None, self._is_playing)

    def open_in_match(self, win: Callable[[], None]) -> None:
        """Presses the key of every action, so that a new page is timed with no change here."""
        screen = self._match
        assert screen
        for action in (*screen.actions, *_HELD_SCREENS):
            if not any(word in action for word in _NO_SCREEN):
                self._press(ACTIONS[action].label, self._context.settings.key_for(action))
        self._press("pause menu", "ESCAPE")
        self._time("mute", partial(screen.open, screen.calls.mute_page))
        self._context.set_pages()
        self._time("end of match", win, lambda: screen.match_end.replay is not None)
        self._time("final scoreboard", screen.match_end.skip)

    def open_from_menu(self, recording: Callable[[], Path]) -> None:
        app = self._app
        self._time("main menu", app.show_menu, least_s=2 * _BACKGROUND_S)
        for name, page in self._pages():
            self._time(name, partial(self._context.open, page), least_s=_BACKGROUND_S)
        self._time("replay list", app.list_replays, least_s=_BACKGROUND_S)
        self._time("replay", lambda: app.replay(recording()), self._is_playing)
        self._press("replay menu", "ESCAPE")
        self._time("practice menu", app.show_practice_menu, least_s=_BACKGROUND_S)
        from jetfall.client.view.screens.practice.opening import LessonChoice, RunChoice

        self._time("lesson", partial(app.practise, LessonChoice("lead")), self._is_playing)
        self._time("capture run", partial(app.practise, RunChoice("tallow", {})), self._is_playing)

    def _pages(self) -> Iterator[tuple[str, Page]]:
        def ignore(_: object) -> None:
            """Nothing is started from here."""

        yield "name", dialogs.AskName()
        yield "play against bots", BotsPage(ignore)
        yield "join", JoinPage(ignore, [])
        yield "host", HostPage(ignore, self._context)
        yield "settings", options_page
        yield "key bindings", KeysPage()
        yield "gamepad", gamepad_page
        yield "gamepad buttons", KeysPage(is_for_gamepad=True)

    def _is_playing(self) -> bool:
        return isinstance(self._app.screen, MatchScreen) and self._app.screen.view is not None

    def _press(self, name: str, key: str) -> None:
        events, screen = self._context.window.events, self._app.screen
        self._context.set_pages()
        self._time(name, partial(events.append, WindowEvent("press", key)))
        events.append(WindowEvent("release", key))
        if isinstance(screen, MatchScreen) and screen.is_choosing:
            events.append(WindowEvent("press", "ESCAPE"))
        self._context.set_pages()

    def _time(
        self,
        name: str,
        begin: Callable[[], object],
        is_open: Callable[[], bool] = lambda: True,
        least_s: float = 0.0,
    ) -> None:
        """From `begin` until it has been open, and wholly drawn, for a few frames."""
        stalls, settled_frames, begun_at = list[Stall](), 0, time.perf_counter()
        while settled_frames < _LEAST_FRAMES or time.perf_counter() - begun_at < least_s:
            if self._app.screen is self._match:
                self._serve(time.perf_counter())
            wall_s, cpu_s = time.perf_counter(), time.thread_time()
            if wall_s - begun_at > _OPEN_WITHIN_S:
                raise RunFailedError(f"the window never opened this screen: {name}")
            if not stalls:
                begin()
            self._app.frame()
            stalls.append(
                Stall((time.perf_counter() - wall_s) * 1000, (time.thread_time() - cpu_s) * 1000)
            )
            settled_frames += is_open() and self._context.canvas.is_complete
            self._app.rest(wall_s)
        self._stalls[name] = Stall(*map(max, zip(*stalls, strict=True)))
