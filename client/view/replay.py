"""The match screen, over a recording: its keys, and its three cameras."""

from collections.abc import Callable
from functools import partial

from jetfall.client.core.scene import Scene
from jetfall.client.replay_source import ReplaySource
from jetfall.client.source import MatchSource, Showing
from jetfall.client.view.controls import Controls
from jetfall.client.view.director import Director
from jetfall.client.view.hud import prompts
from jetfall.client.view.hud.gauges import draw_gauges
from jetfall.client.view.replay_bar import ReplayBar
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.shell import Shell
from jetfall.client.view.window import Happened
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import RADIANS_PER_STEP
from jetfall.shared.sim.codes import NOBODY

SKIP_S = 5.0
_TENTHS = 10


class _ReplayDirector(Director):
    """The camera moves in the viewer's time, however fast or slowly the match runs."""

    real_elapsed_s = 0.0

    def film(
        self, showing: Showing, controls: Controls, lens: tuple[float, float], elapsed_s: float
    ) -> None:
        if self.followed in showing.roster:  # after a seek, even a dead one is somewhere else
            self._subject = showing.scene.figures[self.followed].position
        super().film(showing, controls, lens, self.real_elapsed_s)


class ReplayScreen(MatchScreen):
    director: _ReplayDirector

    def __init__(self, shell: Shell, source: MatchSource, leave: Callable[[], None]) -> None:
        super().__init__(shell, source, shell.quit)
        assert isinstance(source, ReplaySource)
        self.playback = playback = source.playback
        self._source = source
        camera, self.director = self.director.camera, _ReplayDirector()
        self.director.camera = camera
        self.bar = ReplayBar(playback, shell.window.keyboard.label)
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
            "V": self._next_camera,
            "Q": partial(self._next_player, -1),
            "E": partial(self._next_player, 1),
            "MOUSE_LEFT": partial(self._next_player, 1),
            **{f"_{n}": partial(self._seek_share, n / _TENTHS) for n in range(_TENTHS)},
        }

    def handle(self, event: Happened) -> None:
        if self.showing and (event.kind == "blur" or event[:2] == ("press", "ESCAPE")):
            self.open(self._page)
        else:
            super().handle(event)

    def draw(self, now: float, elapsed_s: float) -> None:
        self._source.is_held = self.showing is None
        super().draw(now, elapsed_s)
        if self.showing:
            self.bar.draw(self.shell.canvas, self._view_name(), not self.shell.pages, elapsed_s)

    def _page(self, shell: Shell) -> None:
        """With the pointer free, the bar can be dragged."""
        keys = self.extra_keys
        buttons = {
            "Play" if self._is_still else "Pause": keys["SPACE"],
            "Slower": keys["DOWN"],
            "Faster": keys["UP"],
            "Camera": keys["V"],
            "Player": keys["E"],
            "Bookmark": keys["N"],
            "Settings": lambda: shell.open(options_page),
            "Quit": shell.quit,
        }
        self.bar.offer(shell.ui, buttons)

    @property
    def _is_still(self) -> bool:
        return self.playback.is_paused or self.playback.has_ended

    def _view_name(self) -> str:
        if self.director.is_free:
            return "Free camera"
        row = self.playback.roster.get(self.playback.seat)
        name = row.name if row else "an empty seat"
        return f"As {name}" if self.playback.is_first_person else f"Behind {name}"

    def _toggle_pause(self) -> None:
        self.playback.is_paused = not self._is_still
        if self.playback.has_ended:
            self._seek_share(0.0)

    def _step(self, ticks: int) -> None:
        self.playback.is_paused = True
        self.playback.skip(ticks * TICK_S)

    def _seek_share(self, share: float) -> None:
        self.playback.seek_time(share * self.playback.length_s)

    def _bookmark(self, step: int) -> None:
        self.playback.next_bookmark(step)
        self.director.is_free &= not self.playback.is_first_person

    def _next_player(self, step: int) -> None:
        self.playback.follow_next(step)
        if self.director.is_free:
            self.director.toggle_free(self.controls)

    def _next_camera(self) -> None:
        """Through the eyes, then from behind, then free."""
        playback, director = self.playback, self.director
        self.controls.release_all()
        if playback.is_first_person:
            playback.is_first_person = False
            self.controls.yaw = self.controls.pitch = 0.0
        else:
            playback.is_first_person = director.is_free
            director.toggle_free(self.controls)

    def _keep_up_with(self, scene: Scene) -> None:
        """In first person, the recorded player works the controls."""
        self.has_started, self.director.followed = True, self.playback.seat
        controls = self.controls
        controls.note_tick()
        if scene.seat != NOBODY:
            figure = scene.figures[scene.seat]
            controls.yaw, controls.pitch = (
                RADIANS_PER_STEP * a for a in (figure.yaw, figure.pitch)
            )
            held = {"jump": scene.own.body.jump_held, "zoom": self.playback.is_zooming}
            controls.held = controls.held - held.keys() | {name for name in held if held[name]}

    def _draw_world(self, showing: Showing, elapsed_s: float) -> None:
        self.director.real_elapsed_s = elapsed_s
        super()._draw_world(showing, 0.0 if self._is_still else elapsed_s * self.playback.speed)
        if self._is_still:
            self.shell.mixer.set_loops()

    def _draw_own_state(self, showing: Showing) -> None:
        canvas, scene = self.shell.canvas, showing.scene
        if scene.seat != NOBODY and scene.own.alive:
            draw_gauges(canvas, scene, scene.own.arms.weapon)
        elif scene.seat != NOBODY:
            prompts.draw_death(canvas, showing, self.news.killer)
