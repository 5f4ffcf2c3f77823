"""`jetfall report`: one HTML page, and CSV tables, from recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.output import JsonOption, progress, say
from jetfall.cli.reporting import CsvFolder, check_report_outputs, conclude_report
from jetfall.shared.errors import BadInputError

if TYPE_CHECKING:
    from jetfall.server.reports.report_data import ReportData

_MAX_REASON_CHARS = 1000


def report(
    files: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="HTML", help="The page to write.")],
    csv: CsvFolder = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="VARIANT", help="To compare the others with. Default: the first."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Report on recorded matches: findings, variants, bookmarks, links, timelines and maps."""
    check_report_outputs(out, csv, files)
    report = _analyse(files)
    if baseline is not None and baseline not in report.labels:
        played = ", ".join(report.labels) or "none"
        raise BadInputError(f"no variant {baseline!r:.40} was played; these were: {played}")
    report.baseline = baseline
    counts = {"skipped": len(report.skipped), "bookmarks": len(report.bookmarks)}
    conclude_report(report, out, csv, counts, as_json)


def _analyse(files: list[Path]) -> "ReportData":
    """A bad file in a folder is left out with a warning. One that was named is an error."""
    from jetfall.server.reports.report_data import ReportData, in_order_of_play
    from jetfall.shared.recording.reader import find_recordings
    from jetfall.shared.util.text import clean_text

    report, named = ReportData(), set(files)

    def leave_out(reason: str) -> None:
        report.skipped.append(clean_text(reason, _MAX_REASON_CHARS))
        say(f"Left out: {report.skipped[-1]}")

    paths, copies = in_order_of_play(find_recordings(files))
    for copy, original in copies.items():
        leave_out(f"{copy} is the same match as {original}")
    with progress("Reading", len(paths)) as show:
        for done, path in enumerate(paths, 1):
            try:
                report.add(path)
            except BadInputError as error:
                if path in named or (done == len(paths) and not report.matches):
                    raise
                leave_out(str(error))
            show(done)
    return report
