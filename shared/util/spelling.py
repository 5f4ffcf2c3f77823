"""Guesses which name a person meant."""

import difflib
from collections.abc import Iterable

_MAX_COMPARED_CHARS = 80


def nearest_name(word: str, known: Iterable[str]) -> str:
    """The most alike of some lower-case names, however unlike."""
    return difflib.get_close_matches(word[:_MAX_COMPARED_CHARS].lower(), known, n=1, cutoff=0)[0]
