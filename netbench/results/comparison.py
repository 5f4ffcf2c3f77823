"""Pairs the runs of two results by cell, and finds the changes that are larger than noise."""

import json
from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from jetfall.netbench.results.result_file import Result, RunResult

FALSE_ALARMS = 0.01  # for a whole comparison, however many cells it has
LEAST_CHANGE = 0.10  # of the baseline, or for a share, of its failures
_BATCHES = 6
_LEAST_POINTS = 2 * _BATCHES

# Less is better. Each is tested on its time series, and must change by at least this much.
_AVERAGES = {
    "rubberbands_per_min": 0.0,
    "starved_per_min": 1.0,
    "input_delay_ms_mean": 2.0,
    "picture_age_ms": 2.0,
    "remote_jumps_per_min": 0.0,
    "down_kb_per_s": 0.0,
    "up_kb_per_s": 0.0,
}
# The metric that counts each one's samples, and whether more is better.
_SHARES = {
    "hit_agreement": ("hit_samples", True),
    "projectile_agreement": ("projectile_samples", True),
    "phantom_hit_share": ("phantom_hit_samples", False),
    "dodged_hit_share": ("dodged_hit_samples", False),
}
_FAULTS = ("disconnects", "failed_joins")  # the first of these is no noise
JUDGED = (*_AVERAGES, *_SHARES, *_FAULTS)

Pair = tuple[RunResult | None, RunResult | None]


class Change(NamedTuple):
    before: RunResult
    after: RunResult
    metric: str
    is_worse: bool

    def __str__(self) -> str:
        old, new = (run.metrics[self.metric] for run in (self.before, self.after))
        verdict = "worse" if self.is_worse else "better"
        return f"{self.after.title}: {self.metric} is {verdict}, from {old:.4g} to {new:.4g}"


def pair_runs(baseline: Result, later: Result) -> list[Pair]:
    """In the later result's order. Two single runs always pair, as when two links are compared."""
    if len(baseline.runs) == len(later.runs) == 1:
        return [(baseline.runs[0], later.runs[0])]
    unpaired: dict[str, deque[RunResult]] = defaultdict(deque)
    for run in baseline.runs:
        unpaired[_cell(run)].append(run)
    pairs: list[Pair] = [
        (alike.popleft() if (alike := unpaired[_cell(run)]) else None, run) for run in later.runs
    ]
    return pairs + [(run, None) for alike in unpaired.values() for run in alike]


def compare(baseline: Result, later: Result) -> list[Change]:
    """Bonferroni's correction allows for the number of tests."""
    tests = [
        (Change(before, after, metric, _is_worse(before, after, metric)), chance)
        for before, after in pair_runs(baseline, later)
        if before and after
        for metric in JUDGED
        if (chance := _chance_of_noise(before, after, metric)) is not None
    ]
    return [change for change, chance in tests if chance * len(tests) < FALSE_ALARMS]


def untested(baseline: Result, later: Result) -> list[str]:
    """What `compare` could not judge, in sentences."""
    found = []
    for before, after in pair_runs(baseline, later):
        if before and after:
            if names := [m for m in JUDGED if _chance_of_noise(before, after, m) is None]:
                found.append(f"{after.title}: too few samples to compare {', '.join(names)}")
        elif run := before or after:
            found.append(f"{run.title}: only the {'baseline' if before else 'new result'} has it")
    return found


def _cell(run: RunResult) -> str:
    link = run.trial.link.model_dump(exclude={"label"})
    return json.dumps([run.label, run.trial.clients, _as_floats(link)], sort_keys=True)


def _as_floats(value: object) -> object:
    if isinstance(value, dict):
        return {key: _as_floats(each) for key, each in value.items()}
    return float(value) if isinstance(value, int) else value


def _is_worse(before: RunResult, after: RunResult, metric: str) -> bool:
    has_risen = (after.metrics[metric] or 0) > (before.metrics[metric] or 0)
    return has_risen != (metric in _SHARES and _SHARES[metric][1])


def _chance_of_noise(before: RunResult, after: RunResult, metric: str) -> float | None:
    """A two-sided p-value, or None if there is too little to test."""
    from scipy import stats

    old, new = before.metrics.get(metric), after.metrics.get(metric)
    if old is None or new is None:
        return None
    if metric in _FAULTS:
        if min(old, new) <= 0:
            return float(old == new)
        share = after.client_s / (before.client_s + after.client_s)
        return float(stats.binomtest(round(new), round(old + new), share).pvalue)
    if metric in _SHARES:
        table = [_successes_and_failures(run, metric) for run in (before, after)]
        old, new = (1 - each if _SHARES[metric][1] else each for each in (old, new))
        chance = stats.fisher_exact(table).pvalue
    else:
        batches = [_batch_means(run, metric) for run in (before, after)]
        if not all(map(len, batches)):
            return None
        moments = [n for b in batches for n in (b.mean(), b.std(ddof=1) + 1e-9, len(b))]
        chance = stats.ttest_ind_from_stats(*moments).pvalue
    is_small = abs(new - old) <= max(LEAST_CHANGE * old, _AVERAGES.get(metric, 0.0))
    return 1.0 if is_small else float(chance)


def _successes_and_failures(run: RunResult, metric: str) -> tuple[int, int]:
    samples = max(0, round(run.metrics.get(_SHARES[metric][0]) or 0))
    successes = round(min(1, max(0, run.metrics[metric] or 0)) * samples)
    return successes, samples - successes


def _batch_means(run: RunResult, metric: str) -> np.ndarray:
    """Neighbouring seconds are alike, and rubber-bands come in bursts. Long batches are neither."""
    points = np.array([each for each in run.series.get(metric, []) if each is not None])
    if len(points) < _LEAST_POINTS:
        return points[:0]
    means = np.array([batch.mean() for batch in np.array_split(points, _BATCHES)])
    return np.asarray(np.sqrt(means.clip(0)))  # which evens out the variance of counts
