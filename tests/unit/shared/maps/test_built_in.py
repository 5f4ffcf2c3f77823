import json
import math
import subprocess
import sys

import numpy as np
import pytest

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import BUILT_IN, load_map
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.physics.collision import line_is_clear, trace
from jetfall.shared.sim.physics.terrain import height_at
from tests.support.commands import run_here
from tests.unit.shared.maps.helpers import (
    BULWARK,
    STRIDER,
    TUNING,
    Player,
    loaded,
    offset,
    steepest_degrees,
)


def gaps_of(game_map, team):
    """The bearing and width of each opening in a ring, found with raycasts at waist height."""
    arena, (x, y, z) = build_arena(game_map), game_map.bases[team].stand
    waist = (x, y, z + 1.0)
    is_open = [
        line_is_clear(arena, Vec3(*waist), Vec3(*offset(waist, degrees, 28.0)))
        for degrees in range(360)
    ]
    gaps = {}
    for first in (each for each in range(360) if is_open[each] and not is_open[each - 1]):
        bearing = (first + (is_open * 2)[first:].index(False) // 2) % 360
        middle = offset(waist, bearing, 22.0)
        posts = [Vec3(*offset(middle, bearing + side, 20.0)) for side in (90, -90)]
        gaps[bearing] = sum(20.0 * trace(arena, Vec3(*middle), each).fraction for each in posts)
    return gaps


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "cinder"])
def test_the_terrain_is_2_km_square_in_8_m_cells(name):
    assert loaded(name).heights.shape == (257, 257)
    assert loaded(name).size_m == (2048.0, 2048.0)


def test_highland_has_gentle_hills_and_stands_about_700_m_apart():
    highland = loaded("highland")
    assert 25.0 < steepest_degrees(highland.heights) <= 30.0
    assert math.dist(*(base.stand for base in highland.bases)) == pytest.approx(700.0, abs=10.0)


@pytest.mark.parametrize("team", [0, 1])
def test_a_highland_ring_has_two_opposite_10_m_gaps(team):
    assert gaps_of(loaded("highland"), team) == pytest.approx({0: 10.0, 180: 10.0}, abs=0.03)


def test_a_highland_tower_has_a_shelf_that_overlooks_the_stand():
    arena, (x, y, z) = build_arena(loaded("highland")), loaded("highland").bases[0].stand
    player = Player(arena, (x, y + 15.0, z + 20.0))
    for _ in range(40):
        player.tick()
    assert player.body.grounded and player.at[2] > z + 10.0
    assert line_is_clear(arena, player.body.position + Vec3(0.0, 0.0, 2.0), Vec3(x, y, z + 1.0))


def test_a_glide_off_a_highland_base_keeps_its_energy_and_crosses_the_dip():
    stand = loaded("highland").bases[0].stand
    player = Player(build_arena(loaded("highland")), stand, STRIDER, (15.0, 0.0, 0.0))
    player.body.jump_held, fastest, lowest_m = True, 0.0, stand[2]
    for _ in range(480):
        player.tick(buttons=Button.JUMP)
        fastest, lowest_m = max(fastest, player.speed), min(lowest_m, player.at[2])
    assert player.at[0] > stand[0] + 300.0 and player.damage == 0.0
    assert fastest > 40.0
    assert fastest**2 > 0.95 * (15.0**2 + 2 * TUNING.movement.gravity * (stand[2] - lowest_m))


def test_a_highland_ring_is_skied_through_at_40_m_a_second():
    stand = loaded("highland").bases[1].stand
    player = Player(build_arena(loaded("highland")), offset(stand, 180, 50.0), STRIDER, (40, 0, 0))
    player.body.jump_held = True
    for _ in range(80):
        player.tick(buttons=Button.JUMP)
    assert player.at[0] > stand[0] + 50.0 and player.speed > 39.5


def test_tallow_stands_are_926_m_apart_and_diagonally_across():
    first, second = (base.stand for base in loaded("tallow").bases)
    assert math.dist(first, second) == pytest.approx(926.0, abs=0.01)
    assert second[0] - first[0] > 800.0 and second[1] - first[1] > 400.0


def test_tallow_has_a_400_m_floor_and_flanks_that_rise_88_m_at_up_to_45_degrees():
    tallow = loaded("tallow")
    assert 44.0 < steepest_degrees(tallow.heights) <= 45.0
    floor_m = tallow.heights[:, 128 - 25 : 128 + 26]
    assert np.ptp(floor_m[:, [0, -1]]) == 0.0
    assert (tallow.heights[:, [128 - 26, 128 + 26]] > floor_m[0, 0]).all()
    assert steepest_degrees(floor_m) < 15.0
    for base in tallow.bases:
        assert ground_at(tallow.heights, *base.stand[:2]) - floor_m[0, 0] == pytest.approx(88.0)


