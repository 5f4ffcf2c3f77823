"""What every screen shares: the window, the settings, the means to draw, and the open pages."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol, runtime_checkable

from jetfall.client.actions import ACTIONS, CHOICE_BUTTONS, key_label
from jetfall.client.settings import PlayerSettings, save_settings
from jetfall.client.view.background import in_background
from jetfall.client.view.gamepad import Gamepads
from jetfall.client.view.quality import choose_quality
from jetfall.client.view.sound.mixer import Mixer, Volumes
from jetfall.client.view.ui.canvas import Canvas
from jetfall.client.view.ui.widgets import Ui
from jetfall.client.view.window import Window, WindowEvent
from jetfall.client.view.world.map_meshes import MapMeshes, build_map_meshes
from jetfall.client.view.world.renderer import Renderer
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.model import GameMap

Page = Callable[["AppContext"], None]  # draws a menu over the screen, and acts on its widgets


@runtime_checkable
class ClosablePage(Protocol):
    def close(self) -> None:
        """Called when the page is left, in whatever way."""


class Screen(Protocol):
    def draw(self, now: float, elapsed_s: float) -> None: ...

    def handle(self, event: WindowEvent) -> None:
        """Gets input while no page is open."""

    def close(self) -> None: ...


class AppContext:
    def __init__(self, window: Window, settings: PlayerSettings) -> None:
        self.window, self.settings = window, settings
        self.canvas = Canvas()
        self.ui = Ui(self.canvas)
        self.renderer = Renderer(choose_quality(settings.quality, window.renderer_name))
        self.mixer = Mixer()
        self.gamepads = Gamepads(window.events, settings)
        self.pages: list[Page] = []  # only the last is drawn
        self.warning, self.warned_at = "", 0.0
        self.status = ""  # what the screen must tell in this frame, even over a page
        self.keys_down: set[str] = set()  # as of the last event that was handed on
        self._saved = settings.model_copy(deep=True)
        self._building: tuple[GameMap, Future[MapMeshes]] | None = None
        settings.migrate(window.keyboard.position_of)

    @property
    def lens(self) -> tuple[float, float]:
        """The field of view, and the window's aspect ratio."""
        width, height = self.window.size
        return self.settings.field_of_view, width / height

    def label_for(self, action: str) -> str:
        """What is printed on the action's key, or on its button while a gamepad is in use."""
        if self.gamepads.is_in_use:
            choices = (button for button, each in CHOICE_BUTTONS.items() if each == action)
            if button := next(choices, self.settings.button_for(action)):
                return key_label(button)
        return self.window.keyboard.label(self.settings.key_for(action))

    def labels(self) -> dict[str, str]:
        return {action: self.label_for(action) for action in ACTIONS}

    def open(self, page: Page) -> None:
        self.pages.append(page)
        self._start_page()

    def back(self) -> None:
        self._close_page()
        self._start_page()
        self.save()

    def set_pages(self, *pages: Page) -> None:
        while self.pages:
            self._close_page()
        self.pages.extend(pages)
        self._start_page()

    def quit(self) -> None:
        self.window.is_closing = True

    def warn(self, text: str) -> None:
        """It shows for a while, and stays on the menus until the program ends."""
        if text != self.warning:
            self.warning, self.warned_at = text, time.perf_counter()

    def save(self) -> None:
        if self.settings != self._saved:
            self._saved = self.settings.model_copy(deep=True)
            try:
                save_settings(self.settings)
            except BadInputError as error:
                self.warn(f"Settings were not saved: {error}")

    def apply_settings(self) -> None:
        settings = self.settings
        shares = settings.effects_volume, settings.movement_volume, settings.signals_volume
        self.mixer.volumes = Volumes(*(settings.volume * share for share in shares))
        self.window.set_full_screen(settings.full_screen)
        quality = choose_quality(settings.quality, self.window.renderer_name)
        if quality != self.renderer.quality:
            self.renderer.set_quality(quality)
            self._building = None

    def can_draw(self, game_map: GameMap) -> bool:
        """Whether the renderer has this map. If not, it is built in the background."""
        renderer = self.renderer
        if self._building is None or self._building[0] is not game_map:
            work = in_background(lambda: build_map_meshes(game_map, renderer.quality))
            self._building = game_map, work
        work = self._building[1]
        if work.done() and renderer.map_meshes is not work.result():
            renderer.set_map_meshes(work.result())
        return renderer.map_meshes is not None and renderer.map_meshes.game_map is game_map

    def _close_page(self) -> None:
        if isinstance(page := self.pages.pop(), ClosablePage):
            page.close()

    def _start_page(self) -> None:
        """The key that changed the page is spent, and a click does not go on to fire."""
        self.keys_down.discard(self.ui.pressed)
        self.ui.focus, self.ui.key, self.ui.typed = 0, "", ""
        self.ui.is_pointer_down = False
