"""A digest of the game's rules, which says which programs can play together."""

import hashlib
from functools import cache
from pathlib import Path

from jetfall.shared.builds.syntax import canonical_form

_RULES = (
    *("sim/**/*.py", "wire/*.py", "limits.py", "compiled/vector.py"),
    # What ground and walls a map's bytes become.
    *("maps/formats/packing.py", "maps/arena_builder.py"),
)


@cache
def rules_digest() -> str:
    """A digest of all that two programs must agree on, to predict or to run a match again."""
    files = [file for pattern in _RULES for file in Path(__file__).parents[1].glob(pattern)]
    forms = sorted(canonical_form(file.read_text(encoding="utf-8")) for file in files)
    return hashlib.sha256("\0".join(forms).encode()).hexdigest()[:8]
