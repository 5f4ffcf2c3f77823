"""What recording a match of bots costs: CPU in a live tick, size, and seeking and reporting."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from jetfall.client.sources.playback import Playback
from jetfall.netbench.speed.bot_server import core_with_bots
from jetfall.netbench.speed.processes import Row, cost_of
from jetfall.server.core.stage import load_stage
from jetfall.server.recorder import Recorder
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.capture import BUFFER_TICKS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.match import Command

_MATCH_TICKS = round(20 * 60 / TICK_S)
_TICKS_TO_CONTACT = 1000
_SEEKS = 200


class _TimedRecorder(Recorder):
    cpu_s = 0.0

    def on_tick(self, commands: list[Command]) -> None:
        began = time.thread_time()
        super().on_tick(commands)
        self.cpu_s += time.thread_time() - began


def recording_costs(folder: Path, bot_counts: Sequence[int], seconds: int) -> Iterator[Row]:
    for bots in bot_counts:
        live = _live_cost(folder / "live", bots, round(seconds / TICK_S))
        path = _record_match(folder / str(bots), bots)
        sizes = {"mb_in_20_min": path.stat().st_size / 1e6}
        yield {"bots": bots} | live | sizes | _seek_times(path) | {"report_s": _report_s(path)}


def _live_cost(folder: Path, bots: int, ticks: int) -> Row:
    """It sleeps between ticks, so that caches are as cold as in a real server."""
    core = core_with_bots(load_stage("highland"), bots)
    for _ in range(_TICKS_TO_CONTACT):
        core.tick(core.next_tick_at)
    recorder = _TimedRecorder(core, folder, True, print)
    for _ in range(BUFFER_TICKS):  # the map and the keyframe are written once, with these
        core.tick(core.next_tick_at)
    time.sleep(1)
    recorder.cpu_s = 0.0
    elsewhere_s = time.process_time() - time.thread_time()
    for _ in range(ticks):
        core.tick(core.next_tick_at)
        time.sleep(TICK_S)
    writer_s = time.process_time() - time.thread_time() - elsewhere_s
    recorder.close()
    return {"tick_cpu_ms": 1000 * recorder.cpu_s / ticks, "thread_cpu_ms": 1000 * writer_s / ticks}


def _record_match(folder: Path, bots: int) -> Path:
    core = core_with_bots(load_stage("highland"), bots)
    recorder = Recorder(core, folder, True, print)
    for _ in range(_MATCH_TICKS):
        core.tick(core.next_tick_at)
    recorder.close()
    return next(folder.iterdir())


def _seek_times(path: Path) -> Row:
    began, seeks_s = time.perf_counter(), []
    with Recording(path) as recording:
        playback = Playback(recording)
        open_s = time.perf_counter() - began
        for tick in Random(1).sample(range(recording.end_tick), _SEEKS):
            began = time.perf_counter()
            playback.seek(tick)
            seeks_s.append(time.perf_counter() - began)
    return {"ticks": recording.ticks, "open_s": open_s, "seek_max_s": max(seeks_s)}


def _report_s(path: Path) -> float:
    return cost_of(["report", path.name, "--out", f"{path.name}.html"], path.parent).wall_s
