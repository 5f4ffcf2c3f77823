"""Makes sounds from tones and noise. A weapon's own recipe is in its row of visuals."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.calls import CALLS

Wave = NDArray[np.float64]
RATE = 22050
_PEAK = 0.9


def _times(seconds: float) -> Wave:
    return np.arange(int(seconds * RATE)) / RATE


def hiss(seconds: float, low_hz: float, high_hz: float) -> Wave:
    """Filtered whole, so that its end meets its start."""
    count = int(seconds * RATE)
    hz = np.fft.rfftfreq(count, 1 / RATE)
    spectrum = np.fft.rfft(np.random.default_rng(count).normal(size=count))
    wave = np.fft.irfft(spectrum * hz / (hz + low_hz) / (1 + (hz / high_hz) ** 2), count)
    return np.asarray(wave / wave.std() * 0.4)


def sweep(seconds: float, from_hz: float, to_hz: float, grit: float = 1.0) -> Wave:
    hz = to_hz + (from_hz - to_hz) * np.exp(-_times(seconds) * 5 / seconds)
    return np.tanh(np.sin(np.cumsum(hz) * 2 * np.pi / RATE) * grit)


def struck(wave: Wave, loudness: float, decay: float = 5.0) -> Wave:
    share = np.linspace(0, 1, len(wave))
    attack = np.minimum(np.arange(len(wave)) / (0.003 * RATE), 1)
    shaped = wave * attack * np.exp(-share * decay) * (1 - share)
    return np.asarray(shaped / np.abs(shaped).max() * loudness * _PEAK)


def _chime(semitones: Sequence[int], beat_s: float, loudness: float) -> Wave:
    times = _times(beat_s * 4)
    wave = np.zeros(int(beat_s * RATE) * len(semitones) + len(times))
    for beat, semitone in enumerate(semitones):
        phase = times * 2 * np.pi * 440 * 2 ** (semitone / 12)
        note = struck(np.sin(phase + 0.7 * np.sin(2 * phase)), 1.0)
        wave[beat * int(beat_s * RATE) :][: len(note)] += note
    return np.asarray(wave / np.abs(wave).max() * loudness * _PEAK)


def effect_sounds() -> dict[str, Wave]:
    """Of things that happen in the world."""
    return {
        "pulse": struck(sweep(0.8, 420, 45, 2) + hiss(0.8, 80, 1100) * 1.3, 0.8),
        "blast": struck(sweep(1.4, 110, 30, 2) + hiss(1.4, 20, 420) * 2.2, 1.0),
        "shatter": struck(hiss(0.6, 900, 3000) + sweep(0.6, 500, 60, 5) * 0.5, 0.6),
        "hurt": struck(sweep(0.2, 190, 70, 3) + hiss(0.2, 200, 900), 0.5),
        "landing": struck(sweep(0.25, 120, 45, 2) + hiss(0.25, 60, 500) * 1.2, 0.7),
        "spin_up": struck(sweep(0.6, 70, 420, 5) + hiss(0.6, 900, 2500) * 0.4, 0.3, 0.0),
        "empty": struck(sweep(0.06, 1500, 700, 8) + hiss(0.06, 2000, 5000), 0.4),
    }


def call_sound(call: str) -> str:
    return f"call_{call}"


@cache
def signal_sounds() -> dict[str, Wave]:
    """Of things that the game tells the player. Good news rises, and bad news falls."""
    return {
        "hit": _chime([22], 0.03, 0.7),
        "kill": _chime([15, 22, 27], 0.055, 0.6),
        "award": _chime([10, 15, 19, 22], 0.07, 0.45),
        "low_health": _chime([-29, -31], 0.16, 0.6),
        "spot": _chime([19, 19], 0.06, 0.3),
        "refit": _chime([-9, -2, 3, 7], 0.06, 0.4),
        "chat": _chime([12], 0.05, 0.2),
        "click": _chime([7], 0.02, 0.25),
        "countdown": _chime([3], 0.08, 0.45),
        "match_start": _chime([15], 0.25, 0.55),
        "overtime": _chime([3, 3, 3, 10], 0.18, 0.55),
        "warning": _chime([6, 0, 6, 0], 0.09, 0.5),
        "success": _chime([-2, 3, 7], 0.1, 0.45),
        "flag_taken": _chime([3, 7, 10, 15], 0.09, 0.5),
        "flag_dropped": _chime([6, -1], 0.12, 0.45),
        "flag_returned": _chime([-2, -5, -9], 0.1, 0.45),
        "flag_captured": _chime([-2, 2, 5, 10, 5, 10, 14], 0.12, 0.6),
        "own_flag_taken": _chime([9, 3, 9, 3, 9, 3], 0.13, 0.6),
        "own_flag_dropped": _chime([-6, 1], 0.12, 0.45),
        "own_flag_returned": _chime([-2, 3, 7, 10], 0.1, 0.45),
        "own_flag_captured": _chime([-2, -6, -9, -14], 0.2, 0.6),
        **{call_sound(name): _chime(call.cue, 0.075, 0.35) for name, call in CALLS.items()},
    }


@cache
def loop_sounds() -> dict[str, Wave]:
    """Of movement. Each is noise whose end meets its start."""
    return {
        "jet": np.tanh(hiss(2.0, 40, 330) + hiss(2.0, 2000, 2600) * 0.2) * 0.5,
        "wind": np.tanh(hiss(3.0, 250, 620)) * 0.45,
        "glide": np.tanh(hiss(2.0, 3000, 3400)) * 0.25,
        "projectile": np.tanh(hiss(1.5, 1100, 1300)) * 0.6,
    }
