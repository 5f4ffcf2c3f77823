"""Whose chat, calls and pings the player does not want, and the page that chooses."""

from collections.abc import Callable

from jetfall.client.settings import CallsFrom, PlayerSettings
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, MUTED
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.wire.messages import Chat

_HEARD: dict[CallsFrom, str] = {"all": "Everybody", "people": "People", "none": "Nobody"}
_ROWS, _COLUMNS = 8, 2


class MutePage:
    """People are muted by name, until the player leaves this server."""

    def __init__(self, latest: Callable[[], MatchView | None]) -> None:
        self.muted: set[str] = set()
        self._latest, self._first = latest, 0
        self._speakers: set[str] = set()  # spectators are in no roster

    def mutes(self, chat: Chat, view: MatchView | None, settings: PlayerSettings) -> bool:
        """The server and the player are always heard."""
        speaker = view.roster.get(chat.seat) if view else None
        if not chat.name or (view and speaker and chat.seat == view.scene.seat):
            return False
        is_bot = bool(speaker and speaker.is_bot)
        if not speaker and len(self._speakers) < MAX_PLAYERS:
            self._speakers.add(chat.name)
        hears_calls = settings.calls_from == "all" or (
            settings.calls_from == "people" and not is_bot
        )
        return chat.name in self.muted or (bool(chat.call) and not hears_calls)

    def __call__(self, context: AppContext) -> None:
        ui, canvas, settings = context.ui, context.canvas, context.settings
        names, per_page = self._names(), _ROWS * _COLUMNS
        shown = names[self._first :][:per_page]
        inside = ui.sheet("Mute", 780, 222 + 44 * -(-len(shown) // _COLUMNS))
        label, top = "Hear calls and pings from", inside._replace(height=42)
        settings.calls_from = ui.choice(label, top, settings.calls_from, _HEARD)
        cell = top._replace(y=top.y + 54, width=(inside.width - 12) / _COLUMNS, height=38)
        for index, name in enumerate(shown):
            box = cell.column(index % _COLUMNS).row(index // _COLUMNS)
            space, _, is_chosen = ui.labelled(fitted(canvas, name, 16, 230), box)
            if is_chosen:
                self.muted ^= {name}
            text, colour = ("Muted", ACCENT) if name in self.muted else ("Heard", MUTED)
            canvas.title(text, space.right, box.middle_y, 10, colour, RIGHT)
        foot = inside.foot(150)
        advice = "Choose a person to mute their chat too." if names else "No other person is here."
        canvas.text(advice, inside.x, foot.middle_y, 15, MUTED)
        if (self._first or len(names) > per_page) and ui.button("More", foot.column(-1)):
            self._first = self._first + per_page if self._first + per_page < len(names) else 0
        elif ui.button("Done", foot):
            context.back()

    def _names(self) -> list[str]:
        view = self._latest()
        others = (
            (row for row in view.roster.values() if row.seat != view.scene.seat) if view else ()
        )
        return sorted({row.name for row in others if not row.is_bot} | self._speakers | self.muted)
