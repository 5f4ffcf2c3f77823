"""How recorders and metrics follow a game. They are called inside the tick, so they are brief."""

from collections.abc import Callable, Iterable

from jetfall.server.core.match.roster import Member
from jetfall.server.core.sessions.session import Session
from jetfall.shared.sim.match import Command
from jetfall.shared.wire.messages import Chat, Display, ShowBanner, TuningChange

# Between two ticks the processor's caches go cold, so that a line of Python costs a microsecond or
# two. Work that shares a tick shares that cost.
HOUSEKEEPING_TICKS = 8


def first_refusal(checks: Iterable[Callable[..., str | None]], *arguments: object) -> str | None:
    return next(filter(None, (check(*arguments) for check in checks)), None)


class Observer:
    def on_match_ending(self) -> None:
        """`game.match` is about to be replaced."""

    def on_match_start(self) -> None:
        """`game.match` and `game.stage` are new, and have run no tick."""

    def on_tick(self, commands: list[Command]) -> None:
        """A tick has run, after these commands and on `game.match.inputs`.

        It is told only while it has asked for that, with `Game.observe_ticks`.
        """

    def on_housekeeping(self, tick: int) -> None:
        """For work that can wait. `tick` is the next, and a multiple of `HOUSEKEEPING_TICKS`."""

    def on_phase_change(self) -> None:
        """After the first tick of another phase."""

    def on_member(self, member: Member) -> None:
        """A player came, or changed team."""

    def on_member_left(self, member: Member) -> None:
        """A player gave up a seat."""

    def on_connect(self, session: Session) -> None:
        """A client was admitted, to play or to watch."""

    def on_disconnect(self, session: Session) -> None:
        """It still has its seat, and `session.connection.close_reason` says why it goes."""

    def on_tuning_change(self, change: TuningChange) -> None:
        """A change has been set for a tick in the near future."""

    def on_chat(self, chat: Chat) -> None:
        """Somebody, or the server, said something."""

    def on_display(self, display: Display) -> None:
        """The markers, zones and panels that plugins show have changed."""

    def on_banner(self, banner: ShowBanner, seat: int) -> None:
        """A plugin showed it to one seat, or with NOBODY to everybody."""

    def on_variant(self, name: str | None, tick: int) -> None:
        """The variant in force from `tick`, which has just run; None for values set by hand.

        It is told again after the first tick of each match.
        """

    def on_bookmark(
        self, session_name: str, seat: int, tick: int, note: str, metrics: dict[str, float]
    ) -> None:
        """The metrics are the client's own, and the server's with names that start `server_`."""

    def on_view(self, session_name: str, tick: int, packed: bytes) -> None:
        """The checked view log of that bookmark, some seconds after it."""

    def on_rating(self, session_name: str, seat: int, variant: str | None, stars: int) -> None:
        """Of the match that ended last. The next may already have begun."""
