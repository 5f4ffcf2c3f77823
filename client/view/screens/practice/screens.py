"""The match screen over a lesson, and over a capture run."""

import math
from collections.abc import Callable

from jetfall.client.core.scene import Scene
from jetfall.client.practice.best_runs import format_gap, format_time
from jetfall.client.practice.capture_run import CaptureRun
from jetfall.client.practice.lesson_match import LessonMatch
from jetfall.client.practice.lessons import LESSONS, Lesson
from jetfall.client.practice.seats import OTHER_SEAT, SEAT
from jetfall.client.practice.solo_match import SoloMatch
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.labels import draw_caption, draw_label
from jetfall.client.view.hud.markers import draw_marker, draw_pin
from jetfall.client.view.hud.prompts import draw_hints
from jetfall.client.view.palette import (
    ACCENT,
    DANGER,
    GOOD,
    MUTED,
    PANEL,
    SHEET,
    WELL,
    WHITE,
    Colour,
    faded,
)
from jetfall.client.view.screens.loadout import LoadoutPage
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.screens.match_hud import MatchHud
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, RIGHT
from jetfall.client.view.ui.widgets import Box, wrap
from jetfall.shared.sim.math.vectors import UP

_LESSON_WIDTH = 590
_GHOST_FAR_M = 45.0  # any nearer, it has a name tag
_SERVER_ACTIONS = ("chat", "team_chat", "bookmark", "note", "autopilot")
_LAST_PASSED = "That was the last lesson. Try a capture run, or a match against bots."


class _PracticeHud(MatchHud):
    shows_score_bar = shows_hints = False


class _PracticeScreen(MatchScreen):
    """The respawn key starts again at once, and a menu stops the clock."""

    is_live_match, hud_class = False, _PracticeHud

    def __init__(self, context: AppContext, source: MatchSource, leave: Callable[[], None]) -> None:
        super().__init__(context, source, leave)
        assert isinstance(source, SoloMatch)
        self._solo = source
        self.actions["respawn"] = lambda _: source.restart()
        self.actions |= dict.fromkeys(_SERVER_ACTIONS, self._refuse)
        source.roster[SEAT] = source.roster[SEAT]._replace(name=context.settings.name)
        self.hud.overlays.append(self._draw_practice)

    def draw(self, now: float, elapsed_s: float) -> None:
        self._solo.is_paused = bool(self.context.pages) or self.view is None
        super().draw(now, elapsed_s)

    def _menu(self, view: MatchView) -> dict[str, Callable[[], None]]:
        def restart() -> None:
            self._solo.restart()
            self.context.back()

        resume, *others = super()._menu(view).items()
        entries = (resume, ("Start again", restart), *others)
        names = {"Team and loadout": "Loadout", "Leave match": "Leave practice"}
        return {names.get(name, name): act for name, act in entries}

    def _refuse(self, view: MatchView) -> None:
        self.feed.show_banner("Not in practice", "That needs a match on a server")

    def _open_loadout_page(self) -> None:
        self.open(LoadoutPage(self.source, lambda: self.view, has_sides=False))

    def _draw_practice(self, debug_draw: DebugDraw, view: MatchView) -> None:
        raise NotImplementedError


