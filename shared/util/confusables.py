"""Tells whether two names would read the same on a screen."""

import re
import unicodedata
from functools import lru_cache

# Letters, marks and symbols that draw nothing. Spaces and format characters go by category.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\ufffc\U0001d159\U000e0000-\U000e0fff]"
)
_BLANK_CATEGORIES = frozenset({"Cc", "Cf", "Zs", "Zl", "Zp"})
# Characters of the same shape: mostly Cyrillic, Greek and Armenian.
_TWINS = {
    "A": "\u0410\u0391", "B": "\u0412\u0392", "C": "\u0421", "E": "\u0415\u0395",
    "H": "\u041d\u0397", "J": "\u0408\u037f", "K": "\u041a\u039a", "M": "\u041c\u039c\u03fa",
    "N": "\u039d", "O": "0\u041e\u039f\u0555", "P": "\u0420\u03a1", "Q": "\u051a",
    "S": "\u0405\u054f", "T": "\u0422\u03a4", "U": "\u054d", "V": "\u0474", "W": "\u051c",
    "X": "\u0425\u03a7", "Y": "\u0423\u04ae\u03a5", "Z": "\u0396",
    "a": "\u0430\u03b1\u0251", "c": "\u0441\u1d04", "d": "\u0501", "e": "\u0435",
    "g": "\u0261\u0581", "h": "\u04bb\u0570", "i": "\u0456\u03b9\u0131\u0269",
    "j": "\u0458\u03f3", "l": "1I|\u0406\u04c0\u04cf\u0399\u01c0", "n": "\u0578",
    "o": "\u043e\u03bf\u0585\u1d0f", "p": "\u0440\u03c1", "q": "\u051b", "s": "\u0455\ua731",
    "u": "\u03c5\u057d\u1d1c", "v": "\u03bd\u0475\u1d20", "w": "\u051d\u1d21", "x": "\u0445",
    "y": "\u0443\u04af", "z": "\u1d22",
    "-": "\u2010\u2012\u2013\u2212", "'": "`\u2018\u2019\u02bc\u2032",
}  # fmt: skip
_TO_LATIN = {ord(twin): latin for latin, twins in _TWINS.items() for twin in twins}


def is_blank(name: str) -> bool:
    return not _visible(name)


def look_alike(one: str, other: str) -> bool:
    """Whatever their case, spaces, invisible characters, Unicode form or script."""
    return not readings_of(one).isdisjoint(readings_of(other))


@lru_cache(maxsize=1024)
def readings_of(name: str) -> frozenset[str]:
    """There may be two, since a capital I is both an `i` in another case and an `l` by shape."""
    visible = _visible(name)
    forms = visible, visible.casefold()
    return frozenset(_visible(form.translate(_TO_LATIN).casefold()) for form in forms)


def _visible(name: str) -> str:
    drawn = _BLANKS.sub("", unicodedata.normalize("NFKD", name))
    kept = (each for each in drawn if unicodedata.category(each) not in _BLANK_CATEGORIES)
    return unicodedata.normalize("NFKD", "".join(kept))  # marks that now meet are put in order
