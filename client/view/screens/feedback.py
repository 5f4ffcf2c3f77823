"""What a playtester tells the host: bookmarks of what felt wrong, and a rating of each match."""

from jetfall.client.source import MatchSource, Showing
from jetfall.client.view.hud.news import News
from jetfall.client.view.palette import ACCENT
from jetfall.client.view.screens.dialogs import LinePrompt
from jetfall.client.view.shell import Page, Shell
from jetfall.shared.sim.codes import Phase
from jetfall.shared.wire.messages import MAX_STARS, Bookmark, Rating

_STAR_KEYS = {f"{row}{stars}": stars for row in ("_", "NUM_") for stars in range(1, MAX_STARS + 1)}
_NOTE_WITHIN_S = 60.0


class Feedback:
    def __init__(self, shell: Shell, source: MatchSource, news: News) -> None:
        self.stars: int | None = None  # None unless asked for, and 0 until given
        self._shell, self._source, self._news = shell, source, news
        self._last: tuple[float, Bookmark] | None = None
        self._phase: int = Phase.PLAYING

    def bookmark(self, showing: Showing) -> None:
        self._last = self._news.now, _bookmark_of(showing)
        self._source.send(self._last[1])
        key = self._shell.label_for("note")
        self._news.announce("Bookmarked", f"Press {key} to add a note", ACCENT)

    def note_prompt(self, showing: Showing) -> Page:
        """A note goes with the last bookmark's tick, or with this one if that was long ago."""
        is_recent = self._last and self._news.now - self._last[0] < _NOTE_WITHIN_S
        bookmark = self._last[1] if self._last and is_recent else _bookmark_of(showing)

        def submit(note: str) -> None:
            self._source.send(bookmark._replace(note=note))
            self._news.announce("Note sent", colour=ACCENT)

        return LinePrompt("Note", submit)

    def ask_for_rating(self) -> None:
        self.stars = 0

    def note_phase(self, phase: int) -> None:
        if self._phase == Phase.OVER != phase:
            self.stars = None
        self._phase = phase

    def take_rating(self, key: str) -> bool:
        if self.stars != 0 or self._phase != Phase.OVER or key not in _STAR_KEYS:
            return False
        self.stars = _STAR_KEYS[key]
        self._source.send(Rating(self.stars))
        return True


def _bookmark_of(showing: Showing) -> Bookmark:
    figures = showing.link._asdict() if showing.link else {}
    return Bookmark(max(0, int(showing.scene.tick)), "", figures)
