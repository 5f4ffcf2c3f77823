"""Runs `jetfall` commands as a user would, and measures their whole process tree."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from jetfall.shared.errors import RunFailedError
from jetfall.shared.util.process_lifetime import ENDS_WITH_PARENT

Row = dict[str, str | float | None]
JETFALL = (sys.executable, "-P", "-m", "jetfall.cli")
_SAMPLE_EVERY_S = 0.02
_BYTES_PER_MB = 2**20


class Usage(NamedTuple):
    cpu_s: float
    memory_mb: float


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float  # as of the last sample
    memory_mb: float  # the peak


def usage_of(pid: int) -> Usage:
    cpu_s = memory_bytes = 0.0
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                cpu_s += _cpu_s(process)
                memory_bytes += process.memory_info().rss
    return Usage(cpu_s, memory_bytes / _BYTES_PER_MB)


def _cpu_s(process: psutil.Process) -> float:
    # Linux rounds the usual count to 10 ms, which is 20 of our ticks; this one is exact.
    threads = list(Path(f"/proc/{process.pid}/task").glob("*/schedstat"))
    with suppress(OSError):
        if threads:
            return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
    times = process.cpu_times()
    return float(times.user + times.system)


@contextmanager
def started(
    arguments: Sequence[str], folder: Path, variables: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[str]]:
    """The command runs in `folder`, which is also its home and holds its log."""
    environment = {**os.environ, "JETFALL_HOME": str(folder), **(variables or {})}
    environment[ENDS_WITH_PARENT] = "1"
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [*JETFALL, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE
            if {"--supervised", "--json"} & {*arguments}
            else subprocess.DEVNULL,
            stderr=log,
            text=True,
        )
        with process:
            try:
                yield process
            finally:
                process.terminate()


def failure(arguments: Sequence[str], folder: Path) -> RunFailedError:
    lines = (folder / "log.txt").read_text(errors="replace").splitlines() or ["no message"]
    return RunFailedError(f"`jetfall {' '.join(arguments)}` failed: {lines[-1]}")


def cost_of(arguments: Sequence[str], folder: Path) -> Cost:
    began, cpu_s, peak_mb = time.perf_counter(), 0.0, 0.0
    with started(arguments, folder) as process:
        while process.poll() is None:
            usage = usage_of(process.pid)
            cpu_s, peak_mb = max(cpu_s, usage.cpu_s), max(peak_mb, usage.memory_mb)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_EVERY_S)
        wall_s = time.perf_counter() - began
    if process.returncode:
        raise failure(arguments, folder)
    return Cost(wall_s, cpu_s, peak_mb)
