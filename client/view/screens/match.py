"""The match: takes input, advances a source, and draws the world with the HUD over it."""

import math
from collections.abc import Callable
from functools import partial

from jetfall.client.actions import ACTIONS
from jetfall.client.core.scene import Scene
from jetfall.client.source import MatchSource, Showing
from jetfall.client.view.controls import Controls
from jetfall.client.view.director import Director, eased
from jetfall.client.view.hand import Hand
from jetfall.client.view.hud import prompts
from jetfall.client.view.hud.gauges import draw_gauges, draw_scope
from jetfall.client.view.hud.markers import draw_markers
from jetfall.client.view.hud.minimap import Minimap
from jetfall.client.view.hud.net_graph import NetGraph
from jetfall.client.view.hud.netcode_view import NetcodeView
from jetfall.client.view.hud.news import News
from jetfall.client.view.hud.scoreboard import draw_scoreboard
from jetfall.client.view.hud.sketch import Sketch
from jetfall.client.view.hud.standing import draw_standing
from jetfall.client.view.reactions import Reactions
from jetfall.client.view.screens.bot_watch import BotWatch
from jetfall.client.view.screens.dialogs import LinePrompt
from jetfall.client.view.screens.feedback import Feedback
from jetfall.client.view.screens.leading import Leading, may_lead
from jetfall.client.view.screens.loadout import LoadoutPage
from jetfall.client.view.screens.opening import clear_screen, draw_waiting
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.screens.pause import pause_page
from jetfall.client.view.shell import Page, Shell
from jetfall.client.view.window import Happened
from jetfall.shared.sim.angles import RADIANS_PER_STEP
from jetfall.shared.sim.codes import NOBODY, WEAPONS, Phase
from jetfall.shared.wire.messages import AskRating, Chat, ChooseLoadout, Insight, Say, TeamReport

Overlay = Callable[[Sketch, Showing], None]
_HINTS_S = 12.0
_SCOPED_ZOOM = 1.8
_FULL_WIND_SPEED = 80.0


