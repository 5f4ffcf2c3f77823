"""What every stored format does alike: reading, saving, its version, and naming a bad file."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.text import clean_text

_MAX_NAME_CHARS = 300
_MAX_MESSAGE_CHARS = 600
_MAX_QUOTED_CHARS = 80
_KB = 1024
_MB = _KB * _KB
_LOCK_WAIT_S = 2.0


class CannotWriteError(BadInputError):
    """The disk is full, say, or the folder is read-only."""


@contextmanager
def errors_naming(source: Path | str) -> Iterator[None]:
    """Makes any refusal from inside one clean line that starts with the file's name."""
    try:
        yield
    except BadInputError as error:
        line = f"{str(source)[:_MAX_NAME_CHARS]}: {error}"
        raise BadInputError(clean_text(line, _MAX_MESSAGE_CHARS)) from None


def check_version(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise BadInputError(f"version must be {newest}, not {version!r:.40}")
    if version > newest:
        raise BadInputError(
            f"it has a newer format: version {version}, and this release reads {newest}; "
            "upgrade Jetfall"
        )


def read_json(path: Path, max_bytes: int, newest_version: int) -> Any:
    """A missing file raises `FileNotFoundError`, and a damaged or overlong one `ValueError`."""
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(max_bytes))
    except FileNotFoundError:
        raise
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from error
    except RecursionError as error:
        raise ValueError(str(error)) from None
    if isinstance(stored, dict) and isinstance(stored.get("version"), int):
        with errors_naming(path):
            check_version(stored["version"], newest_version)
    return stored


def read_toml(path: Path, max_bytes: int, advice: str = "save it as UTF-8") -> dict[str, Any]:
    """However an editor saved it. `advice` is for a file that is not text."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            limit = f"{max_bytes // _MB} MB" if max_bytes >= _MB else f"{max_bytes // _KB} KB"
            raise BadInputError(f"such a file may have at most {limit}")
        return _parse_toml(data.decode(json.detect_encoding(data)))  # it goes by the BOM
    except OSError as error:
        raise BadInputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"it is not Unicode text; {advice}") from None


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = str(error)
    if place := re.search(r"at line (\d+)", cause):  # quoted, a no-break space shows
        line = text.split("\n")[int(place[1]) - 1].rstrip("\r")
        cause += f": {line[:_MAX_QUOTED_CHARS]!r}"
    fault = "truncated, or not valid" if "at end of document" in cause else "not valid"
    raise BadInputError(f"it is {fault} TOML: {cause}")


def save_bytes(path: Path, data: bytes, is_private: bool = False) -> None:
    """Writes the file whole or not at all, and makes its folder if need be."""
    # Not named after the process, whose id repeats across containers.
    partial = path.parent / f"{path.name}.{os.urandom(6).hex()}.partial"
    try:
        with _writing(path):
            if path.is_dir():
                raise CannotWriteError(f"cannot write {path}: it is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch(0o600 if is_private else 0o666)
            partial.write_bytes(data)
            partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def keep_aside(path: Path) -> Path:
    """Renames a damaged file, so that a new one does not replace it. Returns where it now is."""
    names = (path.with_stem(f"{path.stem}.damaged-{number}") for number in count(1))
    aside = next(name for name in names if not name.exists())
    try:
        return path.rename(aside)
    except OSError as error:
        raise BadInputError(f"{path} is damaged, and cannot be moved: {error.strerror}") from error


def lock_of(path: Path) -> Path:
    return path.parent / f".{path.name}.lock"


@contextmanager
def locked(path: Path, wait_s: float = _LOCK_WAIT_S) -> Iterator[None]:
    """Keeps out others who lock this file, in any container. The lock ends with its process."""
    from filelock import FileLock

    with ExitStack() as stack:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock_of(path), wait_s))
        yield


def is_locked(path: Path) -> bool:
    """Also true if there is no telling, as in a read-only folder."""
    try:
        with locked(path, 0):
            return False
    except CannotWriteError:
        return True


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise CannotWriteError(f"cannot write {path}: {error.filename} is not a folder") from None
    except TimeoutError:
        raise CannotWriteError(f"cannot write {path}: another program holds it") from None
    except OSError as error:
        raise CannotWriteError(f"cannot write {path}: {error.strerror}") from None
