"""Damaged configs and traces are read or refused in one line, and never crash."""

import os
from pathlib import Path
from random import Random

import pytest

from jetfall.netbench.emulation.traces import load_trace
from jetfall.shared.config import load_config
from jetfall.shared.errors import BadInputError

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "500"))
CONFIG = (Path(__file__).parents[2] / "examples" / "lateral-jets.toml").read_bytes()
TRACE = b"0\n0\n3\n17\n17\n250\n"
SPLINTERS = [*b'[ ] [[ { } = . " nan inf -1 1e999 true \x00 \xff \x1b[2J \\u0000'.split(), b"\n"]


def damaged(rng, data):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        splinter = rng.choice(SPLINTERS) * rng.choice([0, 1, 1, 1, 5000])
        data = data[:at] + splinter + data[at + rng.choice([0, 1, 4, 40]) :]
    return data


@pytest.mark.parametrize(("load", "sample"), [(load_config, CONFIG), (load_trace, TRACE)],
                         ids=["config", "trace"])  # fmt: skip
def test_fuzz(load, sample, tmp_path):
    rng, path, refused = Random(1), tmp_path / "file", 0
    for _ in range(RUNS):
        path.write_bytes(damaged(rng, sample))
        try:
            load(path)
        except BadInputError as error:
            refused += 1
            assert str(error).isprintable()
            assert len(str(error)) < 1000
    assert 0 < refused < RUNS
