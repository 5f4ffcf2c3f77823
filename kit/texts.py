"""The few files that are written for a kit: its launcher, and what a player reads."""

import inspect
from collections.abc import Iterable, Iterator

from jetfall.kit.contents import KitFile, Notice
from jetfall.kit.systems import System
from jetfall.shared.builds import bytecode_importer
from jetfall.shared.builds.installed import BUILD_VARIABLE, SHIPPED_BUILD

_IMPORTER = "jetfall_bytecode_importer"
_START = "-I -m jetfall.kit.launcher"
_BATCH_FILE = rf"""@echo off
if not exist "%~dp0python\python.exe" (
    echo Extract the whole zip file first, and start Play in the extracted folder.
    pause
    exit /b 1
)
"%~dp0python\python.exe" {_START} %*
set status=%errorlevel%
if not %status%==0 if "%~1"=="" pause
exit /b %status%
"""
_SHELL_SCRIPT = """#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
{before}python="$here/python/{python}"
# Some programs unzip without permissions.
[ -x "$python" ] || chmod +x "$python"
exec "$python" {start} "$@"
"""
_LIFT_QUARANTINE = """\
# The player has allowed this file, and macOS would ask again for each library in the kit.
xattr -p com.apple.quarantine "$here/kit.json" >/dev/null 2>&1 &&
    xattr -dr com.apple.quarantine "$here"
"""
_README = """Jetfall {version}

Unzip this whole folder, and start {launcher}.{hint}
The first start compiles the game for your computer, which can take half a minute.

It needs {needs}, and OpenGL 3.3.
It installs nothing. Settings, updates and compiled code go in your own folders for
application data and caches, under "jetfall".

NOTICES.txt lists the other software in this folder, and where each licence is.
"""
_HINTS = {
    "Play.bat": '\nIf Windows warns of an unknown program, choose "More info", then "Run anyway".',
    "Play.sh": "\nIn a terminal: sh Play.sh",
    "Play.command": '\nIf macOS refuses it, choose "Open Anyway" in Settings, Privacy & Security.',
}


def launcher(system: System) -> KitFile:
    if system.launcher == "Play.bat":
        text = _BATCH_FILE.replace("\n", "\r\n")
    else:
        before = _LIFT_QUARANTINE if system.launcher == "Play.command" else ""
        text = _SHELL_SCRIPT.format(before=before, python=system.python, start=_START)
    return KitFile(system.launcher, text.encode(), is_program=True)


def start_up_files(system: System) -> Iterator[KitFile]:
    """Every process of the kit's Python imports the game from the build that the launcher chose."""
    shipped = f"os.path.join(os.path.dirname(sys.prefix), {SHIPPED_BUILD!r})"
    build = f"os.environ.get({BUILD_VARIABLE!r}) or {shipped}"
    line = f"import os, sys, {_IMPORTER}; {_IMPORTER}.install({build})\n"
    folder = f"python/{system.site_packages}"
    yield KitFile(f"{folder}/jetfall.pth", line.encode())
    yield KitFile(f"{folder}/{_IMPORTER}.py", inspect.getsource(bytecode_importer).encode())


def readme(system: System, version: str) -> KitFile:
    text = _README.format(
        version=version, launcher=system.launcher, hint=_HINTS[system.launcher], needs=system.needs
    )
    return KitFile("README.txt", text.encode())


def notices(found: Iterable[Notice]) -> KitFile:
    lines = [
        f"{each.name} {each.version}: {each.licence}\n    {each.folder}\n"
        for each in sorted(found, key=lambda each: each.name.lower())
    ]
    head = "This kit holds the following software. Each folder has the text of the licence.\n\n"
    return KitFile("NOTICES.txt", (head + "".join(lines)).encode())
