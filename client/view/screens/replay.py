"""The match screen, over a recording: its keys, and its three cameras."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from jetfall.client.actions import key_label
from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.sources.playback import Playback
from jetfall.client.sources.player_view import PlayerViews
from jetfall.client.sources.replay import ReplaySource
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext
from jetfall.client.view.controls import Controls
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.spectator.player_view import draw_player_view
from jetfall.client.view.hud.spectator.replay_bar import ReplayBar
from jetfall.client.view.hud.spectator.spectating import draw_watched_player
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.screens.match_hud import MatchHud
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.window import WindowEvent
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP

SKIP_S = 5.0
_TENTHS = 10
_RESULT_S = 3.0
_BUTTONS = {  # of a gamepad, by the key that each stands for
    **{way: f"PAD_DPAD_{way}" for way in ("LEFT", "RIGHT", "UP", "DOWN")},
    **{"SPACE": "PAD_A", "V": "PAD_X", "F": "PAD_Y", "R": "PAD_B", "X": "PAD_RIGHTTRIGGER"},
    **{"Q": "PAD_LEFTSHOULDER", "E": "PAD_RIGHTSHOULDER"},
}


def open_replay(path: Path, own_name: str) -> ReplaySource:
    """It reads the whole file, so it belongs in the background."""
    with ExitStack() as on_failure:
        source = ReplaySource(on_failure.enter_context(Recording(path)), own_name=own_name)
        on_failure.pop_all()
    return source


class _ReplayCameraController(CameraController):
    """The camera moves in the viewer's time, however fast or slowly the match runs."""

    real_elapsed_s = 0.0

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback

    def update(
        self, view: MatchView, controls: Controls, lens: tuple[float, float], elapsed_s: float
    ) -> None:
        # After a seek, even a dead one is somewhere else.
        if self.followed in view.roster and self._playback.is_known(self.followed):
            self._subject = view.scene.figures[self.followed].position
        super().update(view, controls, lens, self.real_elapsed_s)


class _ReplayHud(MatchHud):
    """The replay's bar names its keys, and whom the camera follows."""

    shows_hints = False
    playback: Playback

    def _shows_result(self, scene: Scene) -> bool:
        left_s = (scene.standing.phase_end_tick - scene.tick) * TICK_S
        is_over = scene.standing.phase == Phase.OVER and not self.playback.has_ended
        return is_over and scene.tuning.match.intermission - left_s < _RESULT_S

    def _draw_spectating(self, view: MatchView) -> None:
        draw_watched_player(self._canvas, view.scene, self._camera_controller.viewer)

    def _draw_useful_keys(self, scene: Scene) -> None:
        """Those of a match do nothing here."""


