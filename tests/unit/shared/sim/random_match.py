"""A seeded match of random inputs, with players hurled at the bases, and a record of every tick."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.sim.enums import FRAMES, Button
from jetfall.shared.sim.match import Outfit, Seat, Teleport, Vacate
from jetfall.shared.sim.math.angles import QUARTER_TURN, TURN
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.weapons.definitions import WEAPONS
from tests.unit.shared.sim import geometry
from tests.unit.shared.sim.helpers import Game

BUTTON_ODDS = {
    Button.JET: 0.4,
    Button.JUMP: 0.4,
    Button.FIRE: 0.6,
    Button.THROW: 0.2,
    Button.SPOT: 0.1,
    Button.RESPAWN: 0.05,
}
CHANGE_ODDS = 0.1  # that a player's input changes in a tick
SWITCH_ODDS = 0.15  # that such a change is of weapon too
THROW_ODDS = 0.4
LEAVE_ODDS = 0.02
ROOM_M = 5.0  # around the place that a player is hurled from


@dataclass
class RandomMatch:
    game: Game
    players: np.ndarray  # [tick, seat]
    flags: np.ndarray  # [tick, team]
    events: np.ndarray
    teleported: np.ndarray  # [tick, seat]


def extreme_tuning(rng):
    """Every value at one end of its range, or at its default."""
    return {name: rng.choice([k.low, k.high, k.default]).item() for name, k in TUNING_VARS.items()}


def random_inputs(rng, ticks, seats):
    """Columns of `Input` by name, each as [tick, seat]. A choice is held for a while."""
    shape = (ticks, seats)

    def held(values, odds=CHANGE_ODDS):
        changed_at = np.where(rng.random(shape) < odds, np.arange(ticks)[:, None], 0)
        return np.take_along_axis(values, np.maximum.accumulate(changed_at), axis=0)

    buttons = sum(button * (rng.random(shape) < odds) for button, odds in BUTTON_ODDS.items())
    return {
        "forward": held(rng.integers(-1, 2, shape)),
        "right": held(rng.integers(-1, 2, shape)),
        "yaw": held(rng.integers(TURN, size=shape)),
        "pitch": held(rng.integers(-QUARTER_TURN, QUARTER_TURN + 1, shape)),
        "buttons": held(buttons),
        "weapon": held(rng.integers(WEAPONS, size=shape), CHANGE_ODDS * SWITCH_ODDS),
        "view_lag": held(rng.integers(1025, size=shape)),
    }


def _throws(rng, game_map, count):
    """Places in open air, each with a velocity at a structure or a stand."""
    marks = [each.at for each in game_map.structures]
    marks += [base.stand for base in game_map.bases] * (len(marks) // 4 + 1)
    targets = rng.choice(marks, count) + rng.normal(0, 1, (count, 3))
    places = targets + rng.normal(0, 15, (count, 3))
    places[:, 2] = np.maximum(places[:, 2], geometry.ground_height(game_map, places) + 1)
    crowded = np.zeros(count, bool)
    for reach in np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0)]) * ROOM_M:
        for offset in product((-1.5, 0, 1.5), (-1.5, 0, 1.5), (0, 2, 4)):
            middle = places + offset
            crowded |= geometry.through_structures(game_map, middle - reach, middle + reach)
    courses = (targets - places) / np.linalg.norm(targets - places, axis=1, keepdims=True)
    velocities = courses * rng.choice([15, 60, 150, 150], (count, 1))
    return iter(zip(places[~crowded].tolist(), velocities[~crowded].tolist(), strict=True))


def _seat(game, rng, seat):
    game.apply(Seat(seat, int(rng.integers(2))))
    _choose_loadout(game, rng, seat)


def _choose_loadout(game, rng, seat):
    game.apply(Outfit(seat, int(rng.integers(FRAMES)), int(rng.integers(1 << WEAPONS))))


def _disturb(game, rng, seat, throws):
    """Returns whether the player was moved."""
    roll = rng.random()
    if roll < LEAVE_ODDS:
        game.apply(Vacate(seat))
        _seat(game, rng, seat)
    elif roll < LEAVE_ODDS + THROW_ODDS and (throw := next(throws, None)):
        game.apply(Teleport(seat, tuple(throw[0])))
        game.world.players[seat].pawn.body.velocity = Vec3(*throw[1])
        _choose_loadout(game, rng, seat)
        return True
    return False


def run_random_match(game_map, seed, tuning=None, ticks=800, seats=24):
    rng = np.random.default_rng(seed)
    game = Game(build_arena(game_map), tuning)
    for seat in range(seats):
        _seat(game, rng, seat)
    columns, throws = random_inputs(rng, ticks, seats), _throws(rng, game_map, 2 * ticks)
    world, inputs = game.world.as_numpy(), game.inputs.as_numpy()["seats"]
    players, flags = world["players"][:seats], world["match_state"]["flags"]
    run = RandomMatch(
        game,
        players=np.zeros((ticks, seats), players.dtype),
        flags=np.zeros((ticks, 2), flags.dtype),
        events=None,
        teleported=np.zeros((ticks, seats), bool),
    )
    events = []
    for tick, seat in enumerate(rng.integers(seats, size=ticks).tolist()):
        run.teleported[tick, seat] = _disturb(game, rng, seat, throws)
        for name, column in columns.items():
            inputs[name][:seats] = column[tick]
        first = game.world.events.count
        game.step()
        events.append(
            world["events"]["ring"][np.arange(first, game.world.events.count) % EVENT_RING]
        )
        run.players[tick].view(np.uint8)[:], run.flags[tick] = players.view(np.uint8), flags
    run.events = np.concatenate(events)
    return run
