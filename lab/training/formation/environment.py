"""Wingmen behind recorded leaders, with the `step` of a Gymnasium vector environment."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.profiles import skill_for
from jetfall.lab.matches.run import stage_for
from jetfall.lab.training.formation.followers import MAX_FOLLOWERS, Followers
from jetfall.lab.training.formation.recording import map_of, record_tracks
from jetfall.lab.training.formation.step import step_followers
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.sim.tuning_vars import make_tuning

MAX_MATCHES = 32
_PER_MATCH = MAX_FOLLOWERS // MAX_MATCHES


class FormationEnvironment:
    """Each match is on a generated map of its own. An action is a move, and whether to jump."""

    def __init__(self, seed: int, matches: int) -> None:
        prepare_entries()
        self._matches = [
            (record_tracks(each), stage_for(map_of(each)).arena)
            for each in range(seed, seed + matches)
        ]
        self._followers = Followers(seed=seed, skill=skill_for("normal"), tuning=make_tuning())
        self.followers = self._followers.as_numpy()["items"][: matches * _PER_MATCH]

    def reset(self) -> NDArray[np.float32]:
        self.followers["is_over"] = True
        return self.step(np.zeros((len(self.followers), 2), np.int64))[0]

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float32], Any, Any, Any, Any]:
        """Episodes are only ever cut short: in play, a wingman's task has no end."""
        followers = self.followers
        followers["move"], followers["jump"] = actions.T
        for number, (tracks, arena) in enumerate(self._matches):
            step_followers(self._followers, number * _PER_MATCH, _PER_MATCH, tracks, arena)
        observations = followers["pilot"]["observations"]["values"]
        rewards, truncated = followers["reward"].astype(np.float32), followers["is_over"].copy()
        return observations, rewards, np.zeros_like(truncated), truncated, {}
