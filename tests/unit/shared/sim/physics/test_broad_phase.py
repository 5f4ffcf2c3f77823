"""The broad phase, against a test of every solid."""

from random import Random

import pytest

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_SOLIDS
from jetfall.shared.maps.model import Structure
from jetfall.shared.sim.physics.broad_phase import next_solid, solids_near
from jetfall.shared.sim.physics.terrain import NO_SOLID
from tests.support.arenas import flat


def found_near(arena, start, end, margin_m):
    near, found = solids_near(arena, start, end, margin_m), [NO_SOLID]
    while (index := next_solid(arena, near, found[-1])) != NO_SOLID:
        found.append(index)
    return found[1:]


def overlaps(bounds, start, end, margin_m):
    return all(
        min(start[axis], end[axis]) - margin_m <= bounds.high[axis]
        and max(start[axis], end[axis]) + margin_m >= bounds.low[axis]
        for axis in (0, 1)
    )


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 129, MAX_SOLIDS])
def test_every_solid_near_a_path_is_found_once_and_in_order(count):
    rng = Random(count)

    def place():  # also beyond the terrain's edge
        return Vec3(rng.uniform(-60, 600), rng.uniform(-60, 600), 0.0)

    boxes = [
        Structure("box", place(), (rng.uniform(1, 60), 4, 4), rng.uniform(0, 360))
        for _ in range(count)
    ]
    arena = flat(*boxes)
    bounds = [arena.solids[index].bounds for index in range(count)]
    tested = 0
    for _ in range(60):
        start, margin_m = rng.choice([place(), *(each.low for each in bounds[-1:])]), rng.random()
        end = start + (place() - start) * rng.choice([0.0, 0.05, 0.3])
        found = found_near(arena, start, end, margin_m)
        wanted = {
            index for index, each in enumerate(bounds) if overlaps(each, start, end, margin_m)
        }
        assert found == sorted(set(found)) and wanted <= set(found) <= set(range(count))
        tested += len(found)
    assert tested <= 60 * max(1, count // 4)
