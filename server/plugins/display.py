"""What plugins show, and its way to the clients: whole, when it has changed, at a limited rate."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from jetfall.server.core.match.game import Game
from jetfall.server.core.sessions.session import Session
from jetfall.server.plugins.players import PlayerHandle
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.packets import pack_value
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import (
    Display,
    MarkerRow,
    MenuRow,
    Menus,
    PanelRow,
    ShowBanner,
    ZoneRow,
)

UPDATE_BYTES = Rate(burst=8000, per_s=1000)  # to each client; past it, updates are merged
_MAX_ITEMS = {
    MarkerRow: ("markers", messages.MAX_MARKERS),
    ZoneRow: ("zones", messages.MAX_ZONES),
    PanelRow: ("panels", messages.MAX_PANELS),
    MenuRow: ("menus", messages.MAX_MENUS),
}

ItemKey = tuple[object, str]  # its owner, and the owner's name for it


class DisplayItem(NamedTuple):
    row: Any
    on_choice: Callable[[PlayerHandle, str], object] | None = None


class DisplayState:
    def __init__(self, game: Game, broadcast: Callable[[tuple[Any, ...]], None]) -> None:
        self.items: dict[ItemKey, DisplayItem] = {}
        self.has_changed = False
        self._game, self._broadcast = game, broadcast
        self._sent = Display([], [], []), Menus([])
        self._numbers = count(1)
        self._budget, self._debt_bytes = TokenBucket(UPDATE_BYTES), 0.0

    def number_for(self, key: ItemKey) -> int:
        """New after a removal, so that a late answer to one panel is not taken for the next."""
        old = self.items.get(key)
        return getattr(old and old.row, "number", 0) or next(self._numbers)

    def show(self, key: ItemKey, item: DisplayItem) -> None:
        old, kind = self.items.get(key), type(item.row)
        what, limit = _MAX_ITEMS[kind]
        if (old is None or type(old.row) is not kind) and len(self._rows(kind)) >= limit:
            raise ValueError(f"a server shows at most {limit} {what}")
        self.items[key] = item
        self.has_changed |= old is None or old.row != item.row

    def remove_where(self, matches: Callable[[ItemKey, Any], bool]) -> None:
        for key in [key for key, item in self.items.items() if matches(key, item.row)]:
            del self.items[key]
            self.has_changed = True

    def send_to(self, session: Session) -> None:
        """Even if empty: a client that reconnects may still show an earlier server's."""
        for message in self._sent:
            session.send(message)

    def send_banner(self, banner: ShowBanner, to: Session | None) -> None:
        if to:
            to.send(banner)
        else:
            self._broadcast(banner)
        if not to or to.member:
            for observer in self._game.observers:
                observer.on_banner(banner, to.seat if to else NOBODY)

    def flush(self, now: float) -> None:
        if not self._budget.take(now, self._debt_bytes):
            return
        display = Display(self._rows(MarkerRow), self._rows(ZoneRow), self._rows(PanelRow))
        latest = display, Menus(self._rows(MenuRow))
        changed = [new for new, old in zip(latest, self._sent, strict=True) if new != old]
        for message in changed:
            self._broadcast(message)
        if display in changed:
            for observer in self._game.observers:
                observer.on_display(display)
        size = sum(len(pack_value(messages.encode(message))) for message in changed)
        self._sent, self.has_changed = latest, False
        self._debt_bytes = min(size, UPDATE_BYTES.burst)

    def _rows(self, kind: type) -> list[Any]:
        return [item.row for item in self.items.values() if type(item.row) is kind]
