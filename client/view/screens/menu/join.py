"""The pages for joining a server: by invite, from the recent ones, or from those on the LAN."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

from jetfall.client.status_query import query_status
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import DANGER, GOOD, MUTED, WHITE, Colour
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import RIGHT
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import Invite, parse_address

if TYPE_CHECKING:
    from jetfall.client.lan_browser import LanBrowser

_LAN_ROWS = 6
_LOOKING = "Looking. A server is listed if its host has chosen to announce it on the LAN."


class _ServerRows:
    """Asks each server for its status when it is first drawn."""

    def __init__(self) -> None:
        self._statuses: dict[Invite, Future[dict[str, Any]]] = {}

    def draw(self, context: AppContext, box: Box, invite: Invite, known_as: str = "") -> bool:
        """Returns whether the row was chosen."""
        if invite not in self._statuses:
            self._statuses[invite] = in_background(partial(query_status, invite))
        canvas, is_chosen = context.canvas, context.ui.card(box)
        name, text, colour = _describe(self._statuses[invite])
        name, place = name or known_as, f"{invite.hosts[0]}:{invite.port}"
        canvas.picture(icons.DOT, box.x + 20, box.middle_y, (14, 14), colour)
        width = canvas.text(
            fitted(canvas, name or place, 16, 180), box.x + 38, box.middle_y, 16, WHITE
        )
        canvas.text(
            fitted(canvas, name and place, 14, 140), box.x + 50 + width, box.middle_y, 14, MUTED
        )
        canvas.text(fitted(canvas, text, 15, 370), box.right - 14, box.middle_y, 15, MUTED, RIGHT)
        return is_chosen


def _describe(status: Future[dict[str, Any]]) -> tuple[str, str, Colour]:
    if not status.done():
        return "", "Asking...", MUTED
    if status.exception():
        return "", "No answer", DANGER
    told = status.result()
    game = " ".join(filter(None, (told["map"], told["mode"])))  # an older server names no mode
    people = "{humans} of {max_players} people, {bots} bots".format(**told)
    return told["name"] or "", f"{game}  /  {people}", GOOD


class JoinPage:
    def __init__(self, join: Callable[[Invite], None], recent: list[Invite]) -> None:
        self._join, self._text, self._problem = join, "", ""
        self._recent, self._rows = recent, _ServerRows()

    def __call__(self, context: AppContext) -> None:
        ui, canvas = context.ui, context.canvas
        inside = ui.sheet("Join a server", 820, 280 + 50 * max(1, len(self._recent)))
        row, hint = inside._replace(height=44), "Paste an invite, or type HOST:PORT"
        self._text, is_entered = ui.invite_field("Invite", row, self._text, hint, 0.87)
        canvas.text(fitted(canvas, self._problem, 15, inside.width), row.x, row.y + 60, 15, DANGER)
        canvas.title("Recent servers", row.x, row.y + 90, 10, MUTED)
        for index, invite in enumerate(self._recent):
            if self._rows.draw(context, row._replace(y=row.y + 106).row(index), invite):
                self._join(invite)
        if not self._recent:
            canvas.text("Servers that you join are listed here.", row.x, row.y + 120, 16, MUTED)
        foot = inside.foot(180)
        if ui.button("Join", foot) or is_entered:
            self._submit()
        elif ui.button("Back", foot.column(-1)):
            context.back()
        elif ui.button("Search the LAN", foot._replace(x=inside.x, width=220)):
            self._search_lan(context)

    def _submit(self) -> None:
        try:
            self._join(parse_address(self._text))
        except BadInputError as error:
            self._problem = str(error) if self._text else "Paste an invite first, with Ctrl+V."

    def _search_lan(self, context: AppContext) -> None:
        from jetfall.client.lan_browser import LanBrowser  # slow to import, and seldom needed

        try:
            context.open(LanPage(self._join, LanBrowser()))
        except RunFailedError as error:
            self._problem = str(error)


class LanPage:
    """The search goes on for as long as this is open."""

    def __init__(self, join: Callable[[Invite], None], browser: "LanBrowser") -> None:
        self._join, self._browser, self._rows = join, browser, _ServerRows()
        self._first = 0

    def __call__(self, context: AppContext) -> None:
        ui, servers = context.ui, self._browser.servers()
        inside = ui.sheet("Servers on the LAN", 820, 170 + 50 * _LAN_ROWS)
        self._first *= self._first < len(servers)
        for index, server in enumerate(servers[self._first :][:_LAN_ROWS]):
            box = inside._replace(height=44).row(index)
            if self._rows.draw(context, box, server.invite, server.name):
                self._join(server.invite)
        if not servers:
            context.canvas.text(_LOOKING, inside.x, inside.y + 22, 16, MUTED)
        foot = inside.foot(180)
        if ui.button("Back", foot):
            context.back()
        elif len(servers) > _LAN_ROWS and ui.button("More", foot.column(-1)):
            self._first += _LAN_ROWS

    def close(self) -> None:
        self._browser.close()
