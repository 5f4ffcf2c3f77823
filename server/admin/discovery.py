"""How `jetfall admin` finds the servers on this machine: each leaves a file in the home folder.

A server holds a lock beside its file for as long as it lives. Unlike a process id, that means the
same in every container that mounts the folder.
"""

import hashlib
import json
import os
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import CannotWriteError, is_locked, lock_of, locked, save_bytes
from jetfall.shared.util.folders import cache_folder, home_folder

FORMAT_VERSION = 2


class RunFile(NamedTuple):
    game_port: int
    url: str
    token: str
    network: str  # where the address holds; see `this_network`
    other_ports: Sequence[int] = ()  # of its further matches

    @property
    def game_ports(self) -> list[int]:
        return [self.game_port, *self.other_ports]

    @property
    def page_url(self) -> str:
        return f"{self.url}/?token={self.token}"


def this_network() -> str:
    """The same for all processes that share a loopback interface."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/net').readlink()}"
    except OSError:  # only Linux has network namespaces; a Mac's name follows its network
        return "" if sys.platform == "darwin" else socket.gethostname()


@contextmanager
def published(
    run_file: RunFile, warn: Callable[[str], None]
) -> Iterator[Callable[[Sequence[int]], None]]:
    """Only its owner can read the file. Those of servers that were killed are cleared away.

    Yields a function that saves new game ports.
    """
    for path, _ in _stored():
        if not is_locked(path):
            _remove(path)
    name = f"{run_file.game_port}-{os.urandom(8).hex()}.json"

    def save_ports(ports: Sequence[int]) -> None:
        if ports:
            with suppress(CannotWriteError):  # `--url` still reaches them
                _save(path, run_file._replace(game_port=ports[0], other_ports=ports[1:]))

    with ExitStack() as stack:
        errors = []
        for path in (folder / name for folder in _folders()):
            try:
                stack.callback(_remove, path)
                stack.enter_context(locked(path))
                _save(path, run_file)
                break
            except CannotWriteError as error:
                errors.append(error)
        else:
            warn(f"{errors[0]}; give `jetfall admin` the admin page's address, with --url")
        yield save_ports


def find_run_file(game_port: int | None, home: Path | None = None) -> RunFile:
    anywhere = [run_file for path, run_file in _stored(home) if is_locked(path)]
    running = [run_file for run_file in anywhere if run_file.network == this_network()]
    matching = [run_file for run_file in running if game_port in (None, *run_file.game_ports)]
    if len(matching) == 1:
        return matching[0]
    if anywhere and not running:
        raise BadInputError(
            "your server runs in another container or machine; run this there, or give --url"
        )
    if not running:
        raise BadInputError("no server of yours is running here; start one, or give --url")
    ports = ", ".join(_span(run_file.game_ports) for run_file in sorted(running))
    option = "--url" if game_port is not None and matching else "--port"
    raise BadInputError(f"servers are running on game ports {ports}; choose one with {option}")


def _span(ports: Sequence[int]) -> str:
    return f"{min(ports)} ({len(ports)} matches)" if len(ports) > 1 else str(ports[0])


def _save(path: Path, run_file: RunFile) -> None:
    data = json.dumps({"version": FORMAT_VERSION, **run_file._asdict()}).encode()
    save_bytes(path, data, is_private=True)


def _folders(home: Path | None = None) -> tuple[Path, Path]:
    """The second is for when the home folder cannot be written."""
    home = home or home_folder()
    digest = hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:16]
    return home / "servers", cache_folder() / "servers" / digest


def _remove(path: Path) -> None:
    for each in (path, lock_of(path)):
        with suppress(OSError):
            each.unlink()


def _stored(home: Path | None = None) -> Iterator[tuple[Path, RunFile]]:
    for path in [path for folder in _folders(home) for path in folder.glob("*.json")]:
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("version") == FORMAT_VERSION:
                yield path, RunFile(**stored)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # another user's, or its server has just stopped
