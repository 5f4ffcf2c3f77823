"""What the three systems' keyboards have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from pyglet.window import key

from jetfall.client.actions import key_label


class Keyboard(ABC):
    repeats_presses = False  # whether a held key is reported as pressed again and again

    def __init__(self, positions: Mapping[int, str]) -> None:
        self._positions = positions
        self._codes = {name: code for code, name in positions.items()}
        self._labels: dict[str, str] = {}

    @abstractmethod
    def event_code(self) -> int | None:
        """The hardware code of the key whose event pyglet is handling, if there is one."""

    @abstractmethod
    def character(self, code: int) -> str:
        """What a key types by itself in the layout in use."""

    @abstractmethod
    def symbols(self, code: int) -> Sequence[int | None]:
        """The symbols that pyglet may report for a key, the usual one first."""

    def event_key(self, symbol: int | None) -> str:
        """The name of the key whose event pyglet is handling. Empty if nothing tells."""
        code = self.event_code()
        if code is not None and code in self._positions:
            return self._positions[code]
        name = _symbol_name(symbol) if symbol else ""
        if name and name not in self._codes:
            return name
        return _symbol_name(key.user_key(code)) if code else ""

    def label(self, name: str) -> str:
        """What is printed on a key. Digits are, even where they need Shift."""
        if name not in self._labels:
            is_typed = name in self._codes and not name.startswith(("_", "NUM_"))
            character = self.character(self._codes[name]).strip() if is_typed else ""
            capital = character.upper() if len(character.upper()) == 1 else character
            self._labels[name] = capital if capital and capital.isprintable() else key_label(name)
        return self._labels[name]

    def forget_labels(self) -> None:
        """For when the layout may have changed."""
        self._labels.clear()

    def is_shortcut(self, name: str, letter: str) -> bool:
        """A shortcut goes by its letter, or by position in a layout of another script."""
        label = self.label(name)
        return label == letter or (name == letter and not label.isascii())

    def position_of(self, symbol_name: str) -> str:
        """The key that pyglet reports by this name. A symbol that no key has keeps its name."""
        found = [
            (rank, name)
            for code, name in self._positions.items()
            for rank, symbol in enumerate(self.symbols(code))
            if symbol and _symbol_name(symbol) == symbol_name
        ]
        return min(found)[1] if found else symbol_name


def _symbol_name(symbol: int) -> str:
    name = str(key.symbol_string(symbol))
    return "ENTER" if name == "RETURN" else name
