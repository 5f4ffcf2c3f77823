from dataclasses import replace

import numpy as np
import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.model import SpawnPoint, Structure
from jetfall.shared.maps.validation import check_playable
from tests.unit.shared.maps.helpers import small_map


def with_base(**changes):
    first, second = small_map().bases
    return small_map(bases=(first, replace(second, **changes)))


def hut(height_m, roofed, door_m=0.0):
    """Thin walls round the first stand, with a door in the east one."""
    walls = [((40, 70, 9), (20, 0.2)), ((40, 90, 9), (20, 0.2)), ((30, 80, 9), (0.2, 20))]
    walls.append(((50, 80 + door_m / 2, 9), (0.2, 20 - door_m)))
    structures = [Structure("box", at, (*size, height_m)) for at, size in walls]
    roof = Structure("box", (40, 80, 9 + height_m), (20, 20, 0.1))
    return small_map(structures=(*structures, roof) if roofed else tuple(structures))


def with_ridge(height_m, rows=slice(None)):
    heights = small_map().heights
    heights[rows, 11:13] += height_m
    return small_map(heights=heights)


@pytest.mark.parametrize(
    ("game_map", "cause"),
    [
        (with_base(stand=(216, 80, 8)), r"bases\[1\].stand .* under the ground, which is at 10"),
        (with_base(stand=(252, 80, 10)), r"bases\[1\].stand .* outside the area"),
        (with_base(stand=(216, 80, 300)), "hangs in the air"),
        (with_base(stand=(45, 80, 10)), "at least 16 m apart"),
        (with_base(spawns=(SpawnPoint((128, 80, 10), 0),)), r"spawns\[0\].* structures\[0\]"),
        (with_base(stations=((130.4, 80, 10),)), r"stations\[0\] .* too close for a body"),
        (small_map(area=(0, 0, 300, 100)), "inside the terrain, which is 256 by 160 m"),
        (small_map(area=(248, 8, 8, 152)), "west, south, east, north"),
        (hut(6, roofed=True), r"bases\[0\].stand is walled in"),
        (hut(6, roofed=True, door_m=1.0), "walled in"),
        (hut(150, roofed=False), "walled in"),
        (with_ridge(200), r"cliffs .* bases\[1\].stand"),
    ],
)
def test_an_unplayable_map_gets_the_cause(game_map, cause):
    with pytest.raises(BadInputError, match=cause):
        check_playable(game_map)


@pytest.mark.parametrize(
    "game_map",
    [
        small_map(structures=()),
        small_map(area=(0, 0, 256, 160), heights=np.full((21, 33), 10.05, dtype=np.float32)),
        with_base(stand=(128, 80, 14)),
        hut(6, roofed=True, door_m=3.0),
        hut(30, roofed=False),
        hut(150, roofed=False, door_m=3.0),
        with_ridge(40),
        with_ridge(200, rows=slice(0, 14)),
    ],
)
def test_a_map_with_a_way_round_over_or_through_is_accepted(game_map):
    assert check_playable(game_map) is None
