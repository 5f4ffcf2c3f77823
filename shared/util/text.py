"""Makes text from a peer safe to show in a terminal, log or label, in any script."""

import re
import unicodedata

MAX_STACKED_MARKS = 8
# Reading this many characters for each one kept bounds the cost of a huge input.
_READ_PER_KEPT = 8
_READ_EXTRA = 256
_TERMINAL_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\|\x9c)"  # titles and links
)
_LINE_BREAK_OR_TAB = re.compile(r"[\t-\r\x85\u2028\u2029]+")
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs"})
# Invisible, but Persian, Indic scripts, Mongolian and emoji are misspelt without them.
_JOINERS = frozenset("\u200c\u200d\u180e")


def clean_text(text: str, limit: int) -> str:
    """One trimmed line of at most `limit` characters, with nothing that steers a display."""
    text = _TERMINAL_ESCAPE.sub("", text[: limit * _READ_PER_KEPT + _READ_EXTRA])
    kept = []
    marks = 0
    for character in _LINE_BREAK_OR_TAB.sub(" ", text):
        category = unicodedata.category(character)
        is_joiner = character in _JOINERS
        if category in _UNSAFE_CATEGORIES and not is_joiner:
            continue
        marks = marks + 1 if is_joiner or category.startswith("M") else 0
        if marks <= MAX_STACKED_MARKS:
            kept.append(character)
    return "".join(kept).strip()[:limit].rstrip()
