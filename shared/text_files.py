"""Reads a file that a person may have edited, however the editor saved it."""

import json
from pathlib import Path

from jetfall.shared.errors import BadInputError


def read_text(path: Path, max_bytes: int, too_large: str, advice: str = "save it as UTF-8") -> str:
    """`too_large` is the refusal past the limit, and `advice` is for a file that is not text."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise BadInputError(too_large)
        return data.decode(json.detect_encoding(data))  # it goes by the BOM
    except OSError as error:
        raise BadInputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"it is not Unicode text; {advice}") from None
