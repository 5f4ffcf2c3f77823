"""Writes a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from jetfall.shared.errors import BadInputError


def save_bytes(path: Path, data: bytes) -> None:
    partial = path.parent / f"{path.name}.{os.getpid()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise BadInputError(f"cannot write {path}: {error.strerror}") from None
