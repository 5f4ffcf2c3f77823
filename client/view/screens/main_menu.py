"""The main menu, and its pages for a match against bots and for joining a server."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from jetfall.client.local_server import LocalMatch
from jetfall.client.recent_servers import recent_servers
from jetfall.client.status_query import query_status
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import DANGER, GOOD, INK, MUTED, WHITE, Colour, faded
from jetfall.client.view.screens.loading import draw_logo
from jetfall.client.view.screens.options import options_page
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEFT, RIGHT
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.net.invite import Invite, parse_address

_RANDOM = "random"


class MainMenu:
    def __init__(
        self,
        play: Callable[[LocalMatch], None] | None,
        join: Callable[[Invite], None],
        practise: Callable[[], None],
    ) -> None:
        self._version = f"Version {version('jetfall')}"
        self._entries: dict[str, Callable[[AppContext], None]] = {
            **({"Play against bots": lambda context: context.open(BotsPage(play))} if play else {}),
            "Join a server": lambda context: context.open(
                JoinPage(join, recent_servers(context.settings))
            ),
            "Practice": lambda context: practise(),
            "Settings": lambda context: context.open(options_page),
            "Quit": AppContext.quit,
        }

    def __call__(self, context: AppContext) -> None:
        canvas, ui = context.canvas, context.ui
        y = canvas.height / 2
        canvas.rect(-100, 0, 590, canvas.height, faded(INK, 0.93), 0.16, fade=0.86)
        draw_logo(canvas, 66, y - 190, 58)
        canvas.text("Ski. Jet. Take the flag.", 62, y - 116, 19, MUTED)
        for index, (label, act) in enumerate(self._entries.items()):
            box = Box(60 - index * 9, y - 56, 340, 48).row(index, 8)
            if ui.button(label, box, 16, LEFT):
                act(context)
        canvas.text(self._version, 24, canvas.height - 26, 13, faded(MUTED, 0.7))
        if ui.key == "ESCAPE":
            ui.key = ""  # there is nothing to go back to


class BotsPage:
    def __init__(self, play: Callable[[LocalMatch], None]) -> None:
        self._play, self._match = play, LocalMatch()

    def __call__(self, context: AppContext) -> None:
        ui, match = context.ui, self._match
        inside = ui.sheet("Play against bots", 700, 330)
        row, foot = inside._replace(height=44), Box(inside.right - 180, inside.y + 180, 180, 42)
        is_started = ui.button("Start", foot)
        maps = {name: name for name in (*BUILT_IN, _RANDOM)}
        sizes = {players: f"{players // 2}v{players // 2}" for players in (4, 8, 16, 32)}
        levels = {name: name for name in ("easy", "normal", "hard")}
        self._match = match = LocalMatch(
            map_name=ui.choice("Map", row, match.map_name, maps),
            players=ui.choice("Players", row.row(1), match.players, sizes),
            difficulty=ui.choice("Difficulty", row.row(2), match.difficulty, levels),
        )
        if ui.button("Back", foot.column(-1)):
            context.back()
        elif is_started and match.map_name == _RANDOM:
            self._play(replace(match, map_name=f"{_RANDOM}:{int(time.time()) % 1_000_000}"))
        elif is_started:
            self._play(match)


class JoinPage:
    def __init__(self, join: Callable[[Invite], None], recent: list[Invite]) -> None:
        self._join, self._text, self._problem = join, "", ""
        self._recent = [(each, in_background(partial(query_status, each))) for each in recent]

    def __call__(self, context: AppContext) -> None:
        ui, canvas = context.ui, context.canvas
        inside = ui.sheet("Join a server", 820, 280 + 50 * max(1, len(self._recent)))
        row, hint = inside._replace(height=44), "Paste an invite, or type HOST:PORT"
        self._text, is_entered = ui.invite_field("Invite", row, self._text, hint, 0.87)
        canvas.text(fitted(canvas, self._problem, 15, inside.width), row.x, row.y + 60, 15, DANGER)
        canvas.title("Recent servers", row.x, row.y + 90, 10, MUTED)
        for index, (invite, status) in enumerate(self._recent):
            if self._draw_recent(context, row._replace(y=row.y + 106).row(index), invite, status):
                self._join(invite)
        if not self._recent:
            canvas.text("Servers that you join are listed here.", row.x, row.y + 120, 16, MUTED)
        foot = Box(inside.right - 180, inside.y + inside.height + 4 - 42, 180, 42)
        if ui.button("Join", foot) or is_entered:
            self._submit()
        elif ui.button("Back", foot.column(-1)):
            context.back()

    def _submit(self) -> None:
        try:
            self._join(parse_address(self._text))
        except BadInputError as error:
            self._problem = str(error) if self._text else "Paste an invite first, with Ctrl+V."

    @staticmethod
    def _draw_recent(
        context: AppContext, box: Box, invite: Invite, status: Future[dict[str, Any]]
    ) -> bool:
        canvas, is_chosen = context.canvas, context.ui.card(box)
        name, text, colour = _describe(status)
        place = f"{invite.hosts[0]}:{invite.port}"
        canvas.picture(icons.DOT, box.x + 20, box.middle_y, (14, 14), colour)
        width = canvas.text(
            fitted(canvas, name or place, 16, 220), box.x + 38, box.middle_y, 16, WHITE
        )
        canvas.text(
            fitted(canvas, name and place, 14, 170), box.x + 50 + width, box.middle_y, 14, MUTED
        )
        canvas.text(fitted(canvas, text, 15, 300), box.right - 14, box.middle_y, 15, MUTED, RIGHT)
        return is_chosen


def _describe(status: Future[dict[str, Any]]) -> tuple[str, str, Colour]:
    if not status.done():
        return "", "Asking...", MUTED
    if status.exception():
        return "", "No answer", DANGER
    text = "{map}  /  {humans} of {max_players} people, {bots} bots".format(**status.result())
    return status.result()["name"] or "", text, GOOD
