"""What every made map must be, checked on the built-in ones and a spread of generated ones."""

import math

import numpy as np
import pytest
from scipy.spatial import KDTree

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.arena_builder import build_arena, corners_of
from jetfall.shared.maps.catalog import BUILT_IN, load_map
from jetfall.shared.maps.generation.forts import BUNKER, CROWN, PODIUM, RING
from jetfall.shared.maps.generation.generator import MAX_SIZE_M, MIN_SIZE_M, STYLES, generate_map
from jetfall.shared.maps.generation.layout import assemble_map, layout_between, symmetric_heights
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GENERATED_BIOMES
from jetfall.shared.maps.reachability import Obstacles
from jetfall.shared.maps.validation import check_playable
from jetfall.shared.sim.physics.collision import line_is_clear
from tests.unit.shared.maps.helpers import Player, loaded, offset, same_map, steepest_degrees

SPECS = [*BUILT_IN, *(f"random:{seed}" for seed in range(10))]
WITHOUT_FORTS = ("cinder", "aerie", "vesper")


@pytest.fixture(params=SPECS)
def game_map(request):
    return loaded(request.param)


@pytest.fixture(params=[spec for spec in SPECS if spec not in WITHOUT_FORTS])
def fort_map(request):
    return loaded(request.param)


def test_a_half_turn_changes_nothing_but_the_teams(game_map):
    def turned(points):
        return np.array(points) * (-1, -1, 1) + (*game_map.size_m, 0)

    assert np.array_equal(game_map.heights, game_map.heights[::-1, ::-1])
    corners = [corner for each in game_map.structures for corner in corners_of(each)]
    assert KDTree(corners).query(turned(corners))[0].max() < 1e-9
    first, second = (
        [base.stand, *base.stations, *(spawn.at for spawn in base.spawns)]
        for base in game_map.bases
    )
    assert np.allclose(turned(first), second, rtol=0, atol=1e-9)
    west, south, east, north = game_map.area
    assert (west + east, south + north) == game_map.size_m


def test_there_is_room_behind_each_stand_and_terrain_beyond_the_area(game_map):
    (west, south, east, north), (x, y, _) = game_map.area, game_map.bases[0].stand
    room_m = 200.0 if game_map.name == "cinder" else 300.0
    assert min(x - west, east - x, y - south, north - y) >= room_m
    assert min(west, south) >= 64.0
    assert steepest_degrees(game_map.heights) <= 45.0


def test_spawns_are_on_open_ground_near_the_stand_and_face_the_field(game_map):
    arena, (base, other) = build_arena(game_map), game_map.bases
    assert len({spawn.at for spawn in base.spawns}) == 16
    for spawn in base.spawns:
        assert 30.0 < math.dist(spawn.at, base.stand) < 70.0
        assert spawn.at[2] == pytest.approx(ground_at(game_map.heights, *spawn.at[:2]), abs=1e-3)
        ahead = offset(spawn.at, spawn.yaw, 50.0)
        assert math.dist(ahead, other.stand) < math.dist(spawn.at, other.stand) - 35.0
        assert Player(arena, spawn.at).run_to(ahead)


def test_the_sky_is_open_over_the_ring(fort_map):
    arena, (x, y, z) = build_arena(fort_map), fort_map.bases[0].stand
    for degrees in range(0, 360, 30):
        low = offset((x, y, z + 0.1), degrees, 12.0)
        assert line_is_clear(arena, Vec3(*low), Vec3(low[0], low[1], z + 500.0))


def test_every_structure_is_in_the_ground_or_joined_to_one_that_is(game_map):
    if game_map.name == "aerie":
        pytest.skip("its structures float")
    obstacles = Obstacles(game_map.structures)
    for index, structure in enumerate(game_map.structures):
        x, y, z = np.array(corners_of(structure)[::2]).T
        if (z < ground_at(game_map.heights, x, y)).all():
            continue
        edge = np.linspace(corners_of(structure)[0], corners_of(structure)[6], 33)
        bottoms, tops = np.delete(obstacles.spans(edge[:, 0], edge[:, 1]), index, axis=-1)
        assert ((bottoms < z[0] - 3.0) & (tops > z[0])).any(), structure


def bearing(start, end):
    return math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))


def run_round(player, stand, degrees):
    """Out past the fort and round it, as far as that bearing from the stand."""
    start = bearing(stand, player.at)
    turn = (degrees - start + 180.0) % 360.0 - 180.0
    return all(player.run_to(offset(stand, start + turn * s, 66.0)) for s in np.linspace(0, 1, 12))


@pytest.mark.parametrize("yaw", [0, 27, 135, 301])
@pytest.mark.parametrize("fort", [RING, BUNKER, PODIUM, CROWN])
def test_the_widest_frame_runs_through_every_gate_to_the_stand_and_on_to_each_station(fort, yaw):
    ends = (offset((512.0, 512.0, 0.0), yaw, metres)[:2] for metres in (-300.0, 300.0))
    layout = layout_between((129, 129), *ends, fort)
    check_runs(
        assemble_map("level", "alpine", layout, symmetric_heights(np.zeros((129, 129)))), fort
    )


@pytest.mark.parametrize(("name", "fort"), [("highland", RING), ("tallow", BUNKER)])
def test_the_same_runs_succeed_on_the_built_in_maps(name, fort):
    check_runs(loaded(name), fort)


def check_runs(game_map, fort):
    arena = build_arena(game_map)
    for base in game_map.bases:
        for index, gate in enumerate(fort.gates):
            player, degrees = Player(arena, base.spawns[-1 - index].at), base.spawns[0].yaw + gate
            assert run_round(player, base.stand, degrees)
            assert player.run_to(base.stand)
            assert player.at[2] == pytest.approx(base.stand[2], abs=0.05)
            station = base.stations[index % 2]
            assert player.run_to(offset(base.stand, degrees, 66.0))
            assert run_round(player, base.stand, bearing(base.stand, station))
            assert player.run_to(station) and math.dist(player.at, station) < 1.0


def test_a_seed_always_gives_the_same_map():
    assert same_map(load_map("random:7"), generate_map(7))


def test_seeds_differ_in_terrain_biome_forts_and_distance():
    maps = [loaded(spec) for spec in SPECS if spec not in BUILT_IN]
    assert len({each.heights.tobytes() for each in maps}) == len(maps)
    assert {each.biome for each in maps} == set(GENERATED_BIOMES)
    assert len({sum(part.team == 0 for part in each.structures) for each in maps}) >= 3
    assert np.ptp([math.dist(*(base.stand for base in each.bases)) for each in maps]) > 150.0


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("size_m", [MIN_SIZE_M, 1500.0])
def test_every_style_is_playable_and_has_slopes_to_ski(style, size_m):
    game_map = generate_map(11, size_m, style)
    check_playable(game_map)
    assert game_map.size_m == pytest.approx((size_m, size_m), abs=8.0)
    way = np.linspace(*(base.stand for base in game_map.bases))
    assert np.ptp(ground_at(game_map.heights, way[:, 0], way[:, 1])) > 15.0


def test_the_largest_size_is_playable():
    game_map = generate_map(1, MAX_SIZE_M)
    check_playable(game_map)
    assert game_map.heights.shape == (1025, 1025)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((-1,), "seed must be from 0"),
        ((1, 9000.0), "1024 to 8192 m"),
        ((1, math.nan), "1024 to 8192 m"),
        ((1, 2048.0, "moon"), "downs, dunes"),
    ],
)
def test_a_bad_request_gets_the_range_or_the_choices(arguments, cause):
    with pytest.raises(BadInputError, match=cause):
        generate_map(*arguments)
