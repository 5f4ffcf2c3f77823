from jetfall.lab import drills
from jetfall.lab.duels import DuelJob, run_duel, summarise_duels
from jetfall.lab.duels.escapes import escape_starts, run_escape
from jetfall.lab.gauntlets.gauntlet import Gauntlet
from jetfall.lab.gauntlets.scene import load_scene

NO_JETS = {"strider.jet_acceleration": 0}
SHORT_MATCH = {"match.time_limit": 5}


def test_a_duel_runs_under_the_tuning_and_outlasts_its_time_limit():
    def duel(tuning):
        return run_duel(DuelJob(duration_s=30, tuning=tuning))

    harmless = {f"{weapon}.damage": 0 for weapon in ("impulse", "cannon", "grenade")}
    assert summarise_duels([duel(harmless)])["dealt_per_min"] == 0
    assert summarise_duels([duel({})])["dealt_per_min"] > 0
    assert duel(SHORT_MATCH) == duel({})


def test_an_escape_runs_under_the_tuning():
    start = escape_starts()[0]
    slow = run_escape(start, 1, {"strider.run_speed": 2, **NO_JETS})
    assert slow.speed_sum < run_escape(start, 1).speed_sum


def test_drills_run_under_the_tuning_and_outlast_its_time_limit():
    rings, gaps = drills.ring_stage(), drills.gap_stage()
    assert drills.clean_laps(drills.fly_rings(rings, 1, NO_JETS)) == 0
    assert drills.pass_gaps(gaps, 1, NO_JETS) is None
    assert drills.fly_rings(rings, 1, SHORT_MATCH) == drills.fly_rings(rings, 1)


def test_a_gauntlet_runs_under_the_tuning_and_outlasts_its_time_limit():
    def run(tuning):
        return Gauntlet(load_scene("keep-station"), tuning=tuning).run(1)

    assert run({"strider.run_speed": 2, **NO_JETS})["leader_speed"] < run({})["leader_speed"]
    assert run(SHORT_MATCH) == run({})
