"""Puts a kit together, and zips it."""

import io
import os
import stat
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from jetfall.kit import texts
from jetfall.kit.bitcode import export_bitcode
from jetfall.kit.contents import KitFile, files_under, with_bytecode, without_debug_info
from jetfall.kit.launcher import BITCODE_FILE
from jetfall.kit.python import fetch_python, python_files
from jetfall.kit.systems import System
from jetfall.kit.wheels import install_libraries, library_files, library_notices
from jetfall.shared.builds.installed import KIT_FILE, SHIPPED_BUILD, Kit
from jetfall.shared.builds.libraries import player_libraries
from jetfall.shared.builds.signed import Manifest, sign_build
from jetfall.shared.builds.signing_key import load_signing_key
from jetfall.shared.builds.version import ROOT
from jetfall.shared.util.files import save_bytes


def make_kit(system: System, invite: str, out: Path, say: Callable[[str], None]) -> Manifest:
    with TemporaryDirectory() as temporary:
        own, libraries = Path(temporary, "own"), Path(temporary, "libraries")
        manifest = write_game(own, invite)
        say("Compiling the client.")
        bitcode = export_bitcode()
        if system.takes_bitcode:
            (own / BITCODE_FILE).write_bytes(bitcode)
        say("Fetching Python and the libraries.")
        packages = fetch_python(system)
        install_libraries(system, manifest.libraries, libraries)

        def contents() -> Iterator[KitFile]:
            notices = [*(notice for _, notice in packages), *library_notices(system, libraries)]
            yield texts.launcher(system)
            yield texts.readme(system, manifest.version)
            yield texts.notices(notices)
            yield from texts.start_up_files(system)
            yield from (KitFile(name, path.read_bytes()) for name, path in files_under(own))
            python = chain.from_iterable(python_files(*package) for package in packages)
            yield from with_bytecode(chain(python, library_files(system, libraries)))

        say("Packing.")
        # Named after the build, so that unzipping a new kit cannot mix it with an old one.
        save_bytes(out, _zipped(f"Jetfall-{manifest.version.partition('+')[2]}", contents()))
    return manifest


def write_game(folder: Path, invite: str, root: Path = ROOT) -> Manifest:
    """The part of a kit that is Jetfall's own: the signed build, the maker's key and the invite."""
    key = load_signing_key()
    build = sign_build(key, player_libraries(), root)
    build.unpack(folder / SHIPPED_BUILD)
    Kit(folder, os.urandom(6).hex(), key.public_key().public_bytes_raw(), invite).save()
    return build.manifest


def is_kit(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.partition("/")[2] == KIT_FILE for name in archive.namelist())


def _zipped(folder: str, contents: Iterable[KitFile]) -> bytes:
    file, now, written = io.BytesIO(), time.localtime()[:6], set()
    with zipfile.ZipFile(file, "w") as archive:
        for each in contents:
            if each.path not in written:  # conda-forge has some DLLs in two places
                written.add(each.path)
                entry = zipfile.ZipInfo(f"{folder}/{each.path}", now)
                entry.create_system = 3  # Unix, or its permissions would be ignored
                entry.external_attr = (stat.S_IFREG | (0o755 if each.is_program else 0o644)) << 16
                archive.writestr(entry, without_debug_info(each.data), zipfile.ZIP_DEFLATED)
    return file.getvalue()
