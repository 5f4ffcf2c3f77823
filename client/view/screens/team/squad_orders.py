"""The player's squad controls: orders to wingmen, and the autopilot."""

import math
from functools import partial
from typing import Any

from jetfall.client.actions import ACTIONS
from jetfall.client.settings import PlayerSettings
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.labels import PlayerLabel, has_teams
from jetfall.client.view.hud.markers import draw_pin
from jetfall.client.view.hud.wingmen import draw_autopilot, draw_wingmen
from jetfall.client.view.palette import GOOD
from jetfall.client.view.screens.team.page import TeamPage
from jetfall.client.view.screens.team.quick_menu import MenuEntry, QuickMenu
from jetfall.client.view.ui import icons
from jetfall.client.view.world.instances import first_obstacle
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.squad import OrderKind
from jetfall.shared.wire.messages import (
    Autopilot,
    MateRow,
    Order,
    PlanSquad,
    TeamReport,
    WatchTeam,
)

# These take the seat back from the autopilot. Other keys do not, such as the Alt of Alt+Tab.
_PLAYING_ACTIONS = {
    *("forward", "back", "left", "right", "jump", "jet", "fire", "zoom", "throw", "spot"),
    *("respawn", *(action for action in ACTIONS if "weapon" in action)),
}
_PING_M = 1000.0
_PING_CONE = math.tan(math.radians(3))
_SEND_EVERY_S = 0.15  # while a slider is dragged
_NO_REPORT = TeamReport([], OrderKind.FORM_UP, False)


class SquadOrders:
    def __init__(
        self,
        context: AppContext,
        source: MatchSource,
        camera_controller: CameraController,
        feed: Feed,
        menu: QuickMenu,
    ) -> None:
        self._context = context
        self._source = source
        self._camera_controller = camera_controller
        self._feed, self._menu = feed, menu
        self.page = TeamPage(lambda: (self.view, self._report))
        self.view: MatchView | None = None
        self._report = _NO_REPORT
        self._order: Order | None = None
        self._has_offered = self._asked_for_autopilot = False
        self._sent: dict[type, tuple[Any, ...]] = {}
        self._sent_at = -math.inf

    def reset(self) -> None:
        """The server may be another, so every request is sent again."""
        self._sent.clear()
        self._order = None

    def take_report(self, report: TeamReport) -> None:
        self._report = report

    def update(self, view: MatchView, now: float) -> None:
        """Send each standing request that has changed."""
        self.view = view
        if now - self._sent_at < _SEND_EVERY_S:
            return
        self._sent_at, pages = now, self._context.pages
        if not self._has_offered and not refusal_to_lead(view):
            self._offer_wingmen(view)
        watch_team = WatchTeam(bool(pages) and pages[-1] is self.page)
        for request in (_plan_of(self._context.settings, self.page.count), watch_team):
            if self._sent.get(type(request)) != request:
                self._sent[type(request)] = request
                self._source.send(request)

    def notice_key(self, action: str, view: MatchView) -> None:
        is_away = view.scene.on_autopilot or self._asked_for_autopilot
        if is_away and action in _PLAYING_ACTIONS:
            self._request_autopilot(False)

    def aim(self, view: MatchView) -> tuple[Vec3, int] | None:
        """The place at the crosshair, and the enemy there or NOBODY."""
        if (aimed_at := _under_crosshair(view, self._camera_controller.camera)) is None:
            self._feed.show_banner("Nothing there", "Aim at an enemy, a flag or the ground")
        return aimed_at

    def send_at(self, point: Vec3, target: int, view: MatchView) -> bool:
        """Returns whether there are wingmen to send."""
        if wingmen := self._wingmen(view):
            self._send(OrderKind.TAKE_THAT, point, target)
        return bool(wingmen)

    def open_orders(self, view: MatchView) -> None:
        if not self._wingmen(view):
            advice = f"Press {self._context.label_for('team')} to call them"
            self._feed.show_banner("No wingmen", refusal_to_lead(view) or advice)
            return
        entries = [
            MenuEntry(each.label.capitalize(), partial(self._give, each), each == self._report.call)
            for each in OrderKind
        ]
        self._menu.open("orders", "Orders", entries)

    def toggle_autopilot(self, view: MatchView) -> None:
        if view.scene.seat != NOBODY:
            self._request_autopilot(not (view.scene.on_autopilot or self._report.autopilot))

    def draw(self, debug_draw: DebugDraw, view: MatchView) -> None:
        canvas, camera, order = debug_draw.canvas, debug_draw.camera, self._order
        if view.scene.on_autopilot:
            draw_autopilot(canvas)
        if not (wingmen := self._wingmen(view)):
            return
        draw_wingmen(canvas, camera, view, wingmen)
        if order and order.call == self._report.call in (OrderKind.HOLD_HERE, OrderKind.TAKE_THAT):
            player = view.scene.figures[order.target]
            at = player.position if order.target != NOBODY and player.shown else Vec3(*order.point)
            if all(ping.position != order.point for ping in self._feed.pings):
                draw_pin(debug_draw, at, icons.DOT, GOOD)

    def _request_autopilot(self, engaged: bool) -> None:
        self._asked_for_autopilot = engaged
        self._source.send(Autopilot(engaged))

    def _wingmen(self, view: MatchView) -> list[MateRow]:
        seat = view.scene.seat
        return [row for row in self._report.mates if row.leader == seat != NOBODY]

    def _offer_wingmen(self, view: MatchView) -> None:
        self._has_offered = True
        if self._context.settings.wingmen > self.page.count:
            text = f"Press {self._context.label_for('team')} to call yours on this server"
            self._feed.add_notice(PlayerLabel("Wingmen", GOOD), text)

    def _give(self, call: OrderKind, view: MatchView) -> None:
        if call != OrderKind.TAKE_THAT:
            self._send(call, view.scene.own.body.position, NOBODY)
        elif aimed_at := self.aim(view):
            self._send(call, *aimed_at)

    def _send(self, call: OrderKind, point: Vec3, target: int) -> None:
        self._order = Order(call.value, (point.x, point.y, point.z), target)
        self._source.send(self._order)
        self._context.mixer.play("chat")


