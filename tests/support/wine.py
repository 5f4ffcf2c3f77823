"""A fresh Wine prefix, and the Python of a Windows kit in it. Debian 12's Wine 8 is enough."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.kits import FOLDER_NAME, unzip
from tests.support.served import eventually

_TOOLS = ("wine", "x86_64-w64-mingw32-ld", "unzip", "import", "xwininfo")
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}


@contextmanager
def wine_prefix(folder):
    """Yields the variables that Wine needs. The prefix has no Python."""
    if not all(map(shutil.which, _TOOLS)):
        pytest.skip(f"this needs {', '.join(_TOOLS)}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "asound.conf").write_text("pcm.!default { type null }\nctl.!default { type null }\n")
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # Wine 8's C runtime lacks functions that numpy calls, so the kit's is preferred.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b;winemenubuilder.exe=d",
        # pyglet's XAudio2 driver hangs there.
        "PYGLET_AUDIO": "directsound",
        "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
    }
    for command in (["wineboot", "-i"], ["wine", "winecfg", "-v", "win10"]):
        subprocess.run(command, env=variables, check=True, timeout=600, **_QUIET)
    _add_bcryptprimitives(folder)
    subprocess.run(["wineserver", "-k"], env=variables, **_QUIET)  # it started with no display
    try:
        yield variables
    finally:
        subprocess.run(["wineserver", "-k"], env=variables, **_QUIET)  # of this prefix only


def _add_bcryptprimitives(folder):
    """Windows 10 has this DLL and Wine 8 does not. Rust's standard library imports one function."""
    exports = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    (folder / "exports.def").write_text(exports)
    dll = "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    assemble = ["x86_64-w64-mingw32-as", os.devnull, "-o", "empty.o"]
    link = ["x86_64-w64-mingw32-ld", "--shared", "-e", "0", "empty.o", "exports.def", "-o", dll]
    for command in (assemble, link):
        subprocess.run(command, cwd=folder, check=True)


def wine_screenshot(path):
    """Under Xvfb, Wine draws OpenGL into a window of its own, which is not on the screen."""

    def find():
        tree = subprocess.run(["xwininfo", "-root", "-tree"], capture_output=True, text=True)
        return re.search(r"(0x\w+) \(has no name\).* 1280x720\+0\+0", tree.stdout)

    subprocess.run(["import", "-window", eventually(find)[1], path], check=True, timeout=60)


class WinePython:
    def __init__(self, kit, variables):
        self.command = ["wine", str(kit / "python" / "python.exe")]
        self._variables = variables

    @property
    def environment(self):
        """With the display and the home of the test that is running."""
        shown = {"DISPLAY": os.environ["DISPLAY"]} if "DISPLAY" in os.environ else {}
        return self._variables | shown | {"JETFALL_HOME": f"Z:{os.environ['JETFALL_HOME']}"}

    def start(self, *arguments, **options):
        """Every stream is a pipe, since Python under Wine fails on some other kinds."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, text=True, **({"env": self.environment} | pipes | options))

    def run(self, *arguments, timeout=900):
        with self.start(*arguments) as process:
            try:
                out, said = process.communicate(timeout=timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, out, said)


@pytest.fixture(scope="session")
def wine_python(tmp_path_factory):
    """Windows Python with the libraries of a player, and this checkout's code."""
    folder = tmp_path_factory.mktemp("wine")
    with wine_prefix(folder) as variables:
        make = [sys.executable, "-m", "jetfall.cli", "kit", "--for=windows", "--out=kit.zip"]
        home = {"JETFALL_HOME": str(folder / "maker")}
        subprocess.run(make, cwd=folder, env=os.environ | home, check=True)
        yield WinePython(unzip(folder / "kit.zip", folder / FOLDER_NAME), variables)
