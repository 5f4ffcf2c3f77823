"""Every batch command, at its usual size and at about ten times that."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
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
from jetfall.shared.maps.formats.map_file import write_map_file
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import Structure


class Case(NamedTuple):
    name: str
    command: str  # with {} for the size
    usual: object
    large: object
    growth: float  # of the job


_IMPORT = "map import {0}.png --size {0} --min-height 0 --max-height 150 --out imported-{0}.toml"
_NETBENCH = "netbench run --virtual --rtt 100 --jitter 20 --loss 2 --seed 1"
_EXPERIMENT = "experiment --bots 6 --duration 20 --workers 1 --out experiment.html --sweep"
_SWEEP = "lance.damage=" + ",".join(f"{tenths / 10}" for tenths in range(1, 17))
_SOAK = "netbench soak --clients 4 --via-relay --built-in-plugins --update-every 30 --map cinder"
_PYTHON_BOT = """
from jetfall.bots.api import Action, Agent, Facing

class Runner(Agent):
    facing = Facing.ROUTE

    def act(self, observation):
        return Action(forward=1, fire=True)
"""
_PLUGIN = """
from jetfall.server.plugins import Plugin

class Bounty(Plugin):
    def on_damage(self, damage):
        self.server.marker("leader", max(self.server.players, key=lambda each: each.score))
"""
# Later cases read the files that earlier ones write.
_CASES = (
    Case("map generate, area", "map generate --seed 1 --size {0} --out {0}.toml", 2048, 6400, 9.8),
    Case("map import, area", _IMPORT, 2048, 6400, 9.8),
    Case("map preview, area", "map preview {0}.toml --out preview-{0}.png", 2048, 6400, 9.8),
    Case("match, area", "match --bots 16 --duration 240 --map {}.toml", 2048, 6400, 9.8),
    Case("match, length", "match --bots 16 --duration {}", 240, 2400, 10),
    Case("match, players", "match --bots {} --duration 240", 16, 128, 8),
    Case("match, structures", "match --map boxes-{}.toml", 110, 1020, 9.3),
    Case("match --telemetry, length", "match --telemetry {0}.jsonl --duration {0}", 24, 240, 10),
    Case("match, a Python bot's length", "match --brain runner.py --duration {}", 24, 240, 10),
    Case(
        "match --plugin, players", "match --plugin bounty.py --duration 60 --bots {}", 12, 120, 10
    ),
    Case("duel, runs", "duel --runs {}", 4, 40, 10),
    Case("drill, runs", "drill --runs {}", 1, 10, 10),
    Case("gauntlet, runs", "gauntlet flag-to-return --runs {}", 30, 300, 10),
    Case(
        "experiment, runs", _EXPERIMENT + " lance.damage=1.6 --runs {0} --record ab-{0}", 6, 60, 10
    ),
    Case("experiment, variants", _EXPERIMENT + " {} --runs 3", "lance.damage=1.6", _SWEEP, 8),
    Case("report with findings, recordings", "report ab-{0} --out ab-{0}.html", 6, 60, 10),
    Case(
        "serve, matches", "serve --host 127.0.0.1 --port 0 --duration 5 --matches {}", 25, 250, 10
    ),
    Case("netbench, length", _NETBENCH + " --clients 16 --duration {}", 30, 300, 10),
    Case("netbench, clients", _NETBENCH + " --clients {} --duration 30", 16, 128, 8),
    Case(
        "packet log, clients",
        _NETBENCH + " --packet-log packets.jsonl --duration 10 --clients {}",
        3,
        30,
        10,
    ),
    Case("soak, length", _SOAK + " --duration {}", 30, 300, 10),
    Case("replay --verify, length", "replay {}.jfr --verify", 120, 1200, 10),
    Case("report, length", "report {0}.jfr --out {0}.html", 120, 1200, 10),
    Case("report, recordings", "report evening-{0} --out evening-{0}.html", 2, 20, 10),
)


def command_costs(folder: Path) -> Iterator[Row]:
    (folder / "runner.py").write_text(_PYTHON_BOT)
    (folder / "bounty.py").write_text(_PLUGIN)
    _make_images(folder)
    _make_maps(folder)
    _make_recordings(folder)
    for case in _CASES:
        usual, large = (
            cost_of(case.command.format(size).split(), folder) for size in (case.usual, case.large)
        )
        yield {
            "case": case.name,
            "usual_s": usual.wall_s,
            "large_s": large.wall_s,
            "usual_cpu_s": usual.cpu_s,
            "large_cpu_s": large.cpu_s,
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


def _make_maps(folder: Path) -> None:
    """Boxes are strewn over the ground between the bases."""
    game_map, rng = load_map("tallow"), Random(1)
    middle = np.mean([base.stand for base in game_map.bases], axis=0)
    for count in (110, 1020):
        added = range(count - len(game_map.structures))
        places = middle[:2] + [[rng.uniform(-300, 300) for _ in "xy"] for _ in added]
        ground = ((x, y, float(ground_at(game_map.heights, x, y))) for x, y in places.tolist())
        boxes = tuple(Structure("box", at, (6.0, 6.0, 10.0)) for at in ground)
        boxed = replace(game_map, structures=game_map.structures + boxes)
        write_map_file(boxed, folder / f"boxes-{count}.toml")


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
