"""Menu widgets. Each call draws one, and returns what the player did with it in this frame."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from jetfall.client.view.palette import ACCENT, INK, MUTED, SHEET, WELL, WHITE, Colour, faded
from jetfall.client.view.ui.canvas import LEAN, LEFT, MIDDLE, RIGHT, Canvas
from jetfall.client.view.window import ERASE, ERASE_ALL
from jetfall.shared.net.invite import MAX_ADDRESS_CHARACTERS

Choice = TypeVar("Choice")
_FOCUS_KEYS = {"UP": -1, "DOWN": 1, "TAB": 1}
_ADJUST_KEYS = {"LEFT": -1, "RIGHT": 1}
_CONFIRM_KEYS = ("ENTER", "NUM_ENTER")
MENU_KEYS = (*_FOCUS_KEYS, *_ADJUST_KEYS, *_CONFIRM_KEYS, "ESCAPE")
_KEYS_OF_BUTTONS = {"PAD_A": "ENTER", "PAD_B": "ESCAPE"} | {
    f"PAD_{part}_{way}": way
    for part in ("DPAD", "STICK")
    for way in ("UP", "DOWN", "LEFT", "RIGHT")
}
_SLIDER_STEPS = 50
_LINE_SPACING = 1.4
_MESSAGE_SIZES, _MESSAGE_GAP = (17, 15, 13), 12
_MAX_MESSAGE_HEIGHT = 510


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def middle_y(self) -> float:
        return self.y + self.height / 2

    @property
    def right(self) -> float:
        return self.x + self.width

    def row(self, index: float, gap: float = 6.0) -> "Box":
        return self._replace(y=self.y + index * (self.height + gap))

    def column(self, index: float, gap: float = 12.0) -> "Box":
        return self._replace(x=self.x + index * (self.width + gap))

    def foot(self, width: float) -> "Box":
        """The place of a button in the bottom right corner."""
        return Box(self.right - width, self.y + self.height - 42, width, 42)


class Ui:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.pointer = (-1.0, -1.0)
        self.is_pointer_down = self.has_pointer_moved = False
        self.pressed = ""  # the key or button of this frame; a click is MOUSE_LEFT
        self.key = ""  # the same, but a gamepad's button is the key that it stands for
        self.typed = ""
        self.focus = 0
        self.was_activated = False
        self._boxes: list[Box] = []  # of this frame's widgets
        self._is_adjusting = False  # the focus is on one that Left and Right change

    @property
    def is_confirmed(self) -> bool:
        return self.key in _CONFIRM_KEYS

    @property
    def had_focus(self) -> bool:
        """Whether the widget that was just drawn has the focus."""
        return self.focus == len(self._boxes) - 1

    def press(self, key: str) -> None:
        """Only a frame's first counts."""
        if not self.key:
            self.pressed, self.key = key, _KEYS_OF_BUTTONS.get(key, key)

    def end_frame(self) -> None:
        if self._boxes and self.key in _FOCUS_KEYS:
            self.focus = (self.focus + _FOCUS_KEYS[self.key]) % len(self._boxes)
        elif self.key in _ADJUST_KEYS and self.focus < len(self._boxes) and not self._is_adjusting:
            self._move_along_row(_ADJUST_KEYS[self.key])
        self.pressed, self.key, self.typed, self._boxes = "", "", "", []
        self.has_pointer_moved = self.was_activated = self._is_adjusting = False

    def _move_along_row(self, way: int) -> None:
        here = self._boxes[self.focus]
        beside = [
            (ahead, index)
            for index, box in enumerate(self._boxes)
            if (ahead := (box.x - here.x) * way) > 0 and box.y <= here.middle_y < box.y + box.height
        ]
        self.focus = min(beside, default=(0.0, self.focus))[1]

    def sheet(self, heading: str, width: float, height: float) -> Box:
        """A panel in the middle of the screen. Returns the space inside it."""
        canvas = self.canvas
        x, y = (canvas.width - width) / 2, (canvas.height - height) / 2
        canvas.rect(0, 0, canvas.width, canvas.height, faded(INK, 0.35))
        canvas.rect(x, y, width, height, SHEET)
        canvas.rect(x, y, width, 3, ACCENT, fade=0.0)
        canvas.title(heading, x + 32, y + 42, 22)
        return Box(x + 32, y + 78, width - 64, height - 106)

    def paragraph(self, text: str, box: Box, size: float = 17, colour: Colour = MUTED) -> None:
        for index, line in enumerate(wrap(self.canvas, text, size, box.width)):
            y = box.y + (index + 0.5) * size * _LINE_SPACING
            self.canvas.text(line, box.x, y, size, colour)

    def message(self, heading: str, texts: Sequence[tuple[str, Colour]], width: float) -> Box:
        """A sheet that fits its paragraphs and a row of buttons. Returns the space inside it."""
        parts = [(part, colour) for text, colour in texts for part in text.splitlines() if part]
        for size in _MESSAGE_SIZES:
            counts = [len(wrap(self.canvas, part, size, width - 64)) for part, _ in parts]
            heights = [count * size * _LINE_SPACING + _MESSAGE_GAP for count in counts]
            if sum(heights) <= _MAX_MESSAGE_HEIGHT:
                break
        inside = self.sheet(heading, width, 160 + max(100, min(sum(heights), _MAX_MESSAGE_HEIGHT)))
        for (part, colour), top in zip(parts, accumulate([0.0, *heights]), strict=False):
            if top < _MAX_MESSAGE_HEIGHT:
                self.paragraph(part, inside._replace(y=inside.y + top), size, colour)
        return inside

    def area(self, box: Box) -> tuple[bool, bool]:
        """Whether a new widget here has the focus, and whether it was just chosen."""
        (x, y), index = self.pointer, len(self._boxes)
        self._boxes.append(box)
        is_under = box.x <= x < box.right and box.y <= y < box.y + box.height
        is_clicked = is_under and self.key == "MOUSE_LEFT"
        if is_clicked or (is_under and self.has_pointer_moved and not self.is_pointer_down):
            self.focus = index
        is_chosen = is_clicked or (self.focus == index and self.is_confirmed)
        self.was_activated |= is_chosen
        return self.focus == index, is_chosen

    def button(self, label: str, box: Box, size: float = 13, align: float = MIDDLE) -> bool:
        has_focus, is_chosen = self.area(box)
        self.canvas.rect(*box, ACCENT if has_focus else WELL, LEAN)
        x = box.x + (22 if align == LEFT else box.width / 2)
        self.canvas.title(label, x, box.middle_y, size, INK if has_focus else WHITE, align)
        return is_chosen

    def card(self, box: Box, is_selected: bool = False, colour: Colour = ACCENT) -> bool:
        """A blank to draw on."""
        has_focus, is_chosen = self.area(box)
        self.canvas.rect(*box, faded(WELL, 2.0 if has_focus else 0.7))
        if is_selected:
            self.canvas.rect(*box, faded(colour, 0.14))
            self.canvas.rect(box.x, box.y + box.height - 3, box.width, 3, colour)
        return is_chosen

    def labelled(self, label: str, box: Box, share: float = 0.55) -> tuple[Box, bool, bool]:
        """A row with its label. Returns the space for its value, and what `area` does."""
        has_focus, is_chosen = self.area(box)
        self.canvas.rect(*box, faded(WELL, 1.8 if has_focus else 0.55))
        self.canvas.rect(box.x, box.y, 3 * has_focus, box.height, ACCENT)
        self.canvas.text(label, box.x + 14, box.middle_y, 16, WHITE if has_focus else MUTED)
        width = box.width * share
        return Box(box.right - width - 14, box.y, width, box.height), has_focus, is_chosen

    def choice(
        self, label: str, box: Box, value: Choice, options: dict[Choice, str], share: float = 0.55
    ) -> Choice:
        space, has_focus, is_chosen = self.labelled(label, box, share)
        self._is_adjusting |= has_focus
        values, width = list(options), space.width / len(options)
        index = values.index(value) + has_focus * _ADJUST_KEYS.get(self.key, self.is_confirmed)
        if is_chosen and not self.is_confirmed:
            is_on_options = space.x <= self.pointer[0] < space.right
            index = int((self.pointer[0] - space.x) / width) if is_on_options else index + 1
        for place, (option, name) in enumerate(options.items()):
            x, is_current = space.x + place * width, option == value
            self.canvas.rect(
                x + 2, box.y + 8, width - 4, box.height - 16, ACCENT if is_current else WELL, LEAN
            )
            self.canvas.title(
                name, x + width / 2, box.middle_y, 9, INK if is_current else MUTED, MIDDLE
            )
        return values[index % len(values)]

    def toggle(self, label: str, box: Box, value: bool) -> bool:
        return self.choice(label, box, value, {False: "Off", True: "On"})

    def slider(self, label: str, box: Box, value: float, span: Sequence[float], form: str) -> float:
        space, has_focus, is_chosen = self.labelled(label, box)
        self._is_adjusting |= has_focus
        (low, high), length, canvas = span, space.width - 64, self.canvas
        share = (value - low) / (high - low)
        canvas.rect(space.x, box.middle_y - 2, length, 4, faded(WELL, 2))
        canvas.rect(space.x, box.middle_y - 2, length * share, 4, ACCENT)
        canvas.rect(space.x + length * share - 4, box.middle_y - 9, 8, 18, WHITE, LEAN)
        canvas.title(form.format(value), space.right, box.middle_y, 11, WHITE, RIGHT)
        is_held = self.is_pointer_down or (is_chosen and not self.is_confirmed)
        is_on_track = self.pointer[0] > space.x - 16 and abs(self.pointer[1] - box.middle_y) < 24
        if has_focus and is_held and is_on_track:
            share = (self.pointer[0] - space.x) / length
        elif has_focus and self.key in _ADJUST_KEYS:
            share += _ADJUST_KEYS[self.key] / _SLIDER_STEPS
        else:
            return value
        return round(max(low, min(high, low + share * (high - low))), 2)

    def invite_field(
        self, label: str, box: Box, text: str, hint: str, share: float
    ) -> tuple[str, bool]:
        """Line breaks tell where an invite ends. Too long a text is refused later, and not cut."""
        return self.field(label, box, text, MAX_ADDRESS_CHARACTERS + 1, hint, share, True)

    def field(
        self,
        label: str,
        box: Box,
        text: str,
        limit: int,
        hint: str = "",
        share: float = 0.55,
        keeps_lines: bool = False,
    ) -> tuple[str, bool]:
        """The text as it now is, and whether Enter was pressed in it."""
        space, has_focus, is_chosen = self.labelled(label, box, share)
        self._is_adjusting |= has_focus
        if has_focus:
            text = edited(text, self.typed if keeps_lines else self.typed.replace("\n", " "), limit)
        shown = tail(self.canvas, text.replace("\n", " "), 16, space.width - 6)
        width = self.canvas.text(shown, space.x, box.middle_y, 16)
        if not text:
            self.canvas.text(hint, space.x + 6, box.middle_y, 16, faded(MUTED, 0.6))
        self.canvas.rect(space.x + width + 1, box.middle_y - 10, 2 * has_focus, 20, ACCENT)
        return text, is_chosen and self.is_confirmed


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def edited(text: str, typed: str, limit: int) -> str:
    for character in typed:
        text = {ERASE: text[:-1], ERASE_ALL: ""}.get(character, (text + character)[:limit])
    return text


def tail(canvas: Canvas, text: str, size: float, width: float) -> str:
    """As much of the end of a text as fits."""
    text = text[-int(width / 3) :]
    while canvas.text_width(text, size) > width:
        text = text[1 + len(text) // 24 :]
    return text


@lru_cache(maxsize=512)
def fitted(canvas: Canvas, text: str, size: float, width: float) -> str:
    kept = len(text)
    while kept and canvas.text_width(text[:kept], size) > width:
        kept -= 1
    return text if kept == len(text) else f"{text[: max(1, kept - 2)]}..."


@lru_cache(maxsize=256)
def wrap(canvas: Canvas, text: str, size: float, width: float) -> list[str]:
    """Breaks at spaces, or anywhere in a script that has none."""
    lines = []
    while canvas.text_width(text, size) > width:
        end = int(len(text) * width / canvas.text_width(text, size))
        while end > 1 and canvas.text_width(text[:end], size) > width:
            end -= 1
        space = text.rfind(" ", 0, end + 1)
        end = space if space > end // 2 else max(end, 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return [*lines, text]
