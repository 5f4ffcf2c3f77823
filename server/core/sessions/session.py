"""One admitted connection, and the metrics of its link."""

from typing import Any

from jetfall.server.core.match.roster import Member
from jetfall.server.core.replication.client_state import ClientState, ReplicationState
from jetfall.server.core.replication.rate_control import new_rate_control
from jetfall.server.core.sessions.activity import Activity
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.messages import Chat, ChooseLoadout, FrameTimes, Hello, encode

_CHAT_RATE = Rate(per_s=1, burst=5)

Identity = tuple[bytes, str]
RateLimiters = dict[str, TokenBucket]


def identity_of(hello: Hello) -> Identity:
    """Players on one machine share a token, so the name counts too."""
    return hello.token, hello.name


class Session:
    def __init__(
        self,
        connection: Connection,
        hello: Hello,
        index: int,
        replication: ReplicationState,
        tick: int,
    ):
        self.connection = connection
        self.hello = hello
        self.identity = identity_of(hello)
        self.index = index  # of its client in the replication state
        self.client, self.rate_control = (
            replication.clients[index],
            replication.rate_controls[index],
        )
        self.client.load(ClientState())
        self.rate_control.load(new_rate_control())
        self.member: Member | None = None  # a spectator has none
        self.spectator_name = hello.name
        self.loadout: ChooseLoadout | None = None  # the last one chosen, with a seat or without
        self.frame_times: FrameTimes | None = None  # as the client reports them
        self.start_number = 0  # of the latest `MatchStart`, which `Ready` must name
        self.started_tick = tick
        self.is_ready = self.was_sent_map = False
        self.activity = Activity(tick)
        self.limiters: RateLimiters = {}

    @property
    def name(self) -> str:
        return self.member.name if self.member else self.spectator_name

    @property
    def seat(self) -> int:
        return self.member.seat if self.member else NOBODY

    @property
    def chat_limiter(self) -> TokenBucket:
        return self.limiter("chat", _CHAT_RATE)

    def limiter(self, action: str, rate: Rate) -> TokenBucket:
        """A rejoin does not refill it."""
        return self.limiters.setdefault(action, TokenBucket(rate))

    def send(self, message: tuple[Any, ...]) -> None:
        self.connection.send_message(encode(message))

    def send_notice(self, text: str) -> None:
        """A line from the server, for this client alone."""
        self.send(Chat(NOBODY, "", text, False))

    def link_metrics(self) -> dict[str, float | None]:
        """The queue's metrics are totals since this client entered the present match."""
        counts, control = self.client.queue.counts, self.rate_control
        return {
            "rtt_ms": control.round_trip_s * 1000 if control.has_round_trip else None,
            "loss_up": control.uplink_loss.share,
            "loss_down": self.client.link.downlink_loss,
            "queue_ticks_mean": counts.waited_ticks / counts.run if counts.run else None,
            "inputs": counts.run,
            "starved": counts.starved,
            "clamped_claims": counts.clamped_claims,
            "rate_limit_kb_per_s": self.client.rate_bytes / TICK_S / 1000,
            "frame_ms": self.frame_times.mean_ms if self.frame_times else None,
            "frame_ms_max": self.frame_times.max_ms if self.frame_times else None,
        }
