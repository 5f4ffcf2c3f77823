"""The kill feed, chat, pings, banners, awards, hit markers and damage indicators."""

import math
from collections import Counter, deque
from typing import NamedTuple

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view import palette
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.awards import Award
from jetfall.client.view.hud.labels import PlayerLabel, draw_label, player_label, team_of
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import DANGER, MUTED, PANEL, WHITE, Colour, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, RIGHT, Canvas, Painter
from jetfall.client.view.ui.widgets import capitalised, fitted, wrap
from jetfall.shared.calls import CALLS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.weapons.definitions import RESPAWN, WEAPONS
from jetfall.shared.wire.messages import Chat

_KILL_S, _CHAT_S, _BANNER_S, _HIT_S, _DAMAGE_S = 6.0, 12.0, 3.0, 0.3, 1.2
_AWARD_S, _SERVER_LINE_S = 3.5, 5.0
PING_S, MAX_PINGS = 6.0, 4
_ENEMY_PING = icons.FOE, DANGER
_PING_LOOKS = {
    "help": (icons.CROSS, palette.GOOD),
    "incoming": _ENEMY_PING,
    "enemy_here": _ENEMY_PING,
}
_CHAT_WIDTH, _CHAT_LINES = 420, 7
UNDER_KILL_FEED = 190.0  # where the column at the right edge goes on
_AWARD_HEIGHT, _GAUGES_HEIGHT = 50, 100


class KillEntry(NamedTuple):
    at: float
    killer: PlayerLabel
    victim: PlayerLabel
    cause: int
    is_own: bool
    is_by_enemy: bool


class Ping(NamedTuple):
    at: float
    seat: int
    name: str
    position: Vec3
    follows_caller: bool
    icon: Painter
    colour: Colour

    def place(self, scene: Scene) -> Vec3:
        caller = scene.figures[self.seat]
        return caller.position if self.follows_caller and caller.shown else self.position


class Death(NamedTuple):
    """The player's last one."""

    killer_seat: int = NOBODY
    killer: PlayerLabel = PlayerLabel("", MUTED)
    cause: int = NOBODY
    killer_health: float = 0.0  # from 0 to 1; 0 if the killer was out of sight
    tick: int | None = None


class Banner(NamedTuple):
    at: float
    heading: str
    detail: str
    colour: Colour


