"""The team screen: what each teammate is doing, and the settings of the player's wingmen."""

from collections.abc import Callable

from jetfall.client.settings import PlayerSettings
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.wingmen import task_label
from jetfall.client.view.palette import GOOD, MUTED, WELL, WHITE, faded
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.squad import MAX_WINGMEN, WEIGHTS, Side, Stance
from jetfall.shared.wire.messages import MateRow, TeamReport

_COUNTS = {count: str(count or "None") for count in range(MAX_WINGMEN + 1)}
_SIDES = {side.value: side.label for side in Side}
_STANCES = {stance.value: stance.label for stance in Stance}
_STANCE_HELP: dict[int, str] = {
    Stance.SHADOW: "They keep close, and a little behind.",
    Stance.FLANK: "They keep abreast of you, and wider.",
    Stance.SCREEN: "They keep in front of you.",
    Stance.FREE: "They follow the team's plan, as far as the leash allows.",
}
_WEIGHT_HELP = {
    "station_m": "How far from you they fly.",
    "leash_m": "Beyond this, a wingman drops its fight and comes back.",
    "greed_m": "It goes for a flag, an enemy or a repair this near to it.",
    "threat_m": "An enemy this near to you becomes its target.",
    "ahead_s": "How far along your course it looks for threats, and aims to rejoin you.",
}
_ROWS = 16
_ROW_HEIGHT, _ROW_GAP = 24, 3


class TeamPage:
    """It edits the settings, which `SquadOrders` sends to the server.

    Wingmen are taken from a team that other people may be on. So each visit to a server starts
    with none, and only a private match uses and changes the saved number.
    """

    def __init__(self, latest: Callable[[], tuple[MatchView | None, TeamReport]]) -> None:
        self.count = 0  # of wingmen
        self._latest, self._is_private = latest, False

    def use_saved_count(self, settings: PlayerSettings) -> None:
        self.count, self._is_private = settings.wingmen, True

    def __call__(self, context: AppContext) -> None:
        (view, report), ui = self._latest(), context.ui
        inside = ui.sheet("Team and wingmen", 1140, 620)
        if view:
            _draw_mates(context, view, report.mates, inside._replace(width=500, height=_ROW_HEIGHT))
        row = Box(inside.right - 552, inside.y, 552, 42).row
        self.count = ui.choice("Wingmen", row(0), self.count, _COUNTS)
        if self._is_private:
            context.settings.wingmen = self.count
        helps = _choose_formation(context, row), _choose_weights(context, row)
        advice = max(helps) or _advice(context, view, report, self.count)
        foot = Box(inside.right - 200, inside.y + inside.height - 42, 200, 42)
        context.canvas.text(advice, inside.x, foot.middle_y, 15, MUTED)
        if ui.button("Reset weights", foot.column(-1)):
            context.settings.wing_weights = []
        elif ui.button("Done", foot) or ui.key == context.settings.key_for("team"):
            context.back()


def _advice(context: AppContext, view: MatchView | None, report: TeamReport, count: int) -> str:
    following = sum(row.leader == view.scene.seat for row in report.mates) if view else 0
    if following < count:
        return "Wingmen are drawn from your team's bots, as they become free."
    if context.settings.wing_weights:
        return "Both wingmen use these weights, from now on."
    return "Each wingman uses its persona's weights until you move a slider."


def _choose_formation(context: AppContext, row: Callable[[float], Box]) -> str:
    """Like `_choose_weights`, returns the help for a row of its own that has the focus."""
    ui, settings = context.ui, context.settings
    settings.wing_sides = [
        ui.choice(f"Side of wingman {index + 1}", row(1 + index), side, _SIDES)
        for index, side in enumerate(settings.wing_sides)
    ]
    settings.wing_stance = ui.choice("Stance", row(3), settings.wing_stance, _STANCES)
    return _STANCE_HELP[settings.wing_stance] if ui.had_focus else ""


def _choose_weights(context: AppContext, row: Callable[[float], Box]) -> str:
    before = context.settings.wing_weights or [weight.default for weight in WEIGHTS]
    after, text = [], ""
    for index, (weight, value) in enumerate(zip(WEIGHTS, before, strict=True)):
        form = "{:.1f} s" if weight.unit == "s" else "{:.0f} m"
        after.append(
            context.ui.slider(
                weight.label, row(4.2 + index), value, (weight.low, weight.high), form
            )
        )
        if context.ui.had_focus:
            text = _WEIGHT_HELP[weight.name]
    if after != before:
        context.settings.wing_weights = after
    return text


def _draw_mates(context: AppContext, view: MatchView, mates: list[MateRow], first: Box) -> None:
    canvas, own = context.canvas, view.scene.seat
    wingmen = [mate for mate in mates if mate.leader == own]  # in the order of their sides
    others = sorted(set(mates) - set(wingmen), key=lambda mate: (mate.role, mate.seat))
    ranked = sorted([*wingmen, *others], key=lambda mate: mate.seat != own)
    shown = ranked if len(ranked) <= _ROWS else ranked[: _ROWS - 1]
    for index, mate in enumerate(shown):
        box, is_mine = first.row(index, _ROW_GAP), own in (mate.leader, mate.seat)
        canvas.rect(*box, faded(WELL, 1.4 if is_mine else 0.55))
        canvas.rect(box.x, box.y, 3 * (mate.leader == own), box.height, GOOD)
        name, colour = player_label(view, mate.seat)
        canvas.text(fitted(canvas, name, 14, 160), box.x + 14, box.middle_y, 14, colour)
        role = f"Wingman {wingmen.index(mate) + 1}" if mate in wingmen else mate.role
        canvas.title(role, box.x + 186, box.middle_y, 8, GOOD if mate.leader == own else MUTED)
        canvas.text(task_label(mate.doing), box.right - 12, box.middle_y, 14, WHITE, RIGHT)
    if hidden := len(ranked) - len(shown):
        box = first.row(len(shown), _ROW_GAP)
        canvas.text(f"and {hidden} more", box.x + 14, box.middle_y, 14, MUTED)
