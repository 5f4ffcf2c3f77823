"""A command may replace an earlier file of the kind that it writes, and nothing else."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from jetfall.shared.errors import BadInputError


class OutputKind(NamedTuple):
    name: str
    matches: Callable[[Path], bool]  # by content, since a name proves nothing


def _starts_with(start: bytes) -> Callable[[Path], bool]:
    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(1024).lstrip().lower().startswith(start)

    return matches


def _is_result(path: Path) -> bool:
    from jetfall.netbench.results.result_file import load_result

    return bool(load_result(path).runs)


def _is_map(path: Path) -> bool:
    from jetfall.shared.maps.formats.map_file import MAX_MAP_FILE_BYTES
    from jetfall.shared.util.files import read_toml

    return "terrain" in read_toml(path, MAX_MAP_FILE_BYTES)


def _is_picture(path: Path) -> bool:
    """A grey PNG may be the elevation that a map is made from."""
    from PIL import Image, ImageChops

    try:
        with Image.open(path, formats=["PNG"]) as image:
            red, _, blue = image.convert("RGB").split()
    except (Image.DecompressionBombError, SyntaxError, ValueError):
        return False
    return ImageChops.difference(red, blue).getbbox() is not None


PAGE = OutputKind("an HTML page", _starts_with(b"<!doctype html"))
RESULT = OutputKind("a netbench result", _is_result)
PACKET_LOG = OutputKind("a packet log", _starts_with(b'{"kind":"start"'))
TELEMETRY = OutputKind("a telemetry log", _starts_with(b'{"kind": "match"'))
MAP = OutputKind("a map file", _is_map)
PICTURE = OutputKind("a PNG picture in colour", _is_picture)


def check_outputs(
    *outputs: tuple[Path | None, OutputKind], inputs: Iterable[Path | None] = ()
) -> None:
    """Call it before the work, so that a refusal costs no result."""
    taken = [path for path in inputs if path]
    for path, kind in outputs:
        if path is None:
            continue
        if any(_is_same(path, each) for each in taken):
            raise BadInputError(
                f"this would overwrite {path}, which it also uses; name another file"
            )
        if not _may_replace(path, kind):
            raise BadInputError(
                f"this would overwrite {path}, which is not {kind.name}; "
                "name another file, or delete that one"
            )
        taken.append(path)


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except (OSError, ValueError):  # not both exist
        return os.path.realpath(first) == os.path.realpath(second)


def _may_replace(path: Path, kind: OutputKind) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for an overlong name)
        return True
    try:
        return not path.stat().st_size or kind.matches(path)
    except (OSError, BadInputError):
        return False
