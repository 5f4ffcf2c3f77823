import numpy as np
import pytest
from scipy import stats

from jetfall.server.reports.findings.statistics import estimate_difference, estimate_level


def sample(values, first_match=0, who="all"):
    return {first_match + n: {who: (value, 1.0)} for n, value in enumerate(values)}


A, B = np.random.default_rng(1).normal([[20], [22]], [[1], [3]], (2, 12))


def test_for_plain_means_the_intervals_are_students_and_welchs():
    paired = estimate_difference(sample(A), dict(reversed(sample(B).items())))
    assert paired.interval(0.01) == pytest.approx(stats.ttest_rel(B, A).confidence_interval(0.99))
    unpaired = estimate_difference(sample(A), sample(B[:7], 100))
    welch = stats.ttest_ind(B[:7], A, equal_var=False)
    assert unpaired.interval(0.01) == pytest.approx(welch.confidence_interval(0.99))
    assert estimate_level(sample([2, 3, 4])).interval(0.05) == pytest.approx((0.516, 5.484), 1e-3)


def test_intervals_of_a_share_hold_when_the_shots_of_a_match_depend_on_each_other():
    rng = np.random.default_rng(2)

    def matches(first, skill):
        shots = rng.integers(20, 400, 10)
        hits = rng.binomial(shots, rng.beta(20 * skill, 20 * (1 - skill), 10))
        return {first + n: {0: pair} for n, pair in enumerate(zip(hits, shots, strict=True))}

    trials = (estimate_difference(matches(0, 0.3), matches(10, 0.4)) for _ in range(400))
    covered = [low < 0.1 < high for low, high in (each.interval(0.05) for each in trials)]
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize("effect", [0, 3])
def test_a_fast_player_who_came_for_one_variant_is_no_difference(effect):
    first, second = sample(A, who="Ada"), sample(A[::-1] + effect, 100, "Ada")
    for match in [*first.values()][:1] + [*second.values()]:
        match["Bo"] = (40 + effect * (match is not first[0]), 1.0)
    low, high = estimate_difference(first, second).interval(0.01)
    assert effect - 2 < low < effect < high < effect + 2


def test_too_little_gives_no_interval():
    assert estimate_difference(sample(A, who="Ada"), sample(B, who="Bo")) is None
    assert estimate_difference(sample(A), sample([50], 100)).interval(0.05) is None
    assert estimate_difference(sample([3, 3]), sample([4, 4], 100)).interval(0.05) is None
    assert estimate_difference(sample([3] * 9), sample([4] * 9)).interval(0.05) == (1, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", range(2, 12))
def test_a_variant_in_which_a_thing_never_happens_raises_no_warning(count):
    low, high = estimate_difference(sample([0] * count), sample(A / 7, 100)).interval(0.05)
    assert low < A.mean() / 7 < high


def test_the_size_that_it_asks_for_finds_the_change_four_times_in_five():
    rng = np.random.default_rng(3)
    pilot = estimate_difference(sample(rng.normal(0, 1, 2000)), sample(rng.normal(0, 1, 2000)))
    size = pilot.size_to_detect(1.0, 0.002)
    tests = stats.ttest_rel(*rng.normal([[[0]], [[1]]], 1, (2, 2000, size)), axis=1)
    assert np.mean(tests.pvalue < 0.002) == pytest.approx(0.8, abs=0.06)
