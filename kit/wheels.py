"""A kit's libraries: the other system's wheels, which uv resolves and unpacks."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from jetfall.kit.contents import KitFile, Notice, files_under
from jetfall.kit.systems import OLDEST_MACOS, System
from jetfall.shared.errors import RunFailedError

UNUSED_SCIPY = "cluster|fft|fftpack|integrate|interpolate|io|odr|optimize|signal|stats"
_UNUSED_FILES = re.compile(
    r"bin/.*|\.lock|(numba|numpy|scipy)/(.*/)?tests/.*|.*\.(a|lib|pxd|pyx|whl)"
    r"|numba/np/ufunc/(omp|tbb)pool.*"
    rf"|scipy/({UNUSED_SCIPY})/.*"
    r"|(python_)?didl_lite.*"  # async-upnp-client's, for media servers
    r"|zstandard/_cffi.*|PIL/_avif.*|pillow\.libs/libavif.*|PIL/\.dylibs/libavif.*"
)


def install_libraries(system: System, requirements: list[str], folder: Path) -> None:
    """In the versions that the host has, so that the kit runs what the host has tried."""
    here = {canonicalize_name(each.name): each.version for each in distributions()}
    names = (canonicalize_name(Requirement(line).name) for line in requirements)
    constraints = folder.with_suffix(".txt")
    constraints.write_text("".join(f"{name}=={here[name]}\n" for name in names if name in here))
    command = [find_uv_bin(), "pip", "install", "--quiet", "--only-binary=:all:"]
    command += ["--python", sys.executable, "--python-platform", system.wheel_platform]
    # Relative, since uv splits the name of a constraints file at spaces.
    command += ["--target", folder.name, "--constraints", constraints.name, *requirements]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, cwd=folder.parent, env=environment, capture_output=True)
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise RunFailedError(f"cannot fetch the libraries: {cause}")


def library_files(system: System, folder: Path) -> Iterator[KitFile]:
    for name, path in files_under(folder):
        if not _UNUSED_FILES.fullmatch(name):
            yield KitFile(f"python/{system.site_packages}/{name}", path.read_bytes())


def library_notices(system: System, folder: Path) -> Iterator[Notice]:
    for path in folder.glob("*.dist-info"):
        if _UNUSED_FILES.fullmatch(path.name):
            continue
        about = Distribution.at(path).metadata
        classifiers = [each for each in about.get_all("Classifier", []) if "License ::" in each]
        named = [
            *about.get_all("License-Expression", []),
            *(each.rpartition(":: ")[2] for each in classifiers),
            *(text.partition("\n")[0] for text in about.get_all("License", [])),
        ]
        place = f"python/{system.site_packages}/{path.name}"
        yield Notice(about["Name"], about["Version"], next(iter(named), "see its folder"), place)
