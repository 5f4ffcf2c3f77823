"""The settings, and the key bindings."""

from collections.abc import Callable
from typing import get_args

from jetfall.client.actions import ACTIONS
from jetfall.client.settings import (
    FIELD_OF_VIEW_RANGE,
    HUD_SIZE_RANGE,
    SCALE_RANGE,
    SENSITIVITY_RANGE,
    PlayerSettings,
)
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, MUTED, WHITE
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.client.view.ui.widgets import Box, Ui
from jetfall.shared.limits import MAX_NAME_CHARS

_QUALITIES = {name: name for name in get_args(PlayerSettings.model_fields["quality"].annotation)}
_VOLUMES = {
    "volume": "Volume",
    "effects_volume": "Weapons and impacts",
    "movement_volume": "Jets and wind",
    "signals_volume": "Signals",
}
_KEY_COLUMNS = 3


def options_page(context: AppContext) -> None:
    ui, settings = context.ui, context.settings
    inside = ui.sheet("Settings", 1140, 520)
    first = inside._replace(width=(inside.width - 12) / 2, height=44)
    _control_options(ui, settings, first.row)
    _sound_and_picture_options(ui, settings, first.column(1).row)
    context.apply_settings()
    foot = inside.foot(200)
    if ui.button("Key bindings", foot.column(-1)):
        context.open(KeysPage())
    elif ui.button("Done", foot):
        context.back()


def _control_options(ui: Ui, settings: PlayerSettings, row: Callable[[int], Box]) -> None:
    settings.name, _ = ui.field(
        "Name", row(0), settings.name, MAX_NAME_CHARS, "Used from the next join"
    )
    settings.sensitivity = ui.slider(
        "Mouse sensitivity", row(1), settings.sensitivity, SENSITIVITY_RANGE, "{:.2f}"
    )
    settings.zoom_sensitivity = ui.slider(
        "Zoom sensitivity", row(2), settings.zoom_sensitivity, SCALE_RANGE, "{:.0%}"
    )
    settings.invert = ui.toggle("Invert mouse", row(3), settings.invert)
    settings.toggle_glide = ui.toggle("Jump toggles Glide", row(4), settings.toggle_glide)
    settings.field_of_view = ui.slider(
        "Field of view", row(5), settings.field_of_view, FIELD_OF_VIEW_RANGE, "{:.0f}"
    )
    settings.crosshair_size = ui.slider(
        "Crosshair size", row(6), settings.crosshair_size, SCALE_RANGE, "{:.0%}"
    )


def _sound_and_picture_options(ui: Ui, settings: PlayerSettings, row: Callable[[int], Box]) -> None:
    for index, (field, label) in enumerate(_VOLUMES.items()):
        volume = ui.slider(label, row(index), getattr(settings, field), (0.0, 1.0), "{:.0%}")
        setattr(settings, field, volume)
    settings.full_screen = ui.toggle("Full screen", row(4), settings.full_screen)
    settings.quality = ui.choice("Quality", row(5), settings.quality, _QUALITIES)
    settings.hud_size = ui.slider("HUD size", row(6), settings.hud_size, HUD_SIZE_RANGE, "{:.0%}")


class KeysPage:
    def __init__(self) -> None:
        self._waiting = ""  # the action whose new key comes next
        self._swapped: list[str] = []  # the actions that lost their key to the last change

    def __call__(self, context: AppContext) -> None:
        ui, canvas, rows = context.ui, context.canvas, -(-len(ACTIONS) // _KEY_COLUMNS)
        self._take_key(context)
        inside = ui.sheet("Key bindings", 1080, 170 + rows * 42)
        cell = inside._replace(width=(inside.width - 24) / _KEY_COLUMNS, height=38)
        for index, (name, action) in enumerate(ACTIONS.items()):
            space, _, is_chosen = ui.labelled(
                action.label, cell.column(index // rows).row(index % rows, 4)
            )
            label, colour = context.label_for(name), WHITE
            if name == self._waiting:
                label, colour = "Press a key", ACCENT
            canvas.text(label, space.right, space.middle_y, 16, colour, RIGHT)
            if is_chosen:
                self._waiting = name
        foot = inside.foot(200)
        text, colour = (
            "Choose an action, then press its new key or button, or turn the wheel.",
            MUTED,
        )
        for name in self._swapped:
            text = f"{ACTIONS[name].label} had that key, and is now on {context.label_for(name)}."
            colour = ACCENT
        canvas.text(text, inside.x, foot.middle_y, 15, colour)
        if ui.button("Reset all", foot.column(-1)):
            context.settings.keys, self._swapped = {}, []
        elif ui.button("Done", foot):
            context.back()

    def _take_key(self, context: AppContext) -> None:
        ui = context.ui
        if self._waiting and ui.key:
            if ui.key != "ESCAPE":
                self._swapped = context.settings.bind(self._waiting, ui.key)
                context.save()
            self._waiting, ui.key = "", ""
