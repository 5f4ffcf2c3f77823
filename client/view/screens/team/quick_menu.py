"""A numbered menu over the match. It takes only the weapon keys, so the player keeps moving."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.labels import draw_key_cap
from jetfall.client.view.palette import ACCENT, PANEL, WHITE, faded
from jetfall.client.view.ui.canvas import Canvas

OPEN_S = 6.0  # without a key, after which the weapon keys choose weapons again
_STEPS = {"next_weapon": 1, "previous_weapon": -1}
_WIDTH, _ROW, _ABOVE_GAUGES = 200, 26, 112


class MenuEntry(NamedTuple):
    label: str
    choose: Callable[[MatchView], None]
    is_current: bool = False


class QuickMenu:
    """The keys of the next and previous weapon highlight an entry, and the opener chooses it."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._opener = self._heading = ""
        self._entries: Sequence[MenuEntry] = ()
        self._highlighted: int | None = None
        self._closes_at = 0.0

    @property
    def is_open(self) -> bool:
        return bool(self._entries) and self._feed.now < self._closes_at

    def open(self, opener: str, heading: str, entries: Sequence[MenuEntry]) -> None:
        """`opener` is the action whose key opens it."""
        self._opener, self._heading, self._entries = opener, heading, entries
        self._highlighted, self._closes_at = None, self._feed.now + OPEN_S

    def close(self) -> bool:
        """Returns whether it was open."""
        was_open, self._entries = self.is_open, ()
        return was_open

    def take(self, action: str, view: MatchView) -> bool:
        """Returns whether the key was used up."""
        if not self.is_open:
            return False
        entries, numbers = self._entries, self._number_actions()
        if step := _STEPS.get(action):
            start = min(0, -step) if self._highlighted is None else self._highlighted
            self._highlighted = (start + step) % len(entries)
            self._closes_at = self._feed.now + OPEN_S
        elif action == self._opener or action in numbers:
            chosen = numbers.index(action) if action in numbers else self._highlighted
            self.close()
            if chosen is not None:
                entries[chosen].choose(view)
        else:
            return False
        return True

    def draw(self, canvas: Canvas, label_for: Callable[[str], str]) -> None:
        """At the right edge, away from the player's aim."""
        if not self.is_open:
            return
        height = 40 + _ROW * len(self._entries)
        x, y = canvas.width - 20 - _WIDTH, canvas.height - _ABOVE_GAUGES - height
        canvas.rect(x, y, _WIDTH, height, faded(PANEL, 1.2))
        canvas.rect(x, y, _WIDTH, 3, ACCENT, fade=0.0)
        canvas.title(self._heading, x + 14, y + 20, 11)
        keys = map(label_for, self._number_actions())
        for index, (entry, key) in enumerate(zip(self._entries, keys, strict=True)):
            middle = y + 47 + _ROW * index
            if index == self._highlighted:
                canvas.rect(x + 6, middle - _ROW / 2, _WIDTH - 12, _ROW, faded(ACCENT, 0.3))
            cap = draw_key_cap(canvas, key, x + 14, middle)
            colour = ACCENT if entry.is_current else WHITE
            canvas.text(entry.label, x + 24 + cap, middle, 15, colour)

    def _number_actions(self) -> list[str]:
        return [f"weapon_{index + 1}" for index in range(len(self._entries))]
