"""Plays sounds, panned and faded by where they are. With no audio device it plays nothing."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pyglet import media
from pyglet.media.codecs.base import AudioData, AudioFormat, StaticMemorySource, StreamingSource

from jetfall.client.view.camera import Camera
from jetfall.client.view.sound.synth import RATE, Wave, effect_sounds, loop_sounds, signal_sounds
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.compiled.vector import Vec3

EarGains = tuple[float, float]  # left and right
MAX_VOICES = 20
_PAN_STEPS = 4  # to each side
_HALF_LOUD_M = 30.0
_QUIETEST = 0.06
_STEREO = AudioFormat(channels=2, sample_size=16, sample_rate=RATE)
_MAX_GAIN_CHANGES = 3  # in a frame, since each one waits for the sound server
_LEAST_GAIN_GAP, _LEAST_GAIN_SHARE = 0.004, 0.15  # about the smallest change that is heard
_GAIN_STEP = 0.6  # the share of the gap that one change closes


class Volumes(NamedTuple):
    effects: float = 1.0
    movement: float = 1.0
    signals: float = 1.0


def firing_sound(weapon: int) -> str:
    return f"weapon_{weapon:d}"


def all_sounds() -> dict[str, Wave]:
    firing = {firing_sound(weapon): row.sound() for weapon, row in VISUALS.items()}
    return effect_sounds() | signal_sounds() | loop_sounds() | firing


def placing(camera: Camera, point: Vec3) -> tuple[float, float]:
    """The loudness of a sound there, and its pan, from -1 on the left to 1 on the right."""
    right, up, ahead = camera.to_view_space(point)
    range_m = math.hypot(right, up, ahead)
    return 1.0 / (1.0 + range_m / _HALF_LOUD_M), right / (range_m + 1.0)


def ear_gains(pan: float | Wave) -> Wave:
    """The left ear's and the right's, at constant power."""
    angle = (pan * 0.85 + 1) * math.pi / 4
    return np.array((np.cos(angle), np.sin(angle)))


def stereo_bytes(wave: Wave, gains: Wave) -> bytes:
    return (np.outer(wave, gains) * 32767).astype("<i2").tobytes()


class Mixer:
    def __init__(self) -> None:
        self.volumes = Volumes()
        driver = media.get_audio_driver()
        self._is_silent = driver is None or type(driver).__name__ == "SilentDriver"
        waves = {} if self._is_silent else all_sounds()
        self._signals = set(() if self._is_silent else signal_sounds())
        self._samples = cache(
            lambda name, step: stereo_bytes(waves[name], ear_gains(step / _PAN_STEPS))
        )
        self._voices: list[Any] = []
        # A voice for each ear, so that two gains place any number of sources.
        self._loops = {
            (name, ear): _start(Loop(stereo_bytes(np.roll(wave, ear * RATE), np.eye(2)[ear])), 0.0)
            for name, wave in ({} if self._is_silent else loop_sounds()).items()
            for ear in range(2)
        }

    def play(self, name: str, loudness: float = 1.0, pan: float = 0.0) -> None:
        is_signal = name in self._signals
        volume = self.volumes.signals if is_signal else self.volumes.effects
        if self._is_silent or loudness < _QUIETEST or not volume:
            return
        self._voices = [voice for voice in self._voices if voice.source]
        # The last voices are kept for what is near, and some more for signals.
        if len(self._voices) < MAX_VOICES * (0.5 + loudness / 2 + is_signal / 2):
            sound = _Sound(self._samples(name, round(pan * _PAN_STEPS)), _STEREO)
            self._voices.append(_start(sound, loudness * volume))

    def play_at(self, name: str, point: Vec3, camera: Camera) -> None:
        self.play(name, *placing(camera, point))

    def set_loops(self, gains: Mapping[str, EarGains]) -> None:
        """Call it every frame. Those that are not named fall silent."""
        gaps = [
            (gains.get(name, (0.0, 0.0))[ear] * self.volumes.movement - voice.volume, voice)
            for (name, ear), voice in self._loops.items()
        ]
        due = [(gap, voice) for gap, voice in gaps if _is_audible(gap, voice.volume)]
        for gap, voice in sorted(due, key=lambda each: -abs(each[0]))[:_MAX_GAIN_CHANGES]:
            voice.volume += gap * _GAIN_STEP if abs(gap) > _LEAST_GAIN_GAP else gap

    def close(self) -> None:
        for voice in (*self._voices, *self._loops.values()):
            voice.delete()


def _is_audible(gap: float, gain: float) -> bool:
    """Falling silent always counts."""
    return abs(gap) > max(_LEAST_GAIN_GAP, gain * _LEAST_GAIN_SHARE) or -gap == gain > 0


def _start(source: media.Source, volume: float) -> Any:
    voice = media.Player()
    voice.volume = volume
    voice.queue(source)
    voice.play()
    return voice


class _Sound(StaticMemorySource):
    def get_queue_source(self) -> "_Sound":
        return self


class Loop(StreamingSource):
    """Repeats without end. `Player.loop` would stop and seek, which leaves a gap."""

    def __init__(self, samples: bytes) -> None:
        self.audio_format: Any = _STEREO
        self._frames, self._next = np.frombuffer(samples, "<i4"), 0

    def is_precise(self) -> bool:
        return True

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> AudioData:
        first, self._next = self._next, self._next + int(num_bytes) // self._frames.itemsize
        data = self._frames[np.arange(first, self._next) % len(self._frames)].tobytes()
        return AudioData(data, len(data))
