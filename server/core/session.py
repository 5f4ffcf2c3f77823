"""One admitted connection, and the figures of its link."""

from typing import Any

from jetfall.server.core.link import Link
from jetfall.server.core.recipients import Recipient
from jetfall.server.core.roster import Member
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.buckets import Bucket
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import Rate
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.wire.messages import Hello, encode

_CHAT_RATE = Rate(per_s=1, burst=5)
_SIDE_CHANGE_RATE = Rate(per_s=0.2, burst=3)


class Session:
    def __init__(self, connection: Connection, hello: Hello, index: int, recipient: Recipient):
        self.connection = connection
        self.hello = hello
        self.index = index  # of its recipient in the hub
        self.recipient = recipient
        self.member: Member | None = None  # a spectator has none
        self.link = Link()
        self.start_number = 0  # of the latest `MatchStart`, which `Ready` must name
        self.is_ready = False
        self.sent_map_hash = ""
        self.chat_allowance = Bucket(_CHAT_RATE)
        self.side_allowance = Bucket(_SIDE_CHANGE_RATE)
        self._out = recipient.out
        self._out_bytes = memoryview(recipient.out).cast("B")

    @property
    def name(self) -> str:
        return self.member.name if self.member else self.hello.name

    @property
    def seat(self) -> int:
        return self.member.seat if self.member else NOBODY

    def send(self, message: tuple[Any, ...]) -> None:
        self.connection.send_message(encode(message))

    def sealed_snapshot(self) -> bytes | None:
        size = (self._out.position + 7) >> 3
        return self.connection.send_game(bytes(self._out_bytes[:size])) if size else None

    def link_figures(self) -> dict[str, float | None]:
        """The queue's figures are totals since this client entered the present match."""
        counts, trip_s = self.recipient.queue.counts, self.link.round_trip_s
        return {
            "rtt_ms": None if trip_s is None else trip_s * 1000,
            "loss_up": self.link.uplink_loss.share,
            "loss_down": self.recipient.link.downlink_loss,
            "queue_ticks_mean": counts.waited_ticks / counts.run if counts.run else None,
            "inputs": counts.run,
            "starved": counts.starved,
            "clamped_claims": counts.clamped_claims,
            "rate_limit_kb_per_s": self.recipient.rate_bytes / TICK_S / 1000,
        }
