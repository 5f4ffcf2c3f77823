"""Which variants an experiment has, and which matches it plays."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from jetfall.lab.matches.run import MatchJob
from jetfall.shared.config import MAX_VARIANTS, Config, check_variant
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.tuning_vars import find_tuning_var

MAX_MATCHES = 10_000


class Variant(NamedTuple):
    name: str
    tuning: Mapping[str, float]  # all changes from the defaults
    mode: Mode | None = None  # if it names its own


class ExperimentJob(NamedTuple):
    number: int  # from 1
    title: str
    variant: str
    match: MatchJob
    path: Path | None  # at which its recording will be kept


@dataclass(frozen=True)
class Plan:
    title: str
    variants: Sequence[Variant]  # the first is the baseline
    base: MatchJob  # with the first seed
    rotation: Sequence[tuple[str, Mode]]  # maps and modes, which the runs take in turn
    runs: int
    is_paired: bool = True

    def __post_init__(self) -> None:
        if (count := self.runs * len(self.variants)) > MAX_MATCHES:
            raise BadInputError(f"an experiment has at most {MAX_MATCHES:,} matches, not {count:,}")

    def jobs(self, folder: Path | None = None, stem: str = "") -> list[ExperimentJob]:
        """Run by run. With a folder, each recording is kept there under a name from `stem`."""
        jobs: list[ExperimentJob] = []
        for run in range(self.runs):
            map_name, mode = self.rotation[run % len(self.rotation)]
            for index, (name, tuning, own_mode) in enumerate(self.variants):
                seed = self.base.seed + run + (0 if self.is_paired else index * self.runs)
                match = replace(self.base, map=map_name, seed=seed, tuning=tuning)
                match = replace(match, mode=mode if own_mode is None else own_mode)
                plain = re.sub(r"[^A-Za-z0-9.]+", "-", name)
                path = folder and folder / f"{stem}_seed-{seed}_{index + 1}-{plain}.jfr"
                jobs.append(ExperimentJob(len(jobs) + 1, self.title, name, match, path))
        return jobs


def variants_of(config: Config, names: Sequence[str]) -> list[Variant]:
    """Those named, in that order, or else all."""
    chosen = dict.fromkeys(check_variant(n, config.variants) for n in names or config.variants)
    if len(chosen) < 2:
        raise BadInputError(
            "an experiment needs two variants or more: give a --config that has them (an empty "
            "[variants.A] is the config unchanged), or --sweep NAME=VALUE,VALUE"
        )
    return [Variant(n, config.start_on(n).tuning, config.variant_modes.get(n)) for n in chosen]


def sweep_of(config: Config, names: Sequence[str], sweep: str) -> list[Variant]:
    """A variant for each value of `NAME=VALUE,VALUE`. A lone value is set against the config's."""
    if len(names) > 1:
        raise BadInputError("--sweep changes one variant, so give --variant once at most")
    start, tuning = config.start_on(next(iter(names), None))
    name, _, listed = sweep.partition("=")
    variable = find_tuning_var(name.strip())
    try:
        values = [variable.check(float(word)) for word in listed.replace(",", " ").split()]
    except ValueError:
        values = []
    if len(values) == 1:
        values.insert(0, tuning.get(variable.name, variable.default))
    labels = {f"{value:.10g}": value for value in values}
    if not 2 <= len(labels) <= MAX_VARIANTS:
        example = f"{variable.name}={variable.default:g},{variable.high:g}"
        raise BadInputError(
            f"a sweep has 2 to {MAX_VARIANTS} different numbers, as in {example}; not {sweep!r:.80}"
        )
    mode = config.variant_modes.get(start or "")
    return [Variant(label, tuning | {variable.name: v}, mode) for label, v in labels.items()]
