"""Plays sounds, panned and faded by where they are. With no audio device it plays nothing."""

import math
from functools import cache
from typing import Any

import numpy as np
from pyglet import media
from pyglet.media.codecs.base import AudioFormat, StaticMemorySource

from jetfall.client.view.camera import Camera
from jetfall.client.view.sound.synth import LOOPS, RATE, Wave, synthesise
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.compiled.vector import Vec3

MAX_VOICES = 20
_PAN_STEPS = 4  # to each side
_HALF_LOUD_M = 30.0
_QUIETEST = 0.06
_STEREO = AudioFormat(channels=2, sample_size=16, sample_rate=RATE)


def firing_sound(weapon: int) -> str:
    return f"weapon_{weapon:d}"


def all_sounds() -> dict[str, Wave]:
    return synthesise() | {firing_sound(weapon): row.sound() for weapon, row in VISUALS.items()}


def placing(camera: Camera, point: Vec3) -> tuple[float, float]:
    """The loudness of a sound there, and its pan, from -1 on the left to 1 on the right."""
    right, up, ahead = camera.to_view_space(point)
    range_m = math.hypot(right, up, ahead)
    return 1.0 / (1.0 + range_m / _HALF_LOUD_M), right / (range_m + 1.0)


def stereo_bytes(wave: Wave, pan: float) -> bytes:
    angle = (pan * 0.85 + 1) * math.pi / 4
    return (np.outer(wave, (math.cos(angle), math.sin(angle))) * 32767).astype("<i2").tobytes()


class Mixer:
    def __init__(self) -> None:
        self.volume = 1.0
        driver = media.get_audio_driver()
        self._is_silent = driver is None or type(driver).__name__ == "SilentDriver"
        self._waves = {} if self._is_silent else all_sounds()
        self._samples = cache(lambda name, step: stereo_bytes(self._waves[name], step / _PAN_STEPS))
        self._voices: list[Any] = []
        self._loops = {name: self._start(name, 0, 0.0) for name in LOOPS if self._waves}

    def play(self, name: str, loudness: float = 1.0, pan: float = 0.0) -> None:
        if self._is_silent or loudness < _QUIETEST or not self.volume:
            return
        self._voices = [voice for voice in self._voices if voice.source]
        # The last voices are kept for what is near.
        if len(self._voices) < MAX_VOICES * (0.5 + loudness / 2):
            self._voices.append(self._start(name, round(pan * _PAN_STEPS), loudness))

    def play_at(self, name: str, point: Vec3, camera: Camera) -> None:
        self.play(name, *placing(camera, point))

    def set_loops(self, **loudness: float) -> None:
        """Those that are not named fall silent."""
        for name, voice in self._loops.items():
            gap = loudness.get(name, 0.0) * self.volume - voice.volume
            if abs(gap) > 0.002:
                voice.volume += gap * 0.3

    def close(self) -> None:
        for voice in (*self._voices, *self._loops.values()):
            voice.delete()

    def _start(self, name: str, pan_step: int, loudness: float) -> Any:
        voice = media.Player()
        voice.volume, voice.loop = loudness * self.volume, name in LOOPS
        voice.queue(_Sound(self._samples(name, pan_step), _STEREO))
        voice.play()
        return voice


class _Sound(StaticMemorySource):
    def get_queue_source(self) -> "_Sound":
        return self