class LessonScreen(_PracticeScreen):
    _solo: LessonMatch
    _passed_count = 0
    _attempt: Lesson | None = None

    def _sync_with(self, scene: Scene) -> None:
        super()._sync_with(scene)
        if self._attempt is not self._solo.lesson:
            self._attempt = self._solo.lesson
            self.controls.pitch = math.radians(self._attempt.start_pitch_degrees)

    def _draw_practice(self, debug_draw: DebugDraw, view: MatchView) -> None:
        match, context, canvas = self._solo, self.context, debug_draw.canvas
        self._note_passes()
        lesson, (state, colour) = match.lesson, self._state()
        names = {"tuning": view.scene.tuning, "lesson": lesson, **context.labels()}
        text = lesson.instructions.format(**names)
        lines = len(wrap(canvas, text, 15, _LESSON_WIDTH - 40))
        box = Box((canvas.width - _LESSON_WIDTH) / 2 + 8, 20, _LESSON_WIDTH, 76 + 21 * lines)
        self.feed.banner_top = box.y + box.height + 8
        canvas.rect(*box, faded(SHEET, 0.9))
        canvas.title(lesson.heading, box.x + 20, box.y + 24, 16, ACCENT)
        for index, name in enumerate(LESSONS, -len(LESSONS)):
            lit = GOOD if name in context.settings.lessons_passed else faded(WELL, 2)
            height = 13 if name == match.name else 7
            canvas.rect(box.right - 16 + 26 * index, box.y + 24 - height / 2, 22, height, lit, LEAN)
        context.ui.paragraph(text, Box(box.x + 20, box.y + 40, box.width - 40, 0), 15, WHITE)
        y = box.y + box.height - 20
        canvas.text(state.format(**names), box.x + 20, y, 15, colour)
        if not (lesson.is_passed or lesson.failure):
            canvas.text(f"{names['respawn']} starts again", box.right - 20, y, 13, MUTED, RIGHT)
            advice = lesson.advice.format(**names)
            draw_label(canvas, advice, canvas.width / 2, canvas.height / 2 + 72, 19, ACCENT)
            if lesson.goal:
                draw_marker(canvas, debug_draw.camera, lesson.goal, icons.STAR, ACCENT, 2)

    def _state(self) -> tuple[str, Colour]:
        lesson, coming = self._solo.lesson, self._solo.next_name
        if lesson.is_passed:
            return f"Well done. Next: {LESSONS[coming].heading}" if coming else _LAST_PASSED, GOOD
        return (lesson.failure, DANGER) if lesson.failure else (lesson.progress, ACCENT)

    def _note_passes(self) -> None:
        if fresh := self._solo.passed[self._passed_count :]:
            self._passed_count += len(fresh)
            settings = self.context.settings
            settings.lessons_passed = sorted({*settings.lessons_passed, *fresh})
            self.context.save()
            self.context.mixer.play("success")


class RunScreen(_PracticeScreen):
    _solo: CaptureRun

    def _draw_practice(self, debug_draw: DebugDraw, view: MatchView) -> None:
        run, canvas, x = self._solo, debug_draw.canvas, debug_draw.canvas.width / 2
        if run.problem:
            self.context.warn(run.problem)
        is_best = run.result is not None and run.result is run.best
        canvas.rect(x - 90, 20, 180, 46, PANEL, LEAN)
        canvas.title(format_time(run.ticks), x, 43, 24, GOOD if is_best else WHITE, MIDDLE)
        for index, (text, colour) in enumerate(self._lines(is_best)):
            draw_caption(canvas, text, 82 + 28 * index, colour)
        ghost = view.scene.figures[OTHER_SEAT]
        if ghost.shown and math.dist(ghost.position, view.scene.own.body.position) > _GHOST_FAR_M:
            draw_pin(debug_draw, ghost.position + UP * 2, icons.FRIEND, WHITE, run.ghost_name)
        if run.result or not run.ticks:
            label = self.context.label_for
            hints = [(label("respawn"), "Start again"), (label("loadout"), "Loadout")]
            draw_hints(canvas, hints, canvas.height - 114)

    def _lines(self, is_best: bool) -> list[tuple[str, Colour]]:
        run, ghost = self._solo, self._solo.ghost
        waiting = run.bot and (run.bot.failure or "A bot is setting a time")
        lines = [
            (f"{run.ghost_name}: {format_time(ghost.ticks)}" if ghost else waiting or "", WHITE)
        ]
        if not run.ticks:
            lines.append(("Bring their flag to yours. The clock starts when you move.", WHITE))
        elif run.result:
            gap = f": {format_gap(run.ticks - ghost.ticks)} the ghost" if ghost else ""
            lines.append((f"A new best{gap}", GOOD) if is_best else (f"Captured{gap}", WHITE))
        elif run.grab_tick is not None and ghost:
            behind = run.grab_tick - ghost.grab_tick
            lines.append(
                (f"At their flag: {format_gap(behind)} the ghost", ACCENT if behind > 0 else GOOD)
            )
        return lines
