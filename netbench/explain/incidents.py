"""Explains each client's rubber-bands and refused hits, once the link has settled after them."""

from collections import Counter
from typing import Any, NamedTuple

from jetfall.client.core.view_recorder import ViewRecorder
from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.explain.timeline import draw_timeline
from jetfall.netbench.metrics.shot_log import RefusedHit
from jetfall.netbench.metrics.totals import Disagreement
from jetfall.shared.diagnosis.classifier import Classifier
from jetfall.shared.diagnosis.disturbances import time_of_input
from jetfall.shared.limits import MAX_REWIND_TICKS, TICK_S
from jetfall.shared.sim.weapons.definitions import Weapon

MAX_INCIDENTS = 100  # of each kind, that are listed; all are counted
_KNOWN_TO_THE_SERVER = {
    Disagreement.SHOOTER_DEAD: "the shooter was already dead on the server",
    Disagreement.STRUCK_ANOTHER: "on the server, the shot struck somebody else first",
    Disagreement.COVER: "there was cover between the burst and the target",
}


class Finding(NamedTuple):
    """An incident that waits for its explanation."""

    peer: Peer
    recorder: ViewRecorder
    found_at: float  # by the client's clock
    tick: int
    correction_m: float = 0.0
    refused: RefusedHit | None = None


class Explainer:
    def __init__(self) -> None:
        self.causes: dict[str, Counter[str]] = {"rubberband": Counter(), "refused_hit": Counter()}
        self.incidents: list[dict[str, Any]] = []
        self._waiting: dict[ViewRecorder, list[Finding]] = {}

    def add(self, finding: Finding) -> None:
        self._waiting.setdefault(finding.recorder, []).append(finding)

    def update(self, is_last: bool = False) -> None:
        for recorder, waiting in list(self._waiting.items()):
            now = waiting[0].peer.local_time
            ready = [f for f in waiting if is_last or recorder.has_settled(f.found_at, now)]
            if ready:
                classifier = Classifier(recorder.cut(ready[0].found_at))
                for finding in ready:
                    self._explain(finding, classifier, ready[0].found_at)
                del waiting[: len(ready)]
            if not waiting:
                del self._waiting[recorder]

    def _explain(self, finding: Finding, classifier: Classifier, zero_at: float) -> None:
        if refused := finding.refused:
            kind, what = "refused_hit", f"refused {Weapon(refused.weapon).definition.title} hit"
            moment = time_of_input(classifier.log, refused.hit_tick)
            cause, evidence = _cause_of_refusal(refused, classifier, moment)
        else:
            kind, what = "rubberband", f"rubber-band of {finding.correction_m:.2f} m"
            moment = (finding.found_at - zero_at) * 1000
            cause, evidence = classifier.rubberband(moment)
        self.causes[kind][str(cause)] += 1
        if self.causes[kind].total() <= MAX_INCIDENTS:
            place = {"kind": kind, "client": finding.peer.name, "tick": finding.tick, "what": what}
            timeline = draw_timeline(classifier, moment)
            self.incidents.append(
                {**place, "cause": str(cause), "evidence": evidence, "timeline": timeline}
            )


def _cause_of_refusal(
    refused: RefusedHit, classifier: Classifier, hit_at: float
) -> tuple[str, str]:
    disagreement = Disagreement(refused.disagreement)
    if evidence := _KNOWN_TO_THE_SERVER.get(disagreement):
        return disagreement.name.lower(), evidence
    if refused.view_lag_ticks > MAX_REWIND_TICKS:
        lag_ms, most_ms = (n * TICK_S * 1000 for n in (refused.view_lag_ticks, MAX_REWIND_TICKS))
        return "latency", f"the view lag was {lag_ms:.0f} ms, and the server rewinds {most_ms:.0f}"
    return classifier.refused_hit(time_of_input(classifier.log, refused.shot_tick), hit_at)
