"""The files that go into the zip, and what is done to them on the way."""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from jetfall.shared.builds.bytecode import module_name, pack_bytecode
from jetfall.shared.builds.bytecode_importer import BYTECODE_FILE

_MODULE_FILE = re.compile(r"python/(?:Lib|lib/python[\d.]+)/(?:site-packages/)?(.*\.py)")


class KitFile(NamedTuple):
    path: str
    data: bytes
    is_program: bool = False


class Notice(NamedTuple):
    """One line of the kit's list of other people's software."""

    name: str
    version: str
    licence: str
    folder: str  # in the kit, with the licence's text


def files_under(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            yield path.relative_to(folder).as_posix(), path


def with_bytecode(files: Iterable[KitFile]) -> Iterator[KitFile]:
    """Adds it for pyglet, and for what this process has imported: a client imports much the same.

    For every module, it would take too much room.
    """
    sources = []
    for file in files:
        yield file
        match = _MODULE_FILE.fullmatch(file.path)
        module = module_name(match[1]) if match else ""
        if _is_imported_from_source(module) or module.startswith("pyglet"):
            sources.append((module, file.path.removeprefix("python/"), file.data))
    yield KitFile(f"python/{BYTECODE_FILE}", pack_bytecode(sources))


def _is_imported_from_source(module: str) -> bool:
    """Some libraries keep a source beside the extension that was compiled from it."""
    return str(getattr(sys.modules.get(module), "__file__", "")).endswith(".py")


def without_debug_info(data: bytes) -> bytes:
    """Zeroes it in a Linux binary, so that it zips to nothing. `strip` is not on every system."""
    if not data.startswith(b"\x7fELF"):
        return data
    blanked = bytearray(data)
    for section in ELFFile(io.BytesIO(data)).iter_sections():
        if section.name.startswith(".debug_"):
            start, size = section["sh_offset"], section["sh_size"]
            blanked[start : start + size] = bytes(size)
    return bytes(blanked)
