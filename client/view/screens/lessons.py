"""The practice course's instructions, over the match screen."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jetfall.client.actions import ACTIONS
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.markers import draw_marker
from jetfall.client.view.palette import ACCENT, GOOD, SHEET, WELL, WHITE, faded
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN
from jetfall.client.view.ui.widgets import Box
from jetfall.shared.compiled.kernel import prepare_entries

if TYPE_CHECKING:
    from jetfall.client.sources.practice import Practice

_RETRY_KEY = "R"


def open_practice(
    watch: Callable[[MatchSource], MatchScreen],
) -> tuple[Callable[[], MatchSource], Callable[[Any], None]]:
    """How to make the course, in the background, and how to enter it."""

    def make() -> MatchSource:
        from jetfall.client.sources.practice import Practice  # only it needs the whole simulation

        prepare_entries()
        return Practice()

    def enter(practice: "Practice") -> None:
        screen = watch(practice)
        screen.shows_score_bar = screen.is_live_match = False
        screen.extra_keys[_RETRY_KEY] = practice.retry
        screen.overlays.append(_Coach(screen, practice))

    return make, enter


class _Coach:
    def __init__(self, screen: MatchScreen, practice: "Practice") -> None:
        self._screen, self._practice, self._passed = screen, practice, 0

    def __call__(self, debug_draw: DebugDraw, view: MatchView) -> None:
        practice, context, canvas = self._practice, self._screen.context, debug_draw.canvas
        if practice.passed > self._passed:
            self._screen.feed.show_banner("Well done", colour=GOOD)
            context.mixer.play("success")
        self._passed, lesson = practice.passed, practice.lesson
        box = Box(canvas.width / 2 - 310, 20, 620, 98)
        canvas.rect(*box, faded(SHEET, 0.9))
        canvas.title(lesson.heading, box.x + 20, box.y + 26, 16, ACCENT)
        for index in range(practice.lesson_count):
            x = box.right - 20 - 30 * (practice.lesson_count - index)
            canvas.rect(
                x, box.y + 22, 26, 7, GOOD if index < practice.passed else faded(WELL, 2), LEAN
            )
        keys = {action: context.label_for(action) for action in ACTIONS}
        keys["retry"] = context.window.keyboard.label(_RETRY_KEY)
        context.ui.paragraph(
            lesson.instructions.format(**keys), Box(box.x + 20, box.y + 42, 580, 0), 15, WHITE
        )
        if lesson.goal:
            draw_marker(canvas, debug_draw.camera, lesson.goal, icons.STAR, ACCENT)
