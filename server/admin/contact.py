"""How `jetfall admin` finds the servers on this machine: each leaves a file in the home folder."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from jetfall.shared.errors import BadInputError
from jetfall.shared.folders import home_folder

FORMAT_VERSION = 1


class Contact(NamedTuple):
    game_port: int
    url: str
    token: str
    pid: int

    @property
    def page_url(self) -> str:
        return f"{self.url}/?token={self.token}"


@contextmanager
def published(contact: Contact) -> Iterator[None]:
    """Only its owner can read the file. Those of servers that were killed are cleared away."""
    folder = home_folder() / "servers"
    path = folder / f"{contact.game_port}-{contact.pid}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for old_path, old in _stored():
            if old.url == contact.url or not psutil.pid_exists(old.pid):
                old_path.unlink(missing_ok=True)
        handle, draft = tempfile.mkstemp(dir=folder)
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            json.dump({"version": FORMAT_VERSION, **contact._asdict()}, file)
        Path(draft).replace(path)
    except OSError as error:
        raise BadInputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def find_contact(game_port: int | None) -> Contact:
    running = [contact for _, contact in _stored() if psutil.pid_exists(contact.pid)]
    matching = [contact for contact in running if game_port in (None, contact.game_port)]
    if len(matching) == 1:
        return matching[0]
    if not running:
        raise BadInputError("no server of yours is running here; start one, or give --url")
    ports = ", ".join(str(contact.game_port) for contact in sorted(running))
    option = "--url" if game_port is not None and matching else "--port"
    raise BadInputError(f"servers are running on game ports {ports}; choose one with {option}")


def _stored() -> Iterator[tuple[Path, Contact]]:
    for path in (home_folder() / "servers").glob("*.json"):
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("version") == FORMAT_VERSION and type(stored["pid"]) is int:
                yield path, Contact(**stored)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # another user's, or its server has just stopped
