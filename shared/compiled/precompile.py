"""Precompiles kernels into the cache in worker processes, which use a second core and then exit."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module

from jetfall.shared.compiled.kernel import Kernel
from jetfall.shared.util.process_lifetime import end_with_parent

_POLL_EVERY_S = 0.2


def precompile(missing: Sequence[Kernel], show: Callable[[int], None]) -> None:
    """Whatever a worker fails to cache is compiled by `prepare`, which also shows the error."""
    names = [f"{each.py_func.__module__}:{each.py_func.__name__}" for each in missing]
    # Neighbours share callees, so the workers start from opposite ends and meet in the middle.
    orders = (names, names[::-1])[: min(len(names), os.cpu_count() or 1)]
    with ExitStack() as stack:
        workers = [stack.enter_context(_start(order)) for order in orders]
        for worker in workers:
            stack.callback(worker.kill)
        for worker in workers:
            while worker.poll() is None and (done := _count_cached(missing)) < len(missing):
                show(done)
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(_POLL_EVERY_S)
    show(len(missing))


def _count_cached(kernels: Sequence[Kernel]) -> int:
    return sum(each.is_cached for each in kernels)


def _start(names: list[str]) -> "subprocess.Popen[bytes]":
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, *names]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)


def _work(names: list[str]) -> None:
    for name in names:
        module, _, function = name.partition(":")
        wanted: Kernel = getattr(import_module(module), function)
        if not wanted.is_cached:
            wanted.prepare()
            if not wanted.is_cached:  # the cache cannot be written
                return


if __name__ == "__main__":
    end_with_parent()
    _work(sys.argv[1:])
