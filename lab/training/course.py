"""The order of training: what is recorded, and the lessons of the search, easiest first."""

from collections.abc import Mapping
from typing import NamedTuple

from jetfall.lab.training.trials import DUEL, SORTIE

CLONING_ROUNDS = 3
RECORDED_RUNS = {DUEL: 64, SORTIE: 48, "fire-in-reach": 48, "cover-the-leader": 16}  # each round


class Lesson(NamedTuple):
    name: str
    pupil: str  # duellist, wingman or weights
    generations: int
    pairs: Mapping[str, int]  # of rollouts in each generation, by trial
    rate: float  # of the first generation; it falls to half by the last


_STANDING = {"fire-in-reach": 48, "enemy-behind": 48, "out-of-reach": 24, "mortar-coming": 24}
_ESCORT = {"keep-station": 24, "cover-the-leader": 24, "come-back": 24}
_MIXED = {"keep-station": 8, "cover-the-leader": 8, "come-back": 8, SORTIE: 192}

NET_LESSONS = (
    Lesson("duels", "duellist", 20, {DUEL: 192}, 0.3),
    Lesson("standing gauntlets", "wingman", 4, _STANDING, 0.15),
    Lesson("escort gauntlets", "wingman", 8, _ESCORT, 0.2),
    Lesson("sorties", "wingman", 12, _MIXED, 0.25),
)
WEIGHT_LESSONS = (
    Lesson("escort gauntlets", "weights", 6, dict.fromkeys(_ESCORT, 8), 0.3),
    Lesson("sorties", "weights", 8, {**_MIXED, SORTIE: 48}, 0.3),
)
