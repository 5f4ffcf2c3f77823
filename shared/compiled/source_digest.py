"""Digests of our own source, which key compiled code and say which programs can play together."""

import hashlib
import re
from functools import cache
from importlib import import_module
from pathlib import Path

from jetfall.shared.builds.syntax import canonical_form

_FROM_IMPORT = re.compile(r"^\s*from (jetfall[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_RULES = (
    *("sim/**/*.py", "wire/*.py", "limits.py", "compiled/vector.py"),
    # What ground and walls a map's bytes become.
    *("maps/formats/packing.py", "maps/arena_builder.py"),
)


@cache
def _find(module: str) -> Path | None:
    """The file of one of our modules, found without importing it."""
    _, package, *rest = module.split(".")
    path = Path(import_module(f"jetfall.{package}").__path__[0], *rest).with_suffix(".py")
    return path if path.is_file() else None


@cache
def _read(path: Path) -> str:
    # Text mode, so that a Windows checkout has the same digest as any other.
    return path.read_text(encoding="utf-8")


@cache
def _imports_of(path: Path) -> frozenset[Path]:
    modules = set()
    for package, names in _FROM_IMPORT.findall(_read(path)):
        modules.add(package)
        modules.update(f"{package}.{name}" for name in re.findall(r"\w+", names) if name.islower())
    return frozenset(found for module in modules if "." in module and (found := _find(module)))


@cache
def digest_with_imports(path: Path) -> str:
    """A digest of a file and of every Jetfall module that it imports, however indirectly."""
    seen, waiting = {path}, [path]
    while waiting:
        new = _imports_of(waiting.pop()) - seen
        seen |= new
        waiting += new
    return _digest(sorted(_read(file) for file in seen))


@cache
def rules_digest() -> str:
    """A digest of all that two programs must agree on, to predict or to run a match again."""
    files = [file for pattern in _RULES for file in Path(__file__).parents[1].glob(pattern)]
    return _digest(sorted(canonical_form(_read(file)) for file in files))[:8]


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]
