"""Records leaders' tracks from a match on a generated map."""

import numpy as np

from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import FLAT_OUT, MoveGoal
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.leader import look_at_leader
from jetfall.lab.matches.run import MatchJob, new_game
from jetfall.lab.training.formation.tracks import TRACK_POINTS, TRACKS, Tracks
from jetfall.server.core.match.game import Game
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.physics.terrain import height_at
from jetfall.shared.sim.state import Inputs, World

_WANDERERS = range(TRACKS - 4, TRACKS)  # seats that go where no bot would, as a person may
_MEAN_LEG_POINTS = 120
_UNHURRIED_SHARE, _UNHURRIED_SPEEDS = 0.25, (8.0, 25.0)


@entry
def _record_point(tracks: Tracks, index: int, world: World, inputs: Inputs) -> None:
    for seat in range(TRACKS):
        points = tracks.seats[seat].points
        copy_into(points[index], points[max(0, index - 1)])
        look_at_leader(points[index], world, seat, inputs.seats[seat])


def map_of(seed: int) -> str:
    return f"random:{seed}"


def record_tracks(seed: int) -> Tracks:
    game = new_game(MatchJob(map_of(seed), TRACKS, seed=seed))
    tracks, rng = Tracks(), np.random.default_rng(seed)
    turns = rng.random((TRACK_POINTS, len(_WANDERERS))) < 1 / _MEAN_LEG_POINTS
    turns[0] = True
    for index, row in enumerate(turns.tolist()):
        for seat, is_turning in zip(_WANDERERS, row, strict=True):
            if is_turning:
                game.crew.order(seat, _anywhere(game, rng))
        for _ in range(DECISION_TICKS):
            game.tick()
        _record_point(tracks, index, game.match.world, game.match.inputs)
    return tracks


def _anywhere(game: Game, rng: np.random.Generator) -> MoveGoal:
    arena = game.match.arena
    x, y = rng.uniform(arena.area.low[:2], arena.area.high[:2])
    pace = rng.uniform(*_UNHURRIED_SPEEDS) if rng.random() < _UNHURRIED_SHARE else FLAT_OUT
    return MoveGoal(field=NO_FIELD, position=Vec3(x, y, height_at(arena, x, y)), pace=pace)
