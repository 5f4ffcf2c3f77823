"""A spectator's bot view: asks the server about the followed bot, and keeps its latest answer."""

from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.spectator.bot_view import draw_bot_view
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.messages import Insight, WatchBot


class BotWatch:
    def __init__(self, source: MatchSource, camera_controller: CameraController) -> None:
        self.is_on = False
        self.insight: Insight | None = None
        self._source, self._camera_controller = source, camera_controller
        self._watched: int | None = None  # as last told to the server

    def reset(self) -> None:
        self.insight = self._watched = None

    def toggle(self, view: MatchView) -> None:
        self.is_on ^= view.scene.seat == NOBODY

    def update(self, view: MatchView) -> None:
        row = view.roster.get(self._camera_controller.followed)
        is_wanted = self.is_on and view.scene.seat == NOBODY
        wanted = row.seat if is_wanted and row and row.is_bot else NOBODY
        if wanted != self._watched:
            self._watched = wanted
            self._source.send(WatchBot(wanted))
        self._camera_controller.is_overhead = is_wanted

    def draw(self, debug_draw: DebugDraw, view: MatchView) -> None:
        if self.insight and self.insight.seat == self._watched:
            draw_bot_view(debug_draw, view, self.insight)