@pytest.mark.parametrize(("team", "bearings"), [(0, (0, 90)), (1, (180, 270))])
def test_a_tallow_ring_has_gaps_90_degrees_apart_on_a_12_m_bunker_with_8_m_ramps(team, bearings):
    tallow = loaded("tallow")
    x, y, z = tallow.bases[team].stand
    assert z - ground_at(tallow.heights, x, y) == pytest.approx(12.0)
    assert gaps_of(tallow, team) == pytest.approx(dict.fromkeys(bearings, 10.0), abs=0.03)
    ramps = [each for each in tallow.structures if each.shape == "ramp" and each.team == team]
    assert [each.size[1] for each in ramps] == [8.0, 8.0]


def test_a_skier_keeps_its_energy_up_a_tallow_ramp():
    x, y, z = loaded("tallow").bases[0].stand
    player = Player(build_arena(loaded("tallow")), (x, y + 68.0, z - 12.0), STRIDER, (0, -35, 0))
    player.body.jump_held = True
    while player.at[1] > y + 15.0 and player.speed > 5.0:
        player.tick(buttons=Button.JUMP)
    height_m = player.at[2] - (z - 12.0)
    assert height_m > 12.0
    assert player.speed**2 + 2 * TUNING.movement.gravity * height_m > 0.85 * 35.0**2


def test_a_glide_off_one_cinder_stand_crosses_the_bowl_to_the_other():
    first, second = (base.stand for base in loaded("cinder").bases)
    player = Player(build_arena(loaded("cinder")), first, STRIDER, (15.0, 0.0, 0.0))
    player.body.jump_held, nearest_m = True, math.inf
    for _ in range(500):
        player.tick(buttons=Button.JUMP)
        nearest_m = min(nearest_m, math.dist(player.at, second))
    assert nearest_m < 3.0 and player.damage == 0.0


def test_a_skier_passes_under_an_aerie_deck():
    arena, (x, y, z) = build_arena(loaded("aerie")), loaded("aerie").bases[0].stand
    ground = Vec3(x, y, height_at(arena, x, y))
    assert z - ground.z > 18.0
    player = Player(arena, offset(ground, 180, 40.0), BULWARK, (40, 0, 0))
    player.body.jump_held = True
    for _ in range(62):
        player.tick(buttons=Button.JUMP)
    assert player.at[0] > x + 35.0 and player.speed > 39.5


@pytest.mark.parametrize("frame", [STRIDER, BULWARK])
def test_one_tank_lifts_a_player_from_an_aerie_spawn_to_above_the_deck(frame):
    base = loaded("aerie").bases[0]
    player = Player(build_arena(loaded("aerie")), base.spawns[-1].at, frame)
    player.body.energy, highest_m = TUNING.frames[frame].energy, 0.0
    for _ in range(150):
        player.tick(buttons=Button.JUMP | Button.JET)
        highest_m = max(highest_m, player.at[2])
    assert highest_m > base.stand[2] + 5.0


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_vesper_flag_is_under_a_roof_and_on_a_clear_run_between_two_doors(degrees):
    arena, stand = build_arena(loaded("vesper")), loaded("vesper").bases[1].stand
    assert not line_is_clear(arena, Vec3(*stand) + Vec3(0, 0, 1.0), Vec3(*stand) + Vec3(0, 0, 20.0))
    player = Player(arena, offset(stand, degrees, -45.0), BULWARK, offset((0, 0, 0), degrees, 40.0))
    player.body.jump_held = True
    for _ in range(70):
        player.tick(buttons=Button.JUMP)
    assert math.dist(player.at, offset(stand, degrees, 45.0)) < 2.0


def test_map_list_names_the_built_in_maps():
    names = json.loads(run_here("map", "list", "--json").out)["maps"]
    assert names == ["highland", "tallow", "cinder", "aerie", "vesper"]
    assert [load_map(name).name for name in names] == names
    assert [line.split()[0] for line in run_here("map", "list").out.splitlines()] == names


def test_ground_at_agrees_with_the_simulation():
    highland = loaded("highland")
    arena, spots = build_arena(highland), np.random.default_rng(0).uniform(0, 2048, (200, 2))
    simulated = [height_at(arena, x, y) for x, y in spots]
    assert ground_at(highland.heights, *spots.T) == pytest.approx(simulated, abs=1e-4)


@pytest.mark.parametrize("spec", ["hihgland", "", "random:", "random:-1", "a\0b", "x" * 5000])
def test_an_unknown_map_gets_one_line_with_the_choices(spec):
    with pytest.raises(BadInputError, match=r"^there is no map .*highland, .*, random:SEED"):
        load_map(spec)


def test_loading_and_unpacking_import_nothing_slow():
    script = (
        "import sys; from jetfall.shared.maps import catalog\n"
        "from jetfall.shared.maps.formats import packing\n"
        "for name in catalog.BUILT_IN:\n"
        "    packing.unpack_map(packing.pack_map(catalog.load_map(name)))\n"
        "print({'scipy', 'matplotlib', 'numba', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
