import pytest

from jetfall.lab.matches.run import MatchJob, run_match, summarise


@pytest.mark.parametrize(
    ("name", "bots", "runs"), [("cinder", 6, 2), ("aerie", 16, 4), ("vesper", 16, 3)]
)
def test_bots_capture_and_are_seldom_stuck(name, bots, runs):
    figures = summarise([run_match(MatchJob(name, bots, seed=seed)) for seed in range(runs)])
    assert figures["captures"] >= 2 and figures["stuck_share"] < 0.02


def test_a_crowd_captures_against_a_real_defence():
    figures = summarise([run_match(MatchJob(bots=64, seed=seed)) for seed in range(2)])
    assert figures["captures"] >= 2 and figures["carrier_death_share"] >= 0.3
