"""A long run with joins, leaves, crashes and map changes, and counters near their limits."""

import math
import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.harness.backend import Backend, open_backend
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import Progress, Swarm, measure, no_progress
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.summary import Metrics
from jetfall.netbench.results.coverage import MAX_MEMORY_GROWTH, MEMORY_JUDGED_FROM_S
from jetfall.netbench.soak.invariants import SEQUENCE_CHECK, Violations
from jetfall.netbench.soak.many_matches import serving_many
from jetfall.netbench.soak.options import SoakOptions
from jetfall.netbench.soak.plugin_use import LONGEST_WAIT_S, PluginUser
from jetfall.netbench.soak.server_setup import set_up_server
from jetfall.netbench.soak.updates import KitSwarm, make_maker_key, sign_offer
from jetfall.server.plugins.loading import load_plugins
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.wire.messages import Chat, Say

SOAK_METRICS = (
    *("joins", "map_changes", "messages_up", "messages_down", "memory_growth"),
    *("votes", "updates", "relayed"),
)
_USUAL_RULES = {
    "match.time_limit": 120,
    "match.warm_up": 2,
    "match.intermission": 2,
    "match.overtime": 0,
}
_COUNTER_LIMIT = 2**32
_SEQUENCES_BEFORE_WRAP = 300
_LONGEST_BEFORE_WRAP_S = 60
_SEAT_FREE_AFTER_S = TIMEOUT_S + 5
_DEPARTURES_PER_VOTE = 3
_FIRST_UPDATE_AFTER_S = 1.0
# Of clients that are not bound yet or no longer, and of a server that has yet to register.
_USUAL_DROPS = ("unknown_player", "no_server")


@dataclass
class _MessageCheck:
    """How far one connection's messages have come."""

    heard_at: float
    plugin_user: PluginUser | None
    next_sequence_check: int | None = None
    said: int = 0


class _Soak:
    def __init__(
        self, config: RunConfig, options: SoakOptions, backend: Backend, maker_key: bytes | None
    ) -> None:
        self.collector = MetricsCollector(backend.network.scheduler, backend.truth)
        self.swarm = Swarm(config, backend.network, self.collector)
        self.violations = Violations()
        self.messages_down = 0
        self._config, self._options = config, options
        self._scheduler = backend.network.scheduler
        self._began_at = self._scheduler.now
        self._rng = Random(f"{config.seed} churn")
        self._checks: dict[Peer, _MessageCheck] = {}
        self._spare_seats = config.settings().seats - config.clients
        self._longest_taken = _SEAT_FREE_AFTER_S / options.leave_every_s
        self.swarm.fill()
        self._scheduler.every(1.0, self._exchange_messages)
        self._scheduler.every(options.leave_every_s, self._replace_somebody)
        if options.built_in_plugins:
            self._scheduler.every(_DEPARTURES_PER_VOTE * options.leave_every_s, self._call_vote)
        self.kits: KitSwarm | None = None
        if maker_key and options.update_every_s:
            self.kits = KitSwarm(backend.network, config.link, config.seed, maker_key, self._report)
            self._scheduler.after(_FIRST_UPDATE_AFTER_S, self.kits.add)
            self._scheduler.every(options.update_every_s, self.kits.add)

    def most_relayed_players(self) -> int:
        """Those that are running, and those that have stopped too lately to be forgotten."""
        stopped = math.ceil(_SEAT_FREE_AFTER_S / self._options.leave_every_s)
        kits = self.kits.recent(_SEAT_FREE_AFTER_S) if self.kits else 0
        return self._config.clients + stopped + kits

    def _call_vote(self) -> None:
        if users := [check.plugin_user for check in self._checks.values() if check.plugin_user]:
            self._rng.choice(users).call_vote()

    def _new_check(self, peer: Peer) -> _MessageCheck:
        user = PluginUser(peer, self._rng, self._report) if self._options.built_in_plugins else None
        return _MessageCheck(self._scheduler.now, user)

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
        self._checks = {peer: self._checks.get(peer) or self._new_check(peer) for peer in joined}
        for peer, check in self._checks.items():
            peer.core.send(Say(str(check.said), False))
            check.said += 1
            while peer.core.inbox:
                self._read(check, peer.core.inbox.popleft())
            if check.plugin_user and peer.is_playing:
                check.plugin_user.act()
            connection = peer.core.dialer.connection
            if connection and connection.incoming_progress[1]:  # a map is in the way
                check.heard_at = now
            if now - check.heard_at > LONGEST_WAIT_S:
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
        elif check.plugin_user:
            check.plugin_user.read(message)

    def _report(self, what: str) -> None:
        self.violations.add(what, round((self._scheduler.now - self._began_at) / TICK_S))


