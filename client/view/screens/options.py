"""The settings, and the key bindings."""

from collections.abc import Callable
from typing import get_args

from jetfall.client.actions import ACTIONS, BUTTON_LABELS, key_label
from jetfall.client.settings import (
    DEAD_ZONE_RANGE,
    FIELD_OF_VIEW_RANGE,
    HUD_SIZE_RANGE,
    SCALE_RANGE,
    SENSITIVITY_RANGE,
    PlayerSettings,
)
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, MUTED, WHITE
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.client.view.ui.widgets import Box, Ui, fitted
from jetfall.shared.limits import MAX_NAME_CHARS

_QUALITIES = {name: name for name in get_args(PlayerSettings.model_fields["quality"].annotation)}
_VOLUMES = {
    "volume": "Volume",
    "effects_volume": "Weapons and impacts",
    "movement_volume": "Jets and wind",
    "signals_volume": "Signals",
}
_KEY_COLUMNS, _KEYS_HEIGHT = 3, 500
_BINDING_HELP = (
    "Choose an action, then press its new key or button, or turn the wheel.",
    "Choose an action, then press its new button. Start cancels.",
)
_NO_GAMEPAD = "None is connected. You can plug one in at any time."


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
    elif ui.button("Gamepad", foot.column(-2)):
        context.open(gamepad_page)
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
    settings.invert = ui.toggle("Invert look", row(3), settings.invert)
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


def gamepad_page(context: AppContext) -> None:
    ui, settings = context.ui, context.settings
    inside = ui.sheet("Gamepad", 700, 380)
    row, foot = inside._replace(height=44).row, inside.foot(200)
    settings.stick_sensitivity = ui.slider(
        "Look sensitivity", row(0), settings.stick_sensitivity, SCALE_RANGE, "{:.0%}"
    )
    settings.stick_dead_zone = ui.slider(
        "Dead zone", row(1), settings.stick_dead_zone, DEAD_ZONE_RANGE, "{:.0%}"
    )
    settings.gamepad = ui.toggle("Use gamepads", row(2), settings.gamepad)
    found = f"Connected: {', '.join(names)}" if (names := context.gamepads.names) else _NO_GAMEPAD
    found = fitted(context.canvas, found, 15, inside.width)
    context.canvas.text(found, inside.x, row(3).middle_y, 15, MUTED)
    if ui.button("Buttons", foot.column(-1)):
        context.open(KeysPage(is_for_gamepad=True))
    elif ui.button("Done", foot):
        context.back()


class KeysPage:
    def __init__(self, is_for_gamepad: bool = False) -> None:
        self._is_for_gamepad = is_for_gamepad
        self._kind = "button" if is_for_gamepad else "key"
        self._waiting = ""  # the action whose new key comes next
        self._swapped: list[str] = []  # the actions that lost their key to the last change

    def __call__(self, context: AppContext) -> None:
        ui, canvas, rows = context.ui, context.canvas, -(-len(ACTIONS) // _KEY_COLUMNS)
        self._take_key(context)
        pitch = min(42, _KEYS_HEIGHT // rows)
        heading = "Gamepad buttons" if self._is_for_gamepad else "Key bindings"
        inside = ui.sheet(heading, 1140, 170 + rows * pitch)
        cell = inside._replace(width=(inside.width - 24) / _KEY_COLUMNS, height=pitch - 4)
        for index, (name, action) in enumerate(ACTIONS.items()):
            space, _, is_chosen = ui.labelled(
                action.label, cell.column(index // rows).row(index % rows, 4)
            )
            label, colour = self._label(context, name), WHITE
            if name == self._waiting:
                label, colour = f"Press a {self._kind}", ACCENT
            canvas.text(label, space.right, space.middle_y, 16, colour, RIGHT)
            if is_chosen:
                self._waiting = name
        foot, text, colour = inside.foot(200), _BINDING_HELP[self._is_for_gamepad], MUTED
        for name in self._swapped:
            label = self._label(context, name)
            text = f"{ACTIONS[name].label} had that {self._kind}, and is now on {label}."
            colour = ACCENT
        canvas.text(text, inside.x, foot.middle_y, 15, colour)
        if ui.button("Reset all", foot.column(-1)):
            (context.settings.buttons if self._is_for_gamepad else context.settings.keys).clear()
            self._swapped = []
        elif ui.button("Done", foot):
            context.back()

    def _label(self, context: AppContext, action: str) -> str:
        if self._is_for_gamepad:
            return key_label(context.settings.button_for(action))
        return context.window.keyboard.label(context.settings.key_for(action))

    def _take_key(self, context: AppContext) -> None:
        """Escape, or anything on the other device, cancels."""
        ui = context.ui
        if self._waiting and ui.key:
            if ui.pressed != "ESCAPE" and (ui.pressed in BUTTON_LABELS) == self._is_for_gamepad:
                self._swapped = context.settings.bind(self._waiting, ui.pressed)
                context.save()
            self._waiting, ui.key = "", ""
