"""The window's loop, and the ways from one screen to another."""

import gc
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jetfall.client.actions import ACTIONS, BUTTON_LABELS
from jetfall.client.local_server import LocalMatch, LocalServer
from jetfall.client.recent_servers import record_joined
from jetfall.client.settings import UNNAMED, PlayerSettings
from jetfall.client.sources.live import KeyChangedError, LiveMatch, WrongPasswordError
from jetfall.client.sources.match_source import MatchSource
from jetfall.client.view import gpu
from jetfall.client.view.context import AppContext, Page, Screen
from jetfall.client.view.hud.prompts import draw_status
from jetfall.client.view.keep_alive import KeepAlive
from jetfall.client.view.palette import DANGER, PANEL, WHITE
from jetfall.client.view.screens import dialogs
from jetfall.client.view.screens.loading import LoadingScreen
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.screens.menu.local_match import HostScreen
from jetfall.client.view.screens.menu.main_menu import MainMenu
from jetfall.client.view.screens.menu.menu_scene import MenuScene
from jetfall.client.view.screens.update import OutdatedKitError, Updater
from jetfall.client.view.ui.canvas import MIDDLE
from jetfall.client.view.ui.widgets import MENU_KEYS, Box, capitalised
from jetfall.client.view.window import Window, WindowEvent
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite
from jetfall.shared.util.folders import client_recordings_folder

if TYPE_CHECKING:
    from jetfall.client.recording.recorder import ClientRecorder
    from jetfall.client.view.screens.practice.opening import PracticeChoice

_LONGEST_STEP_S = 0.1
_SHORTEST_FRAME_S = 1 / 300  # where the driver ignores vertical sync
_WAITING_FRAME_S = 1 / 20  # leaves the processor to whatever is being waited for
_WARNING_S, _WARNING_HEIGHT = 12.0, 54
_NEWS_S = 3.0
_CHECK_DRIVER_EVERY_S = 1.0  # an error is kept until it is asked for, and asking can stall a frame
_DRIVER_FAILED = (
    "The graphics driver failed to draw part of a frame (OpenGL: {}). "
    "Choose a lower Quality under Settings, or update the driver."
)
_log = logging.getLogger(__name__)

MakeScreen = Callable[[AppContext, MatchSource, Callable[[], None]], MatchScreen]


def _is_menu_press(event: WindowEvent) -> bool:
    return event.kind == "press" and (
        event.text in MENU_KEYS or event.text.startswith(("MOUSE_", "PAD_"))
    )


