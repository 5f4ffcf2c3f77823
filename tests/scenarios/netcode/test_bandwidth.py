from statistics import fmean

import pytest

from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import run_one
from jetfall.netbench.links import PERFECT, Link


@pytest.mark.parametrize(
    ("link", "down_kb_per_s", "up_kb_per_s"),
    [(PERFECT, 1.66, 1.47), (Link.of(100, 20, 2), 2.55, 1.56)],
    ids=["clean", "100/20/2"],
)
def test_sixteen_fighting_clients_stay_within_their_bandwidth(link, down_kb_per_s, up_kb_per_s):
    """Over five seeds, the means were 1.53 and 1.41 on the clean link, and 2.34 and 1.51.

    So five more bytes in each snapshot break the first bound, and two in each input packet both.
    """
    runs = [run_one(RunConfig(16, 60, seed, link)) for seed in (51, 52, 53)]
    assert all(run["connected"] == 16 and run["client_speed_mean"] >= 15 for run in runs)
    assert fmean(run["down_kb_per_s"] for run in runs) <= down_kb_per_s
    assert fmean(run["up_kb_per_s"] for run in runs) <= up_kb_per_s
