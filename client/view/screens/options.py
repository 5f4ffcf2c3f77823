"""The settings, and the key bindings."""

from typing import get_args

from jetfall.client.actions import ACTIONS
from jetfall.client.settings import FIELD_OF_VIEW_RANGE, SENSITIVITY_RANGE, PlayerSettings
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import ACCENT, MUTED, WHITE
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.shared.limits import MAX_NAME_CHARS

_QUALITIES = {name: name for name in get_args(PlayerSettings.model_fields["quality"].annotation)}
_KEY_COLUMNS = 3


def options_page(context: AppContext) -> None:
    ui, settings = context.ui, context.settings
    inside = ui.sheet("Settings", 720, 520)
    row = inside._replace(height=44).row
    settings.name, _ = ui.field(
        "Name", row(0), settings.name, MAX_NAME_CHARS, "Used from the next join"
    )
    settings.sensitivity = ui.slider(
        "Mouse sensitivity", row(1), settings.sensitivity, SENSITIVITY_RANGE, "{:.2f}"
    )
    settings.invert = ui.toggle("Invert mouse", row(2), settings.invert)
    settings.field_of_view = ui.slider(
        "Field of view", row(3), settings.field_of_view, FIELD_OF_VIEW_RANGE, "{:.0f}"
    )
    settings.volume = ui.slider("Volume", row(4), settings.volume, (0.0, 1.0), "{:.0%}")
    settings.full_screen = ui.toggle("Full screen", row(5), settings.full_screen)
    settings.quality = ui.choice("Quality", row(6), settings.quality, _QUALITIES)
    context.apply_settings()
    foot = inside.foot(200)
    if ui.button("Key bindings", foot.column(-1)):
        context.open(KeysPage())
    elif ui.button("Done", foot):
        context.back()


class KeysPage:
    def __init__(self) -> None:
        self._waiting = ""  # the action whose new key comes next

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
        canvas.text(
            "Choose an action, then press its new key or button.",
            inside.x,
            foot.middle_y,
            15,
            MUTED,
        )
        if ui.button("Reset all", foot.column(-1)):
            context.settings.keys = {}
        elif ui.button("Done", foot):
            context.back()

    def _take_key(self, context: AppContext) -> None:
        ui = context.ui
        if self._waiting and ui.key:
            if ui.key != "ESCAPE":
                context.settings.bind(self._waiting, ui.key)
                context.save()
            self._waiting, ui.key = "", ""
