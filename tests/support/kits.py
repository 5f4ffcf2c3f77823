"""A host's checkout to make kits from and to edit, and a player who starts a kit."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from jetfall.shared.builds.version import PACKAGES, ROOT
from jetfall.shared.net.invite import format_invite
from tests.support.display import xdotool
from tests.support.served import JETFALL, Served

FOLDER_NAME = "Zoé's new games"
_PATIENCE_S = 600


def unzip(kit_zip, folder):
    subprocess.run(["unzip", "-q", kit_zip, "-d", folder], check=True)
    (only,) = folder.iterdir()
    return only


class HostCheckout:
    def __init__(self, folder):
        self.source, self.server, self._port = folder / "source" / "jetfall", None, 0
        for package in PACKAGES:
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / package, self.source / package, ignore=ignored)
        shutil.copy(ROOT / "pyproject.toml", self.source)
        home = folder / "host-home"
        self._under = ["env", f"PYTHONPATH={self.source.parent}", f"JETFALL_HOME={home}"]

    def make_kit(self, system, out):
        options = ["--for", system, "--invite", format_invite(self.server.invite), "--out", out]
        subprocess.run([*self._under, *JETFALL, "kit", *options], check=True)
        return out

    def edit(self, name, old, new):
        text = (self.source / name).read_text()
        assert old in text
        (self.source / name).write_text(text.replace(old, new, 1))

    def restart(self):
        self.stop()
        self.server = Served("--bots", 0, "--no-record", port=self._port, under=self._under)
        self._port = self.server.__enter__().invite.port

    def stop(self):
        if server := self.server:
            self.server = None
            server.stop()
            server.__exit__()

    def people(self):
        players = self.server.state()["players"]
        return {each["name"]: each for each in players if each.get("is_ready") and each["alive"]}


class Player:
    """One start of a kit's launcher. `data` is where the game keeps its settings."""

    def __init__(self, process, home, data, log):
        self.process, self.data, self._home, self.log = process, data, home, log
        self._cpu_s, self._processes = {}, {}
        self.restart_clocks()

    def restart_clocks(self):
        self._started = time.monotonic(), self._read_cpu_s()

    def report(self, what):
        wall_s, cpu_s = time.monotonic() - self._started[0], self._read_cpu_s() - self._started[1]
        line = f"\n{what}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU, load {os.getloadavg()[0]:.1f}"
        print(line, file=sys.__stdout__, flush=True)

    def until(self, is_true, timeout_s=_PATIENCE_S):
        give_up_at = time.monotonic() + timeout_s
        while not (result := is_true()):
            assert self.process.poll() is None, self.log.read_text(errors="replace")
            assert time.monotonic() < give_up_at, self.log.read_text(errors="replace")
            self._read_cpu_s()
            time.sleep(0.1)
        return result

    def has_joined(self):
        """The first snapshot adds the server to the recent ones."""
        settings = self.data / "settings.json"
        return settings.exists() and json.loads(settings.read_bytes())["recent"]

    def forget_servers(self):
        settings = self.data / "settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"recent": []}))

    def focus(self):
        """There is no window manager to do it."""
        search = ("search", "--onlyvisible", "--name", "^Jetfall$")
        window = self.until(lambda: xdotool(*search)).split()[0]
        xdotool("windowfocus", "--sync", window)
        return window

    def _read_cpu_s(self):
        """Of every process with this home, since Wine's are nobody's children."""
        for pid in set(psutil.pids()) - set(self._processes):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if (home := process.environ().get("HOME")) is not None:
                    self._processes[pid] = process if home == self._home else None
        for pid, process in self._processes.items():
            with suppress(psutil.Error):
                self._cpu_s[pid] = sum(process.cpu_times()[:2]) if process else 0
        return sum(self._cpu_s.values())


@contextmanager
def playing(command, environment, data, log):
    environment = environment | {"DISPLAY": os.environ["DISPLAY"]}
    # Through a pipe, since Python under Wine fails on a file.
    with (
        log.open("ab") as file,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file) as copier,
    ):
        streams = {"stdin": subprocess.PIPE, "stdout": copier.stdin, "stderr": copier.stdin}
        with subprocess.Popen(command, env=environment, **streams) as process:
            try:
                yield Player(process, environment["HOME"], data, log)
            finally:
                process.kill()
                copier.kill()
