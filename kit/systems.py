"""The systems that a kit can be made for, and how they differ."""

import sys
from dataclasses import dataclass

# A kit gets the Python that the host's code has been running on.
PYTHON_VERSION = "{}.{}".format(*sys.version_info)
OLDEST_MACOS = "14.0"


@dataclass(frozen=True)
class System:
    needs: str  # in words for the player
    conda_platform: str
    conda_virtual_packages: dict[str, str]
    wheel_platform: str
    python: str  # these two are paths in the kit's `python` folder
    site_packages: str
    launcher: str
    takes_bitcode: bool = True


_UNIX_PYTHON = (f"bin/python{PYTHON_VERSION}", f"lib/python{PYTHON_VERSION}/site-packages")
SYSTEMS = {
    "windows": System(
        "64-bit Windows 10 or newer",
        "win-64",
        {"__win": "10"},
        "x86_64-pc-windows-msvc",
        "python.exe",
        "Lib/site-packages",
        "Play.bat",
    ),
    "linux": System(
        "x86-64 Linux with glibc 2.28 or newer, and X11 or XWayland",
        "linux-64",
        {"__unix": "0", "__linux": "4.18", "__glibc": "2.28"},
        "x86_64-manylinux_2_28",
        *_UNIX_PYTHON,
        "Play.sh",
    ),
    "macos": System(
        f"a Mac with Apple silicon and macOS {OLDEST_MACOS} or newer",
        "osx-arm64",
        {"__unix": "0", "__osx": OLDEST_MACOS},
        "aarch64-apple-darwin",
        *_UNIX_PYTHON,
        "Play.command",
        takes_bitcode=False,  # it has another processor
    ),
}
