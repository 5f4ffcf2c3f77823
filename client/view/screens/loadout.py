"""The choice of team, frame and weapons."""

from collections.abc import Callable

from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view import palette
from jetfall.client.view.context import AppContext
from jetfall.client.view.controls import weapons_in
from jetfall.client.view.hud.labels import has_teams, team_of
from jetfall.client.view.palette import ACCENT, MUTED, TEAM_COLOURS, WELL, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, RIGHT
from jetfall.client.view.ui.widgets import Box
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.loadout import DEFAULT_WEAPONS, may_carry, weapons_for
from jetfall.shared.sim.state import Loadout
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.wire.messages import SPECTATORS, ChooseLoadout, ChooseSide

_ROLES = ("Fast and fragile", "Good at everything", "Slow, and hard to kill")
_WEAPON_CARD_WIDTH = 146  # in a narrower one, the icon and the title shrink
_TRAITS = {"Armour": "health", "Speed": "run_speed", "Jets": "jet_acceleration", "Energy": "energy"}


@entry
def _weapon_masks(loadout: Loadout, tuning: Tuning) -> tuple[int, int]:
    """The weapons that a loadout gets, and those that its frame may carry, as bits."""
    allowed = 0
    for weapon in DEFAULT_WEAPONS:
        allowed |= may_carry(loadout.frame, weapon) << weapon
    return weapons_for(loadout, tuning), allowed


class LoadoutPage:
    def __init__(self, source: MatchSource, latest: Callable[[], MatchView | None]) -> None:
        self._source, self._latest = source, latest
        self._picked: list[int] = []  # the latest first; the last makes room

    def __call__(self, context: AppContext) -> None:
        view, ui, settings = self._latest(), context.ui, context.settings
        if view is None:
            return
        inside, before = ui.sheet("Team and loadout", 1040, 620), (settings.frame, settings.weapons)
        own = view.roster.get(view.scene.seat)
        third = inside._replace(width=(inside.width - 24) / FRAMES)
        self._draw_sides(context, view, third._replace(height=44), own.team if own else SPECTATORS)
        for frame in range(FRAMES):
            box = third._replace(y=inside.y + 60, height=260).column(frame)
            self._draw_frame(
                context, view.scene.tuning, box, frame, max(0, team_of(view, view.scene.seat))
            )
        first = Box(inside.x, inside.y + 336, (inside.width + 12) / WEAPONS - 12, 104)
        self._draw_weapons(context, view.scene.tuning, first)
        if (settings.frame, settings.weapons) != before:
            self._source.send(ChooseLoadout(settings.frame, settings.weapons))
        foot = Box(inside.right - 200, inside.y + inside.height - 42, 200, 42)
        text = "A new loadout takes effect when you next spawn, or at a station."
        context.canvas.text(text, inside.x, foot.middle_y, 15, MUTED)
        if ui.button("Done", foot) or ui.key == settings.key_for("loadout"):
            context.back()

    def _draw_sides(self, context: AppContext, view: MatchView, first: Box, current: int) -> None:
        sides = list(zip(range(2), palette.TEAM_NAMES, TEAM_COLOURS, strict=True))
        if not has_teams(view):  # the roster still has them, and the smaller has room
            sizes = [sum(row.team == team for row in view.roster.values()) for team in range(2)]
            sides = [(sizes.index(min(sizes)) if current == SPECTATORS else current, "Play", WHITE)]
        sides.append((SPECTATORS, "Spectate", WHITE))
        for index, (side, name, colour) in enumerate(sides):
            box = first.column(index)
            if context.ui.card(box, side == current, colour) and side != current:
                self._source.send(ChooseSide(side))
            context.canvas.title(name, box.x + 16, box.middle_y, 14, colour)
            players = sum(row.team == side for row in view.roster.values())
            if players and has_teams(view):
                context.canvas.text(
                    f"{players} playing", box.right - 14, box.middle_y, 14, MUTED, RIGHT
                )

    def _draw_frame(
        self, context: AppContext, tuning: Tuning, box: Box, frame: int, team: int
    ) -> None:
        canvas, is_current = context.canvas, context.settings.frame == frame
        if context.ui.card(box, is_current):
            context.settings.frame, self._picked = frame, []
        canvas.picture(icons.PORTRAITS[team][frame], box.x + 84, box.middle_y, (164, 226))
        x = box.x + 168
        canvas.title(palette.FRAME_NAMES[frame], x, box.y + 34, 16, ACCENT if is_current else WHITE)
        canvas.text(_ROLES[frame], x, box.y + 58, 13, MUTED)
        for index, (label, field) in enumerate(_TRAITS.items()):
            values, y = [getattr(each, field) for each in tuning.frames], box.y + 96 + index * 36
            canvas.title(label, x, y, 8, MUTED)
            canvas.rect(x, y + 10, 130, 6, faded(WELL, 2), LEAN)
            canvas.rect(x, y + 10, 130 * values[frame] / (max(values) or 1), 6, WHITE, LEAN)
        canvas.text(f"{tuning.frames[frame].weapon_slots} weapons", x, box.y + 238, 13, MUTED)

    def _draw_weapons(self, context: AppContext, tuning: Tuning, first: Box) -> None:
        canvas, settings = context.canvas, context.settings
        carried, allowed = _weapon_masks(
            Loadout(frame=settings.frame, weapons=settings.weapons), tuning
        )
        slots = weapons_in(carried)
        self._picked = self._picked or slots
        scale = min(1.0, first.width / _WEAPON_CARD_WIDTH)
        icon_size, text_size = (round(140 * scale), round(52 * scale)), round(14 * scale)
        for index, weapon in enumerate(DEFAULT_WEAPONS):
            box, is_allowed = first.column(index), allowed >> weapon & 1
            if context.ui.card(box, weapon in slots) and is_allowed:
                kept = [each for each in self._picked if each != weapon]
                self._picked = [weapon, *kept][: len(slots)]
                settings.weapons = sum(1 << each for each in self._picked)
            colour = faded(WHITE, 1.0 if weapon in slots else 0.55 if is_allowed else 0.16)
            middle = box.x + box.width / 2
            canvas.picture(icons.WEAPON_ICONS[weapon], middle, box.y + 44, icon_size, colour)
            canvas.text(palette.WEAPON_NAMES[weapon], middle, box.y + 84, text_size, colour, MIDDLE)
            if weapon in slots:
                canvas.title(str(slots.index(weapon) + 1), box.x + 8, box.y + 14, 10, ACCENT)
