"""Runs independent jobs on every core.

The interface is the standard library's `Executor`, which a cluster can offer too. A job and its
result must pickle, and a result may depend on nothing but its job.
"""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from typing import TypeVar

import psutil

from jetfall.shared.errors import RunFailedError

Job = TypeVar("Job")
Result = TypeVar("Result")
_MAX_PROCESSES = 61  # as many as Windows can wait on


def local_executor(job_count: int, workers: int | None = None) -> Executor:
    """A process for each core. One worker runs in this process, which saves starting another."""
    workers = min(job_count, workers or psutil.cpu_count() or 1, _MAX_PROCESSES)
    if workers <= 1:
        return ThreadPoolExecutor(1)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


def run_jobs(
    executor: Executor,
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    on_progress: Callable[[int], None] = lambda done: None,
) -> list[Result]:
    """The results in the order of the jobs. A failure or an interruption cancels the rest."""
    futures = [executor.submit(work, job) for job in jobs]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            on_progress(done)
    except BrokenExecutor as error:
        raise RunFailedError("a worker process died; the machine may be out of memory") from error
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]
