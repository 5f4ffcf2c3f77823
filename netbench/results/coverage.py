"""What a result's verdict rests on, and what it leaves out, in sentences."""

from jetfall.netbench.results.result_file import Result, RunResult

MAX_MEMORY_GROWTH = 0.05
MEMORY_JUDGED_FROM_S = 600  # in a shorter run, buffers are still being touched for the first time
TOLERABLE_LATE_SHARE = 0.01
# By the metric that counts a soak's optional part: its rule, and what to say if the count is 0.
_EXTRAS = {
    "relayed": (
        "The relay must drop nothing that it should carry, and forget those who have gone.",
        "Nothing went through the relay.",
    ),
    "votes": (
        "Plugins must stay on, answer every client, and end each vote and warm-up.",
        "No vote came to an end, so votes were not tested.",
    ),
    "updates": (
        "Every update must arrive whole and signed, unless its kit crashes.",
        "No download came to an end, so updates were not tested.",
    ),
}


def judged(result: Result) -> list[str]:
    found = ["At least one client must get into the match."]
    for run in filter(_is_soak, result.runs):
        found += [
            "No connection may be lost, no join refused and no packet unreadable or too large.",
            "Reliable messages must arrive once each, and in order.",
            "The server must raise no exception and break no invariant.",
        ]
        found += [
            rule for metric, (rule, _) in _EXTRAS.items() if run.metrics.get(metric) is not None
        ]
        if run.trial.duration_s >= MEMORY_JUDGED_FROM_S:
            found.append(f"Memory may grow by {MAX_MEMORY_GROWTH:.0%} at most.")
    return found + [f"{check}." for check in result.checks or ()]


def not_judged(result: Result) -> list[str]:
    found = []
    for run in filter(_is_soak, result.runs):
        if run.trial.duration_s < MEMORY_JUDGED_FROM_S:
            growth = run.metrics.get("memory_growth")
            found.append(
                f"Memory was not judged, since that takes a run of {MEMORY_JUDGED_FROM_S} s."
                + ("" if growth is None else f" It changed by {growth:+.1%}.")
            )
        if not run.metrics.get("map_changes"):
            found.append("The map never changed, so map changes were not tested.")
        found += [gap for metric, (_, gap) in _EXTRAS.items() if run.metrics.get(metric) == 0]
        if result.checks == []:
            found.append("The quality of play was not judged, since no threshold was given.")
    late = max(run.metrics.get("clients_late_share") or 0 for run in result.runs)
    if late > TOLERABLE_LATE_SHARE:
        found.append(
            f"This machine ran the clients late {late:.0%} of the time, which adds to the link."
        )
    return found + result.not_compared


def _is_soak(run: RunResult) -> bool:
    return "memory_growth" in run.metrics
