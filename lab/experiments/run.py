"""Plays an experiment's matches, and reads each as a report reads a playtest's recording."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jetfall.lab.executor import consume_jobs
from jetfall.lab.experiments.plan import ExperimentJob
from jetfall.lab.matches.run import play
from jetfall.server.core.core import ServerCore
from jetfall.server.recorder import Recorder
from jetfall.server.reports.analysis import MatchAnalysis
from jetfall.server.reports.match_context import PlayerIdentity, VariantLabels
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.handshake.noise import KEY_BYTES
from jetfall.shared.recording.reader import Recording
from jetfall.shared.util.files import save_bytes

_MATCHES_AT_ONCE = 128  # each holds megabytes of heat maps until it is merged
_ALL_BOTS = PlayerIdentity("All", True)


class PlayedMatch(NamedTuple):
    analysis: MatchAnalysis
    variants: VariantLabels
    recording: bytes  # if it is to be kept; a worker may be on another machine


def run_experiment(
    executor: Executor, jobs: Sequence[ExperimentJob], show: Callable[[int], None]
) -> ReportData:
    report = ReportData()

    def include(job: ExperimentJob, played: PlayedMatch) -> None:
        if job.path:
            save_bytes(job.path, played.recording)
        report.variants.values |= played.variants.values
        report.variants.default_values |= played.variants.default_values
        report.include(played.analysis)
        show(len(report.matches))

    for start in range(0, len(jobs), _MATCHES_AT_ONCE):
        consume_jobs(executor, play_job, jobs[start : start + _MATCHES_AT_ONCE], include)
    del report.variants.default_values["match.time_limit"]  # the duration stands in for it
    return report


def play_job(job: ExperimentJob) -> PlayedMatch:
    variants = VariantLabels()
    with TemporaryDirectory(prefix="jetfall-") as folder:
        path = _record(job, Path(folder))
        with Recording(path) as recording:
            analysis = MatchAnalysis(recording, job.number, variants, job.path)
        # One bot says nothing about a variant, and thousands of matches must fit in memory.
        sums = analysis.aggregates
        sums.sums = sums.grouped(lambda key: key._replace(who=_ALL_BOTS))
        return PlayedMatch(analysis, variants, path.read_bytes() if job.path else b"")


def _record(job: ExperimentJob, folder: Path) -> Path:
    settings = replace(job.match.settings(), name=job.title)
    core, warnings = ServerCore(settings, os.urandom(KEY_BYTES), os.urandom, 0.0), list[str]()
    recorder = Recorder(core, folder, True, warnings.append)
    try:
        recorder.on_variant(job.variant, settings.first_tick)
        play(job.match, core.game, recorder.wait_for_disk)
        recorder.on_match_ending()
    finally:
        recorder.close()
    if warnings or len(paths := list(folder.iterdir())) != 1:
        cause = next(iter(warnings), "it is too long for one recording")
        raise RunFailedError(f"a match could not be measured: {cause}")
    return paths[0]
