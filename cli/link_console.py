"""Changes the link of a running proxy, from lines on standard input."""

import shlex
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from jetfall.cli.options.groups import option_group
from jetfall.cli.options.link import LinkOptions, make_link
from jetfall.cli.output import say
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.text import clean_text

if TYPE_CHECKING:
    from jetfall.netbench.links import Link

_MAX_LINE_BYTES = 4096


def parse_link_line(line: str) -> "Link":
    """A whole link: a profile or RTT/JITTER/LOSS, link options, or both."""
    found: list[LinkOptions] = []
    parser = typer.Typer(add_completion=False)

    @parser.command(add_help_option=False)
    @option_group("options", LinkOptions)
    def read(options: LinkOptions) -> None:
        found.append(options)

    try:
        lexer = shlex.shlex(line, posix=True)
        lexer.whitespace_split, lexer.escape = True, ""  # a path on Windows has backslashes
        words = list(lexer)
        is_named = bool(words) and not words[0].startswith("-")
        parser(["--profile"] * is_named + words, standalone_mode=False)
    except (ValueError, typer.TyperException) as error:
        raise BadInputError(getattr(error, "format_message", error.__str__)()) from None
    return make_link(found[0])


def follow_standard_input(set_link: Callable[["Link"], None]) -> None:
    """On a thread, until the input ends."""
    if hasattr(signal, "SIGTTIN"):  # or reading the terminal would stop a job in the background
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    threading.Thread(target=_read_lines, args=(set_link,), name="links", daemon=True).start()


def _read_lines(set_link: Callable[["Link"], None]) -> None:
    # Unbuffered, since Python cannot exit while a thread holds the lock of `sys.stdin`.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as lines:
        while line := lines.readline(_MAX_LINE_BYTES):
            try:
                if len(line) == _MAX_LINE_BYTES:
                    while line and not line.endswith(b"\n"):
                        line = lines.readline(_MAX_LINE_BYTES)
                    raise BadInputError(f"a line has at most {_MAX_LINE_BYTES} bytes")
                if text := line.decode("utf-8-sig", "replace").partition("#")[0].strip():
                    set_link(link := parse_link_line(text))
                    say(f"The link is now {link.label}.")
            except BadInputError as error:
                say(f"The link is unchanged: {clean_text(str(error), 300)}")