class Feed:
    def __init__(self) -> None:
        self.now = 0.0
        self.banner_top = 136.0
        self.award_counts: Counter[str] = Counter()  # by title, in this match
        self.clear()
        self.clear_own()

    def clear(self) -> None:
        """Forgets what every player is shown."""
        self._pings: list[Ping] = []
        self._server_line = -math.inf, ""
        self._kills: deque[KillEntry] = deque(maxlen=5)
        self._chat: deque[tuple[float, PlayerLabel, str, bool]] = deque(maxlen=_CHAT_LINES)
        self._banner = Banner(-math.inf, "", "", WHITE)
        self._lost_at_edge = -1, NOBODY

    def clear_own(self) -> None:
        """Forgets what is the player's alone."""
        self.death = Death()
        self._awards: deque[tuple[float, Award]] = deque(maxlen=3)
        self._damage_indicators: deque[tuple[float, Vec3]] = deque(maxlen=4)
        self._hit_at = self._killed_at = self._hurt_at = -math.inf
        self._victim = ""

    @property
    def pings(self) -> list[Ping]:
        return [ping for ping in self._pings if self.now - ping.at < PING_S]

    @property
    def server_line(self) -> str:
        """What the server has just said, such as why it refused a request."""
        at, text = self._server_line
        return capitalised(text) if self.now - at < _SERVER_LINE_S else ""

    def show_banner(self, heading: str, detail: str = "", colour: Colour = WHITE) -> None:
        self._banner = Banner(self.now, heading, detail, colour)

    def add_chat(self, chat: Chat, view: MatchView | None) -> None:
        colour = player_label(view, chat.seat).colour if view and chat.name else palette.ACCENT
        name = f"{'[team] ' * chat.team_only}{chat.name or 'Server'}"
        is_enemy = view is not None and _is_enemy(view, chat.seat)
        until = self.now + (PING_S if chat.call else _CHAT_S)
        self._chat.append((until, PlayerLabel(name, colour), chat.text, is_enemy))
        if not chat.name:
            self._server_line = self.now, chat.text

    def add_ping(self, chat: Chat, position: Vec3) -> None:
        """It replaces the caller's last one."""
        follows = chat.call in CALLS and CALLS[chat.call].marks_caller
        look = _PING_LOOKS.get(chat.call, (icons.DOT, palette.ACCENT))
        others = [ping for ping in self._pings if ping.seat != chat.seat][1 - MAX_PINGS :]
        self._pings = [*others, Ping(self.now, chat.seat, chat.name, position, follows, *look)]

    def clear_pings(self) -> None:
        self._pings = []

    def add_notice(self, name: PlayerLabel, text: str) -> None:
        self._chat.append((self.now + _CHAT_S, name, text, False))

    def add_award(self, award: Award) -> None:
        self._awards.append((self.now, award))
        self.award_counts[award.title] += 1

    def add_hit_marker(self, is_kill: bool) -> None:
        self._hit_at = self.now
        if is_kill:
            self._killed_at = self.now

    def add_damage_indicator(self, event: Event, is_own_doing: bool) -> None:
        self._hurt_at = self.now
        if not is_own_doing:
            self._damage_indicators.append((self.now, event.position))

    def add_kill(self, event: Event, view: MatchView) -> None:
        seat, victim = view.scene.seat, player_label(view, event.target)
        killer_seat = NOBODY if event.actor == event.target else event.actor
        killer = player_label(view, killer_seat)
        victim = victim._replace(colour=hud_of(view.scene).victim_colour(event, view))
        is_own = seat in (event.actor, event.target)
        is_by_enemy = _is_enemy(view, killer_seat)
        self._kills.append(KillEntry(self.now, killer, victim, event.detail, is_own, is_by_enemy))
        if event.target == seat:
            is_shown = killer_seat != NOBODY and view.scene.figures[killer_seat].shown
            health = view.scene.figures[killer_seat].health if is_shown else 0.0
            self.death = Death(killer_seat, killer, event.detail, health, event.tick)
        elif is_own:
            self._victim = victim.name
            self.add_hit_marker(is_kill=True)

    def add_flag_event(self, event: Event, view: MatchView) -> None:
        """A flag that is lost at the edge may go home in the same tick. The reason stays."""
        if event.kind == EventKind.FLAG_DROPPED and event.detail == DropReason.OUT_OF_AREA:
            self._lost_at_edge = event.tick, event.target
        elif (event.tick, event.target) == self._lost_at_edge:
            return
        self.show_banner(*hud_of(view.scene).announce_flag(event, view))

    def draw(self, canvas: Canvas, camera: Camera, is_chatting: bool) -> None:
        self._draw_combat(canvas, camera)
        self._draw_banner(canvas)
        self.draw_chat(canvas, is_chatting)
        fresh = [kill for kill in self._kills if self.now - kill.at < _KILL_S]
        for index, kill in enumerate(fresh):
            _draw_kill(canvas, kill, 33 + index * 27)

    def draw_chat(self, canvas: Canvas, is_chatting: bool) -> None:
        y = canvas.height - 170
        for until, speaker, text, is_enemy in reversed(self._chat):
            if y > canvas.height - 360 and (is_chatting or self.now < until):
                y = _draw_chat(canvas, speaker, text, is_enemy, y)

    def _draw_banner(self, canvas: Canvas) -> None:
        at, heading, detail, colour = self._banner
        if (opacity := min(1.0, (at + _BANNER_S - self.now) * 3)) > 0:
            x, y = canvas.width / 2, self.banner_top
            reach = 40 + max(len(heading) * 15, len(detail) * 6)
            canvas.band(x, y, reach, 54 if detail else 32, faded(PANEL, opacity))
            canvas.title(heading, x, y + 16, 17, faded(colour, opacity), MIDDLE)
            canvas.text(detail, x, y + 40, 15, faded(WHITE, opacity), MIDDLE)

    def draw_awards(self, canvas: Canvas, y: float = UNDER_KILL_FEED) -> None:
        """At the right edge and translucent, so that no target is hidden. The newest is first."""
        right, lowest = canvas.width - 20, canvas.height - _GAUGES_HEIGHT - _AWARD_HEIGHT
        for at, award in reversed(self._awards):
            if y <= lowest and (opacity := min(1.0, (at + _AWARD_S - self.now) * 3)) > 0:
                colour, detail = (
                    faded(palette.ACCENT, opacity),
                    fitted(canvas, award.detail, 16, 150),
                )
                canvas.rect(right - 220, y, 220, _AWARD_HEIGHT, faded(PANEL, opacity / 2), LEAN)
                canvas.picture(icons.STAR, right - 194, y + 25, (30, 30), colour)
                canvas.title(award.title, right - 168, y + 16, 12, colour)
                canvas.text(detail, right - 168, y + 36, 16, faded(WHITE, opacity))
                y += _AWARD_HEIGHT + 6

    def _draw_combat(self, canvas: Canvas, camera: Camera) -> None:
        x, y = canvas.width / 2, canvas.height / 2
        if (left := 1 - (self.now - self._hurt_at) / 0.35) > 0:
            edge = faded(DANGER, left * 0.35)
            for side in (0.0, canvas.width):
                canvas.band(side, 0, 90, canvas.height, edge)
        for at, source in self._damage_indicators:
            if (left := 1 - (self.now - at) / _DAMAGE_S) > 0:
                east, north, _ = source - camera.eye
                across_east, across_north, _ = camera.right
                right = east * across_east + north * across_north
                turn = math.atan2(right, north * across_east - east * across_north)
                place = x + 125 * math.sin(turn), y - 125 * math.cos(turn)
                canvas.picture(icons.DAMAGE_INDICATOR, *place, (130, 36), faded(DANGER, left), turn)
        is_kill = self.now - self._killed_at < 2 * _HIT_S
        if (left := 1 - (self.now - self._hit_at) / (_HIT_S * (1 + is_kill))) > 0:
            opacity, zoom = min(1.0, left * 2), 1.3 - 0.3 * left
            # A dark outline keeps it clear inside a blast's glare.
            for right, down in ((-2, 0), (2, 0), (0, -2), (0, 2)):
                outline = faded(palette.INK, opacity)
                canvas.picture(icons.HIT, x + right, y + down, (68, 68), outline, zoom=zoom)
            colour = faded(DANGER if is_kill else WHITE, opacity)
            canvas.picture(icons.HIT, x, y, (68, 68), colour, zoom=zoom)
        if self.now - self._killed_at < 2.0:
            draw_label(canvas, f"Eliminated {self._victim}", x, canvas.height - 88, 17)


