"""Sends the log of a long-running process to standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from jetfall.server.admin.log import LogHandler


@contextmanager
def logging_to_stderr(as_json: bool, secrets: Iterable[str]) -> Iterator[LogHandler]:
    # Not `sys.stderr` itself: a writer stuck on a full pipe would hold its lock at exit.
    stream = open(  # noqa: SIM115
        sys.stderr.fileno(), "w", -1, sys.stderr.encoding, "backslashreplace", closefd=False
    )
    with closing(LogHandler(stream, as_json, secrets)) as log:
        logging.root.addHandler(log)
        logging.captureWarnings(True)
        try:
            yield log
        finally:
            logging.root.removeHandler(log)