class MatchScreen:
    """Tools add to `actions` (see `ACTIONS`), `extra_keys` (by key name) and `overlays`."""

    def __init__(self, shell: Shell, source: MatchSource, leave: Callable[[], None]) -> None:
        self.shell, self.source = shell, source
        self.showing: Showing | None = None  # None while there is nothing to draw
        self.controls, self.director, self.news = Controls(), Director(), News()
        self.net_graph, self.netcode_view = NetGraph(), NetcodeView()
        self.feedback = Feedback(shell, source, self.news)
        self.leading = Leading(shell, source, self.director, self.news)
        self.bot_watch = BotWatch(source, self.director)
        self.has_started, self.shows_standing = False, True
        self.on_first_sight: Callable[[], None] = lambda: None
        self.overlays: list[Overlay] = [self.leading.draw]
        self.extra_keys: dict[str, Callable[[], None]] = {}
        self.actions = self._actions()
        self._leave, self._hand = leave, Hand()
        camera = self.director.camera
        self._sketch = Sketch(shell.canvas, camera)
        effects = shell.renderer.cast.effects
        self._reactions = Reactions(effects, shell.mixer, camera, self._hand, self.news)
        self._minimap: Minimap | None = None
        self._scene: Scene | None = None
        self._life = self._tick = -1
        self._has_keys = False
        self._frame_s, self._played_s = 1 / 60, 0.0
        source.send(ChooseLoadout(shell.settings.frame, shell.settings.weapons))

    def open(self, page: Page) -> None:
        self.shell.open(page)
        self._share_keys()

    def close(self) -> None:
        self.source.close()

    def handle(self, event: Happened) -> None:
        is_escape = event[:2] == ("press", "ESCAPE")
        self._share_keys()
        if event.kind == "blur":
            self.controls.release_all()
        if event.kind == "move":
            self.controls.look(event.right, event.up, self.shell.settings, self.director.zoom)
        elif event.kind == "release":
            self.controls.held.discard(self._action_of(event.text))
        elif self.showing is None:
            if is_escape:
                self._leave()
        elif event.kind == "blur" or (is_escape and not self.leading.close_orders()):
            self.open(partial(pause_page, self._menu(self.showing)))
        elif event.kind == "scroll" and event.up:
            self.controls.cycle_weapon(self.showing.scene.own.arms, -1 if event.up > 0 else 1)
        elif event.kind == "press" and not is_escape:
            self._press(event.text, self.showing)

    def draw(self, now: float, elapsed_s: float) -> None:
        self.news.now = now
        self._share_keys()
        order = self.controls.read()
        order.muzzle = self.director.camera.eye  # a spectator is sent detail near it
        showing = self.source.advance(order, now)
        self._take_messages(showing)
        is_ready = showing is not None and self.shell.can_draw(showing.game_map)
        self.showing = showing if is_ready else None
        if showing:
            self._keep_up_with(showing.scene)
            self.leading.keep_up(showing, now)
            self.bot_watch.keep_up(showing)
        if self.showing:
            self._draw_world(self.showing, elapsed_s)
            self._draw_hud(self.showing, now)
            self.shell.status = self.showing.notice
        else:
            self.shell.mixer.set_loops()
            status = f"Building {showing.game_map.name}" if showing else self.source.status
            if self.shell.pages:
                clear_screen()
                self.shell.status = status
            else:
                draw_waiting(self.shell.canvas, status, 2 if showing else 1, now)

    def _share_keys(self) -> None:
        """A page takes the keys, as does a wait. Those that are down afterwards count at once."""
        had_keys, self._has_keys = self._has_keys, bool(self.showing) and not self.shell.pages
        if had_keys and not self._has_keys:
            self.controls.suspend()
        elif self._has_keys and not had_keys:
            self.controls.resume(map(self._action_of, self.shell.keys_down))

    def _actions(self) -> dict[str, Callable[[Showing], None]]:
        def choose_slot(slot: int, showing: Showing) -> None:
            self.controls.choose_slot(showing.scene.own.arms, slot)

        def chat(label: str, team_only: bool, _: Showing) -> None:
            self.open(LinePrompt(label, lambda text: self.source.send(Say(text, team_only))))

        def toggle(view: NetGraph | NetcodeView, _: Showing) -> None:
            view.is_shown ^= True

        return {
            **{f"weapon_{slot + 1}": partial(choose_slot, slot) for slot in range(WEAPONS)},
            "last_weapon": lambda _: self.controls.choose_last_weapon(),
            "chat": partial(chat, "All", False),
            "team_chat": partial(chat, "Team", True),
            "loadout": lambda _: self._open_loadout_page(),
            "team": self._open_team_page,
            "ping": self.leading.ping,
            "orders": self.leading.toggle_orders,
            "autopilot": self.leading.toggle_autopilot,
            "bot_view": self.bot_watch.toggle,
            "bookmark": self.feedback.bookmark,
            "note": lambda showing: self.open(self.feedback.note_prompt(showing)),
            "net_graph": partial(toggle, self.net_graph),
            "debug_view": partial(toggle, self.netcode_view),
        }

    def _menu(self, showing: Showing) -> dict[str, Callable[[], None]]:
        wingmen = {"Wingmen": partial(self._open_team_page, showing)} if may_lead(showing) else {}
        return {
            "Resume": self.shell.back,
            "Team and loadout": self._open_loadout_page,
            **wingmen,
            "Settings": partial(self.open, options_page),
            "Leave match": self._leave,
            "Quit game": self.shell.quit,
        }

    def _open_loadout_page(self) -> None:
        self.open(LoadoutPage(self.source, lambda: self.showing))

    def _open_team_page(self, showing: Showing) -> None:
        if may_lead(showing):
            self.open(self.leading.page)

    def _action_of(self, key: str) -> str:
        return next((name for name in ACTIONS if self.shell.settings.key_for(name) == key), "")

    def _press(self, key: str, showing: Showing) -> None:
        action = self._action_of(key)
        if self.feedback.take_rating(key) or self.leading.intercept(action, showing):
            return
        if key in self.extra_keys:
            self.extra_keys[key]()
        elif action in self.actions:
            self.actions[action](showing)
        elif showing.scene.seat == NOBODY and action == "fire":
            self.director.follow_next(showing.scene, 1)
        elif showing.scene.seat == NOBODY and action == "jump":
            self.director.toggle_free(self.controls)
        else:
            self.controls.press(action)

    def _take_messages(self, showing: Showing | None) -> None:
        for message in self.source.take_messages():
            if isinstance(message, Chat):
                self.news.note_chat(message, showing)
                self.shell.mixer.play("chat")
            elif isinstance(message, AskRating):
                self.feedback.ask_for_rating()
            elif isinstance(message, TeamReport):
                self.leading.take_report(message)
            elif isinstance(message, Insight):
                self.bot_watch.insight = message

    def _keep_up_with(self, scene: Scene) -> None:
        controls, own = self.controls, scene.own
        if scene is not self._scene:  # a new match, a new seat or a new connection
            self._scene, self._life = scene, -1
            controls.yaw = controls.pitch = 0.0
            self.leading.start_afresh()
            self.bot_watch.start_afresh()
        if int(scene.own_tick) != self._tick or scene.seat == NOBODY:
            self._tick = int(scene.own_tick)
            controls.note_tick()
        if own.alive and own.life != self._life:
            self._life = own.life
            controls.yaw, controls.pitch = own.spawn_yaw * RADIANS_PER_STEP, 0.0
            controls.input.weapon = own.arms.weapon
        controls.keep_to_carried(own.arms)
        self.feedback.note_phase(scene.standing.phase)
        if not self.has_started:
            self.has_started = True
            self.on_first_sight()

    def _draw_world(self, showing: Showing, elapsed_s: float) -> None:
        shell, scene, cast = self.shell, showing.scene, self.shell.renderer.cast
        is_alive, size = scene.seat != NOBODY and scene.own.alive, shell.window.size
        lens = shell.settings.field_of_view, size[0] / size[1]
        self.director.film(showing, self.controls, lens, elapsed_s)
        self.netcode_view.note(self._reactions.react(showing), scene)
        self.net_graph.note(showing.link)
        own_row = showing.roster.get(scene.seat)
        cast.viewer, cast.has_markers = NOBODY if scene.rides else scene.seat, True
        cast.team = own_row.team if own_row else NOBODY
        shows_hand = is_alive and not scene.rides and self.director.zoom < _SCOPED_ZOOM
        held = self._hand.hold(scene, self.controls, elapsed_s) if shows_hand else None
        shell.renderer.draw(scene, showing.arena, self.director.camera, size, elapsed_s, held)
        body = scene.own.body
        rush = min(1.0, math.hypot(*body.velocity) / _FULL_WIND_SPEED) * is_alive
        is_gliding = body.grounded and "jump" in self.controls.held
        shell.mixer.set_loops(
            jet=is_alive and body.jetting, wind=rush, glide=rush**0.5 * is_gliding
        )
        self._frame_s = eased(self._frame_s, elapsed_s, elapsed_s, 0.5)
        self._played_s += elapsed_s

    def _draw_hud(self, showing: Showing, now: float) -> None:
        shell, canvas, camera = self.shell, self.shell.canvas, self.director.camera
        is_typing = bool(shell.pages) and isinstance(shell.pages[-1], LinePrompt)
        if shell.pages and not is_typing:
            return
        if "scores" in self.controls.held or showing.scene.standing.phase == Phase.OVER:
            draw_scoreboard(canvas, showing, self.feedback.stars)
            self.news.draw_chat(canvas, is_typing)
            return
        if self._minimap is None or self._minimap.game_map is not showing.game_map:
            self._minimap = Minimap(showing.game_map)
        if self.director.zoom > _SCOPED_ZOOM:
            draw_scope(canvas, self.director.zoom)
        self.bot_watch.draw(self._sketch, showing)
        draw_markers(canvas, showing, camera, shell.renderer.cast)
        self._minimap.draw(canvas, showing.scene, camera)
        if self.shows_standing:
            draw_standing(canvas, showing, now)
        self._draw_own_state(showing)
        self.news.draw(canvas, camera, is_typing)
        if showing.notice and not is_typing:
            prompts.draw_notice(canvas, showing.notice)
        if self.netcode_view.is_shown:
            self.netcode_view.draw(self._sketch, showing.scene)
        if self.net_graph.is_shown:
            self.net_graph.draw(canvas, 1 / self._frame_s)
        for overlay in self.overlays:
            overlay(self._sketch, showing)

    def _draw_own_state(self, showing: Showing) -> None:
        canvas, scene = self.shell.canvas, showing.scene
        if scene.seat == NOBODY:
            prompts.draw_spectating(canvas, showing, self.director)
        elif scene.own.alive:
            if scene.rides:
                self.controls.input.weapon = scene.own.arms.weapon
            draw_gauges(canvas, scene, self.controls.input.weapon)
        else:
            prompts.draw_death(canvas, showing, self.news.killer)
        is_new = self._played_s < _HINTS_S and self.shows_standing
        prompts.draw_useful_keys(canvas, scene, self.shell.label_for, is_new)
