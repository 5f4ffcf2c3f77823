"""Searches, by bisection, for the worst link on which a run still passes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from jetfall.netbench.links import Link, Path
from jetfall.netbench.metrics.summary import Metrics
from jetfall.shared.errors import BadInputError


class Axis(NamedTuple):
    """A property of a link that the search makes worse, in both directions."""

    option: str
    field: str  # of `Path`
    worst: float  # in the option's unit
    per_path: float = 1.0


AXES = {
    axis.option: axis
    for axis in (
        Axis("rtt", "delay_ms", 800, 0.5),
        Axis("jitter", "jitter_ms", 160),
        Axis("loss", "loss_percent", 40),
        Axis("stall", "stall_ms", 3200),
        Axis("rate", "rate_kbit", 8),
    )
}
DEFAULT_AXES = ("rtt", "jitter", "loss")
_UNLIMITED_KBIT = 1024  # where a search of the rate starts, on a link that has no limit


class SearchOutcome(NamedTuple):
    passing: Link | None  # the worst that passed
    failing: Link | None  # the best that failed
    runs: list[Metrics]


def parse_axis(text: str) -> Axis:
    name, has_limit, limit = (part.strip() for part in text.partition("="))
    try:
        axis = AXES[name.lower()]
        return axis._replace(worst=float(limit)) if has_limit else axis
    except (KeyError, ValueError):
        form = f"NAME or NAME=WORST, with a name from {', '.join(AXES)}"
        raise BadInputError(f"--vary takes {form}; not {text!r:.40}") from None


class LinkRange:
    """The links from a start to the worst one. All the axes move together."""

    def __init__(self, start: Link, axes: Sequence[Axis]) -> None:
        self._start, self._axes = start, axes
        for axis in axes:
            for path in (start.up, start.down):
                first, last = _ends(path, axis)
                if not (0 < last < first if axis.option == "rate" else first < last < math.inf):
                    raise BadInputError(
                        f"--vary {axis.option}={axis.worst:g} must be worse than the link that "
                        f"the search starts from, which has {first / axis.per_path:g}"
                    )
        self.at(1.0)  # refuses what no link can be

    def at(self, share: float) -> Link:
        up, down = (
            replace(path, **{axis.field: _between(path, axis, share) for axis in self._axes})
            for path in (self._start.up, self._start.down)
        )
        return Link(up, down, self._start.skew_ppm)

    def options(self, link: Link) -> str:
        """What to add to the starting link's options, to get this one."""
        words = []
        for axis in self._axes:
            up, down = (getattr(path, axis.field) for path in (link.up, link.down))
            if up == down:
                words.append(f"--{axis.option} {up / axis.per_path:g}")
            else:
                words.append(
                    f"--{'delay' if axis.option == 'rtt' else axis.option} {up:g},{down:g}"
                )
        return " ".join(words)


def search_links(
    links: LinkRange, steps: int, run: Callable[[Link], Metrics], passes: Callable[[Metrics], bool]
) -> SearchOutcome:
    """It takes it that a worse link never does better. Both ends are run first."""
    runs: list[Metrics] = []

    def holds(share: float) -> bool:
        link = links.at(share)
        runs.append({**run(link), "label": links.options(link)})
        return passes(runs[-1])

    if not holds(0.0):
        return SearchOutcome(None, links.at(0.0), runs)
    if holds(1.0):
        return SearchOutcome(links.at(1.0), None, runs)
    good, bad = 0.0, 1.0
    for _ in range(steps):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return SearchOutcome(links.at(good), links.at(bad), runs)


def _ends(path: Path, axis: Axis) -> tuple[float, float]:
    unset = _UNLIMITED_KBIT if axis.option == "rate" else 0.0
    return getattr(path, axis.field) or unset, axis.worst * axis.per_path


def _between(path: Path, axis: Axis, share: float) -> Any:
    first, last = _ends(path, axis)
    if axis.option == "rate":
        return round(first * math.pow(last / first, share), 2)
    return round(first + (last - first) * share, 2)
