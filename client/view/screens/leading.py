"""The player as a leader: pings, the order menu and the autopilot."""

import math
from typing import Any

from jetfall.client.settings import Settings
from jetfall.client.source import MatchSource, Showing
from jetfall.client.view.camera import Camera
from jetfall.client.view.director import Director
from jetfall.client.view.hud.markers import draw_marker
from jetfall.client.view.hud.news import News
from jetfall.client.view.hud.sketch import Sketch
from jetfall.client.view.hud.wingmen import draw_autopilot, draw_order_menu, draw_wingmen
from jetfall.client.view.palette import GOOD
from jetfall.client.view.screens.team import TeamPage
from jetfall.client.view.shell import Shell
from jetfall.client.view.ui import icons
from jetfall.client.view.world.cast import first_obstacle
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.vectors import UP
from jetfall.shared.squad import Call
from jetfall.shared.wire.messages import (
    Autopilot,
    MateRow,
    Order,
    PlanSquad,
    TeamReport,
    WatchTeam,
)

# Any other key takes the seat back from the autopilot.
_PASSENGER_ACTIONS = (
    *("scores", "chat", "team_chat", "loadout", "bookmark", "note", "net_graph", "debug_view"),
    *("full_screen", "ping", "orders", "team", "autopilot"),
)
_ORDER_ACTIONS = [f"weapon_{call + 1}" for call in Call]
_PING_M = 1000.0
_PING_CONE = math.tan(math.radians(3))
_SEND_EVERY_S = 0.15  # while a slider is dragged
_NO_REPORT = TeamReport([], Call.FORM_UP, False)


class Leading:
    def __init__(self, shell: Shell, source: MatchSource, director: Director, news: News) -> None:
        self._shell, self._source, self._director, self._news = shell, source, director, news
        self.page = TeamPage(lambda: (self._showing, self._report))
        self._showing: Showing | None = None
        self._report = _NO_REPORT
        self._order: Order | None = None
        self._shows_orders = self._asked_to_ride = False
        self._sent: dict[type, tuple[Any, ...]] = {}
        self._sent_at = -math.inf

    def start_afresh(self) -> None:
        """The server may be another, so every wish is sent again."""
        self._sent.clear()
        self._order = None

    def take_report(self, report: TeamReport) -> None:
        self._report = report

    def keep_up(self, showing: Showing, now: float) -> None:
        """Send each standing wish that has changed."""
        self._showing = showing
        self._shows_orders &= bool(self._wingmen(showing))
        if now - self._sent_at < _SEND_EVERY_S:
            return
        self._sent_at, pages = now, self._shell.pages
        watch_team = WatchTeam(bool(pages) and pages[-1] is self.page)
        for wish in (_plan_of(self._shell.settings), watch_team):
            if self._sent.get(type(wish)) != wish:
                self._sent[type(wish)] = wish
                self._source.send(wish)

    def intercept(self, action: str, showing: Showing) -> bool:
        """Sees each key first. Returns whether it was used up."""
        if self._shows_orders and action in _ORDER_ACTIONS:
            self._give(Call(_ORDER_ACTIONS.index(action)), showing)
            return True
        if (showing.scene.rides or self._asked_to_ride) and action not in _PASSENGER_ACTIONS:
            self._ride(False)
        return False

    def ping(self, showing: Showing) -> None:
        self._give(Call.TAKE_THAT, showing)

    def toggle_orders(self, showing: Showing) -> None:
        self._shows_orders = not self._shows_orders and self._can_order(showing)

    def toggle_autopilot(self, showing: Showing) -> None:
        if showing.scene.seat != NOBODY:
            self._ride(not (showing.scene.rides or self._report.autopilot))

    def close_orders(self) -> bool:
        """Returns whether the menu was open."""
        was_open, self._shows_orders = self._shows_orders, False
        return was_open

    def draw(self, sketch: Sketch, showing: Showing) -> None:
        canvas, camera, order = sketch.canvas, sketch.camera, self._order
        if showing.scene.rides:
            draw_autopilot(canvas)
        if not (wingmen := self._wingmen(showing)):
            return
        draw_wingmen(canvas, camera, showing, wingmen)
        if order and order.call == self._report.call in (Call.HOLD_HERE, Call.TAKE_THAT):
            figure = showing.scene.figures[order.target]
            at = figure.position if order.target != NOBODY and figure.shown else Vec3(*order.point)
            draw_marker(canvas, camera, at + UP * 3.0, icons.DOT, GOOD, 2)
        if self._shows_orders:
            keys = [self._shell.label_for(name) for name in _ORDER_ACTIONS]
            draw_order_menu(canvas, keys, self._report.call)

    def _ride(self, engaged: bool) -> None:
        self._asked_to_ride = engaged
        self._source.send(Autopilot(engaged))

    def _wingmen(self, showing: Showing) -> list[MateRow]:
        seat = showing.scene.seat
        return [row for row in self._report.mates if row.leader == seat != NOBODY]

    def _can_order(self, showing: Showing) -> bool:
        if not self._wingmen(showing) and may_lead(showing):
            key = self._shell.label_for("team")
            self._news.announce("No wingmen", f"Press {key} to call them")
        return bool(self._wingmen(showing))

    def _give(self, call: Call, showing: Showing) -> None:
        self._shows_orders = False
        if not self._can_order(showing):
            return
        point, target = showing.scene.own.body.position, NOBODY
        if call == Call.TAKE_THAT:
            if (sighted := _in_the_sights(showing, self._director.camera)) is None:
                self._news.announce("Nothing there", "Aim at an enemy, a flag or the ground")
                return
            point, target = sighted
        self._order = Order(call.value, (point.x, point.y, point.z), target)
        self._source.send(self._order)
        self._shell.mixer.play("chat")


def may_lead(showing: Showing) -> bool:
    """Only a server has wingmen, and only for those who play."""
    return showing.link is not None and showing.scene.seat != NOBODY


def _plan_of(settings: Settings) -> PlanSquad:
    sides = settings.wing_sides[: settings.wingmen]
    return PlanSquad(sides, settings.wing_stance, list(settings.wing_weights))


def _in_the_sights(showing: Showing, camera: Camera) -> tuple[Vec3, int] | None:
    """The enemy or flag nearest the crosshair, or else the place that it is on."""
    scene, team = showing.scene, showing.scene.figures[showing.scene.seat].team
    figures = ((scene.figures[seat], seat) for seat in range(scene.seat_limit))
    things = [(each.position, seat) for each, seat in figures if each.shown and each.team != team]
    things += [(flag.position, NOBODY) for flag in scene.standing.flags if flag.carrier == NOBODY]

    def off_centre(thing: tuple[Vec3, int]) -> float:
        right, up, ahead = camera.see(thing[0] + UP)
        return math.hypot(right, up) / ahead if ahead > 0 else math.inf

    if things and off_centre(nearest := min(things, key=off_centre)) < _PING_CONE:
        return nearest
    reach = camera.forward * _PING_M
    clear, _ = first_obstacle(showing.arena, camera.eye, camera.eye + reach)
    return (camera.eye + reach * clear, NOBODY) if clear < 1.0 else None
