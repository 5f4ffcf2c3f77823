"""The list of recordings. Only those on the open page are read, one at a time, off the frame."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from jetfall.client.recording.library import MatchSummary, read_library, summarise
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, DANGER, GOOD, MUTED, WHITE, Colour
from jetfall.client.view.screens.dialogs import CopyButton
from jetfall.client.view.ui.canvas import RIGHT, Canvas
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.recording.reader import UnreadableRecordingError
from jetfall.shared.recording.timestamps import format_timestamp
from jetfall.shared.util.folders import client_recordings_folder

ROWS = 8
_LIMITS_GB = (0.0, 2.0, 10.0, 50.0)
_COLUMNS = {"Date": 14, "Map": 204, "Mode": 364, "Server": 524, "Result": 764}
_LAST_COLUMN_END = 990
_PAGE_KEYS = {"WHEEL_UP": -1, "PAGEUP": -1, "WHEEL_DOWN": 1, "PAGEDOWN": 1}
_EMPTY = "Your matches are recorded, and listed here."


class ReplaysPage:
    def __init__(self, watch: Callable[[Path], None]) -> None:
        self._watch, self._library = watch, in_background(read_library)
        self._summaries: dict[Path, Future[MatchSummary]] = {}
        self._reading: Future[MatchSummary] | None = None
        self._page = 0
        self._copy = CopyButton("folder path")

    def __call__(self, context: AppContext) -> None:
        ui, canvas = context.ui, context.canvas
        inside = ui.sheet("Replays", 1140, 640)
        if not self._library.done():
            return
        paths, client_bytes = self._library.result()
        pages = max(1, -(-len(paths) // ROWS))
        canvas.text(
            f"Page {self._page + 1} of {pages}", inside.right, inside.y - 36, 15, MUTED, RIGHT
        )
        note = self._draw_list(context, inside, paths[self._page * ROWS :][:ROWS])
        foot = inside.foot(150)
        turn = _PAGE_KEYS.get(ui.key, 0) + pages * ((ui.key == "END") - (ui.key == "HOME"))
        _choose_limit(context, Box(inside.x, foot.y - 52, inside.width, 40), client_bytes)
        canvas.text(fitted(canvas, note, 14, inside.width), inside.x, foot.y - 70, 14, ACCENT)
        self._copy.draw(context, foot._replace(x=inside.x, width=240), _folder())
        if pages > 1:
            turn -= ui.button("Newer", foot.column(-2))
            turn += ui.button("Older", foot.column(-1))
        self._page = min(max(self._page + turn, 0), pages - 1)
        if ui.button("Back", foot):
            context.back()

    def _draw_list(self, context: AppContext, inside: Box, paths: list[Path]) -> str:
        """Returns a note on the row that has the focus."""
        ui, canvas, note = context.ui, context.canvas, ""
        if not paths:
            canvas.text(_EMPTY, inside.x, inside.y + 22, 16, MUTED)
            return note
        for heading, x in _COLUMNS.items():
            canvas.title(heading, inside.x + x, inside.y, 9, MUTED)
        canvas.title("Length", inside.right - 14, inside.y, 9, MUTED, RIGHT)
        for index, path in enumerate(paths):
            box = Box(inside.x, inside.y + 16, inside.width, 42).row(index, 5)
            is_chosen = ui.card(box)
            about = _draw_row(canvas, box, path, self._summary(path, context.settings.name))
            if ui.had_focus:
                note = about
                canvas.rect(box.x, box.y, 3, box.height, ACCENT)
            if is_chosen:
                self._watch(path)
        return note

    def _summary(self, path: Path, own_name: str) -> Future[MatchSummary] | None:
        """None until it has been read. Several threads at once would starve the window's."""
        if path not in self._summaries and (self._reading is None or self._reading.done()):
            self._reading = self._summaries[path] = in_background(
                partial(summarise, path, own_name)
            )
        summary = self._summaries.get(path)
        return summary if summary and summary.done() else None


def _folder() -> str:
    return str(client_recordings_folder())


def _choose_limit(context: AppContext, row: Box, used_bytes: int) -> None:
    settings = context.settings
    limits = sorted({*_LIMITS_GB, settings.replay_limit_gb})
    label = f"Space for my matches on other servers: {used_bytes / 1e9:.2f} GB used"
    options = {limit: f"{limit:g} GB" if limit else "Off" for limit in limits}
    settings.replay_limit_gb = context.ui.choice(label, row, settings.replay_limit_gb, options)


def _draw_row(canvas: Canvas, box: Box, path: Path, read: Future[MatchSummary] | None) -> str:
    """Returns the file's name, and what is wrong with it."""

    def cell(text: str, start: float, end: float, colour: Colour) -> None:
        text = fitted(canvas, text, 16, end - start - 14)
        canvas.text(text, box.x + start, box.middle_y, 16, colour)

    if read is None:
        return path.name
    if isinstance(error := read.exception(), UnreadableRecordingError):
        cell(path.name, _COLUMNS["Date"], _COLUMNS["Mode"], MUTED)
        cell(f"Cannot be played: {error.reason}", _COLUMNS["Mode"], box.width, DANGER)
        return f"{path.name}: {error.reason}"
    match = read.result()
    date = time.strftime("%Y-%m-%d  %H:%M", time.localtime(match.started_at))
    outcome = GOOD if match.lead > 0 else DANGER if match.lead else WHITE
    server = match.server if match.by_client else f"Hosted: {match.server}"
    texts = date, match.map_name, match.mode, server, match.result
    starts = [*_COLUMNS.values(), _LAST_COLUMN_END]
    for index, colour in enumerate((WHITE, WHITE, MUTED, MUTED, outcome)):
        cell(texts[index], starts[index], starts[index + 1], colour)
    length = format_timestamp(match.length_s) + " !" * bool(match.defect)
    canvas.text(length, box.right - 14, box.middle_y, 16, ACCENT if match.defect else WHITE, RIGHT)
    return f"{path.name}: {match.defect}" if match.defect else path.name
