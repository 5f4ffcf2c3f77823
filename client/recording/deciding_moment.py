"""Keeps the seconds around the leader's latest score. When the match ends, that score won it."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from jetfall.client.recording.samples import Sample
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.state import MatchState
from jetfall.shared.wire.messages import ScoreRow

LEAD_S, TAIL_S = 4.0, 1.0


def side_scores(standing: MatchState, scores: Mapping[int, ScoreRow]) -> dict[int, int]:
    """By team, or in a mode without teams, by seat."""
    if mode_definition(standing.mode).has_teams:
        return dict(enumerate(standing.scores))
    return {seat: row.score for seat, row in scores.items()}


def leader_of(scores: Mapping[int, int]) -> int:
    """NOBODY in a tie."""
    best = max(scores.values(), default=0)
    leaders = [side for side, score in scores.items() if score == best]
    return leaders[0] if len(leaders) == 1 else NOBODY


class Moment(NamedTuple):
    side: int
    scored: Sample  # the first that shows the new score
    samples: list[Sample]  # they adjoin, and more are added until it is complete

    @property
    def is_complete(self) -> bool:
        return (self.samples[-1].tick - self.scored.tick) * TICK_S >= TAIL_S


class MomentKeeper:
    def __init__(self) -> None:
        self.moment: Moment | None = None
        self._recent: deque[Sample] = deque()
        self._scores: dict[int, int] = {}

    def add(self, sample: Sample) -> None:
        recent = self._recent
        if recent and not sample.adjoins(recent[-1]):
            is_kept = self.moment and self.moment.is_complete and sample.is_same_match(recent[-1])
            self.moment = self.moment if is_kept else None
            recent.clear()
        recent.append(sample)
        while (sample.tick - recent[0].tick) * TICK_S > LEAD_S:
            recent.popleft()
        before, self._scores = self._scores, side_scores(sample.standing, sample.scores)
        leader = leader_of(self._scores)
        if sample.standing.phase == Phase.WARM_UP or leader == NOBODY:
            self.moment = None
        elif self._scores[leader] > before.get(leader, self._scores[leader]):
            self.moment = Moment(leader, sample, list(recent))
        elif self.moment and self.moment.side != leader:
            self.moment = None
        elif self.moment and not self.moment.is_complete:
            self.moment.samples.append(sample)