def _is_enemy(view: MatchView, seat: int) -> bool:
    """Of the player. A spectator has none."""
    return {team_of(view, seat), team_of(view, view.scene.seat)} == {0, 1}


def ribbon(canvas: Canvas, y: float, height: float) -> None:
    """A dark band across the middle, which fades toward both ends."""
    canvas.band(canvas.width / 2, y, 330, height, PANEL)


def _draw_kill(canvas: Canvas, kill: KillEntry, y: float) -> None:
    right = canvas.width - 32
    killer, victim = (fitted(canvas, each.name, 14, 150) for each in (kill.killer, kill.victim))
    icon_x = right - canvas.text_width(victim, 14) - 34
    left = icon_x - 44 - canvas.text_width(killer, 14) - 14 * kill.is_by_enemy
    canvas.rect(
        left, y - 12, right + 12 - left, 24, faded(PANEL, 1.35 if kill.is_own else 1.1), LEAN
    )
    canvas.rect(right + 12, y - 12, 4 * kill.is_own, 24, palette.ACCENT, LEAN)
    if kill.is_by_enemy:
        canvas.picture(icons.FOE, left + 16, y, (10, 10), kill.killer.colour)
    canvas.text(killer, icon_x - 32, y, 14, kill.killer.colour, RIGHT)
    if 0 <= kill.cause < WEAPONS:
        canvas.picture(icons.WEAPON_ICONS[kill.cause], icon_x, y, (58, 22))
    else:
        canvas.title("Gave up" if kill.cause == RESPAWN else "Fell", icon_x, y, 9, WHITE, MIDDLE)
    canvas.text(victim, right, y, 14, kill.victim.colour, RIGHT)


def _draw_chat(
    canvas: Canvas, speaker: PlayerLabel, text: str, is_enemy: bool, bottom: float
) -> float:
    """Returns where the next older message ends."""
    name = fitted(canvas, speaker.name, 15, 170)
    indent = canvas.text_width(name, 15) + 10 + 14 * is_enemy
    lines = wrap(canvas, text, 15, _CHAT_WIDTH - indent)
    top = bottom - 21 * len(lines)
    canvas.rect(20, top, _CHAT_WIDTH + 60, bottom - top, PANEL, fade=0.0)
    if is_enemy:
        canvas.picture(icons.FOE, 34, top + 10.5, (10, 10), speaker.colour)
    canvas.text(name, 30 + 14 * is_enemy, top + 10.5, 15, speaker.colour)
    for index, line in enumerate(lines):
        canvas.text(line, 30 + indent, top + 10.5 + 21 * index, 15)
    return top - 2
