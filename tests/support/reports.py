"""Makes a report by its command, and reads back what it wrote."""

import csv
import shlex
from pathlib import Path

from tests.support.commands import result_of


class Reported:
    def __init__(self, folder, *arguments, command="report"):
        self.path, self._tables = folder / "report.html", folder / "tables"
        self.result = result_of(command, *arguments, "--out", self.path, "--csv", self._tables)
        self.page = self.path.read_text(encoding="utf-8")

    def table(self, name):
        with (self._tables / f"{name}.csv").open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def difference(self, figure, group="Bots"):
        rows = self.result["differences"]
        return next(row for row in rows if (row["figure"], row["group"]) == (figure, group))


def replay_of(command):
    """The file, the start in seconds and the seat."""
    program, name, file, at, start, eyes, seat = shlex.split(command)
    assert (program, name, at, eyes) == ("jetfall", "replay", "--at", "--seat")
    minutes, seconds = map(int, start.split(":"))
    return Path(file), 60 * minutes + seconds, int(seat)
