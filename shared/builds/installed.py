"""A kit on a player's disk: what it came with, and the updates that it has taken.

The kit's own folder is never written. Its launcher is never updated, so the files and variables
by which it and the game talk cannot change.
"""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from jetfall.shared.util.files import CannotWriteError, save_bytes
from jetfall.shared.util.folders import home_folder

FORMAT_VERSION = 1
KIT_FILE, SHIPPED_BUILD = "kit.json", "game"
# The launcher sets these for the game.
KIT_VARIABLE = "JETFALL_KIT"
BUILD_VARIABLE = "JETFALL_KIT_BUILD"
RESTART_VARIABLE = "JETFALL_KIT_RESTART"
WARNING_VARIABLE = "JETFALL_KIT_WARNING"
_KEPT_UPDATES = 3  # another window may still be running one of the last few


@dataclass(frozen=True)
class Kit:
    folder: Path
    name: str  # differs between any two kits, so that a new one starts without the old's updates
    maker_key: bytes = field(repr=False)
    invite: str = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = json.loads((folder / KIT_FILE).read_bytes())
        return cls(folder, stored["name"], bytes.fromhex(stored["maker_key"]), stored["invite"])

    def save(self) -> None:
        stored = {"name": self.name, "maker_key": self.maker_key.hex(), "invite": self.invite}
        save_bytes(
            self.folder / KIT_FILE,
            json.dumps({"version": FORMAT_VERSION, **stored}, indent=1).encode(),
        )

    @property
    def updates(self) -> Path:
        return home_folder().absolute() / "updates" / self.name

    @property
    def running_build(self) -> Path:
        return Path(os.environ[BUILD_VARIABLE])

    def working_build(self) -> Path:
        """The last that got into a match, or else the one that the kit came with."""
        with suppress(OSError, ValueError):
            name = (self.updates / "working").read_text("ascii")
            if (self.updates / name / "jetfall").is_dir():
                return self.updates / name
        return self.folder / SHIPPED_BUILD

    def keep_running_build(self) -> None:
        """Until this is called, an update is on trial, and later starts do not use it."""
        build = self.running_build
        if build.parent == self.updates and build != self.working_build():
            with suppress(CannotWriteError, OSError):  # it is then offered again
                save_bytes(self.updates / "working", build.name.encode())
                others = sorted(each for each in self.updates.glob("*/") if each != build)
                for old in others[: 1 - _KEPT_UPDATES]:
                    shutil.rmtree(old, ignore_errors=True)


def running_kit() -> Kit | None:
    folder = os.environ.get(KIT_VARIABLE)
    return Kit.read(Path(folder)) if folder else None


def request_restart(build: Path, arguments: Sequence[str]) -> None:
    """Once this process has ended, the launcher runs that build."""
    request = json.dumps({"build": str(build), "arguments": list(arguments)})
    save_bytes(Path(os.environ[RESTART_VARIABLE]), request.encode(), is_private=True)


def take_restart_request(path: Path) -> tuple[Path, list[str]] | None:
    if not path.exists():
        return None
    request = json.loads(path.read_bytes())
    path.unlink()
    return Path(request["build"]), request["arguments"]
