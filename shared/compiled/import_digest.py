"""A digest of a source file and of all that it imports, which keys its compiled code.

Imports are found by pattern, since parsing every file would slow each start.
"""

import hashlib
import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\((?:#.*\n|[^)#])*\)|(?:\\\n|[^\n#])*)",
    re.MULTILINE,
)
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}


@cache
def digest_with_imports(path: Path) -> str:
    """Follows imports into Jetfall, the importer's own package and all that is not installed."""
    seen, waiting = {path}, [path]
    while waiting:
        new = _imports_of(waiting.pop()) - seen
        seen |= new
        waiting += new
    return hashlib.sha256("\0".join(sorted(map(_read, seen))).encode()).hexdigest()[:20]


@cache
def _read(path: Path) -> str:
    # Text mode, so that a Windows checkout has the same digest as any other.
    return path.read_text(encoding="utf-8-sig", errors="backslashreplace")


@cache
def _imports_of(path: Path) -> frozenset[Path]:
    files: set[Path] = set()
    for source, listed in _IMPORT.findall(_read(path)):
        prefix = source if source.endswith(".") or not source else f"{source}."
        # A name that is not a module adds no file, so aliases and comments need no parsing.
        for name in re.findall(r"\w[\w.]*|\*", listed):
            files.update(_files_run_by(prefix + name, path))
    return frozenset(files)


def _files_run_by(module: str, importer: Path) -> list[Path]:
    parts = module.lstrip(".").split(".")
    if level := len(module) - len(module.lstrip(".")):
        roots = list(importer.parents[level - 1 : level])
    elif parts[0] == "jetfall":
        roots, parts = _locations(".".join(parts[:2])), parts[2:]
    else:
        roots = [
            root
            for root in _locations(parts.pop(0))
            if _INSTALL_FOLDERS.isdisjoint(root.parts) or importer.is_relative_to(root)
        ]
    return [file for root in roots for file in _files_under(root, tuple(parts))]


@cache
def _locations(name: str) -> list[Path]:
    """A package's folders, or a lone module's file, found without running it."""
    if name in sys.stdlib_module_names or name == "__main__" or not (spec := find_spec(name)):
        return []
    if spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec.origin else []


@cache
def _files_under(root: Path, parts: tuple[str, ...]) -> list[Path]:
    """The `__init__.py` of each package on the way to a module, and then the module's file."""
    above = _files_under(root, parts[:-1]) if parts else []
    if above and above[-1].name != "__init__.py":  # the last part is a name inside a module
        return above
    place = root.joinpath(*parts)
    files = (place / "__init__.py", place.parent / f"{place.stem}.py")
    return above + [file for file in files if file.name in _names_in(file.parent)][:1]


@cache
def _names_in(folder: Path) -> frozenset[str]:
    """One listing costs less than asking for each name, most of all on Windows."""
    try:
        return frozenset(each.name for each in folder.iterdir())
    except OSError:
        return frozenset()
