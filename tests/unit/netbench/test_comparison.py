from pathlib import Path
from random import Random

from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.links import Link
from jetfall.netbench.results.comparison import compare, pair_runs, untested
from jetfall.netbench.results.coverage import judged, not_judged
from jetfall.netbench.results.result_file import as_result, load_result

RELEASED = Path(__file__).parents[2] / "fixtures" / "release-0.1.0"


def run(rng, link, rate=3.0, agreement=0.98, **more):
    """Its rubber-bands come in bursts of five."""
    series = [50 * sum(rng.random() < rate / 500 for _ in range(10)) for _ in range(240)]
    return {
        "trial": RunConfig(16, 240, 0, link).describe(),
        "series": {"rubberbands_per_min": series},
        "rubberbands_per_min": sum(series) / len(series),
        "hit_agreement": sum(rng.random() < agreement for _ in range(400)) / 400,
        "hit_samples": 400,
        "disconnects": 0,
        **more,
    }


def result(*runs):
    return as_result({"runs": runs, "command": "", "failures": []}, "")


def test_cells_pair_by_their_whole_link_in_any_order():
    rng = Random(1)
    calm, bursty, far = Link.of(80, bunching=True), Link.of(80, burst_packets=2), Link.of(300)
    assert calm.label == bursty.label
    before = result(run(rng, calm), run(rng, bursty, rate=60), run(rng, far))
    after = result(
        run(rng, Link.of(80.0, burst_packets=2.0)), run(rng, calm, 30, 0.8, disconnects=1)
    )
    assert [(c.after, c.metric, c.is_worse) for c in compare(before, after)] == [
        (after.runs[0], "rubberbands_per_min", False),
        (after.runs[1], "rubberbands_per_min", True),
        (after.runs[1], "hit_agreement", True),
        (after.runs[1], "disconnects", True),
    ]
    assert "16 clients, 300/0/0: only the baseline has it" in untested(before, after)


def test_noise_alone_is_seldom_a_change():
    rng = Random(2)
    results = [result(run(rng, Link.of(80))) for _ in range(200)]
    assert sum(bool(compare(*pair)) for pair in zip(results[::2], results[1::2], strict=True)) <= 3


def test_a_released_matrix_pairs_with_itself_reversed():
    matrix = load_result(RELEASED / "netbench-matrix.json")
    turned = matrix.model_copy(update={"runs": matrix.runs[::-1]})
    assert all(before is after for before, after in pair_runs(matrix, turned))
    assert compare(matrix, turned) == []


def test_a_short_soak_says_that_memory_was_not_judged_and_that_clients_ran_late():
    soak = load_result(RELEASED / "netbench-soak.json")
    soak.runs[0].model_extra.update(memory_growth=0.11, clients_late_share=0.2)
    said = " ".join(not_judged(soak))
    assert all(part in said for part in ("Memory was not judged", "+11.0%", "late 20%"))
    assert "Memory" not in " ".join(judged(soak))
    soak.runs[0].trial.duration_s = 600
    assert "Memory" in " ".join(judged(soak))
    assert "Memory" not in " ".join(not_judged(soak))
