"""Lays out the HUD of a match: which of its parts are drawn, and in what order."""

from collections.abc import Callable

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext
from jetfall.client.view.controls import Controls
from jetfall.client.view.help.hints import Hints
from jetfall.client.view.hud import prompts
from jetfall.client.view.hud.announcer import Announcer
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.gauges import draw_gauges, draw_scope
from jetfall.client.view.hud.markers import draw_markers
from jetfall.client.view.hud.minimap import Minimap
from jetfall.client.view.hud.net_graph import NetGraph
from jetfall.client.view.hud.netcode_view import NetcodeView
from jetfall.client.view.hud.respawn_key import RespawnKey
from jetfall.client.view.hud.score_bar import draw_score_bar
from jetfall.client.view.hud.scoreboard import draw_scoreboard
from jetfall.client.view.hud.spectator.spectating import draw_spectating
from jetfall.client.view.screens.bot_watch import BotWatch
from jetfall.client.view.screens.dialogs import LinePrompt
from jetfall.client.view.screens.feedback import Feedback
from jetfall.client.view.screens.match_end import MatchEnd
from jetfall.client.view.screens.plugin_ui import PluginUi
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.state import Event

Overlay = Callable[[DebugDraw, MatchView], None]
_FIRST_KEYS_S = 12.0  # for which a player is shown the main keys


class MatchHud:
    """A screen adds its own parts to `overlays`."""

    shows_score_bar = shows_hints = True

    def __init__(
        self,
        context: AppContext,
        controls: Controls,
        camera_controller: CameraController,
        feed: Feed,
        feedback: Feedback,
        plugin_ui: PluginUi,
        bot_watch: BotWatch,
        match_end: MatchEnd,
    ) -> None:
        self.net_graph, self.netcode_view = NetGraph(), NetcodeView()
        self.announcer, self.respawn_key = Announcer(feed, context.mixer), RespawnKey(controls)
        self.overlays: list[Overlay] = []
        self._context, self._canvas, self._controls = context, context.canvas, controls
        self._camera_controller, self._feed, self._feedback = camera_controller, feed, feedback
        self._plugin_ui, self._bot_watch, self._match_end = plugin_ui, bot_watch, match_end
        self._debug_draw = DebugDraw(context.canvas, camera_controller.camera)
        self._hints = Hints(context.settings)
        self._minimap: Minimap | None = None
        self._played_s = 0.0

    def update(self, view: MatchView, events: list[Event], elapsed_s: float) -> None:
        """Give it each frame's new events, also while a page hides it."""
        self.netcode_view.update(events, view.scene)
        self.net_graph.update(view.link, self._feed.now)
        self._played_s += elapsed_s

    def draw(self, view: MatchView, now: float) -> None:
        pages = self._context.pages
        is_typing = bool(pages) and isinstance(pages[-1], LinePrompt)
        if pages and not is_typing:
            return
        if self._shows_result(view.scene):
            self._draw_result(view, is_typing)
        elif self.shows_scoreboard(view.scene):
            if view.scene.standing.phase != Phase.OVER:
                self._draw_score_and_own_state(view, now)
            self._draw_scoreboard(view, is_typing)
        else:
            self._draw_in_play(view, now, is_typing)

    def shows_scoreboard(self, scene: Scene) -> bool:
        return scene.standing.phase == Phase.OVER or "scores" in self._controls.held

    def _shows_result(self, scene: Scene) -> bool:
        """Over the world, before the scoreboard covers it."""
        return self._match_end.shows_result

    def _draw_result(self, view: MatchView, is_typing: bool) -> None:
        self._feed.draw(self._canvas, self._camera_controller.camera, is_typing)
        self._feed.draw_awards(self._canvas)
        self._match_end.draw_result(self._canvas, view)

    def _draw_scoreboard(self, view: MatchView, is_typing: bool) -> None:
        canvas = self._canvas
        with canvas.scaled(min(1.0, canvas.zoom)):  # any larger, it would not fit
            draw_scoreboard(canvas, view, self._feedback.stars, self.announcer.summary(view))
        self._feed.draw_chat(canvas, is_typing)
        self._plugin_ui.draw_panels(view)

    def _draw_in_play(self, view: MatchView, now: float, is_typing: bool) -> None:
        canvas, debug_draw = self._canvas, self._debug_draw
        if self._camera_controller.is_scoped:
            draw_scope(canvas, self._camera_controller.zoom)
        self._draw_places(view)
        self._draw_score_and_own_state(view, now)
        self._feed.draw(canvas, debug_draw.camera, is_typing)
        if view.notice and not is_typing:
            prompts.draw_notice(canvas, view.notice)
        if self.netcode_view.is_shown:
            self.netcode_view.draw(debug_draw, view.scene)
        self._draw_right_column(view)
        if self.shows_hints:
            self._hints.update(view, self._controls.held, now)
            self._hints.draw(debug_draw, self._context.labels)
        for overlay in self.overlays:
            overlay(debug_draw, view)
        self.respawn_key.draw(canvas, view.scene, self._context.label_for)

    def _draw_places(self, view: MatchView) -> None:
        """The markers in the world, and the minimap."""
        debug_draw, pings = self._debug_draw, self._feed.pings
        self._bot_watch.draw(debug_draw, view)
        debug_draw.marker_places.clear()
        draw_markers(debug_draw, view, self._context.renderer.instances, pings)
        self._plugin_ui.draw_places(debug_draw, view)
        if self._minimap is None or self._minimap.game_map is not view.game_map:
            self._minimap = Minimap(view.game_map)
        self._minimap.draw(self._canvas, view, debug_draw.camera, pings)

    def _draw_right_column(self, view: MatchView) -> None:
        """One under another, so that none covers the next. A vote comes first."""
        y = self._plugin_ui.draw_panels(view)
        if self.net_graph.is_shown:
            y = self.net_graph.draw(self._canvas, y)
        self._feed.draw_awards(self._canvas, y)

    def _draw_score_and_own_state(self, view: MatchView, now: float) -> None:
        if self.shows_score_bar:
            draw_score_bar(self._canvas, view, now)
        if view.scene.seat == NOBODY:
            self._draw_spectating(view)
        elif view.scene.own.alive:
            size = self._context.settings.crosshair_size
            draw_gauges(self._canvas, view.scene, self._controls.input.weapon, size)
        else:
            prompts.draw_death(self._canvas, view, self._feed.death)
        self._draw_useful_keys(view.scene)

    def _draw_spectating(self, view: MatchView) -> None:
        draw_spectating(self._canvas, view, self._camera_controller)

    def _draw_useful_keys(self, scene: Scene) -> None:
        is_new = self.shows_hints and self._played_s < _FIRST_KEYS_S
        prompts.draw_useful_keys(self._canvas, scene, self._context.label_for, is_new)
