"""The match: routes input and messages, advances a source, and draws the world under its HUD."""

from collections.abc import Callable
from functools import partial

from jetfall.client.actions import CHOICE_BUTTONS, PRESET_COUNT
from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext, Page
from jetfall.client.view.controls import Controls
from jetfall.client.view.event_effects import EventEffects
from jetfall.client.view.hud.feed import Death, Feed
from jetfall.client.view.hud.labels import team_of
from jetfall.client.view.hud.net_graph import NetGraph
from jetfall.client.view.hud.netcode_view import NetcodeView
from jetfall.client.view.screens.bot_watch import BotWatch
from jetfall.client.view.screens.dialogs import LinePrompt
from jetfall.client.view.screens.feedback import Feedback
from jetfall.client.view.screens.loading import clear_screen, draw_waiting
from jetfall.client.view.screens.loadout import LoadoutPage, take_preset
from jetfall.client.view.screens.match_end import MatchEnd
from jetfall.client.view.screens.match_hud import MatchHud
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.screens.pause import pause_page
from jetfall.client.view.screens.plugin_ui import PluginUi
from jetfall.client.view.screens.team.calls import Calls
from jetfall.client.view.screens.team.quick_menu import QuickMenu
from jetfall.client.view.screens.team.squad_orders import SquadOrders, refusal_to_lead
from jetfall.client.view.sound.movement import loop_gains
from jetfall.client.view.sound.own_state import OwnStateSounds
from jetfall.client.view.viewmodel import Viewmodel
from jetfall.client.view.window import WindowEvent
from jetfall.client.view.world.renderer import ViewmodelPose
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.wire.messages import (
    AskRating,
    Chat,
    ChooseLoadout,
    Insight,
    Say,
    SpectatorCamera,
    TeamReport,
)

_REPORT_CAMERA_EVERY_S = 0.2


