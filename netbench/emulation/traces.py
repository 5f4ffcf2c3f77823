"""Recorded links in Mahimahi's format: each line is a time in ms at which 1,500 bytes can pass."""

from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path

from jetfall.shared.errors import BadInputError

OPPORTUNITY_BYTES = 1500
MAX_TRACE_BYTES = 64 << 20
_MAX_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Trace:
    """It repeats when it ends, so its opportunities are numbered from 0 without limit."""

    name: str
    times_ms: tuple[int, ...] = field(repr=False)

    def time_of(self, number: int) -> float:
        laps, place = divmod(number, len(self.times_ms))
        return (laps * self.times_ms[-1] + self.times_ms[place]) / 1000

    def first_from(self, time_s: float) -> int:
        laps, rest_ms = divmod(time_s * 1000, self.times_ms[-1])
        return int(laps) * len(self.times_ms) + bisect_left(self.times_ms, rest_ms)


def load_trace(path: Path) -> Trace:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TRACE_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"cannot read the trace {path}: {error.strerror}") from error
    if len(data) > MAX_TRACE_BYTES:
        raise BadInputError(f"the trace {path} is over the limit of {MAX_TRACE_BYTES >> 20} MB")
    times_ms: list[int] = []
    for number, line in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not (text := line.strip()):
            continue
        if not text.isdigit() or len(text) > _MAX_DIGITS:
            raise BadInputError(f"{path}, line {number}: expected a whole number of milliseconds")
        if times_ms and int(text) < times_ms[-1]:
            raise BadInputError(f"{path}, line {number}: the time goes backward")
        times_ms.append(int(text))
    if not times_ms or times_ms[-1] == 0:
        raise BadInputError(f"the trace {path} must last at least 1 ms")
    return Trace(path.name, tuple(times_ms))
