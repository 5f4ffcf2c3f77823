"""The manual's pages, and their examples as a reader would copy them."""

import re
import shlex
from itertools import dropwhile, groupby
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md")))
}
_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_PROMPT = re.compile(r"^\w*\$ ", re.MULTILINE)
# A block that names no language may be a diagram. It holds commands if a line starts like one.
_COMMAND = re.compile(r"^(\w+=\S+ )*(jetfall|\./run|curl|docker|pip|python3?|ssh)(\s|$)", re.M)


class Block(NamedTuple):
    language: str
    text: str


def blocks_of(page):
    for language, text in _FENCE.findall(PAGES[page]):
        text = dedent(text)
        if language in ("", "sh", "bat"):
            text = _PROMPT.sub("", text.replace("\\", "/") if language == "bat" else text)
            language = "sh" if language or _COMMAND.search(text) else "text"
        yield Block(language, text)


def commands_in(text):
    """Each as words, without the variables set before it. Any way to start Jetfall is `jetfall`."""
    for line in text.replace("\\\n", " ").splitlines():
        for is_joint, part in groupby(shlex.split(line, comments=True), "&&".__eq__):
            words = list(dropwhile(lambda word: re.match(r"\w+=", word), part))
            if words and not is_joint:
                is_ours = Path(words[0]).name == "jetfall" or words[0] == "./run"
                is_test = " ".join(words).startswith("./run test")
                yield ["jetfall", *words[1:]] if is_ours and not is_test else words


def prose_of(page):
    return _FENCE.sub("", PAGES[page])


def spans_of(page):
    """The code in its sentences and tables."""
    return re.findall(r"`([^`]+)`", prose_of(page))
