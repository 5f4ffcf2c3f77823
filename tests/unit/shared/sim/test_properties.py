"""What must hold whatever the players do, on any map and with any tuning."""

import dataclasses

import numpy as np
import pytest

from jetfall.shared.limits import MAX_PROJECTILES_PER_PLAYER, SUBTICKS
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.sim.enums import NOBODY, EventKind, FlagState
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.world import state_hash
from tests.support import arenas
from tests.unit.shared.sim import geometry
from tests.unit.shared.sim.random_match import extreme_tuning, run_random_match

UP = np.array([0.0, 0.0, 1.0])


def junkyard(seed):
    """Cliffs, and a heap of thin, overlapping structures around each stand."""
    rng = np.random.default_rng(seed)
    game_map = arenas.made_up_map()
    heights = rng.normal(0, 1, game_map.heights.shape) ** 3
    heights[14:22, 14:22] = heights[110:118, 110:118] = 0  # under the spawns and stations
    structures = []
    for x, y in np.repeat(arenas.STANDS, 40, axis=0) - rng.uniform(8, 50, (80, 2)):
        shape, size = rng.choice([arenas.box, arenas.ramp]), rng.choice([0.1, 1, 6, 20], 3)
        structures.append(shape(x, y, *size, z=rng.uniform(-3, 5), yaw=rng.uniform(0, 360)))
    heights = heights.astype(np.float32)
    return dataclasses.replace(game_map, heights=heights, structures=tuple(structures))


def all_finite(records):
    if records.dtype.names:
        return all(all_finite(records[name]) for name in records.dtype.names)
    return np.isfinite(records).all()


def check_bodies(game_map, run):
    """Returns the number of moves checked."""
    pawns, frames = run.players["pawn"], run.game.world.as_numpy()["tuning"]["frames"]
    feet, height, radius = (
        pawns["body"]["position"],
        frames["height"].min(),
        frames["width"].min() / 2,
    )
    living_feet = feet[pawns["alive"]]
    assert not geometry.underground(game_map, living_feet).any()
    for reach in np.array([(radius, 0, 0), (0, radius, 0), (0, 0, height / 2)]) * 0.95:
        middle = living_feet + UP * height / 2
        assert not geometry.through_structures(game_map, middle - reach, middle + reach).any()
    moved = pawns["alive"][1:] & (pawns["life"][1:] == pawns["life"][:-1]) & ~run.teleported[1:]
    waist = UP * frames["height"][pawns["body"]["frame"][:-1][moved], None] / 2
    starts, ends = feet[:-1][moved] + waist, feet[1:][moved] + waist
    assert not geometry.blocked(game_map, starts, ends).any()
    top_speed = run.game.world.tuning.movement.top_speed
    assert np.linalg.norm(pawns["body"]["velocity"][1:][moved], axis=1).max() < top_speed + 0.01
    return len(starts)


def check_shots(game_map, run):
    """Joins each projectile's launch, its place after each tick, and its blast.

    Returns the count.
    """
    lists, events = run.players["projectiles"], run.events
    flying = np.arange(MAX_PROJECTILES_PER_PLAYER) < lists["count"][..., None]
    launches, blasts = (events[events["kind"] == k] for k in (EventKind.SHOT, EventKind.BLAST))
    shots = lists["items"][flying]
    seats = np.concatenate([launches["actor"], np.nonzero(flying)[1], blasts["actor"]])
    born = np.concatenate([launches["tick"], shots["born_tick"], blasts["shot_tick"]])
    places = np.concatenate([each["position"] for each in (launches, shots, blasts)])
    order = np.lexsort((born, seats))  # stable, so each projectile's places stay in order of time
    same_shot = (np.diff(seats[order]) == 0) & (np.diff(born[order]) == 0)
    # A compensated launch flies several ticks, and may bounce, before its first recorded place.
    flies_ahead = np.zeros(len(order), bool)
    flies_ahead[: len(launches)] = launches["lag"] >= SUBTICKS
    same_shot &= ~flies_ahead[order][:-1]
    starts, ends = places[order][:-1][same_shot], places[order][1:][same_shot]
    assert not geometry.blocked(game_map, starts, ends).any()
    return len(starts)


def check_flags(game_map, run):
    west, south, east, north = game_map.area
    for team, base in enumerate(game_map.bases):
        flag = run.flags[:, team]
        home, carried, dropped, _ = (flag["state"] == state for state in FlagState)
        assert (home | carried | dropped).all()
        assert ((flag["carrier"] != NOBODY) == carried).all()
        assert (flag["position"][home] == base.stand).all()
        carriers = run.players[carried, flag["carrier"][carried]]
        assert (carriers["seated"] & carriers["pawn"]["alive"] & (carriers["team"] != team)).all()
        assert (carriers["pawn"]["body"]["position"] == flag["position"][carried]).all()
        loose = flag["position"][dropped]
        assert ((loose[:, :2] >= (west, south)) & (loose[:, :2] <= (east, north))).all()
        assert not geometry.blocked(game_map, loose, loose).any()


def check(game_map, run):
    assert all_finite(run.players) and all_finite(run.game.world.as_numpy())
    check_flags(game_map, run)
    return check_bodies(game_map, run), check_shots(game_map, run)


@pytest.mark.parametrize("name", ["highland", "tallow", "random:1", "random:2", "random:3"])
def test_nothing_goes_astray_in_a_riot(name):
    game_map = load_map(name)
    run = run_random_match(game_map, seed=list(name.encode()))
    moves, flights = check(game_map, run)
    assert min(moves, flights) > 5000
    assert np.linalg.norm(run.players["pawn"]["body"]["velocity"], axis=2).max() > 149
    assert {EventKind.KILL, EventKind.FLAG_TAKEN, EventKind.FLAG_DROPPED} <= {*run.events["kind"]}


@pytest.mark.parametrize("seed", range(4))
def test_nothing_goes_astray_among_cliffs_and_junk(seed):
    game_map = junkyard(seed)
    assert min(check(game_map, run_random_match(game_map, seed))) > 5000


@pytest.mark.parametrize("seed", ["low", "high", *range(6)])
def test_nothing_goes_astray_at_the_ends_of_the_tuning_ranges(seed):
    if isinstance(seed, str):
        seed, tuning = 0, {name: getattr(variable, seed) for name, variable in TUNING_VARS.items()}
    else:
        tuning = extreme_tuning(np.random.default_rng(seed))
    game_map = junkyard(seed)
    moves, _ = check(game_map, run_random_match(game_map, seed, tuning, ticks=500))
    assert moves > 500


def test_one_seed_gives_one_state():
    hashes = [
        state_hash(run_random_match(junkyard(0), seed, ticks=200).game.world) for seed in (1, 1, 2)
    ]
    assert hashes[0] == hashes[1] != hashes[2]


def test_the_checks_notice_walls_and_ground_that_the_game_did_not_know_of():
    game_map = junkyard(0)
    run = run_random_match(dataclasses.replace(game_map, structures=()), 0, ticks=300)
    raised = dataclasses.replace(game_map, structures=(), heights=game_map.heights + 0.05)
    for other_map in (game_map, raised):
        for each_check in (check_bodies, check_shots):
            with pytest.raises(AssertionError):
                each_check(other_map, run)
