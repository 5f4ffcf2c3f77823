"""A real `jetfall serve` on loopback, and the commands that a host runs beside it."""

import json
import queue
import shutil
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from jetfall.shared.net.invite import parse_address

JETFALL = [sys.executable, "-m", "jetfall.cli"]
EXAMPLE_CONFIG = Path(__file__).parents[2] / "examples" / "lateral-jets.toml"
START_TIMEOUT_S = 240  # a first start compiles


def jetfall(*arguments):
    command = [*JETFALL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=START_TIMEOUT_S)


def jetfall_json(*arguments):
    done = jetfall(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def eventually(condition, within_s=30):
    end = time.monotonic() + within_s
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return result


def in_namespaces(flags, setup="true"):
    """A command that runs the rest in new Linux namespaces, after a line of shell."""
    if not _has_namespaces():
        pytest.skip("this needs Linux user namespaces, unshare and ip")
    return ["unshare", "-Ur", *flags.split(), "sh", "-ec", f'{setup}; exec "$@"', "sh"]


@cache
def _has_namespaces():
    probe = ["unshare", "-Urnmpf", "--mount-proc", "ip", "link", "set", "lo", "up"]
    return shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0


class Served:
    def __init__(self, *options, port=0, under=(), program=JETFALL):
        """`under` is a command that runs the rest, such as `nohup`."""
        command = ["serve", "--host", "127.0.0.1", "--log-json", "--json", *map(str, options)]
        self.process = subprocess.Popen(
            [*under, *program, *command, *([] if port is None else ["--port", str(port)])],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.lines = []
        self._started = queue.Queue()
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()

    def __enter__(self):
        try:
            assert self._started.get(timeout=START_TIMEOUT_S), "".join(self.lines)
        except BaseException:
            self.process.kill()
            raise
        self.invite = parse_address(self.events("serving")[0]["invite"])
        self.page_url = self.events("page")[0]["url"]
        self.url, self.token = self.page_url.split("/?token=")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdout.close()
        self.process.stderr.close()

    def events(self, kind):
        entries = (json.loads(line) for line in list(self.lines) if line.startswith("{"))
        return [entry for entry in entries if entry["event"] == kind]

    def fetch(self, path, body=None):
        """Returns the status and the text."""
        request = Request(self.url + path, body, {"Authorization": f"Bearer {self.token}"})
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def state(self):
        return json.loads(self.fetch("/api/state")[1])

    def stop(self):
        """Returns the metrics of the run."""
        self.process.terminate()
        assert self.process.wait(30) == 0, "".join(self.lines)
        self._reader.join()
        return json.loads(self.process.stdout.read())

    def _read_log(self):
        for line in self.process.stderr:
            self.lines.append(line)
            if '"event": "page"' in line:
                self._started.put(True)
        self._started.put(False)
