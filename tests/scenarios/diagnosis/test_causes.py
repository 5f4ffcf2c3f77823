"""Each seed draws links of its own. These seeds were not used in writing the classifier."""

from collections import Counter
from itertools import count

from tests.support.faults import CAUSES, OUTAGES, score_bookmarks, score_rubberbands

FIRST_SEED = 1000


def total_of(score_seed):
    score, seeds = Counter(), count(FIRST_SEED)
    while score.total() < 200:
        score += score_seed(next(seeds))
    return score


def check(score, causes):
    right = Counter({cause: score[cause, cause] for cause in causes})
    print(f"{right.total()} of {score.total()} right: {score}")
    assert right.total() >= 0.95 * score.total(), score
    assert min(right.values()) >= 0.7 * score.total() / len(causes), score


def test_95_percent_of_200_bookmarks_get_the_cause_that_was_injected(tmp_path):
    check(total_of(lambda seed: score_bookmarks(seed, 12, tmp_path)), CAUSES)


def test_95_percent_of_200_rubberbands_get_the_cause_that_was_injected(monkeypatch):
    monkeypatch.setattr("jetfall.netbench.explain.incidents.MAX_INCIDENTS", 10**6)
    monkeypatch.setattr("jetfall.netbench.explain.incidents.draw_timeline", lambda *_: [])
    check(total_of(lambda seed: score_rubberbands(seed, 5)), OUTAGES)
