"""Compiled code on disk, keyed by the content of every source file that it could depend on.

Numba's own cache watches only a function's own file, and so serves stale callees.
"""

import hashlib
import inspect
import pickle
import shutil
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import config, serialize
from numba.core.registry import cpu_target

from jetfall.shared.compiled.import_digest import digest_with_imports
from jetfall.shared.util.files import CannotWriteError, save_bytes
from jetfall.shared.util.folders import cache_folder

_STALE_AFTER_S = 30 * 24 * 3600


def load(function: Callable[..., Any], form: str) -> Any:
    """What was saved for this function, or None if nothing whole was."""
    try:
        return pickle.loads(zlib.decompress(_path(function, form).read_bytes()))
    except (OSError, zlib.error):  # zlib's checksum keeps damaged machine code from running
        return None


def save(function: Callable[..., Any], form: str, compiled: Any) -> None:
    """Save atomically. A full or read-only cache folder only costs the next start its time."""
    path = _path(function, form)
    with suppress(OSError, CannotWriteError):
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            _remove_stale_siblings(path.parent)
        save_bytes(path, zlib.compress(serialize.dumps(compiled), level=1))


def has(function: Callable[..., Any], form: str) -> bool:
    return _path(function, form).exists()


def sources_of(function: Callable[..., Any]) -> str:
    """A digest of all that the function could depend on, as it was when first asked for."""
    return digest_with_imports(Path(inspect.getfile(function)))


def _path(function: Callable[..., Any], form: str) -> Path:
    processor = cpu_target.target_context.codegen().magic_tuple()
    build = (sources_of(function), processor, numba.__version__, sys.version, config.BOUNDSCHECK)
    key = hashlib.sha256(repr(build).encode()).hexdigest()[:16]
    return cache_folder() / "kernels" / function.__module__ / key / f"{function.__name__}.{form}"


def _remove_stale_siblings(newest: Path) -> None:
    for sibling in newest.parent.iterdir():
        if sibling.stat().st_mtime < newest.stat().st_mtime - _STALE_AFTER_S:
            shutil.rmtree(sibling, ignore_errors=True)
