"""`jetfall report`: one HTML page, and CSV tables, from recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.output import JsonOption, print_result, progress, say
from jetfall.cli.overwriting import PAGE, check_outputs
from jetfall.shared.errors import BadInputError

if TYPE_CHECKING:
    from jetfall.server.reports.analysis import ReportData


def report(
    files: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="HTML", help="The page to write.")],
    csv: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write every table here as CSV.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Report on recorded matches: timeline, heat maps, statistics, bookmarks and variants."""
    from jetfall.server.reports.export import write_tables
    from jetfall.server.reports.rendering import render_page
    from jetfall.shared.util.files import save_bytes

    check_outputs((out, PAGE), inputs=files)
    report = _analyse(files)
    save_bytes(out, render_page(report).encode(errors="replace"))
    try:
        if csv:
            write_tables(report, csv)
    except OSError as error:
        raise BadInputError(f"cannot write {error.filename or csv}: {error.strerror}") from None
    result = {
        "out": str(out),
        "matches": len(report.matches),
        "skipped": len(report.skipped),
        "played_s": sum(match.summary.played_s for match in report.matches),
        "bookmarks": sum(len(match.annotations.bookmarks) for match in report.matches),
    }
    print_result(result, as_json)


def _analyse(files: list[Path]) -> "ReportData":
    """A bad file in a folder is left out with a warning. One that was named is an error."""
    from jetfall.server.reports.analysis import ReportData, in_order_of_play
    from jetfall.shared.recording.reader import find_recordings

    report, named, paths = ReportData(), set(files), in_order_of_play(find_recordings(files))
    with progress("Reading", len(paths)) as show:
        for done, path in enumerate(paths, 1):
            try:
                report.add(path)
            except BadInputError as error:
                if path in named or len(report.skipped) + 1 == len(paths):
                    raise
                report.skipped.append(str(error))
                say(f"Left out: {error}")
            show(done)
    return report