class ReplayScreen(MatchScreen):
    camera_controller: _ReplayCameraController
    hud: _ReplayHud
    failure_heading, is_live_match, hud_class = "The replay cannot go on", False, _ReplayHud

    def __init__(self, context: AppContext, source: MatchSource, leave: Callable[[], None]) -> None:
        assert isinstance(source, ReplaySource)
        self.playback = playback = source.playback
        super().__init__(context, source, leave)
        self._source, self.hud.playback = source, playback
        self._cuts_seen, self._seat_seen = playback.cuts, playback.seat
        self.bar = ReplayBar(playback, source.timeline, self._label)
        self.shows_player_view = True
        self._fault: BadInputError | None = None
        self._player_views = PlayerViews(playback.recording, playback.bookmarks)
        self.hud.overlays.append(self._draw_player_view)
        self.actions = {}
        self.extra_keys = {
            "SPACE": self._toggle_pause,
            "LEFT": partial(playback.skip, -SKIP_S),
            "RIGHT": partial(playback.skip, SKIP_S),
            "DOWN": partial(playback.change_speed, -1),
            "UP": partial(playback.change_speed, 1),
            "COMMA": partial(self._step, -1),
            "PERIOD": partial(self._step, 1),
            "B": partial(self._bookmark, -1),
            "N": partial(self._bookmark, 1),
            "Z": partial(self._next_mark, -1),
            "X": partial(self._next_mark, 1),
            "V": self._next_camera,
            "F": self._toggle_carrier,
            "R": self._follow_own,
            "G": self._toggle_player_view,
            "Q": partial(self._next_player, -1),
            "E": partial(self._next_player, 1),
            "MOUSE_LEFT": partial(self._next_player, 1),
            **{f"_{n}": partial(self._seek_share, n / _TENTHS) for n in range(_TENTHS)},
        }
        self.extra_keys |= {button: self.extra_keys[key] for key, button in _BUTTONS.items()}

    def handle(self, event: WindowEvent) -> None:
        if self.view and (event.kind == "blur" or event[:2] == ("press", "ESCAPE")):
            self.open(self._page)
        else:
            with self._keeping_fault():
                super().handle(event)

    def draw(self, now: float, elapsed_s: float) -> None:
        if self._fault:
            raise self._fault
        self._source.is_held = self.view is None
        super().draw(now, elapsed_s)
        if self.view:
            is_covered = self.context.pages or self.hud.shows_scoreboard(self.view.scene)
            self.bar.draw(self.context.canvas, self._view_name(), not is_covered, elapsed_s)

    def _new_camera_controller(self) -> CameraController:
        return _ReplayCameraController(self.playback)

    def _page(self, context: AppContext) -> None:
        """With the pointer free, the bar can be dragged."""
        keys = self.extra_keys
        buttons = {
            "Play" if self._is_stopped else "Pause": keys["SPACE"],
            "Slower": keys["DOWN"],
            "Faster": keys["UP"],
            "Camera": keys["V"],
            "Player": keys["E"],
            "Carrier": keys["F"],
            "Next mark": keys["X"],
            "Bookmark": keys["N"],
            "Settings": lambda: context.open(options_page),
            "Leave": self._leave,
        }
        with self._keeping_fault():
            self.bar.draw_buttons(context.ui, buttons)

    @contextmanager
    def _keeping_fault(self) -> Iterator[None]:
        """A seek may meet a damaged block. The app expects a source to fail only in `draw`."""
        try:
            yield
        except BadInputError as error:
            self._fault = error

    @property
    def _is_stopped(self) -> bool:
        return self.playback.is_paused or self.playback.has_ended

    def _label(self, key: str) -> str:
        """Empty for a key that has no button, while a gamepad is in use."""
        if not self.context.gamepads.is_in_use:
            return self.context.window.keyboard.label(key)
        button = "PAD_START" if key == "ESC" else _BUTTONS.get(key)
        return key_label(button).removeprefix("D-PAD ") if button else ""

    def _view_name(self) -> str:
        if self.camera_controller.is_free:
            return "Free camera"
        playback, row = self.playback, self.playback.roster.get(self.playback.seat)
        name = row.name if row else "an empty seat"
        name += " (carrier view)" * self.camera_controller.follows_carrier
        if row and not playback.is_known(row.seat):
            return f"{name} is dead or out of sight"
        return f"As {name}" if playback.is_first_person else f"Behind {name}"

    def _toggle_pause(self) -> None:
        self.playback.is_paused = not self._is_stopped
        if self.playback.has_ended:
            self._seek_share(0.0)

    def _toggle_player_view(self) -> None:
        self.shows_player_view ^= True

    def _draw_player_view(self, debug_draw: DebugDraw, view: MatchView) -> None:
        playback = self.playback
        if self.shows_player_view and (seen := self._player_views.at(playback.seat, playback.tick)):
            draw_player_view(debug_draw, view, seen)

    def _step(self, ticks: int) -> None:
        self.playback.is_paused = True
        self.playback.skip(ticks * TICK_S)

    def _seek_share(self, share: float) -> None:
        self.playback.seek_time(share * self.playback.length_s)

    def _bookmark(self, step: int) -> None:
        self.playback.next_bookmark(step)
        self.camera_controller.is_free &= not self.playback.is_first_person
        self.camera_controller.follows_carrier = False

    def _next_mark(self, step: int) -> None:
        self.playback.next_mark(self._source.timeline, step)

    def _toggle_carrier(self) -> None:
        self.camera_controller.toggle_carrier(self.playback.scene, self.controls)
        self.playback.seat = self.camera_controller.followed

    def _follow_own(self) -> None:
        if own := self.playback.own:
            self.playback.seat, self.playback.is_first_person = own.seat, True
            self.camera_controller.keep_to_player(self.controls)

    def _next_player(self, step: int) -> None:
        self.playback.follow_next(step)
        self.camera_controller.keep_to_player(self.controls)

    def _next_camera(self) -> None:
        """Through the eyes, then from behind, then free."""
        playback, camera_controller = self.playback, self.camera_controller
        self.controls.release_all()
        if playback.is_first_person:
            playback.is_first_person = False
            self.controls.yaw = self.controls.pitch = 0.0
        else:
            playback.is_first_person = camera_controller.is_free
            camera_controller.toggle_free(self.controls)

    def _take_spectator_action(self, action: str, scene: Scene) -> bool:
        """A replay has keys of its own for them."""
        return False

    def _sync_with(self, scene: Scene) -> None:
        """In first person, the recorded player works the controls."""
        self.has_started, controls = True, self.controls
        self._forget_after_cut()
        controls.end_tick()
        if scene.seat == NOBODY:
            controls.held.discard("zoom")
        else:
            player, controls.input.weapon = scene.figures[scene.seat], scene.own.arms.weapon
            controls.yaw, controls.pitch = (
                RADIANS_PER_STEP * a for a in (player.yaw, player.pitch)
            )
            held = {"jump": scene.own.body.jump_held, "zoom": self.playback.is_zooming}
            controls.held = controls.held - held.keys() | {name for name in held if held[name]}

    def _forget_after_cut(self) -> None:
        """What was shown of another time, or of another player, is wrong now."""
        playback = self.playback
        if playback.cuts != self._cuts_seen:
            self.feed.clear()
            self.context.renderer.instances.effects.particle_count = 0
        if (playback.cuts, playback.seat) != (self._cuts_seen, self._seat_seen):
            self._cuts_seen, self._seat_seen = playback.cuts, playback.seat
            self.feed.clear_own()
            self._event_effects.reset_awards()

    def _draw_world(self, view: MatchView, elapsed_s: float) -> None:
        playback, camera_controller = self.playback, self.camera_controller
        camera_controller.real_elapsed_s = elapsed_s
        camera_controller.followed = playback.seat
        camera_controller.is_first_person = playback.is_first_person
        super()._draw_world(view, 0.0 if self._is_stopped else elapsed_s * playback.speed)
        if camera_controller.follows_carrier:
            playback.seat = camera_controller.followed
