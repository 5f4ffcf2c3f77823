"""Runs independent jobs on every core, or on a Dask cluster.

The interface is the standard library's `Executor`, which a cluster can offer too. A job and its
result must pickle, and a result may depend on nothing but its job.
"""

import multiprocessing
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from importlib.metadata import requires
from importlib.util import find_spec
from typing import TypeVar

import psutil

from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.util.process_lifetime import end_with_parent

Job = TypeVar("Job")
Result = TypeVar("Result")
_MAX_PROCESSES = 61  # as many as Windows can wait on
_CONNECT_S = 10


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise BadInputError(f"this needs another library; run: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Names the extra's libraries and this interpreter, since Jetfall is on no package index."""
    declared = (line.partition(";") for line in requires("jetfall") or ())
    wanted = [f'"{name.strip()}"' for name, _, marker in declared if f'"{extra}"' in marker]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {' '.join(wanted)}"


@contextmanager
def open_executor(job_count: int, workers: int | None, cluster: str | None) -> Iterator[Executor]:
    """`cluster` is the address of a Dask scheduler, whose workers have this release of Jetfall."""
    if cluster is None:
        with local_executor(job_count, workers) as executor:
            yield executor
        return
    require_extra("dask", "distributed")
    from distributed import Client

    try:
        client = Client(cluster, timeout=_CONNECT_S, set_as_default=False)
    except ValueError:
        raise BadInputError(f"write a cluster as tcp://HOST:PORT, not {cluster!r:.80}") from None
    except OSError:
        raise RunFailedError(f"no Dask scheduler answers at {cluster!r:.80}") from None
    with client, client.get_executor(pure=False) as executor:
        yield executor


def local_executor(job_count: int, workers: int | None = None) -> Executor:
    """A process for each core. One worker runs in this process, which saves starting another."""
    workers = min(job_count, workers or psutil.cpu_count() or 1, _MAX_PROCESSES)
    if workers <= 1:
        return ThreadPoolExecutor(1)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), end_with_parent)


def run_jobs(
    executor: Executor,
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    on_progress: Callable[[int], None] = lambda done: None,
) -> list[Result]:
    """The results in the order of the jobs. A failure or an interruption cancels the rest."""
    results: list[Result] = []

    def keep(job: Job, result: Result) -> None:
        results.append(result)
        on_progress(len(results))

    consume_jobs(executor, work, jobs, keep)
    return results


def consume_jobs(
    executor: Executor,
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    take: Callable[[Job, Result], None],
) -> None:
    """The same for results that are too large to keep: each is let go once it has been taken."""
    futures = deque(executor.submit(work, job) for job in jobs)
    try:
        for job in jobs:
            take(job, futures[0].result())
            futures.popleft()
    except BrokenExecutor as error:
        raise RunFailedError("a worker process died; the machine may be out of memory") from error
    finally:
        for future in futures:
            future.cancel()
