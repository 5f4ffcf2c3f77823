"""A spectator's bot view: asks the server about the followed bot, and keeps its latest answer."""

from jetfall.client.source import MatchSource, Showing
from jetfall.client.view.director import Director
from jetfall.client.view.hud.bot_view import draw_bot_view
from jetfall.client.view.hud.sketch import Sketch
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.wire.messages import Insight, WatchBot


class BotWatch:
    def __init__(self, source: MatchSource, director: Director) -> None:
        self.is_on = False
        self.insight: Insight | None = None
        self._source, self._director = source, director
        self._watched: int | None = None  # as last told to the server

    def start_afresh(self) -> None:
        self.insight = self._watched = None

    def toggle(self, showing: Showing) -> None:
        self.is_on ^= showing.scene.seat == NOBODY

    def keep_up(self, showing: Showing) -> None:
        row = showing.roster.get(self._director.followed)
        is_wanted = self.is_on and showing.scene.seat == NOBODY
        wanted = row.seat if is_wanted and row and row.is_bot else NOBODY
        if wanted != self._watched:
            self._watched = wanted
            self._source.send(WatchBot(wanted))
        self._director.is_surveying = is_wanted

    def draw(self, sketch: Sketch, showing: Showing) -> None:
        if self.insight and self.insight.seat == self._watched:
            draw_bot_view(sketch, showing, self.insight)
