"""How `report` and `experiment` write their page and tables, and print their findings."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jetfall.cli.output import print_result, say
from jetfall.cli.overwriting import PAGE, check_outputs
from jetfall.shared.errors import BadInputError

if TYPE_CHECKING:
    from jetfall.server.reports.report_data import ReportData

CsvFolder = Annotated[
    Path | None, Option(metavar="FOLDER", help="Also write every table here as CSV.")
]


def check_report_outputs(out: Path | None, csv: Path | None, inputs: Iterable[Path | None]) -> None:
    """Call it before the work, so that a refusal costs no result."""
    check_outputs((out, PAGE), inputs=inputs)
    if out and os.path.isdir(out):  # noqa: PTH112 (Path.is_dir raises for an overlong name)
        raise BadInputError(f"cannot write {out}: it is a folder")
    make_folder(out and out.parent)
    make_folder(csv)


def make_folder(folder: Path | None) -> None:
    if folder:
        with _writing_in(folder):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise BadInputError(f"cannot write in {folder}; name a folder that you can write to")


def conclude_report(
    report: "ReportData", out: Path | None, csv: Path | None, more: dict[str, Any], as_json: bool
) -> None:
    from jetfall.server.reports.export import write_tables
    from jetfall.server.reports.findings.comparison import all_differences, compare
    from jetfall.server.reports.findings.sentences import answer
    from jetfall.server.reports.rendering import render_page
    from jetfall.shared.util.files import save_bytes

    comparisons = compare(report)
    findings = [answer(each, report.cautions.get(each.variant, [])) for each in comparisons]
    for each in findings:
        (say if as_json else print)("\n".join([*each.lines, ""]))
    if out:
        save_bytes(out, render_page(report).encode(errors="replace"))
    if csv:
        with _writing_in(csv):
            write_tables(report, csv)
    result = {
        "out": out and str(out),
        "matches": len(report.matches),
        "played_s": sum(match.summary.played_s for match in report.matches),
        **more,
        "variants": report.labels,
        "differences": [each._asdict() for each in all_differences(comparisons)],
        "findings": [line.strip() for each in findings for line in each.lines],
        "cautions": [caution for each in findings for caution in each.cautions],
    }
    print_result(result, as_json)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInputError(f"cannot write {error.filename or folder}: {error.strerror}") from None
