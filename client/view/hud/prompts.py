"""Words that tell the player what is going on, and which keys apply."""

import math
from collections.abc import Callable, Sequence

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.feed import Death, ribbon
from jetfall.client.view.hud.labels import draw_key_cap, key_cap_width
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import ACCENT, DANGER, GOOD, INK, PANEL, WHITE
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, Canvas
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.modes.definitions import mode_definition

KeyHint = tuple[str, str]  # a key's label, and what it does
_FIRST_HINTS = {
    "jump": "Hold to Glide",
    "jet": "Jets",
    "loadout": "Loadout",
    "team": "Wingmen",
    "calls": "Calls",
    "scores": "Scores",
}
_SPECTATOR_HINTS = {
    "fire": "Next player",
    "jet": "First person",
    "spot": "Carrier",
    "jump": "Fly free",
    "bot_view": "Bot view",
    "scores": "Scores",
}


def draw_useful_keys(
    canvas: Canvas, scene: Scene, label_for: Callable[[str], str], is_new: bool
) -> None:
    """`is_new` is for a player's first seconds in a match."""
    if hints := [(label_for(name), text) for name, text in _useful(scene, is_new).items()]:
        draw_hints(canvas, hints, canvas.height - (94 if scene.seat == NOBODY else 114))


def _useful(scene: Scene, is_new: bool) -> dict[str, str]:
    if scene.seat == NOBODY:
        return _SPECTATOR_HINTS
    if not scene.own.alive:
        return {"loadout": "Team and loadout"}
    if scene.on_autopilot:
        return {"autopilot": "or any move takes control"}
    hints = dict(_FIRST_HINTS) if is_new else {}
    if not mode_definition(scene.standing.mode).has_teams:
        hints.pop("team", None)
    if text := hud_of(scene).throw_hint(scene):
        hints["throw"] = text
    return hints


def draw_hints(canvas: Canvas, hints: Sequence[KeyHint], y: float) -> None:
    """A row of key caps, in the middle of the screen."""
    widths = [(key_cap_width(canvas, key), canvas.text_width(text, 14)) for key, text in hints]
    total = sum(cap + words + 28 for cap, words in widths) - 20
    x = (canvas.width - total) / 2
    canvas.rect(x - 14, y - 16, total + 28, 32, PANEL, LEAN)
    for (key, text), (cap_width, text_width) in zip(hints, widths, strict=True):
        draw_key_cap(canvas, key, x, y)
        canvas.text(text, x + cap_width + 8, y, 14)
        x += cap_width + text_width + 28


def draw_death(canvas: Canvas, view: MatchView, death: Death) -> None:
    scene, x, y = view.scene, canvas.width / 2, canvas.height - 210
    left_s = max(0.0, (scene.own.respawn_tick - scene.own_tick) * TICK_S)
    ribbon(canvas, y - 28, 96)
    canvas.title(
        "Destroyed" if scene.own.life and left_s else "Deploying", x, y, 22, DANGER, MIDDLE
    )
    if death.killer.name:
        _draw_killer(canvas, death, x, y + 28)
    wait_s = 0.0 if death.tick is None else (scene.own.respawn_tick - death.tick) * TICK_S
    draw_progress(canvas, y + 50, 1 - left_s / max(wait_s, scene.tuning.match.respawn))


def draw_progress(canvas: Canvas, y: float, share: float) -> None:
    canvas.rect(canvas.width / 2 - 110, y, 220, 3, PANEL)
    canvas.rect(canvas.width / 2 - 110, y, 220 * max(0.0, min(1.0, share)), 3, WHITE)


def _draw_killer(canvas: Canvas, death: Death, x: float, y: float) -> None:
    half = canvas.text(f"by {death.killer.name}", x, y, 17, death.killer.colour, MIDDLE) / 2
    if 0 <= death.cause < len(icons.WEAPON_ICONS):
        canvas.picture(icons.WEAPON_ICONS[death.cause], x - half - 44, y, (58, 22))
    if death.killer_health:
        canvas.picture(icons.CROSS, x + half + 24, y, (15, 15), GOOD)
        canvas.title(str(math.ceil(death.killer_health * 100)), x + half + 36, y, 12)


def draw_status(canvas: Canvas, status: str, y: float) -> None:
    """Above the tallest page."""
    status = fitted(canvas, status, 18, canvas.width - 80)
    x, width = canvas.width / 2, canvas.text_width(status, 18) + 48
    canvas.rect(x - width / 2, y + 6, width, 32, ACCENT, LEAN)
    canvas.text(status, x, y + 22, 18, INK, MIDDLE)


def draw_notice(canvas: Canvas, notice: str) -> None:
    ribbon(canvas, 226, 44)
    canvas.title(notice, canvas.width / 2, 248, 17, ACCENT, MIDDLE)
