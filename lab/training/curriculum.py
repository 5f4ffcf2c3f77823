"""The steps of the search for the scripted wingman's weights, easiest first."""

from collections.abc import Mapping
from typing import NamedTuple

from jetfall.lab.training.environments import EPISODE


class CurriculumStep(NamedTuple):
    name: str
    generations: int
    pairs: Mapping[str, int]  # of rollouts in each generation, by environment
    rate: float  # of the first generation; it falls to half by the last


_ESCORT = {"keep-station": 8, "cover-the-leader": 8, "come-back": 8}
WEIGHTS_CURRICULUM = (
    CurriculumStep("escort gauntlets", 6, _ESCORT, 0.3),
    CurriculumStep("sorties", 8, {**_ESCORT, EPISODE: 48}, 0.3),
)
