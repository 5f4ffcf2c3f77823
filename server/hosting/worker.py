"""Calls a function in a short-lived process, where it cannot hold the server's GIL."""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from jetfall.shared.errors import BadInputError

Result = TypeVar("Result")

TIMEOUT_S = 100
_NICENESS = 3  # leaves the server two thirds of a shared core; more starves it on a busy machine


def call_in_worker(function: Callable[..., Result], *arguments: object) -> Result:
    """Blocks its thread. Any failure is a `BadInputError`, so that play goes on."""
    command, job = [sys.executable, "-P", "-m", __name__], pickle.dumps((function, arguments))
    try:
        done = subprocess.run(command, input=job, capture_output=True, timeout=TIMEOUT_S)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BadInputError(f"a worker process failed: {error}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines() or [f"status {done.returncode}"]
        raise BadInputError(f"a worker process failed: {said[-1]}")
    if isinstance(result := pickle.loads(done.stdout), BadInputError):
        raise result
    return cast(Result, result)


def _work() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)  # before the slow imports, which unpickling does
    output, sys.stdout = sys.stdout.buffer, io.StringIO()
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        result: Any = function(*arguments)
    except BadInputError as error:
        result = error
    pickle.dump(result, output)
    output.flush()


if __name__ == "__main__":
    _work()
