"""The choice of a lesson, or of a map for a capture run."""

from collections.abc import Callable
from concurrent.futures import Future

from jetfall.client.practice.best_runs import Run, best_run_path, format_time, load_run
from jetfall.client.practice.lessons import LESSONS
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, DANGER, GOOD, MUTED, WHITE
from jetfall.client.view.screens.practice.opening import LessonChoice, PracticeChoice, RunChoice
from jetfall.client.view.ui.canvas import LEFT, RIGHT
from jetfall.client.view.ui.map_preview import draw_map_picture
from jetfall.client.view.ui.widgets import Box
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import BUILT_IN, load_map

_OTHER = "other"
_MAPS = {name: name for name in (*BUILT_IN, _OTHER)}
_LESSONS_WIDTH, _PICTURE_WIDTH = 300, 330
_MAX_SPEC_CHARS = 400
_RULES = (
    "Take their flag and bring it home, alone and against the clock. "
    "You race the ghost of your best run, or a bot's until you have one."
)


def _best_on(name: str) -> Run | None:
    return load_run(best_run_path(load_map(name), {}))


class PracticePage:
    def __init__(self, start: Callable[[PracticeChoice], None]) -> None:
        self._start, self._map, self._other = start, next(iter(_MAPS)), ""
        self._bests: dict[str, Future[Run | None]] = {}

    def __call__(self, context: AppContext) -> None:
        inside = context.ui.sheet("Practice", 1200, 580)
        self._draw_lessons(context, inside._replace(width=_LESSONS_WIDTH))
        left = _LESSONS_WIDTH + 48
        if context.pages:  # or a lesson has begun
            self._draw_run(context, inside._replace(x=inside.x + left, width=inside.width - left))

    def close(self) -> None:
        self._bests = {}

    def _draw_lessons(self, context: AppContext, box: Box) -> None:
        context.canvas.title("Lessons", box.x, box.y + 10, 13, ACCENT)
        for index, (name, lesson) in enumerate(LESSONS.items()):
            row = box._replace(y=box.y + 34, height=46).row(index, 8)
            if context.ui.button(lesson.heading, row._replace(width=row.width - 66), 12, LEFT):
                self._start(LessonChoice(name))
            if name in context.settings.lessons_passed:
                context.canvas.title("Passed", row.right, row.middle_y, 9, GOOD, RIGHT)

    def _draw_run(self, context: AppContext, box: Box) -> None:
        ui, canvas, is_entered = context.ui, context.canvas, False
        canvas.title("Capture run", box.x, box.y + 10, 13, ACCENT)
        row, foot = box._replace(y=box.y + 34, height=46), box.foot(200)
        self._map = ui.choice("Map", row, self._map, _MAPS, 0.85)
        below = row.row(1, 20)
        if self._map == _OTHER:
            hint = "random:7, or the path of a map file"
            self._other, is_entered = ui.field(
                "Name", row.row(1, 8), self._other, _MAX_SPEC_CHARS, hint, 0.85
            )
            ui.paragraph(_RULES, row.row(2, 14))
        else:
            draw_map_picture(canvas, self._map, below.x, below.y, _PICTURE_WIDTH)
            beside = Box(box.x + _PICTURE_WIDTH + 24, below.y, box.width - _PICTURE_WIDTH - 24, 0)
            ui.paragraph(_RULES, beside)
            self._draw_best(context, beside._replace(y=beside.y + 130))
        # A file manager's "Copy as path" adds quotes.
        spec = self._other.strip().strip('"') if self._map == _OTHER else self._map
        if (ui.button("Start the run", foot) or is_entered) and spec:
            self._start(RunChoice(spec, {}))
        elif ui.button("Back", foot.column(-1)):
            context.back()

    def _draw_best(self, context: AppContext, box: Box) -> None:
        if (name := self._map) not in self._bests:
            self._bests[name] = in_background(lambda: _best_on(name))
        context.canvas.title("Your best", box.x, box.y, 10, MUTED)
        try:
            if self._bests[name].done():
                best = self._bests[name].result()
                text = format_time(best.ticks) if best else "None yet"
                context.canvas.title(text, box.x, box.y + 32, 24, WHITE if best else MUTED)
        except BadInputError as error:
            context.ui.paragraph(f"Not loaded: {error}", box._replace(y=box.y + 14), 15, DANGER)
