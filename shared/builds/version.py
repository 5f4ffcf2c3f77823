"""The files of this build, and the version that they give it.

setuptools runs this file to name a wheel, so it imports only the standard library.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

RELEASE = "0.1.0"
ROOT = Path(__file__).resolve().parents[2]  # of a checkout, or the installed `jetfall` folder
PACKAGES = ("bots", "cli", "client", "kit", "lab", "netbench", "server", "shared")
# Python, and the package data of pyproject.toml.
SUFFIXES = frozenset({".py", ".toml", ".html", ".css", ".js", ".svg", ".glsl", ".npz", ".json"})


def read_files(root: Path = ROOT) -> dict[str, bytes]:
    """All that a wheel would install, by its path under `root`."""
    found = (path for package in PACKAGES for path in (root / package).rglob("*"))
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in found
        if path.suffix in SUFFIXES and not path.name.startswith(".") and path.is_file()
    }


def digest_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in sorted(files.items()):
        digest.update(b"%b\0%d\0%b" % (name.encode(), len(data), data))
    return digest.hexdigest()


def version_of(files: Mapping[str, bytes]) -> str:
    # The letter keeps pip from reading a digest of digits as a number, without its leading zeros.
    return f"{RELEASE}+b{digest_of(files)[:8]}"


@cache
def build_version() -> str:
    """It changes with any file, so that pip never takes a new build for the one that it has."""
    return version_of(read_files())
