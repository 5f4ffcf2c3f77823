"""Every batch command, at its usual size and at about ten times that."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from jetfall.netbench.speed.processes import Row, cost_of
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import load_stage
from jetfall.server.recorder import Recorder
from jetfall.shared.errors import RunFailedError
from jetfall.shared.maps.catalog import load_map


class Case(NamedTuple):
    name: str
    command: str  # with {} for the size
    usual: object
    large: object
    growth: float  # of the job


_IMPORT = "map import {0}.png --size {0} --min-height 0 --max-height 150 --out imported-{0}.toml"
_NETBENCH = "netbench run --virtual --rtt 100 --jitter 20 --loss 2 --seed 1"
# Later cases read the maps that earlier ones write.
_CASES = (
    Case("map generate, area", "map generate --seed 1 --size {0} --out {0}.toml", 2048, 6400, 9.8),
    Case("map import, area", _IMPORT, 2048, 6400, 9.8),
    Case("map preview, area", "map preview {0}.toml --out preview-{0}.png", 2048, 6400, 9.8),
    Case("match, area", "match --bots 16 --duration 240 --map {}.toml", 2048, 6400, 9.8),
    Case("match, length", "match --bots 16 --duration {}", 240, 2400, 10),
    Case("match, players", "match --bots {} --duration 240", 16, 128, 8),
    Case("netbench, length", _NETBENCH + " --clients 16 --duration {}", 30, 300, 10),
    Case("netbench, clients", _NETBENCH + " --clients {} --duration 30", 16, 128, 8),
    Case("replay --verify, length", "replay {}.jfr --verify", 120, 1200, 10),
    Case("report, length", "report {0}.jfr --out {0}.html", 120, 1200, 10),
    Case("report, recordings", "report evening-{0} --out evening-{0}.html", 2, 20, 10),
)


def command_costs(folder: Path) -> Iterator[Row]:
    _make_images(folder)
    _make_recordings(folder)
    for case in _CASES:
        usual, large = (
            cost_of(case.command.format(size).split(), folder) for size in (case.usual, case.large)
        )
        yield {
            "case": case.name,
            "usual_s": usual.wall_s,
            "large_s": large.wall_s,
            "job_ratio": case.growth,
            "time_ratio": large.wall_s / usual.wall_s,
            "usual_mb": usual.memory_mb,
            "large_mb": large.memory_mb,
        }


def _make_images(folder: Path) -> None:
    heights = load_map("random:2").heights
    grey = Image.fromarray((heights - heights.min()) / np.ptp(heights) * np.float32(65535))
    for side_m in (2048, 6400):
        pixels = np.asarray(grey.resize((side_m // 2, side_m // 2)))
        Image.fromarray(pixels.clip(0, 65535).astype(np.uint16)).save(folder / f"{side_m}.png")


def _make_recordings(folder: Path) -> None:
    for seconds in (120, 1200):
        _record(seconds, 0, folder / "scratch").rename(folder / f"{seconds}.jfr")
    for seed in range(20):
        path = _record(120, seed, folder / "evening-20")
        if seed < 2:
            (folder / "evening-2").mkdir(exist_ok=True)
            shutil.copy(path, folder / "evening-2")


def _record(seconds: float, seed: int, folder: Path) -> Path:
    def fail(warning: str) -> None:
        raise RunFailedError(warning)

    before = set(folder.glob("*"))
    network = VirtualNetwork(
        Settings((load_stage("highland"),), bots=16, seed=seed, fixed_duration=True)
    )
    recorder = Recorder(network.server, folder, True, fail)
    network.run(seconds)
    recorder.close()
    return (set(folder.glob("*")) - before).pop()
