"""The main menu."""

from collections.abc import Callable

from jetfall.client.local_server import LocalMatch
from jetfall.client.recent_servers import recent_servers
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import INK, MUTED, faded
from jetfall.client.view.screens.loading import draw_logo
from jetfall.client.view.screens.menu.join import JoinPage
from jetfall.client.view.screens.menu.local_match import BotsPage, HostPage
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.ui.canvas import LEFT
from jetfall.client.view.ui.widgets import Box
from jetfall.shared.builds.version import build_version
from jetfall.shared.net.invite import Invite


class MainMenu:
    def __init__(
        self,
        play: Callable[[LocalMatch], None] | None,
        join: Callable[[Invite], None],
        practise: Callable[[], None],
        list_replays: Callable[[], None],
    ) -> None:
        self._version = f"Version {build_version()}"
        self._entries: dict[str, Callable[[AppContext], None]] = {
            **({"Play against bots": lambda context: context.open(BotsPage(play))} if play else {}),
            "Join a server": lambda context: context.open(
                JoinPage(join, recent_servers(context.settings))
            ),
            **(
                {"Host a match": lambda context: context.open(HostPage(play, context))}
                if play
                else {}
            ),
            "Practice": lambda context: practise(),
            "Replays": lambda context: list_replays(),
            "Settings": lambda context: context.open(options_page),
            "Quit": AppContext.quit,
        }

    def __call__(self, context: AppContext) -> None:
        canvas, ui = context.canvas, context.ui
        y = canvas.height / 2
        canvas.rect(-100, 0, 590, canvas.height, faded(INK, 0.93), 0.16, fade=0.86)
        draw_logo(canvas, 66, y - 210, 58)
        canvas.text("Ski. Jet. Take the flag.", 62, y - 136, 19, MUTED)
        for index, (label, act) in enumerate(self._entries.items()):
            box = Box(60 - index * 9, y - 76, 340, 48).row(index, 8)
            if ui.button(label, box, 16, LEFT):
                act(context)
        canvas.text(self._version, 24, canvas.height - 26, 13, faded(MUTED, 0.7))
        if ui.key == "ESCAPE":
            ui.key = ""  # there is nothing to go back to
