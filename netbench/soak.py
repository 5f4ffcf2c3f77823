"""A long run with joins, leaves, crashes and map changes, and counters near their limits."""

from dataclasses import dataclass, replace
from functools import partial
from random import Random
from statistics import median

from jetfall.netbench.figures import Figures
from jetfall.netbench.meter import Meter
from jetfall.netbench.peer import Peer
from jetfall.netbench.rigs import Rig, open_rig
from jetfall.netbench.runs import Crowd, Progress, measure, no_progress
from jetfall.netbench.trial import Trial
from jetfall.netbench.warden import ROLL_CALL, Violations, post_warden
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.wire.messages import Chat, Say

SOAK_FIGURES = ("joins", "map_changes", "messages_up", "messages_down", "memory_growth")
MAX_MEMORY_GROWTH = 0.05
MEMORY_JUDGED_FROM_S = 600  # in a shorter run, buffers are still being touched for the first time
_USUAL_RULES = {"match.time_limit": 120, "match.warm_up": 2, "match.intermission": 2}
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
class _Mail:
    """How far one connection's messages have come."""

    heard_at: float
    next_roll_call: int | None = None
    said: int = 0


class _Soak:
    def __init__(self, trial: Trial, churn: Churn, rig: Rig) -> None:
        self.meter = Meter(rig.network.timeline, rig.truth)
        self.crowd = Crowd(trial, rig.network, self.meter)
        self.violations = Violations()
        self.messages_down = 0
        self._truth, self._timeline = rig.truth, rig.network.timeline
        self._chance = Random(f"{trial.seed} churn")
        self._mail: dict[Peer, _Mail] = {}
        self._spare_seats = trial.settings().seats - trial.clients
        self._longest_taken = _SEAT_FREE_AFTER_S / churn.leave_every_s
        self.crowd.fill()
        self._timeline.every(1.0, self._exchange_messages)
        self._timeline.every(churn.leave_every_s, self._replace_somebody)

    def _replace_somebody(self) -> None:
        if not (playing := [peer for peer in self.meter.peers if peer.is_playing]):
            return
        peer, chance = self._chance.choice(playing), self._chance
        self._chance.choice((peer.leave, peer.vanish))()
        if chance.random() < 0.5:  # back at once, perhaps before the server has noticed
            self._timeline.after(1.0, self.crowd.add, peer.name, peer.joining.hello.token)
        else:
            wait_s = 1.0 if self._spare_seats > self._longest_taken else _SEAT_FREE_AFTER_S
            self._timeline.after(wait_s, self.crowd.add, None, None, chance.random() < 0.5)

    def _exchange_messages(self) -> None:
        now = self._timeline.now
        joined = (peer for peer in self.meter.peers if peer.core.start and peer.is_running)
        self._mail = {peer: self._mail.get(peer) or _Mail(now) for peer in joined}
        for peer, mail in self._mail.items():
            peer.core.send(Say(str(mail.said), False))
            mail.said += 1
            while peer.core.inbox:
                self._read(mail, peer.core.inbox.popleft())
            connection = peer.core.dialer.connection
            if connection and connection.incoming_progress[1]:  # a map is in the way
                mail.heard_at = now
            if now - mail.heard_at > _LONGEST_WAIT_S:
                self._report("the server's messages stopped coming")
            if peer.core.dialer.dropped["malformed_snapshot"]:
                self._report("a client could not read a snapshot")

    def _read(self, mail: _Mail, message: object) -> None:
        if isinstance(message, Chat) and message.text.startswith(ROLL_CALL):
            number = int(message.text.removeprefix(ROLL_CALL))
            if mail.next_roll_call not in (None, number):
                self._report("a server's message came twice, out of order or never")
            mail.next_roll_call, mail.heard_at = number + 1, self._timeline.now
            self.messages_down += 1

    def _report(self, what: str) -> None:
        self.violations.add(what, self._truth.ticks_run)


def run_soak(trial: Trial, churn: Churn, progress: Progress = no_progress) -> Figures:
    """`violations` lists all that went wrong, and is empty after a good run."""
    trial = _near_the_limits(trial, churn)
    with open_rig(trial, partial(post_warden, trial.ticks)) as rig:
        soak = _Soak(trial, churn, rig)
        figures = measure(trial, rig, soak.meter, progress)
    figures["joins"], figures["messages_down"] = soak.crowd.joins, soak.messages_down
    figures["memory_growth"] = memory_growth(figures["memory_mb"])
    figures["violations"] += soak.violations.lines() + _violations_in(figures, trial)
    return figures


def memory_growth(samples: list[float]) -> float | None:
    """The last fifth of a run against the second. The first is for warming up."""
    if not (fifth := len(samples) // 5):
        return None
    return median(samples[-fifth:]) / median(samples[fifth : 2 * fifth]) - 1


def _near_the_limits(trial: Trial, churn: Churn) -> Trial:
    before_wrap = min(trial.ticks // 2, round(_LONGEST_BEFORE_WRAP_S / TICK_S))
    server = {
        "fixed_duration": False,
        "max_players": min(MAX_PLAYERS, max(trial.bots, trial.clients + 8)),
        "first_tick": _COUNTER_LIMIT - before_wrap,
        "first_sequence": _COUNTER_LIMIT - _SEQUENCES_BEFORE_WRAP,
    }
    asked = {} if churn.match_s is None else {"match.time_limit": churn.match_s}
    return replace(
        trial,
        server={**server, **trial.server},
        tuning={**_USUAL_RULES, **trial.tuning, **asked},
        rotation={name: {**_USUAL_RULES, **each, **asked} for name, each in trial.rotation.items()},
    )


def _violations_in(figures: Figures, trial: Trial) -> list[str]:
    found = [f"{count} connections ended: {why}" for why, count in figures["endings"].items()]
    if (figures["datagram_max"] or 0) > MAX_DATAGRAM_BYTES:
        found.append(f"a datagram had {figures['datagram_max']} bytes")
    if figures["dropped"].get("handler_error"):
        found.append("the server raised an exception in serving a connection")
    if figures["dropped"].get("malformed_input"):
        found.append("the server could not read a client's inputs")
    growth = figures["memory_growth"]
    if trial.duration_s >= MEMORY_JUDGED_FROM_S and growth > MAX_MEMORY_GROWTH:
        found.append(f"memory grew by {growth:.1%}")
    return found