class MatchScreen:
    """Tools add to `actions` (see `ACTIONS`), `extra_keys` (by key name) and `hud.overlays`."""

    failure_heading = "Disconnected"  # over the cause, if its source fails in play
    is_live_match = True  # not a replay or practice
    hud_class = MatchHud

    def __init__(self, context: AppContext, source: MatchSource, leave: Callable[[], None]) -> None:
        self.context, self.source = context, source
        self.view: MatchView | None = None  # None while there is nothing to draw
        self.controls, self.feed = Controls(), Feed()
        self.camera_controller = self._new_camera_controller()
        self.feedback = Feedback(context, source, self.feed)
        self.quick_menu = menu = QuickMenu(self.feed)
        self.squad_orders = SquadOrders(context, source, self.camera_controller, self.feed, menu)
        self.calls = Calls(context, source, self.feed, menu, self.squad_orders)
        self.bot_watch = BotWatch(source, self.camera_controller)
        self.plugin_ui = PluginUi(context, source, self.feed, lambda: self.view)
        self.match_end = MatchEnd(context)
        self.hud = self.hud_class(
            context,
            self.controls,
            self.camera_controller,
            self.feed,
            self.feedback,
            self.plugin_ui,
            self.bot_watch,
            self.match_end,
        )
        self.hud.overlays.append(self.squad_orders.draw)
        self.has_started = False
        self.on_first_frame: Callable[[], None] = lambda: None
        self.extra_keys: dict[str, Callable[[], None]] = {}
        self.actions = self._actions()
        self._leave, self._viewmodel = leave, Viewmodel()
        camera, effects = self.camera_controller.camera, context.renderer.instances.effects
        self._event_effects = EventEffects(
            effects, context.mixer, camera, self._viewmodel, self.feed
        )
        self._own_sounds = OwnStateSounds(context.mixer)
        self._scene: Scene | None = None
        self._life = self._tick = -1
        self._camera_reported_at = 0.0
        self._has_keys = False
        source.send(ChooseLoadout(context.settings.frame, context.settings.weapons))

    @property
    def is_choosing(self) -> bool:
        """Whether a numbered menu is open."""
        return self.quick_menu.is_open

    def open(self, page: Page) -> None:
        self.context.open(page)
        self._share_keys()

    def close(self) -> None:
        self.source.close()

    def handle(self, event: WindowEvent) -> None:
        is_escape = event[:2] == ("press", "ESCAPE")
        self._share_keys()
        if event.kind == "blur":
            self.controls.release_all()
        if event.kind == "move":
            self.controls.look(
                event.right, event.up, self.context.settings, self.camera_controller.zoom
            )
        elif event.kind == "turn":
            self.controls.turn(
                event.right, event.up, self.context.settings, self.camera_controller.zoom
            )
        elif event.kind == "release":
            self.controls.release(self._action_of(event.text))
        elif self.view is None:
            if is_escape:
                self._leave()
        elif event.kind == "press" and self._skips_replay(event.text):
            self.match_end.skip()
        elif event.kind == "blur" or (is_escape and not self.quick_menu.close()):
            self.open(partial(pause_page, self._menu(self.view)))
        elif event.kind == "press" and not is_escape:
            self._press(event.text, self.view)

    def draw(self, now: float, elapsed_s: float) -> None:
        self.feed.now = now
        self._share_keys()
        view = self.source.advance(self.controls.read(), now)
        self._take_messages(view)
        is_ready = view is not None and self.context.can_draw(view.game_map)
        self.view = view if is_ready else None
        if view:
            self._sync_with(view.scene)
            self._report_camera(view.scene, now)
            self.squad_orders.update(view, now)
            self.bot_watch.update(view)
        if self.view:
            self._draw_match(self.view, now, elapsed_s)
        if not self.view:
            self.context.mixer.set_loops({})
            status = f"Building {view.game_map.name}" if view else self.source.status
            if self.context.pages:
                clear_screen()
                self.context.status = status
            else:
                draw_waiting(self.context.canvas, status, 2 if view else 1, now)

    def _new_camera_controller(self) -> CameraController:
        return CameraController()

    def _draw_match(self, view: MatchView, now: float, elapsed_s: float) -> None:
        context = self.context
        if self.is_live_match:
            self.hud.announcer.update(view)
            self.match_end.update(view, now)
        if replay := self.match_end.replay:
            self._event_effects.pass_over(view)
            replay.draw(view, self.feedback.stars, elapsed_s)
        else:
            self._draw_world(view, elapsed_s)
        if context.renderer.is_compiling:
            self.view = None
            return
        with context.canvas.scaled(context.settings.hud_size):
            if not replay:
                self.hud.draw(view, now)
            if self.is_choosing:  # also over the replay and the scoreboard, for a "good game"
                self.quick_menu.draw(context.canvas, context.label_for)
        context.status = view.notice or self.feed.server_line

    def _share_keys(self) -> None:
        """A page takes the keys, as does a wait. Those that are down afterwards count at once."""
        had_keys, self._has_keys = self._has_keys, bool(self.view) and not self.context.pages
        if had_keys and not self._has_keys:
            self.controls.suspend()
            self.quick_menu.close()
        elif self._has_keys and not had_keys:
            self.controls.resume(map(self._action_of, self.context.keys_down))

    def _actions(self) -> dict[str, Callable[[MatchView], None]]:
        def choose_slot(slot: int, view: MatchView) -> None:
            self.controls.choose_slot(view.scene.own.arms, slot)

        def cycle_weapon(step: int, view: MatchView) -> None:
            self.controls.cycle_weapon(view.scene.own.arms, step)

        def chat(label: str, team_only: bool, _: MatchView) -> None:
            self.open(LinePrompt(label, lambda text: self.source.send(Say(text, team_only))))

        def toggle(view: NetGraph | NetcodeView, _: MatchView) -> None:
            view.is_shown ^= True

        return {
            **{f"weapon_{slot + 1}": partial(choose_slot, slot) for slot in range(WEAPONS)},
            "next_weapon": partial(cycle_weapon, 1),
            "previous_weapon": partial(cycle_weapon, -1),
            "last_weapon": lambda _: self.controls.choose_last_weapon(),
            "chat": partial(chat, "All", False),
            "team_chat": partial(chat, "Team", True),
            "loadout": lambda _: self._open_loadout_page(),
            **{f"preset_{n + 1}": partial(self._take_preset, n) for n in range(PRESET_COUNT)},
            "team": self._open_team_page,
            "calls": self.calls.open_menu,
            "ping": self.calls.ping,
            "orders": self.squad_orders.open_orders,
            "respawn": self.hud.respawn_key.press,
            "autopilot": self.squad_orders.toggle_autopilot,
            "bot_view": self.bot_watch.toggle,
            "bookmark": self.feedback.bookmark,
            "note": lambda view: self.open(self.feedback.note_prompt(view)),
            "vote_yes": lambda _: self.plugin_ui.answer("yes"),
            "vote_no": lambda _: self.plugin_ui.answer("no"),
            "vote_menu": lambda _: self._open_vote_menu(),
            "net_graph": partial(toggle, self.hud.net_graph),
            "debug_view": partial(toggle, self.hud.netcode_view),
        }

    def _menu(self, view: MatchView) -> dict[str, Callable[[], None]]:
        wingmen = {} if refusal_to_lead(view) else {"Wingmen": partial(self._open_team_page, view)}
        mute = {"Mute": partial(self.open, self.calls.mute_page)} if view.link else {}
        votes = {"Call a vote": self._open_vote_menu} if self.plugin_ui.menus else {}
        return {
            "Resume": self.context.back,
            "Team and loadout": self._open_loadout_page,
            **wingmen,
            **votes,
            "Settings": partial(self.open, options_page),
            **mute,
            "Leave match": self._leave,
            "Quit game": self.context.quit,
        }

    def _open_loadout_page(self) -> None:
        self.open(LoadoutPage(self.source, lambda: self.view))

    def _take_preset(self, number: int, view: MatchView) -> None:
        settings = self.context.settings
        frame, weapons = take_preset(settings, number, view.scene.tuning)
        self.source.send(ChooseLoadout(settings.frame, settings.weapons))
        self.feed.show_banner(f"Next spawn or station: {frame}", weapons)

    def _open_vote_menu(self) -> None:
        if self.plugin_ui.menus:
            self.open(self.plugin_ui.menu_page())
        else:
            self.feed.show_banner("No votes here")

    def _open_team_page(self, view: MatchView) -> None:
        if refusal := refusal_to_lead(view):
            self.feed.show_banner("No wingmen", refusal)
        else:
            self.open(self.squad_orders.page)

    def _action_of(self, key: str) -> str:
        return self.context.settings.action_of(key)

    def _skips_replay(self, key: str) -> bool:
        is_skip = key == "ESCAPE" or self._action_of(key) in ("jump", "scores")
        return is_skip and self.match_end.may_be_skipped and not self.is_choosing

    def _press(self, key: str, view: MatchView) -> None:
        action = (self.is_choosing and CHOICE_BUTTONS.get(key)) or self._action_of(key)
        if self.quick_menu.take(action, view) or self.feedback.take_rating(key):
            return
        self.squad_orders.notice_key(action, view)
        if key in self.extra_keys:
            self.extra_keys[key]()
        elif action in self.actions:
            self.actions[action](view)
        elif not self._take_spectator_action(action, view.scene):
            self.controls.press(action)

    def _take_spectator_action(self, action: str, scene: Scene) -> bool:
        take = self.camera_controller.take_spectator_action
        return scene.seat == NOBODY and take(action, scene, self.controls)

    def _take_messages(self, view: MatchView | None) -> None:
        for message in self.source.take_messages():
            if isinstance(message, Chat):
                self.calls.hear(message, view)
            elif isinstance(message, AskRating):
                self.feedback.ask_for_rating()
            elif isinstance(message, TeamReport):
                self.squad_orders.take_report(message)
            elif isinstance(message, Insight):
                self.bot_watch.insight = message
            else:
                self.plugin_ui.take(message)

    def _report_camera(self, scene: Scene, now: float) -> None:
        if scene.seat == NOBODY and now - self._camera_reported_at >= _REPORT_CAMERA_EVERY_S:
            self._camera_reported_at = now
            self.source.send(SpectatorCamera(self.camera_controller.camera.eye))

    def _sync_with(self, scene: Scene) -> None:
        controls, own = self.controls, scene.own
        # A stick cannot be held in and aimed well.
        toggles = {
            "jump": self.context.settings.toggle_glide,
            "zoom": self.context.gamepads.is_in_use,
        }
        controls.set_toggles({action for action, is_toggle in toggles.items() if is_toggle})
        if scene is not self._scene:  # a new match, a new seat or a new connection
            self._scene, self._life = scene, -1
            controls.yaw = controls.pitch = 0.0
            self.squad_orders.reset()
            self.feed.clear_pings()
            self.bot_watch.reset()
        if int(scene.own_tick) != self._tick or scene.seat == NOBODY:
            self._tick = int(scene.own_tick)
            controls.end_tick()
        if own.alive and own.life != self._life:
            self._life = own.life
            controls.yaw, controls.pitch = own.spawn_yaw * RADIANS_PER_STEP, 0.0
            controls.input.weapon = own.arms.weapon
            controls.held -= {*controls.toggles, "respawn"}
            self.feed.death = Death()
        if scene.on_autopilot:
            controls.input.weapon = own.arms.weapon
        controls.keep_to_carried(own.arms)
        self.feedback.set_phase(scene.standing.phase)
        if not self.has_started:
            self.has_started = True
            self.on_first_frame()

    def _draw_world(self, view: MatchView, elapsed_s: float) -> None:
        context, scene, instances = self.context, view.scene, self.context.renderer.instances
        self.camera_controller.killer = self.feed.death.killer_seat
        self.camera_controller.keep_to_carrier(scene, elapsed_s)
        self.camera_controller.update(view, self.controls, context.lens, elapsed_s)
        instances.viewer, instances.has_markers = self.camera_controller.viewer, True
        self.hud.update(view, self._event_effects.update(view, instances.viewer), elapsed_s)
        instances.team = NOBODY if scene.seat == NOBODY else team_of(view, scene.seat)
        held = self._held_weapon(scene, elapsed_s)
        context.renderer.draw(
            scene, view.arena, self.camera_controller.camera, context.window.size, elapsed_s, held
        )
        self._play_sounds(scene, elapsed_s)

    def _held_weapon(self, scene: Scene, elapsed_s: float) -> ViewmodelPose | None:
        viewer, aim = self.camera_controller.viewer, self.camera_controller.watched_aim
        if viewer == NOBODY or self.camera_controller.is_scoped:
            return None
        if viewer != scene.seat:
            return self._viewmodel.watch(scene.figures[viewer], aim, elapsed_s)
        return self._viewmodel.update(scene, self.controls, elapsed_s) if scene.own.alive else None

    def _play_sounds(self, scene: Scene, elapsed_s: float) -> None:
        """A replay that stands still has no `elapsed_s`, and is silent."""
        held, camera = self.controls.held, self.camera_controller.camera
        self.context.mixer.set_loops(loop_gains(scene, camera, "jump" in held) if elapsed_s else {})
        self._own_sounds.update(scene, "fire" in held)
