"""The choice of team, frame and weapons."""

from collections.abc import Callable

from jetfall.client.actions import PRESET_COUNT
from jetfall.client.settings import LoadoutPreset, PlayerSettings
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view import palette
from jetfall.client.view.context import AppContext
from jetfall.client.view.controls import weapons_in
from jetfall.client.view.help.descriptions import describe_station, describe_weapon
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

_TAKES_EFFECT = "A new loadout takes effect when you next spawn, or at a station."
_SAVE_WIDTH = 64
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


def carried_in(loadout: LoadoutPreset | PlayerSettings, tuning: Tuning) -> list[int]:
    carried, _ = _weapon_masks(Loadout(frame=loadout.frame, weapons=loadout.weapons), tuning)
    return weapons_in(carried)


def take_preset(settings: PlayerSettings, number: int, tuning: Tuning) -> tuple[str, str]:
    """Makes it the player's choice. Returns the names of its frame and of its weapons."""
    preset = settings.presets[number]
    settings.frame, settings.weapons = preset.frame, preset.weapons
    names = (palette.WEAPON_NAMES[weapon] for weapon in carried_in(preset, tuning))
    return palette.FRAME_NAMES[preset.frame], ", ".join(names)


class LoadoutPage:
    def __init__(
        self, source: MatchSource, latest: Callable[[], MatchView | None], has_sides: bool = True
    ) -> None:
        self._source, self._latest, self._has_sides = source, latest, has_sides
        self._picked: list[int] = []  # the latest first; the last makes room
        self._described = DEFAULT_WEAPONS[0]  # the last weapon to have had the focus

    def __call__(self, context: AppContext) -> None:
        view, ui, settings = self._latest(), context.ui, context.settings
        if view is None:
            return
        heading, sides_height = ("Team and loadout", 50) if self._has_sides else ("Loadout", 0)
        whole, before = (
            ui.sheet(heading, 1040, 610 + sides_height),
            (settings.frame, settings.weapons),
        )
        inside = whole._replace(y=whole.y + sides_height, height=whole.height - sides_height)
        third = inside._replace(width=(inside.width - 24) / FRAMES)
        if self._has_sides:
            own, first = view.roster.get(view.scene.seat), third._replace(y=whole.y, height=40)
            self._draw_sides(context, view, first, own.team if own else SPECTATORS)
        for frame in range(FRAMES):
            box = third._replace(height=232).column(frame)
            self._draw_frame(
                context, view.scene.tuning, box, frame, max(0, team_of(view, view.scene.seat))
            )
        first = Box(inside.x, inside.y + 242, (inside.width + 12) / WEAPONS - 12, 92)
        self._draw_weapons(context, view.scene.tuning, first)
        text = describe_weapon(view.scene.tuning, self._described, settings.frame)
        ui.paragraph(text, inside._replace(y=inside.y + 342), 15, WHITE)
        for number in range(PRESET_COUNT):
            box = third._replace(y=inside.y + 394, height=52).column(number)
            self._draw_preset(context, view.scene.tuning, box, number)
        if (settings.frame, settings.weapons) != before:
            self._source.send(ChooseLoadout(settings.frame, settings.weapons))
        foot = inside.foot(200)
        text = f"{_TAKES_EFFECT} {describe_station(view.scene.tuning, settings.frame)}"
        ui.paragraph(text, Box(inside.x, foot.y, inside.width - 220, 0), 15)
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
        canvas.title(palette.FRAME_NAMES[frame], x, box.y + 28, 16, ACCENT if is_current else WHITE)
        canvas.text(_ROLES[frame], x, box.y + 50, 13, MUTED)
        for index, (label, field) in enumerate(_TRAITS.items()):
            values, y = [getattr(each, field) for each in tuning.frames], box.y + 80 + index * 32
            canvas.title(label, x, y, 8, MUTED)
            canvas.rect(x, y + 10, 130, 6, faded(WELL, 2), LEAN)
            canvas.rect(x, y + 10, 130 * values[frame] / (max(values) or 1), 6, WHITE, LEAN)
        canvas.text(f"{tuning.frames[frame].weapon_slots} weapons", x, box.y + 210, 13, MUTED)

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
            if context.ui.had_focus:
                self._described = weapon
            colour = faded(WHITE, 1.0 if weapon in slots else 0.55 if is_allowed else 0.16)
            middle = box.x + box.width / 2
            canvas.picture(icons.WEAPON_ICONS[weapon], middle, box.y + 38, icon_size, colour)
            canvas.text(palette.WEAPON_NAMES[weapon], middle, box.y + 74, text_size, colour, MIDDLE)
            if weapon in slots:
                canvas.title(str(slots.index(weapon) + 1), box.x + 8, box.y + 14, 10, ACCENT)

    def _draw_preset(self, context: AppContext, tuning: Tuning, box: Box, number: int) -> None:
        canvas, settings, preset = (
            context.canvas,
            context.settings,
            context.settings.presets[number],
        )
        card, weapons = box._replace(width=box.width - _SAVE_WIDTH - 10), carried_in(preset, tuning)
        is_current = (preset.frame, weapons) == (settings.frame, carried_in(settings, tuning))
        if context.ui.card(card, is_current):
            take_preset(settings, number, tuning)
            self._picked = []
        name, key = palette.FRAME_NAMES[preset.frame], context.label_for(f"preset_{number + 1}")
        canvas.title(name, card.x + 10, card.y + 13, 9, ACCENT if is_current else WHITE)
        canvas.text(f"Preset {number + 1}: {key}", card.right - 8, card.y + 13, 13, MUTED, RIGHT)
        pitch = min(48.0, (card.width - 8) / len(weapons))
        for index, weapon in enumerate(weapons):
            x = card.x + 4 + (index + 0.5) * pitch
            canvas.picture(icons.WEAPON_ICONS[weapon], x, card.y + 36, (48, 18))
        if context.ui.button("Save", Box(box.right - _SAVE_WIDTH, box.y + 10, _SAVE_WIDTH, 32), 9):
            settings.presets[number] = LoadoutPreset(frame=settings.frame, weapons=settings.weapons)
