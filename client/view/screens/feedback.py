"""What a playtester tells the host: bookmarks of what felt wrong, and a rating of each match."""

from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.context import AppContext, Page
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.palette import ACCENT
from jetfall.client.view.screens.dialogs import LinePrompt
from jetfall.shared.sim.enums import Phase
from jetfall.shared.wire.messages import MAX_STARS, Bookmark, Rating

_STAR_KEYS = {f"{row}{stars}": stars for row in ("_", "NUM_") for stars in range(1, MAX_STARS + 1)}
_NOTE_WITHIN_S = 60.0


class Feedback:
    def __init__(self, context: AppContext, source: MatchSource, feed: Feed) -> None:
        self.stars: int | None = None  # None unless asked for, and 0 until given
        self._context, self._source, self._feed = context, source, feed
        self._last: tuple[float, Bookmark] | None = None
        self._phase: int = Phase.PLAYING

    def bookmark(self, view: MatchView) -> None:
        self._last = self._feed.now, _bookmark_of(view)
        self._source.send(self._last[1])
        key = self._context.label_for("note")
        self._feed.show_banner("Bookmarked", f"Press {key} to add a note", ACCENT)

    def note_prompt(self, view: MatchView) -> Page:
        """A note goes with the last bookmark's tick, or with this one if that was long ago."""
        is_recent = self._last and self._feed.now - self._last[0] < _NOTE_WITHIN_S
        bookmark = self._last[1] if self._last and is_recent else _bookmark_of(view)

        def submit(note: str) -> None:
            self._source.send(bookmark._replace(note=note))
            self._feed.show_banner("Note sent", colour=ACCENT)

        return LinePrompt("Note", submit)

    def ask_for_rating(self) -> None:
        self.stars = 0

    def set_phase(self, phase: int) -> None:
        if self._phase == Phase.OVER != phase:
            self.stars = None
        self._phase = phase

    def take_rating(self, key: str) -> bool:
        if self.stars != 0 or self._phase != Phase.OVER or key not in _STAR_KEYS:
            return False
        self.stars = _STAR_KEYS[key]
        self._source.send(Rating(self.stars))
        return True


def _bookmark_of(view: MatchView) -> Bookmark:
    metrics = view.link._asdict() if view.link else {}
    return Bookmark(max(0, int(view.scene.tick)), "", metrics)
