"""Between a match's end and its scoreboard: the result, then a replay of the deciding moment."""

from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from jetfall.client.recording.deciding_moment import LEAD_S, TAIL_S, Moment
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.background import in_background
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext
from jetfall.client.view.controls import Controls
from jetfall.client.view.event_effects import EventEffects
from jetfall.client.view.hud.feed import Feed, ribbon
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.hud.prompts import draw_hints
from jetfall.client.view.hud.scoreboard import draw_rating, draw_result
from jetfall.client.view.palette import ACCENT, INK, MUTED
from jetfall.client.view.sound.movement import loop_gains
from jetfall.client.view.ui.canvas import LEFT, MIDDLE, RIGHT, Canvas
from jetfall.client.view.viewmodel import Viewmodel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind, Phase

if TYPE_CHECKING:
    from jetfall.client.sources.playback import Playback

_RESULT_S = 1.3
_LEAST_SCOREBOARD_S = 3.0
_UNSKIPPABLE_S = 0.4  # a key that was meant for the match is no wish to skip
_BAR_HEIGHT = 64
_LOOK_UP = 0.1  # from a chase camera's usual pitch, since the top bar hides some of the way ahead


def _make_clip(moment: Moment, scoring_event: int | None) -> "Playback | None":
    from jetfall.client.recording.clip import clip_of  # no join needs it

    return clip_of(moment, scoring_event)


class MatchEnd:
    def __init__(self, context: AppContext) -> None:
        self.replay: MomentReplay | None = None  # while it plays
        self._context = context
        self._phase = NOBODY
        self._ended_at: float | None = None  # until the replay or the scoreboard begins
        self._moment: Moment | None = None
        self._clip: Future[Playback | None] | None = None

    @property
    def shows_result(self) -> bool:
        return self._ended_at is not None

    @property
    def may_be_skipped(self) -> bool:
        return self.replay is not None and self.replay.playback.time_s > _UNSKIPPABLE_S

    def update(self, view: MatchView, now: float) -> None:
        """The replay is left out if the scoreboard would have too little time after it."""
        scene, was_playing = view.scene, self._phase == Phase.PLAYING
        self._phase = scene.standing.phase
        left_s = (scene.standing.phase_end_tick - scene.tick) * TICK_S
        if self._phase != Phase.OVER or (self.replay and self.replay.playback.has_ended):
            self.skip()
        elif was_playing or self.shows_result:
            self._ended_at = now if was_playing else self._ended_at
            if left_s < LEAD_S + TAIL_S + _LEAST_SCOREBOARD_S:
                self.skip()
            else:
                self._await_clip(view, now)

    def skip(self) -> None:
        self.replay = self._ended_at = self._clip = None

    def draw_result(self, canvas: Canvas, view: MatchView) -> None:
        ribbon(canvas, 220, 76)
        draw_result(canvas, view, canvas.width / 2, 258, 32, MIDDLE)

    def _await_clip(self, view: MatchView, now: float) -> None:
        moment = view.deciding_moment
        if moment is not self._moment:  # the last score may be sampled after the end is seen
            self._moment, self._clip = moment, None
        if moment and moment.is_complete and not self._clip:
            self._clip = in_background(
                partial(_make_clip, moment, hud_of(view.scene).scoring_event)
            )
        is_coming = not self._clip.done() if self._clip else moment is not None
        if self._ended_at is not None and now - self._ended_at >= _RESULT_S and not is_coming:
            playback = self._clip.result() if self._clip else None
            self.skip()
            self.replay = MomentReplay(self._context, playback) if playback else None


class MomentReplay:
    """It has a camera and effects of its own, so the live match's are as they were afterwards."""

    def __init__(self, context: AppContext, playback: "Playback") -> None:
        self._context, self.playback = context, playback
        self._controls, self._camera_controller = Controls(), CameraController()
        self._controls.pitch = _LOOK_UP
        self._camera_controller.followed = playback.seat
        self._camera_controller.follows_course = (
            hud_of(playback.scene).scoring_event != EventKind.KILL
        )
        self._feed = Feed()
        self._event_effects = EventEffects(
            context.renderer.instances.effects,
            context.mixer,
            self._camera_controller.camera,
            Viewmodel(),
            self._feed,
        )

    def draw(self, live: MatchView, stars: int | None, elapsed_s: float) -> None:
        """`stars` is as for the scoreboard, since the time to rate a match is short."""
        context, playback, camera = self._context, self.playback, self._camera_controller.camera
        scene, size = playback.advance(elapsed_s), context.window.size
        view = live._replace(scene=scene, roster=playback.roster, scores=playback.scores)
        self._camera_controller.update(view, self._controls, context.lens, elapsed_s)
        self._event_effects.update(view, NOBODY)
        context.renderer.instances.viewer = NOBODY
        context.renderer.draw(scene, view.arena, camera, size, elapsed_s)
        context.mixer.set_loops(loop_gains(scene, camera, False))
        if not context.pages:
            self._draw_bars(context.canvas, view, live, stars)

    def _draw_bars(
        self, canvas: Canvas, view: MatchView, live: MatchView, stars: int | None
    ) -> None:
        playback, top, bottom = self.playback, _BAR_HEIGHT / 2, canvas.height - _BAR_HEIGHT / 2
        for y in (0, canvas.height - _BAR_HEIGHT):
            canvas.rect(0, y, canvas.width, _BAR_HEIGHT, INK)
        canvas.rect(
            0, _BAR_HEIGHT - 3, canvas.width * playback.time_s / playback.length_s, 3, ACCENT
        )
        width = canvas.title(hud_of(view.scene).deciding_title, 36, top, 20, ACCENT)
        name, colour = player_label(view, playback.seat)
        canvas.text(name, 60 + width, top, 22, colour)
        draw_result(canvas, live, canvas.width - 36, top, 20, RIGHT)
        canvas.title("Replay", 36, bottom, 12, MUTED, LEFT)
        draw_hints(canvas, [(self._context.label_for("jump"), "Skip")], bottom)
        if stars is not None:
            draw_rating(canvas, stars, canvas.width - 220, bottom)
