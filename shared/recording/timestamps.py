"""Times in a recording as people read and type them. They count from its first tick."""

import re

from jetfall.shared.errors import BadInputError

_TIMESTAMP = re.compile(r"(\d{1,6}:){0,2}\d{1,9}(\.\d+)?")


def format_timestamp(seconds: float) -> str:
    minutes, whole_s = divmod(int(max(0.0, seconds)), 60)
    return f"{minutes}:{whole_s:02}"


def parse_timestamp(text: str) -> float:
    if not _TIMESTAMP.fullmatch(text):
        raise BadInputError(f"a time is seconds or MINUTES:SECONDS, not {text!r:.40}")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
