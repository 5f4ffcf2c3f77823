"""A long run with joins, leaves, crashes and map changes, and counters near their limits."""

from dataclasses import dataclass, replace
from functools import partial
from random import Random
from statistics import median

from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.harness.backend import Backend, open_backend
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import Progress, Swarm, measure, no_progress
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.summary import Metrics
from jetfall.netbench.results.coverage import MAX_MEMORY_GROWTH, MEMORY_JUDGED_FROM_S
from jetfall.netbench.soak.invariants import SEQUENCE_CHECK, Violations, attach_invariant_checker
from jetfall.netbench.soak.many_matches import serving_many
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.wire.messages import Chat, Say

SOAK_METRICS = ("joins", "map_changes", "messages_up", "messages_down", "memory_growth")
_USUAL_RULES = {
    "match.time_limit": 120,
    "match.warm_up": 2,
    "match.intermission": 2,
    "match.overtime": 0,
}
_COUNTER_LIMIT = 2**32
_SEQUENCES_BEFORE_WRAP = 300
_LONGEST_BEFORE_WRAP_S = 60
_LONGEST_WAIT_S = 90.0  # for a reliable message
_SEAT_FREE_AFTER_S = TIMEOUT_S + 5


@dataclass(frozen=True)
class Churn:
    leave_every_s: float = 10.0
    match_s: float | None = None  # overrides the tuning's time limit

    def __post_init__(self) -> None:
        if not self.leave_every_s >= 1:
            raise BadInputError("clients may leave once a second at most")


@dataclass
class _MessageCheck:
    """How far one connection's messages have come."""

    heard_at: float
    next_sequence_check: int | None = None
    said: int = 0


class _Soak:
    def __init__(self, config: RunConfig, churn: Churn, backend: Backend) -> None:
        self.collector = MetricsCollector(backend.network.scheduler, backend.truth)
        self.swarm = Swarm(config, backend.network, self.collector)
        self.violations = Violations()
        self.messages_down = 0
        self._scheduler = backend.network.scheduler
        self._began_at = self._scheduler.now
        self._rng = Random(f"{config.seed} churn")
        self._checks: dict[Peer, _MessageCheck] = {}
        self._spare_seats = config.settings().seats - config.clients
        self._longest_taken = _SEAT_FREE_AFTER_S / churn.leave_every_s
        self.swarm.fill()
        self._scheduler.every(1.0, self._exchange_messages)
        self._scheduler.every(churn.leave_every_s, self._replace_somebody)

    def _replace_somebody(self) -> None:
        if not (playing := [peer for peer in self.collector.peers if peer.is_playing]):
            return
        peer, rng = self._rng.choice(playing), self._rng
        self._rng.choice((peer.leave, peer.vanish))()
        if rng.random() < 0.5:  # back at once, perhaps before the server has noticed
            self._scheduler.after(1.0, self.swarm.add, peer.name, peer.join_options.hello.token)
        else:
            wait_s = 1.0 if self._spare_seats > self._longest_taken else _SEAT_FREE_AFTER_S
            self._scheduler.after(wait_s, self.swarm.add, None, None, rng.random() < 0.5)

    def _exchange_messages(self) -> None:
        now = self._scheduler.now
        joined = (peer for peer in self.collector.peers if peer.core.start and peer.is_running)
        self._checks = {peer: self._checks.get(peer) or _MessageCheck(now) for peer in joined}
        for peer, check in self._checks.items():
            peer.core.send(Say(str(check.said), False))
            check.said += 1
            while peer.core.inbox:
                self._read(check, peer.core.inbox.popleft())
            connection = peer.core.dialer.connection
            if connection and connection.incoming_progress[1]:  # a map is in the way
                check.heard_at = now
            if now - check.heard_at > _LONGEST_WAIT_S:
                self._report("the server's messages stopped coming")
            if peer.core.dialer.dropped["malformed_snapshot"]:
                self._report("a client could not read a snapshot")

    def _read(self, check: _MessageCheck, message: object) -> None:
        if isinstance(message, Chat) and message.text.startswith(SEQUENCE_CHECK):
            number = int(message.text.removeprefix(SEQUENCE_CHECK))
            if check.next_sequence_check not in (None, number):
                self._report("a server's message came twice, out of order or never")
            check.next_sequence_check, check.heard_at = number + 1, self._scheduler.now
            self.messages_down += 1

    def _report(self, what: str) -> None:
        self.violations.add(what, round((self._scheduler.now - self._began_at) / TICK_S))


def run_soak(
    config: RunConfig, churn: Churn, progress: Progress = no_progress, matches: int | None = None
) -> Metrics:
    """`violations` lists all that went wrong, and is empty after a good run.

    With `matches`, the server is a `jetfall serve` of that many, whose counters start at 0.
    """
    config = _near_the_limits(config, churn)
    with (
        open_backend(config, partial(attach_invariant_checker, config.ticks))
        if matches is None
        else serving_many(config, matches, churn.leave_every_s)
    ) as backend:
        soak = _Soak(config, churn, backend)
        metrics = measure(config, backend, soak.collector, progress)
    metrics["joins"], metrics["messages_down"] = soak.swarm.joins, soak.messages_down
    if matches is not None:
        metrics["trial"]["matches"] = matches
        metrics["picture_age_ms"] = None  # it pairs clients by seat, as if they were in one match
        del metrics["series"]["picture_age_ms"], metrics["tails"]["picture_age_ms"]
    metrics["memory_growth"] = memory_growth(metrics["memory_mb"])
    metrics["violations"] += soak.violations.lines() + _violations_in(metrics, config)
    return metrics


def memory_growth(samples: list[float]) -> float | None:
    """The last fifth of a run against the second. The first is for warming up."""
    if not (fifth := len(samples) // 5):
        return None
    return median(samples[-fifth:]) / median(samples[fifth : 2 * fifth]) - 1


def _near_the_limits(config: RunConfig, churn: Churn) -> RunConfig:
    before_wrap = min(config.ticks // 2, round(_LONGEST_BEFORE_WRAP_S / TICK_S))
    server = {
        "fixed_duration": False,
        "max_players": min(MAX_PLAYERS, max(config.bots, config.clients + 8)),
        "first_tick": _COUNTER_LIMIT - before_wrap,
        "first_sequence": _COUNTER_LIMIT - _SEQUENCES_BEFORE_WRAP,
    }
    asked = {} if churn.match_s is None else {"match.time_limit": churn.match_s}
    return replace(
        config,
        server={**server, **config.server},
        tuning={**_USUAL_RULES, **config.tuning, **asked},
        rotation={
            name: {**_USUAL_RULES, **each, **asked} for name, each in config.rotation.items()
        },
    )


def _violations_in(metrics: Metrics, config: RunConfig) -> list[str]:
    found = [f"{count} connections ended: {why}" for why, count in metrics["endings"].items()]
    if (metrics["datagram_max"] or 0) > MAX_DATAGRAM_BYTES:
        found.append(f"a datagram had {metrics['datagram_max']} bytes")
    if metrics["dropped"].get("handler_error"):
        found.append("the server raised an exception in serving a connection")
    if metrics["dropped"].get("malformed_input"):
        found.append("the server could not read a client's inputs")
    growth = metrics["memory_growth"]
    if config.duration_s >= MEMORY_JUDGED_FROM_S and growth > MAX_MEMORY_GROWTH:
        found.append(f"memory grew by {growth:.1%}")
    return found
