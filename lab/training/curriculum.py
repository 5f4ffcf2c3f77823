"""The curriculum: what is recorded for cloning, and the steps of the search, easiest first."""

from collections.abc import Mapping
from typing import NamedTuple

from jetfall.lab.training.environments import DUEL, EPISODE

CLONING_ROUNDS = 3
RECORDED_RUNS = {DUEL: 64, EPISODE: 48, "fire-in-reach": 48, "cover-the-leader": 16}  # each round


class CurriculumStep(NamedTuple):
    name: str
    learner: str  # duellist, wingman or weights
    generations: int
    pairs: Mapping[str, int]  # of rollouts in each generation, by environment
    rate: float  # of the first generation; it falls to half by the last


_STANDING = {"fire-in-reach": 48, "enemy-behind": 48, "out-of-reach": 24, "mortar-coming": 24}
_ESCORT = {"keep-station": 24, "cover-the-leader": 24, "come-back": 24}
_MIXED = {"keep-station": 8, "cover-the-leader": 8, "come-back": 8, EPISODE: 192}

POLICY_CURRICULUM = (
    CurriculumStep("duels", "duellist", 20, {DUEL: 192}, 0.3),
    CurriculumStep("standing gauntlets", "wingman", 4, _STANDING, 0.15),
    CurriculumStep("escort gauntlets", "wingman", 8, _ESCORT, 0.2),
    CurriculumStep("sorties", "wingman", 12, _MIXED, 0.25),
)
WEIGHTS_CURRICULUM = (
    CurriculumStep("escort gauntlets", "weights", 6, dict.fromkeys(_ESCORT, 8), 0.3),
    CurriculumStep("sorties", "weights", 8, {**_MIXED, EPISODE: 48}, 0.3),
)
