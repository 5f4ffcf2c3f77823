"""The player's squad controls: pings, the order menu and the autopilot."""

import math
from typing import Any

from jetfall.client.settings import PlayerSettings
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.labels import has_teams
from jetfall.client.view.hud.markers import draw_marker
from jetfall.client.view.hud.wingmen import draw_autopilot, draw_order_menu, draw_wingmen
from jetfall.client.view.palette import GOOD
from jetfall.client.view.screens.team import TeamPage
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

# Any other key takes the seat back from the autopilot.
_AUTOPILOT_ACTIONS = (
    *("scores", "chat", "team_chat", "loadout", "bookmark", "note", "net_graph", "debug_view"),
    *("full_screen", "ping", "orders", "team", "autopilot"),
)
_ORDER_ACTIONS = [f"weapon_{call + 1}" for call in OrderKind]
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
    ) -> None:
        self._context = context
        self._source = source
        self._camera_controller = camera_controller
        self._feed = feed
        self.page = TeamPage(lambda: (self._view, self._report))
        self._view: MatchView | None = None
        self._report = _NO_REPORT
        self._order: Order | None = None
        self._shows_orders = self._asked_for_autopilot = False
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
        self._view = view
        self._shows_orders &= bool(self._wingmen(view))
        if now - self._sent_at < _SEND_EVERY_S:
            return
        self._sent_at, pages = now, self._context.pages
        watch_team = WatchTeam(bool(pages) and pages[-1] is self.page)
        for request in (_plan_of(self._context.settings), watch_team):
            if self._sent.get(type(request)) != request:
                self._sent[type(request)] = request
                self._source.send(request)

    def intercept(self, action: str, view: MatchView) -> bool:
        """Sees each key first. Returns whether it was used up."""
        if self._shows_orders and action in _ORDER_ACTIONS:
            self._give(OrderKind(_ORDER_ACTIONS.index(action)), view)
            return True
        if (
            view.scene.on_autopilot or self._asked_for_autopilot
        ) and action not in _AUTOPILOT_ACTIONS:
            self._request_autopilot(False)
        return False

    def ping(self, view: MatchView) -> None:
        self._give(OrderKind.TAKE_THAT, view)

    def toggle_orders(self, view: MatchView) -> None:
        self._shows_orders = not self._shows_orders and self._can_order(view)

    def toggle_autopilot(self, view: MatchView) -> None:
        if view.scene.seat != NOBODY:
            self._request_autopilot(not (view.scene.on_autopilot or self._report.autopilot))

    def close_orders(self) -> bool:
        """Returns whether the menu was open."""
        was_open, self._shows_orders = self._shows_orders, False
        return was_open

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
            draw_marker(canvas, camera, at + UP * 3.0, icons.DOT, GOOD, 2)
        if self._shows_orders:
            keys = [self._context.label_for(name) for name in _ORDER_ACTIONS]
            draw_order_menu(canvas, keys, self._report.call)

    def _request_autopilot(self, engaged: bool) -> None:
        self._asked_for_autopilot = engaged
        self._source.send(Autopilot(engaged))

    def _wingmen(self, view: MatchView) -> list[MateRow]:
        seat = view.scene.seat
        return [row for row in self._report.mates if row.leader == seat != NOBODY]

    def _can_order(self, view: MatchView) -> bool:
        if not self._wingmen(view) and may_lead(view):
            key = self._context.label_for("team")
            self._feed.show_banner("No wingmen", f"Press {key} to call them")
        return bool(self._wingmen(view))

    def _give(self, call: OrderKind, view: MatchView) -> None:
        self._shows_orders = False
        if not self._can_order(view):
            return
        point, target = view.scene.own.body.position, NOBODY
        if call == OrderKind.TAKE_THAT:
            if (aimed_at := _under_crosshair(view, self._camera_controller.camera)) is None:
                self._feed.show_banner("Nothing there", "Aim at an enemy, a flag or the ground")
                return
            point, target = aimed_at
        self._order = Order(call.value, (point.x, point.y, point.z), target)
        self._source.send(self._order)
        self._context.mixer.play("chat")


def may_lead(view: MatchView) -> bool:
    """Only a server has wingmen, and only for those who play on a team."""
    return view.link is not None and view.scene.seat != NOBODY and has_teams(view)


def _plan_of(settings: PlayerSettings) -> PlanSquad:
    sides = settings.wing_sides[: settings.wingmen]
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
