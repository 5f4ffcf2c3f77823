"""What every stored format does alike: reading, saving, its version, and naming a bad file."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jetfall.shared.errors import BadInputError
from jetfall.shared.text import clean_text

_MAX_NAME_CHARS = 300
_MAX_MESSAGE_CHARS = 600
_KB = 1024
_MB = _KB * _KB


@contextmanager
def blamed_on(source: Path | str) -> Iterator[None]:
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


def read_toml(path: Path, max_bytes: int, advice: str = "save it as UTF-8") -> dict[str, Any]:
    """However an editor saved it. `advice` is for a file that is not text."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            limit = f"{max_bytes // _MB} MB" if max_bytes >= _MB else f"{max_bytes // _KB} KB"
            raise BadInputError(f"such a file may have at most {limit}")
        return tomllib.loads(data.decode(json.detect_encoding(data)))  # it goes by the BOM
    except OSError as error:
        raise BadInputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"it is not Unicode text; {advice}") from None
    except (ValueError, RecursionError) as error:
        fault = "truncated, or not valid" if "end of document" in str(error) else "not valid"
        raise BadInputError(f"it is {fault} TOML: {error}") from None


def save_bytes(path: Path, data: bytes) -> None:
    """Writes the file whole or not at all, and makes its folder if need be."""
    partial = path.parent / f"{path.name}.{os.getpid()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise BadInputError(f"cannot write {path}: {error.strerror}") from None
