from dataclasses import replace

from jetfall.lab import drills
from jetfall.server.core.stage import prepare_stage
from jetfall.shared.maps.model import Structure


def test_a_bot_flies_nine_rings_three_laps_out_of_three():
    stage = drills.ring_stage()
    assert len(drills.RINGS) == 9
    assert [drills.clean_laps(drills.fly_rings(stage, seed)) for seed in (1, 2, 3)] == [3, 3, 3]


def test_a_lap_with_one_miss_is_not_clean():
    assert drills.clean_laps([1.0] * 10 + [None] + [1.0] * 16) == 2


def test_a_bot_passes_a_low_gap_and_a_high_one_ten_times_in_ten():
    stage = drills.gap_stage()
    assert None not in [drills.pass_gaps(stage, seed) for seed in range(1, 11)]


def test_the_hall_has_no_way_through_but_the_high_gap():
    hall = drills.gap_stage().game_map
    plug = Structure("box", (381.0, 390.0, 16.0), (2.0, 6.0, 5.0))
    plugged = prepare_stage(replace(hall, structures=(*hall.structures, plug)))
    assert drills.pass_gaps(plugged, 1) is None