def refusal_to_lead(view: MatchView) -> str:
    """Why the player has no teammates to lead or ping. Empty if there may be some."""
    if view.link is None:
        return "Only a match on a server has teams"
    if view.scene.seat == NOBODY:
        return "You are spectating"
    return "" if has_teams(view) else "This mode has no teams"


def _plan_of(settings: PlayerSettings, count: int) -> PlanSquad:
    sides = settings.wing_sides[:count]
    return PlanSquad(sides, settings.wing_stance, list(settings.wing_weights))


def _under_crosshair(view: MatchView, camera: Camera) -> tuple[Vec3, int] | None:
    """The enemy or flag nearest the crosshair, or else the place that it is on."""
    scene, team = view.scene, view.scene.figures[view.scene.seat].team
    players = ((scene.figures[seat], seat) for seat in range(scene.seat_limit))
    things = [(each.position, seat) for each, seat in players if each.shown and each.team != team]
    things += [
        (flag.position, NOBODY)
        for flag in scene.standing.flags
        if flag.state in (FlagState.HOME, FlagState.DROPPED)
    ]

    def off_centre(thing: tuple[Vec3, int]) -> float:
        right, up, ahead = camera.to_view_space(thing[0] + UP)
        return math.hypot(right, up) / ahead if ahead > 0 else math.inf

    if things and off_centre(nearest := min(things, key=off_centre)) < _PING_CONE:
        return nearest
    reach = camera.forward * _PING_M
    clear, _ = first_obstacle(view.arena, camera.eye, camera.eye + reach)
    return (camera.eye + reach * clear, NOBODY) if clear < 1.0 else None
