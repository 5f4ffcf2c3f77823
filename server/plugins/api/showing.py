"""What a plugin may say and show. An item replaces the one with the same key."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, get_args

from jetfall.server.admin.log import MAX_TEXT_CHARS, log_event
from jetfall.server.plugins.api import arguments as check
from jetfall.server.plugins.api.reading import ReadingApi
from jetfall.server.plugins.display import DisplayItem
from jetfall.server.plugins.players import PlayerHandle, member_of, session_of
from jetfall.shared.limits import MAX_CHAT_CHARS, MAX_NAME_CHARS
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import MAX_TITLE_CHARS, MAX_ZONE_M, ColourName

MESSAGE_RATE = Rate(burst=20, per_s=4)  # to all, or to one person; past it, they are dropped


class ShowingApi(ReadingApi):
    @cached_property
    def _messages(self) -> TokenBucket:
        return TokenBucket(MESSAGE_RATE)

    def say(self, text: str, to: PlayerHandle | None = None) -> None:
        if (line := check.text(text, MAX_CHAT_CHARS)) and self._may_send(to):
            if to is None:
                self._services.announce(line)
            elif session := session_of(to):
                session.send_notice(line)

    def banner(
        self,
        heading: str,
        detail: str = "",
        colour: ColourName = "white",
        to: PlayerHandle | None = None,
    ) -> None:
        titles = check.text(heading, MAX_TITLE_CHARS), check.text(detail, MAX_TITLE_CHARS)
        banner = messages.ShowBanner(*titles, _colour(colour))
        if self._may_send(to):
            session = session_of(to) if to else None
            self._services.run_when_safe(
                lambda: self._services.display.send_banner(banner, session)
            )

    def marker(
        self,
        key: str,
        at: Sequence[float] | PlayerHandle,
        label: str = "",
        colour: ColourName = "yellow",
    ) -> None:
        """One on a player follows them, for those who can see or have spotted them."""
        look = check.text(label, MAX_NAME_CHARS), _colour(colour)
        if not isinstance(at, PlayerHandle):
            self._show(key, messages.MarkerRow(*look, check.point(at), NOBODY))
        elif member := member_of(at):
            self._show(key, messages.MarkerRow(*look, (0.0, 0.0, 0.0), member.seat))

    def zone(
        self,
        key: str,
        at: Sequence[float],
        radius_m: float,
        height_m: float = 20.0,
        label: str = "",
        colour: ColourName = "yellow",
    ) -> None:
        look = check.text(label, MAX_NAME_CHARS), _colour(colour)
        size = (check.real("a zone's size", m, 0.1, MAX_ZONE_M) for m in (radius_m, height_m))
        self._show(key, messages.ZoneRow(*look, check.point(at), *size))

    def panel(
        self,
        key: str,
        heading: str,
        lines: Sequence[str] = (),
        seconds: float | None = None,
        on_answer: Callable[[PlayerHandle, bool], object] | None = None,
        yes: str = "Yes",
        no: str = "No",
    ) -> None:
        """`seconds` adds a countdown. With `on_answer`, people answer by the two vote keys."""
        labels = [check.text(label, MAX_NAME_CHARS) if on_answer else "" for label in (yes, no)]
        row = messages.PanelRow(
            self._services.display.number_for((self._own, key)),
            check.text(heading, MAX_TITLE_CHARS),
            _titles("lines", lines, messages.MAX_PANEL_LINES),
            0 if seconds is None else self._tick_after(seconds),
            *labels,
        )

        def on_choice(player: PlayerHandle, option: str) -> object:
            return on_answer and option in ("yes", "no") and on_answer(player, option == "yes")

        self._show(key, row, on_choice)

    def menu(
        self,
        key: str,
        heading: str,
        options: Sequence[str],
        on_choice: Callable[[PlayerHandle, str], str | None],
        lists_people: bool = False,
    ) -> None:
        """An entry of the vote menu. With `lists_people`, the others' names are options too."""
        shown = _titles("options", options, messages.MAX_MENU_OPTIONS)
        given = dict(zip(shown, options, strict=True))
        number = self._services.display.number_for((self._own, key))
        row = messages.MenuRow(number, check.text(heading, MAX_TITLE_CHARS), shown, lists_people)

        def choose(player: PlayerHandle, option: str) -> object:
            is_offered = option in given or (lists_people and self.find_player(option))
            return is_offered and on_choice(player, given.get(option, option))

        self._show(key, row, choose)

    def remove(self, key: str) -> None:
        self._services.display.remove_where(lambda each, _: each == (self._own, key))

    def log(self, text: str) -> None:
        log_event(
            "plugin", f"{self._own.name}: {check.text(text, MAX_TEXT_CHARS)}", plugin=self._own.name
        )

    def _may_send(self, to: PlayerHandle | None) -> bool:
        """Players can provoke messages, so too many must not end a plugin."""
        if to is None:
            return self._messages.take(self._services.now)
        session = session_of(to)
        return bool(session and session.limiter("plugins", MESSAGE_RATE).take(self._services.now))

    def _show(
        self, key: str, row: Any, on_choice: Callable[[PlayerHandle, str], object] | None = None
    ) -> None:
        if self._own.is_active:
            self._services.display.show((self._own, key), DisplayItem(row, on_choice))


def _colour(name: ColourName) -> ColourName:
    check.index_of("a colour", name, get_args(ColourName))
    return name


def _titles(what: str, texts: Sequence[str], limit: int) -> list[str]:
    if isinstance(texts, str) or len(texts) > limit:
        raise ValueError(f"{what} must be a list of at most {limit} texts")
    return [check.text(each, MAX_TITLE_CHARS) for each in texts]
