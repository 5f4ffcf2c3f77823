"""Who sat where and which variant was in force, at any tick of one recording."""

import shlex
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.recording import notes
from jetfall.shared.recording.enum_map import mode_to_game
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import MAX_TICK, NO_SEAT
from jetfall.shared.recording.timestamps import format_timestamp
from jetfall.shared.sim.modes.definitions import mode_definition

NO_VARIANT = "No variant"
REPLAY_LEAD_S = 5
Ints = NDArray[np.int64]


class PlayerIdentity(NamedTuple):
    name: str
    is_bot: bool


_UNKNOWN = PlayerIdentity("(unknown)", True)


class VariantLabels:
    """Labels over a whole playtest. One name with two sets of values makes two variants."""

    def __init__(self) -> None:
        self.values: dict[str, dict[str, float]] = {}
        self.default_values: dict[str, float] = {}
        self._labels: dict[str, dict[frozenset[Any], str]] = {}

    def label(self, name: str | None, defaults: dict[str, float], changes: dict[str, float]) -> str:
        if name is None:
            return NO_VARIANT
        values, known = defaults | changes, self._labels.setdefault(name, {})
        if (key := frozenset(values.items())) not in known:
            known[key] = f"{name} ({len(known) + 1})" if known else name
            self.values[known[key]] = values
            self.default_values |= defaults
        return known[key]


class MatchContext:
    def __init__(
        self, recording: Recording, number: int, variants: VariantLabels, path: Path | None
    ) -> None:
        """`path` is where the reader will find the recording, if it is kept."""
        self.number, self.causes = number, recording.causes
        self._file_word = path and _shell_word(path)
        self.mode = mode_definition(mode_to_game(recording.header.mode))
        self.first_tick, self.tick_s = recording.first_tick, recording.header.tick_s
        seated = sorted(recording.notes_of(notes.PlayerJoined), key=lambda note: note.seat)
        self.occupants = [_UNKNOWN, *(PlayerIdentity(note.name, note.is_bot) for note in seated)]
        self.is_person = np.array([not who.is_bot for who in self.occupants])
        self._seatings = np.array([seat_key(note.seat, note.tick) for note in seated], np.int64)
        self._seats = np.array([NO_SEAT, *(note.seat for note in seated)])
        self.periods, self.labels = _variant_periods(recording, variants)
        self._period_ticks = [tick for tick, _ in self.periods]

    def seconds(self, tick: int) -> float:
        return round((tick - self.first_tick) * self.tick_s, 3)

    def replay(self, seconds: float, seat: int) -> str:
        """The command that shows this moment from a little before, through that seat's eyes."""
        if not self._file_word:
            return ""
        eyes = "" if seat == NO_SEAT else f" --seat {seat}"
        start = format_timestamp(seconds - REPLAY_LEAD_S)
        return f"jetfall replay {self._file_word} --at {start}{eyes}"

    def occupant_at(self, seats: Any, ticks: Any) -> Ints:
        """Indexes into `occupants`."""
        found = np.searchsorted(self._seatings, seat_key(seats, ticks), "right")
        return np.where(self._seats[found] == seats, found, 0)

    def who(self, seat: int, tick: int) -> PlayerIdentity:
        return self.occupants[int(self.occupant_at(seat, tick))]

    def period_at(self, ticks: Ints) -> Ints:
        """Indexes into `periods`."""
        return np.searchsorted(self._period_ticks, ticks, "right") - 1

    def variant(self, tick: int) -> str:
        return self.periods[bisect_right(self._period_ticks, tick) - 1][1]


def seat_key(seat: Any, tick: Any) -> Any:
    """Sorts by seat, then by tick."""
    return seat * 2 * MAX_TICK + tick


def _shell_word(path: Path) -> str:
    """It works from any folder. A character that would steer a terminal becomes a wildcard."""
    text = "".join(each if each.isprintable() else "\0" for each in path.resolve().as_posix())
    return "?".join(map(shlex.quote, text.split("\0")))


def _variant_periods(
    recording: Recording, variants: VariantLabels
) -> tuple[list[tuple[int, str]], dict[str | None, str]]:
    """The tick from which each label holds, and the last label of each variant's name."""
    name: str | None = None
    changes: dict[str, float] = {}
    settings = {0: (name, changes)}
    for note in recording.notes:
        if isinstance(note, notes.TuningChanged | notes.VariantChanged):
            name = note.name if isinstance(note, notes.VariantChanged) else name
            changes = note.changes if isinstance(note, notes.TuningChanged) else changes
            settings[note.tick] = name, changes
    periods: list[tuple[int, str]] = []
    labels: dict[str | None, str] = {}
    for tick, (name, changes) in settings.items():
        label = labels[name] = variants.label(name, recording.header.default_tuning, changes)
        if not periods or periods[-1][1] != label:
            periods.append((tick, label))
    return periods, labels
