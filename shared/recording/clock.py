"""Times in a recording as people read and type them. They count from its first tick."""

import re

from jetfall.shared.errors import BadInputError

_CLOCK = re.compile(r"(\d{1,6}:){0,2}\d{1,9}(\.\d+)?")


def clock_text(seconds: float) -> str:
    minutes, whole_s = divmod(int(max(0.0, seconds)), 60)
    return f"{minutes}:{whole_s:02}"


def parse_clock(text: str) -> float:
    if not _CLOCK.fullmatch(text):
        raise BadInputError(f"a time is seconds or MINUTES:SECONDS, not {text!r:.40}")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