class App:
    def __init__(
        self,
        window: Window,
        settings: PlayerSettings,
        start_server: Callable[[LocalMatch], LocalServer] | None = None,
    ) -> None:
        """Without `start_server`, the menu offers no match on a server of the player's own."""
        self.context = AppContext(window, settings)
        self.screen: Screen = MenuScene(self.context)
        self._menu_scene = self.screen
        self._start_server = start_server
        self._updater = Updater(self.context)
        # Until it is, a failure to join ends the program. A kit may have no terminal to say why.
        self._is_menu_known = self._updater.kit is not None
        self._rejoin: Callable[[Invite], None] = self.join
        self._asks_name = settings.name in ("", UNNAMED)  # once in a run
        self._failure_heading = "Could not start"
        self._held_over: set[str] = set()  # keys that were down before the page opened
        self._drawn_at = self._driver_checked_at = time.perf_counter()
        self._driver_errors: set[str] = set()
        self._news, self._news_at = "", 0.0  # of gamepads
        self._recorder: ClientRecorder | None = None  # from the first join on
        self._practice_page: Page | None = None  # it keeps the choice of map
        self._keep_alive = KeepAlive(self._serve_network)
        self.context.apply_settings()

    def run(self) -> None:
        """Until the player quits. Raises what kept a first match from starting."""
        gc.freeze()  # a full collection of all that was imported would drop frames
        try:
            while not self.context.window.is_closing:
                started = time.perf_counter()
                self.frame()
                self.rest(started)
        finally:
            self.close()

    def rest(self, frame_started_at: float) -> None:
        frame_s = _WAITING_FRAME_S if isinstance(self.screen, LoadingScreen) else _SHORTEST_FRAME_S
        time.sleep(max(0.0, frame_started_at + frame_s - time.perf_counter()))

    def close(self) -> None:
        self._keep_alive.close()
        self.screen.close()
        self.context.save()
        self.context.mixer.close()
        self.context.window.native.close()
        if self._recorder:
            self._recorder.close()

    def frame(self) -> None:
        self.draw()
        with self._keep_alive:
            gpu.draw_call(self.context.window.native.flip)

    def draw(self) -> None:
        with self._keep_alive:
            self.context.window.poll()
        context, now = self.context, time.perf_counter()
        elapsed_s, self._drawn_at = min(now - self._drawn_at, _LONGEST_STEP_S), now
        context.canvas.begin(context.window.size)
        self._read_gamepads(now, elapsed_s)
        self._route_events()
        context.status = ""
        try:
            self.screen.draw(now, elapsed_s)
        except (BadInputError, RunFailedError) as error:
            self._fail(error)
        self._updater.poll(self.screen)
        if self._recorder and (warning := self._recorder.take_warning()):
            context.warn(capitalised(warning))
        self._draw_page(now)
        context.window.capture_mouse(isinstance(self.screen, MatchScreen) and not context.pages)
        context.canvas.finish()
        if now - self._driver_checked_at > _CHECK_DRIVER_EVERY_S:
            self._driver_checked_at = now
            self._check_driver()

    def _check_driver(self) -> None:
        if error := gpu.take_error():
            self.context.warn(_DRIVER_FAILED.format(error))
            if error not in self._driver_errors:  # the window may be unable to show it
                self._driver_errors.add(error)
                _log.warning(self.context.warning)

    def _serve_network(self) -> None:
        screen = self.screen
        if isinstance(screen, MatchScreen) and isinstance(screen.source, LiveMatch):
            with suppress(BadInputError, RunFailedError):  # the next frame meets it again
                screen.source.advance(screen.controls.read(), time.perf_counter())

    # Ways to a screen.

    def show_menu(self) -> None:
        self._is_menu_known = True
        self._show(self._menu_scene)
        if self._recorder:
            self._recorder.end_file()
        play = self.play if self._start_server else None
        self.context.set_pages(MainMenu(play, self.join, self.list_practice, self.list_replays))

    def ask_name(self, then: Callable[[], None] = lambda: None) -> None:
        """If the player has none yet."""
        if self._asks_name:
            self._asks_name = False
            self.context.open(dialogs.AskName(then))

    def watch(self, source: MatchSource, kind: MakeScreen = MatchScreen) -> MatchScreen:
        screen = kind(self.context, source, self.show_menu)
        self._show(screen)
        return screen

    def join(self, invite: Invite, name: str | None = None, spectate: bool = False) -> None:
        settings = self.context.settings

        def remember() -> None:
            record_joined(settings, invite)
            self.context.save()
            if not name:  # not before, so that the map loads meanwhile and a failure shows at once
                self.ask_name(lambda: self.join(invite, None, spectate))

        def enter(source: MatchSource) -> None:
            self.watch(source).on_first_frame = remember
            self._updater.follow(source, name, spectate)

        self._rejoin = lambda changed: self.join(changed, name, spectate)
        self._failure_heading = "Could not join"
        self._open(
            lambda: "Looking up the server",
            lambda: LiveMatch(
                invite, name or settings.name, spectate, recorder=self._own_recorder()
            ),
            enter,
        )

    def play(self, match: LocalMatch) -> None:
        assert self._start_server
        self.join_local(self._start_server(match))

    def join_local(self, server: LocalServer, name: str | None = None) -> None:
        """That server records its matches, so the client does not."""
        name = name or self.context.settings.name

        def connect() -> MatchSource:
            return LiveMatch(server.wait_for_invite(), name, stop_server=server.stop)

        def enter(source: MatchSource) -> None:
            if server.match.hosting:
                self.watch(source, partial(HostScreen, server))
            else:
                self.watch(source).squad_orders.page.use_saved_count(self.context.settings)

        self._failure_heading = "Could not start the server"
        self._open(lambda: server.status, connect, enter, server.stop)

    def list_practice(self) -> None:
        from jetfall.client.view.screens.practice.menu import PracticePage  # no join needs it

        self._practice_page = self._practice_page or PracticePage(self.practise)
        self.context.open(self._practice_page)

    def show_practice_menu(self) -> None:
        self.show_menu()
        self.list_practice()

    def practise(self, choice: "PracticeChoice") -> None:
        from jetfall.client.view.screens.practice.opening import PracticeLoader

        def enter(source: MatchSource) -> None:
            self._show(loader.screen_kind(self.context, source, self.show_practice_menu))

        loader, self._failure_heading = PracticeLoader(choice), "Could not start"
        self._open(lambda: loader.status, loader.load, enter)

    def list_replays(self) -> None:
        from jetfall.client.view.screens.menu.replays import ReplaysPage  # no join needs it

        self.context.open(ReplaysPage(self.replay))

    def replay(self, path: Path) -> None:
        """Leaving it leads back to the pages that are open now."""
        from jetfall.client.view.screens.replay import ReplayScreen, open_replay

        context, pages = self.context, list(self.context.pages)

        def leave() -> None:
            self.show_menu()
            context.set_pages(*pages)

        self._failure_heading = "Could not open the replay"
        self._open(
            lambda: "Opening the recording",
            lambda: open_replay(path, context.settings.name),
            lambda source: self._show(ReplayScreen(context, source, leave)),
        )

    def _own_recorder(self) -> "ClientRecorder | None":
        """Called in the background, since it imports the writer."""
        if not (limit_gb := self.context.settings.replay_limit_gb):
            return None
        from jetfall.client.recording.recorder import ClientRecorder

        self._recorder = self._recorder or ClientRecorder(client_recordings_folder())
        self._recorder.writer.max_bytes = limit_gb * 1e9
        return self._recorder

    def _open(
        self,
        status: Callable[[], str],
        make: Callable[[], MatchSource],
        enter: Callable[[MatchSource], object],
        cancel: Callable[[], None] = lambda: None,
    ) -> None:
        self._show(LoadingScreen(self.context, status, make, enter, cancel, self.show_menu))

    def _show(self, screen: Screen) -> None:
        self.screen.close()
        self.screen = screen
        self.context.set_pages()

    def _fail(self, error: Exception) -> None:
        heading, has_played = self._failure_heading, False
        if isinstance(self.screen, MatchScreen) and self.screen.has_started:
            heading, has_played = self.screen.failure_heading, True
        is_fatal = not (self._is_menu_known or has_played)
        error = self._updater.explain(self.screen, error, is_fatal)
        if is_fatal and not isinstance(error, KeyChangedError):
            raise error
        self.show_menu()
        if isinstance(error, KeyChangedError) and not has_played:
            self._is_menu_known = not is_fatal
            self.context.open(dialogs.trust_new_key(error, self._rejoin, is_fatal))
        elif isinstance(error, OutdatedKitError):
            self.context.open(error.page)
        elif isinstance(error, WrongPasswordError):
            self.context.open(dialogs.AskPassword(error.invite, self._rejoin))
        else:
            self.context.open(dialogs.notice(heading, str(error)))

    # Input.

    def _read_gamepads(self, now: float, elapsed_s: float) -> None:
        """The search for them waits until there is something on the screen."""
        context, gamepads = self.context, self.context.gamepads
        if context.renderer.map_meshes and not context.renderer.is_compiling:
            gamepads.search()
        gamepads.update(elapsed_s, context.window.has_focus, is_in_menu=bool(context.pages))
        if gamepads.news:
            self._news, self._news_at, gamepads.news = gamepads.news, now, ""

    def _route_events(self) -> None:
        """A page takes one click or menu key a frame. The rest wait, and keep their order."""
        context, events = self.context, self.context.window.events
        while events:
            if context.pages and context.ui.key and _is_menu_press(events[0]):
                return
            event = events.popleft()
            self._track_keys(event)
            if self._is_full_screen_key(event):
                context.settings.full_screen ^= True
                context.apply_settings()
            elif not context.pages:
                self.screen.handle(event)
                self._held_over = set(context.keys_down)
            else:
                if event.kind == "blur" and isinstance(self.screen, MatchScreen):
                    self.screen.controls.release_all()
                self._give_to_page(event)
                if _is_menu_press(event):
                    return

    def _track_keys(self, event: WindowEvent) -> None:
        if event.kind == "press":
            self.context.keys_down.add(event.text)
            if event.text != "ESCAPE":  # which both have
                self.context.gamepads.is_in_use = event.text in BUTTON_LABELS
        elif event.kind == "release":
            self.context.keys_down.discard(event.text)
            self._held_over.discard(event.text)

    def _is_full_screen_key(self, event: WindowEvent) -> bool:
        """On a page, any key but the usual one may be needed for typing or clicking."""
        is_free = not self.context.pages or event.text == ACTIONS["full_screen"].key
        is_press = is_free and event.kind == "press"
        return is_press and self.context.settings.action_of(event.text) == "full_screen"

    def _give_to_page(self, event: WindowEvent) -> None:
        ui, scale = self.context.ui, self.context.canvas.scale
        if event.kind == "move":
            ui.pointer = event.x / scale, event.y / scale
            ui.has_pointer_moved |= bool(event.right or event.up)
        elif event.kind == "text" and event.key not in self._held_over:
            ui.typed += event.text
        elif event.kind == "press":
            ui.press(event.text)
            ui.is_pointer_down |= event.text == "MOUSE_LEFT"
        elif event.kind in ("release", "blur"):
            ui.is_pointer_down = False

    def _draw_page(self, now: float) -> None:
        context, ui = self.context, self.context.ui
        if context.pages:
            context.pages[-1](context)
            if ui.key == "ESCAPE" and context.pages:
                context.back()
            if ui.was_activated:
                context.mixer.play("click")
            if context.status:
                draw_status(
                    context.canvas, context.status, _WARNING_HEIGHT if context.warning else 0
                )
        if self._news and now - self._news_at < _NEWS_S:
            context.canvas.text(self._news, context.canvas.width / 2, 10, 14, WHITE, MIDDLE)
        ui.end_frame()
        if context.warning and (context.pages or now - context.warned_at < _WARNING_S):
            box = Box(context.canvas.width / 2 - 400, 0, 800, _WARNING_HEIGHT)
            context.canvas.rect(*box, PANEL)
            context.canvas.rect(box.x, 0, 4, box.height, DANGER)
            ui.paragraph(context.warning, Box(box.x + 16, 6, box.width - 32, 0), 15, WHITE)
