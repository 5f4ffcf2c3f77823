"""A kit's Python: conda-forge's packages, which run from any folder.

They are read from their archives and never installed. Installing would write this machine's paths
into them, which also breaks the signatures that macOS demands.
"""

import asyncio
import hashlib
import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import rattler
from conda_package_streaming.package_streaming import stream_conda_component
from rattler.package_streaming import download_bytes

from jetfall.kit.contents import KitFile, Notice
from jetfall.kit.systems import PYTHON_VERSION, System
from jetfall.shared.errors import RunFailedError
from jetfall.shared.util.files import save_bytes
from jetfall.shared.util.folders import cache_folder

# Python asks for these, for its prompt, Tk, compiling and embedding, or the system has them.
_UNUSED_PACKAGES = re.compile(
    r"_openmp_mutex|ld_impl.*|libgcc.*|libgomp|libnsl|libpython|libsqlite|libxcrypt|ncurses"
    r"|readline|tk|tzdata|vc|vcomp14|zstd"
)
_UNUSED_FILES = re.compile(
    r"(conda-meta|etc|include|info|libs|man|sbin|share|Scripts|Tools)/.*|Library/(?!bin/.*\.dll).*"
    r"|bin/(?!python\d\.\d\d$).*|.*\.(a|pc|pdb|pyc|cmake)"
    r"|lib/(libpython.*|lib(crypto|ssl)\.(so|dylib))"
    r"|(DLLs|.*/lib-dynload)/(_crypt|_curses|_sqlite3|_test|_tkinter|_zstd|nis|readline).*"
    r"|(Lib|lib/python[\d.]+)/(config-.*|ensurepip|idlelib|lib2to3|test|tkinter|turtledemo)/.*"
)
_LICENCES = "info/licenses/"


def fetch_python(system: System) -> list[tuple[Path, Notice]]:
    """The archives of Python and of what it links to, from the cache if they are there."""
    try:
        return asyncio.run(_fetch(system))
    except Exception as error:  # rattler's errors have no base class of their own
        raise RunFailedError(f"cannot fetch Python from conda-forge: {error}") from error


async def _fetch(system: System) -> list[tuple[Path, Notice]]:
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {PYTHON_VERSION}.*"],
        platforms=[rattler.Subdir(system.conda_platform), rattler.Subdir("noarch")],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in system.conda_virtual_packages.items()
        ],
    )
    used = [each for each in records if not _UNUSED_PACKAGES.fullmatch(each.name.normalized)]
    return await asyncio.gather(*map(_download, used))


async def _download(record: rattler.RepoDataRecord) -> tuple[Path, Notice]:
    path = cache_folder() / "kits" / record.subdir / record.file_name
    if not path.exists() or hashlib.sha256(path.read_bytes()).digest() != record.sha256:
        data = await download_bytes(rattler.Client.default_client(), record.url)
        if hashlib.sha256(data).digest() != record.sha256:
            raise RunFailedError(f"{record.file_name} arrived damaged")
        save_bytes(path, data)
    name = record.name.normalized
    return path, Notice(name, str(record.version), record.license or "", f"licences/{name}")


def python_files(archive: Path, notice: Notice) -> Iterator[KitFile]:
    """A link becomes a copy, since many programs that unzip cannot make links."""
    files, links = _read(archive)
    for name in sorted({*files, *links}):
        source = name
        while source in links:
            source = links[source]
        if name.startswith(_LICENCES):
            yield files[source]._replace(path=f"{notice.folder}/{name.removeprefix(_LICENCES)}")
        elif source in files and not _UNUSED_FILES.fullmatch(name):
            # Windows finds a DLL beside python.exe without any search path.
            yield files[source]._replace(path=f"python/{name.removeprefix('Library/bin/')}")


def _read(archive: Path) -> tuple[dict[str, KitFile], dict[str, str]]:
    """Packages differ in which of their two components has the licences."""
    files, links = {}, {}
    components = (stream_conda_component(archive, component=each) for each in ("pkg", "info"))
    for tar, member in chain.from_iterable(components):
        name = member.name
        if member.isfile():
            files[name] = KitFile(name, tar.extractfile(member).read(), bool(member.mode & 0o100))
        elif member.issym() or member.islnk():
            start = posixpath.dirname(name) if member.issym() else ""
            links[name] = posixpath.normpath(posixpath.join(start, member.linkname))
    return files, links
