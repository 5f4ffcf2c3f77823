"""What the parts of a kit hand to the zip."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile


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