def run_soak(config: RunConfig, options: SoakOptions, progress: Progress = no_progress) -> Metrics:
    """`violations` lists all that went wrong, and is empty after a good run."""
    config = _near_the_limits(config, options)
    load_plugins(options.plugins)  # a bad one is refused before anything starts
    with tempfile.TemporaryDirectory(prefix="jetfall-soak-") as folder:
        maker_key = make_maker_key(Path(folder)) if options.update_every_s else None
        with _open_server(config, options, Path(folder)) as backend:
            soak = _Soak(config, options, backend, maker_key)
            metrics = measure(config, backend, soak.collector, progress)
    metrics["joins"], metrics["messages_down"] = soak.swarm.joins, soak.messages_down
    metrics["updates"] = soak.kits and soak.kits.completed
    metrics["votes"] = metrics["votes"] if options.built_in_plugins else None
    metrics["relayed"] = metrics["relay"]["forwarded"] if config.via_relay else None
    metrics["trial"]["plugins"] = list(options.plugins)
    if options.matches:
        metrics["trial"]["matches"] = options.matches
        metrics["picture_age_ms"] = None  # it pairs clients by seat, as if they were in one match
        del metrics["series"]["picture_age_ms"], metrics["tails"]["picture_age_ms"]
    metrics["memory_growth"] = memory_growth(metrics["memory_mb"])
    metrics["violations"] += soak.violations.lines() + _violations_in(metrics, config)
    if config.via_relay:
        metrics["violations"] += _violations_of_relay(metrics["relay"], soak.most_relayed_players())
    return metrics


def _open_server(
    config: RunConfig, options: SoakOptions, home: Path
) -> AbstractContextManager[Backend]:
    if options.matches is not None:
        return serving_many(config, options, home)
    update = sign_offer(home) if options.update_every_s else None
    return open_backend(config, partial(set_up_server, config, options, update))


def memory_growth(samples: list[float]) -> float | None:
    """The last fifth of a run against the second. The first is for warming up."""
    if not (fifth := len(samples) // 5):
        return None
    return median(samples[-fifth:]) / median(samples[fifth : 2 * fifth]) - 1


def _near_the_limits(config: RunConfig, options: SoakOptions) -> RunConfig:
    before_wrap = min(config.ticks // 2, round(_LONGEST_BEFORE_WRAP_S / TICK_S))
    players = config.clients * (2 if options.built_in_plugins else 1)  # with as many bots
    server = {
        "fixed_duration": False,
        "max_players": min(MAX_PLAYERS, max(config.bots, players + 8)),
        "first_tick": _COUNTER_LIMIT - before_wrap,
        "first_sequence": _COUNTER_LIMIT - _SEQUENCES_BEFORE_WRAP,
    }
    asked = {} if options.match_s is None else {"match.time_limit": options.match_s}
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


def _violations_of_relay(summary: dict[str, Any], most_players: int) -> list[str]:
    dropped = summary["dropped"].items()
    found = [
        f"the relay dropped {n} datagrams: {why}" for why, n in dropped if why not in _USUAL_DROPS
    ]
    if summary["players"] > most_players:
        found.append(f"the relay still holds {summary['players']} players, most long gone")
    return found
