"""The replay's bar: time, speed, the timeline's marks, and the buttons that Escape brings up."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from jetfall.client.sources.playback import BOOKMARK_LEAD_S, Playback
from jetfall.client.sources.timeline import Ticks, Timeline
from jetfall.client.view.hud.prompts import draw_hints
from jetfall.client.view.palette import (
    ACCENT,
    DANGER,
    GOOD,
    MUTED,
    PANEL,
    SHEET,
    TEAM_COLOURS,
    WELL,
    WHITE,
    Colour,
    faded,
)
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import MIDDLE, RIGHT, Canvas, Painter, Values
from jetfall.client.view.ui.widgets import Box, Ui, fitted
from jetfall.shared.recording.timestamps import format_timestamp

HEIGHT = 22
_LEFT_WIDTH, _RIGHT_WIDTH = 190, 290
_BUTTON = (116, 34)
_BUTTON_GAP = 8
_NOTE_LINGERS_S = 3.0
_NOTE_WIDTH = 760
_FIRST_HINTS_S = 15.0
_KEYS = (
    ("SPACE", "Pause"),
    ("LEFT RIGHT", "Seek"),
    ("UP DOWN", "Speed"),
    ("Z X", "Kills and captures"),
    ("Q E", "Player"),
    ("V", "Camera"),
    ("F", "Carrier"),
)
_OWN_KEYS = (("R", "Your view"),)
_BOOKMARK_KEYS = (("B N", "Bookmarks"),)


class ReplayBar:
    def __init__(self, playback: Playback, timeline: Timeline, label: Callable[[str], str]) -> None:
        self._playback, self._timeline, self._label = playback, timeline, label
        self._marks = lru_cache(maxsize=1)(self._lay_out_marks)
        self._segments = playback.recording.segments()
        self._shown_s = 0.0
        self._is_dragged = False

    def draw(self, canvas: Canvas, view_name: str, shows_keys: bool, elapsed_s: float) -> None:
        playback, track = self._playback, _track(canvas)
        self._shown_s += elapsed_s
        canvas.rect(0, track.y, canvas.width, HEIGHT, SHEET)
        times = f"{format_timestamp(playback.time_s)} / {format_timestamp(playback.length_s)}"
        canvas.text(times, 14, track.middle_y, 14)
        canvas.text(self._pace(), track.x - 16, track.middle_y, 14, ACCENT, RIGHT)
        label = (
            view_name if playback.variant is None else f"{view_name}, variant {playback.variant}"
        )
        label = fitted(canvas, label, 14, _RIGHT_WIDTH - 28)
        canvas.text(label, canvas.width - 14, track.middle_y, 14, MUTED, RIGHT)
        self._draw_track(canvas, track)
        self._draw_note(canvas)
        if shows_keys and (playback.is_paused or self._shown_s < _FIRST_HINTS_S):
            useful = (
                _KEYS + _OWN_KEYS * bool(playback.own) + _BOOKMARK_KEYS * bool(playback.bookmarks)
            )
            hints = [
                (" ".join(map(self._label, keys.split())).strip(), text)
                for keys, text in (*useful, ("ESC", "Menu"))
            ]
            draw_hints(canvas, [hint for hint in hints if hint[0]], canvas.height - 124)

    def draw_buttons(self, ui: Ui, buttons: Mapping[str, Callable[[], None]]) -> None:
        canvas, track, (width, height) = ui.canvas, _track(ui.canvas), _BUTTON
        row_width = len(buttons) * (width + _BUTTON_GAP) - _BUTTON_GAP
        first = Box((canvas.width - row_width) / 2, track.y - height - 10, width, height)
        canvas.rect(0, first.y - 10, canvas.width, height + 20, PANEL)
        for index, (label, act) in enumerate(buttons.items()):
            if ui.button(label, first.column(index, _BUTTON_GAP), 11):
                act()
        x, y = ui.pointer
        is_grabbed = ui.key == "MOUSE_LEFT" and y >= track.y
        self._is_dragged = is_grabbed or (self._is_dragged and ui.is_pointer_down)
        if self._is_dragged:
            self._playback.seek_time((x - track.x) / track.width * self._playback.length_s)

    def _pace(self) -> str:
        playback = self._playback
        if playback.has_ended:
            return "Ended"
        return "Paused" if playback.is_paused else f"{playback.speed:g}x"

    def _draw_track(self, canvas: Canvas, track: Box) -> None:
        playback, y = self._playback, track.middle_y

        def x_of(tick: float) -> float:
            share = playback.time_of(tick) / max(playback.length_s, 1e-3)
            return track.x + track.width * min(1.0, max(0.0, share))

        now = x_of(playback.tick)
        for left, right in (map(x_of, segment) for segment in self._segments):
            canvas.rect(left, y - 2, right - left, 4, faded(WELL, 3.0))
            canvas.rect(left, y - 2, min(now, right) - left, 4, WHITE)
        for stamps in self._marks(playback.seat, track):
            canvas.stamps(*stamps)
        for mark in playback.bookmarks:
            canvas.rect(x_of(mark.tick) - 1.5, y - 8, 3, 16, ACCENT)
        canvas.rect(now - 3, y - 7, 6, 14, WHITE)

    def _lay_out_marks(self, seat: int, track: Box) -> list[tuple[Painter, Values, float, Colour]]:
        """The player's kills over the line and deaths under it, and a flag for each capture."""
        playback, timeline = self._playback, self._timeline

        def places(ticks: Ticks, down: float) -> Values:
            seconds = (ticks - playback.recording.first_tick) * playback.recording.header.tick_s
            across = np.unique(np.rint(seconds / max(playback.length_s, 1e-3) * track.width))
            return np.column_stack([track.x + across, np.full(len(across), track.middle_y + down)])

        return [
            (icons.ARROW, places(timeline.kills_by(seat), -6), 13, GOOD),
            (icons.CROSS, places(timeline.deaths_of(seat), 6), 11, DANGER),
            *(
                (icons.FLAG, places(timeline.captures_by(team), -1), 19, colour)
                for team, colour in enumerate(TEAM_COLOURS)
            ),
        ]

    def _draw_note(self, canvas: Canvas) -> None:
        """The nearest bookmark's, from a little before it until a little after."""
        playback, x, y = self._playback, canvas.width / 2, 150
        mark = min(playback.bookmarks, key=lambda m: abs(m.tick - playback.tick), default=None)
        if mark is None:
            return
        due_s = playback.time_of(mark.tick) - playback.time_s
        if -_NOTE_LINGERS_S < due_s <= BOOKMARK_LEAD_S + 0.1:
            text = f"{mark.name}: {mark.text or 'that felt wrong'}"
            canvas.band(x, y - 16, _NOTE_WIDTH * 0.7, 58, PANEL)
            heading = f"Bookmark in {int(due_s) + 1}" if due_s > 0 else "Bookmark"
            canvas.title(heading, x, y, 11, ACCENT, MIDDLE)
            canvas.text(fitted(canvas, text, 18, _NOTE_WIDTH), x, y + 23, 18, WHITE, MIDDLE)


def _track(canvas: Canvas) -> Box:
    width = canvas.width - _LEFT_WIDTH - _RIGHT_WIDTH
    return Box(_LEFT_WIDTH, canvas.height - HEIGHT, width, HEIGHT)
