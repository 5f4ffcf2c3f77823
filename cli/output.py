"""What every command prints: one JSON object on standard output, or text for a person."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

from jetfall.cli.start_up import end_start_up

COMPILING = "Compiling"  # starts every line about it

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


class _Log:
    is_json = False


def say(text: str, is_error: bool = False) -> None:
    """Tell the person something that is not the result. The work goes on if nobody can be told."""
    if _Log.is_json:
        from jetfall.server.admin.log import json_line

        text = json_line("error", text, "error") if is_error else json_line("notice", text)
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


def say_as_json() -> None:
    """From now on, whatever is said is a line of the server's JSON log."""
    _Log.is_json = True


def print_result(result: Mapping[str, Any], as_json: bool) -> None:
    """A person gets the plain values; lists and nested objects are left to the JSON."""
    if as_json:
        print(json.dumps(result, allow_nan=False))
        return
    plain = {key: value for key, value in result.items() if not isinstance(value, list | dict)}
    width = max(map(len, plain), default=0)
    for key, value in plain.items():
        print(f"{key:<{width}}  {format_value(value)}")


def print_table(rows: Sequence[Sequence[str]], words: int = 1) -> None:
    """The first `words` columns are set to the left, and the numbers after them to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        left = map(str.ljust, row[:words], widths)
        right = map(str.rjust, row[words:], widths[words:])
        print("  ".join([*left, *right]).rstrip())


def format_value(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:,.3f}" if isinstance(value, float) else str(value)


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the amount done: a bar on a terminal, tenths in a log."""
    if sys.stderr.isatty() and not _Log.is_json:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    tenths_shown = 0

    def show(done: float) -> None:
        nonlocal tenths_shown
        if (tenths := int(10 * done / max(total, 1e-9))) > tenths_shown:
            tenths_shown = tenths
            say(f"{label}: {10 * tenths}%")

    yield show


def prepare_kernels(on_progress: Callable[[float], None] = lambda share: None) -> None:
    """Ready the compiled code of every module imported so far, so that none compiles in play."""
    from jetfall.shared.compiled.kernel import entries, prepare_entries
    from jetfall.shared.compiled.precompile import precompile

    if missing := [each for each in entries() if not each.is_cached]:
        say(f"{COMPILING} the game for this machine. Later starts skip this.")
        with progress(COMPILING, len(missing)) as show:

            def report(done: int) -> None:
                show(done)
                on_progress(done / len(missing))

            precompile(missing, report)
    prepare_entries()
    end_start_up()
