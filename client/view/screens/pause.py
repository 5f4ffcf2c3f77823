"""The menu over a match. The match itself goes on."""

from collections.abc import Callable, Mapping

from jetfall.client.view.context import AppContext


def pause_page(entries: Mapping[str, Callable[[], None]], context: AppContext) -> None:
    inside = context.ui.sheet("Menu", 400, 100 + 54 * len(entries))
    for index, (label, act) in enumerate(entries.items()):
        if context.ui.button(label, inside._replace(height=46).row(index, 8), 14):
            act()
