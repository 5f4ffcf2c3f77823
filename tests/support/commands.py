"""Runs `jetfall` commands in this process, which spares each one a second of starting."""

import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple
from unittest.mock import patch

from jetfall.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    said: str


def run_here(*arguments):
    out, said, status = StringIO(), StringIO(), 0
    argv = ["jetfall", *map(str, arguments)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(said):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
    return Outcome(status, out.getvalue(), said.getvalue())


def result_of(*arguments):
    status, out, said = run_here(*arguments, "--json")
    assert out, (status, said)
    return json.loads(out)
