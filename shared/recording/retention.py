"""Deletes old recordings, if the host has asked for that."""

import math
import os
import re
import stat
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.blocks import END_BYTES, MAGIC, SUFFIX, ends_in_good_order

_DAY_S = 24 * 3600
_SERVERS_NAME = re.compile(rf"\d{{4}}(-\d\d){{2}}_\d\d(-\d\d){{2}}_[a-z0-9-]+(_\d+)?\{SUFFIX}")


@dataclass(frozen=True)
class Retention:
    """With neither limit, everything is kept."""

    days: float | None = None
    gigabytes: float | None = None

    def __post_init__(self) -> None:
        for option, limit in (("--keep-days", self.days), ("--keep-gb", self.gigabytes)):
            if limit is not None and not 0 < limit < math.inf:
                raise BadInputError(f"{option} must be above 0, not {limit:g}")

    def apply(self, folder: Path, in_use: Path | None = None) -> None:
        """Oldest first. A file that somebody has renamed is kept, and does not count."""
        if self.days is None and self.gigabytes is None:
            return
        files = _servers_files(folder)
        excess = sum(status.st_size for _, status in files) - (self.gigabytes or math.inf) * 1e9
        for path, status in files:
            age_s = time.time() - status.st_mtime
            is_due = excess > 0 or age_s > (self.days or math.inf) * _DAY_S
            with suppress(FileNotFoundError):  # servers may share a folder
                if is_due and path != in_use and _is_finished(path, status.st_size, age_s):
                    excess -= status.st_size
                    path.unlink()


def recordings_in(folder: Path) -> list[tuple[Path, os.stat_result]]:
    files = []
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(OSError):  # it is gone, or a broken link
            if stat.S_ISREG((status := path.stat()).st_mode):
                files.append((path, status))
    return files


def _servers_files(folder: Path) -> list[tuple[Path, os.stat_result]]:
    files = [file for file in recordings_in(folder) if _SERVERS_NAME.fullmatch(file[0].name)]
    return sorted(files, key=lambda file: file[1].st_mtime)


def _is_finished(path: Path, size: int, age_s: float) -> bool:
    """One that is not closed may be another server's match, unless it has long stood still."""
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            return False
        file.seek(max(0, size - END_BYTES))
        return age_s > _DAY_S or ends_in_good_order(file.read())
