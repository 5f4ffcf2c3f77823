"""Times the window's frames, while a script plays: it faces the crowd, strafes, jets and fires."""

import gc
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pyglet import gl

from jetfall.client.sources.match_source import MatchSource
from jetfall.client.view.app import App
from jetfall.client.view.gpu import DriverTime
from jetfall.shared.errors import BadInputError, RunFailedError

_WARM_UP_S = 3.0  # for the fight to start, and the driver to compile its shaders
_JOIN_WITHIN_S = 60.0
_IN_FIGHT_M = 150.0
_TURN_SHARE = 0.1  # of what is left, in each frame


class FrameBenchmark:
    def __init__(
        self,
        app: App,
        source: MatchSource,
        serve: Callable[[float], None],
        recording_cpu_s: Callable[[], float] = lambda: 0.0,
    ) -> None:
        """`serve` runs between frames. It counts against the frame rate, but is not our CPU.

        `recording_cpu_s` gives the time so far of the thread that writes the recording.
        """
        self._recording_cpu_s = recording_cpu_s
        self.app, self.screen, self._serve = app, app.watch(source), serve
        self._players_near: list[int] = []

    def measure(self, seconds: float) -> dict[str, Any]:
        self.wait_for_match()
        self._frames(_WARM_UP_S)
        gc.freeze()  # as `App.run` does
        self._players_near.clear()
        started, recorded_s = time.perf_counter(), self._recording_cpu_s()
        whole_ms, driver_ms = np.array(self._frames(seconds)).T * 1000
        recording_ms = (self._recording_cpu_s() - recorded_s) * 1000 / len(whole_ms)
        return {
            "fps": len(whole_ms) / (time.perf_counter() - started),
            "frame_cpu_ms": float(np.mean(whole_ms - driver_ms)) + recording_ms,
            "recording_cpu_ms": recording_ms,
            "frame_cpu_ms_p99": float(np.percentile(whole_ms - driver_ms, 99)),
            "driver_cpu_ms": float(np.mean(driver_ms)),
            "players_near_mean": float(np.mean(self._players_near)) if self._players_near else None,
            "renderer": self.app.context.window.renderer_name,
        }

    def wait_for_match(self) -> None:
        give_up_at = time.perf_counter() + _JOIN_WITHIN_S
        while not self.screen.view:
            if time.perf_counter() > give_up_at:
                raise RunFailedError("the window never reached the match")
            self._frames(0.1)

    def save_screenshot(self, path: Path) -> None:
        self._serve(time.perf_counter())
        try:
            capture_frame(self.app).save(path, "PNG")
        except OSError as error:
            raise BadInputError(f"cannot write {path}: {error.strerror}") from error

    def _frames(self, seconds: float) -> list[tuple[float, float]]:
        """The CPU time of each frame, and the part of it that was the driver's."""
        times, end_at = [], time.perf_counter() + seconds
        DriverTime.is_measured = True
        while (now := time.perf_counter()) < end_at:
            self._serve(now)
            self._play(now)
            DriverTime.total_s, before = 0.0, time.thread_time()
            self.app.frame()
            times.append((time.thread_time() - before, DriverTime.total_s))
        DriverTime.is_measured = False
        return times

    def _play(self, now: float) -> None:
        controls, view = self.screen.controls, self.screen.view
        self.app.context.pages.clear()  # losing the focus would open a menu over the HUD
        if view is None:
            return
        players = view.scene.as_numpy()["figures"]
        offsets = players["position"][players["shown"]] - view.scene.own.body.position
        offsets = offsets[np.linalg.norm(offsets, axis=1) < _IN_FIGHT_M]
        self._players_near.append(len(offsets))
        east, north, up = offsets.sum(axis=0)
        turn = math.remainder(math.atan2(north, east) - controls.yaw, math.tau)
        controls.yaw += turn * _TURN_SHARE
        pitch = max(-0.3, min(0.1, math.atan2(up, math.hypot(east, north))))
        controls.pitch += (pitch - controls.pitch) * _TURN_SHARE
        controls.held = {"fire", "left", *(("jet",) if now % 3 < 1 else ())}


def capture_frame(app: App) -> Image.Image:
    """Draws a frame, and returns it."""
    app.draw()
    size = app.context.window.size
    pixels = (gl.GLubyte * (size[0] * size[1] * 4))()
    gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    image = Image.frombytes("RGBA", size, bytes(pixels)).convert("RGB")
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
