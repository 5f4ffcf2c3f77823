"""A real `jetfall relay` on loopback, for one server's key."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen
from typing import Any

from jetfall.netbench.speed.processes import failure, started
from jetfall.shared.net.handshake.noise import KeyPair
from jetfall.shared.net.invite import format_pin, pin_of

_LOOPBACK = "127.0.0.1"
_POLL_S = 0.05


class RelayProcess:
    def __init__(self, process: Popen[str], folder: Path) -> None:
        self.pid, self._process, self._folder = process.pid, process, folder
        self.address = _LOOPBACK, self._wait_for_port()

    def check(self) -> None:
        if self._process.poll() is not None:
            raise failure(["relay"], self._folder)

    def stop(self) -> dict[str, Any]:
        """Returns its summary."""
        self.check()
        output, _ = self._process.communicate()  # it ends with its standard input
        return dict(json.loads(output))

    def _wait_for_port(self) -> int:
        while True:
            self.check()
            line, is_whole, _ = (self._folder / "log.txt").read_text().partition("\n")
            if is_whole and '"port"' in line:
                return int(json.loads(line)["port"])
            time.sleep(_POLL_S)


@contextmanager
def relaying(private_key: bytes) -> Iterator[RelayProcess]:
    arguments = ["relay", "--host", _LOOPBACK, "--port", "0", "--log-json", "--json"]
    arguments += ["--allow", format_pin(pin_of(KeyPair(private_key).public))]
    with (
        tempfile.TemporaryDirectory(prefix="jetfall-relay-") as folder,
        started(arguments, Path(folder)) as process,
    ):
        yield RelayProcess(process, Path(folder))
