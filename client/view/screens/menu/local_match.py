"""Starting a server from the menu, alone or for friends, and the host's pages in its match."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from jetfall.client.local_server import LocalMatch, LocalServer
from jetfall.client.settings import MAX_RELAY_CHARS
from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import DANGER, MUTED, WHITE
from jetfall.client.view.screens.dialogs import CopyButton, confirm
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.ui.map_preview import draw_map_card
from jetfall.client.view.ui.widgets import Box, Ui
from jetfall.shared.config import MAX_SERVER_NAME_CHARS
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.net.invite import MAX_PORT
from jetfall.shared.sim.modes.definitions import PLAYABLE_MODE_NAMES

_RANDOM = "random"
_MAPS = {name: name for name in (*BUILT_IN, _RANDOM)}
_SIZES = {players: f"{players // 2}v{players // 2}" for players in (2, 4, 6, 8, 16, 32)}
_LEVELS = {name: name for name in ("easy", "normal", "hard")}
_MODES = {name: name for name in PLAYABLE_MODE_NAMES}
_MATCH_ROWS = 4
_CARD_WIDTH, _CARD_GAP = 270, 24
_RANDOM_SUMMARY = "New ground for every match."
_USUAL_MATCH = LocalMatch(mode=PLAYABLE_MODE_NAMES[0])
_HOST_HELP = {
    "start": "Once the server has started, you get an invite to send to your friends.",
    "port": "The UDP port. An invite stays good for as long as the port and the relay do.",
    "lan": "Lists the server on the Join screen of those on your network. They need the password.",
    "open_port": "Asks your router to forward the port while you host, for friends elsewhere.",
    "relay": "A machine that runs jetfall relay, for when your router cannot forward the port.",
}
_SEND_IT = "Send this to your friends. They paste it under Join a server. It holds the password."
_NO_ROUTE = "For friends outside your own network, host with Open the port or with a Relay."


def _match_rows(
    ui: Ui, row: Box, match: LocalMatch, label: str, sizes: dict[int, str]
) -> LocalMatch:
    return replace(
        match,
        map_name=ui.choice("Map", row, match.map_name, _MAPS),
        players=ui.choice(label, row.row(1), match.players, sizes),
        difficulty=ui.choice("Difficulty", row.row(2), match.difficulty, _LEVELS),
        mode=ui.choice("Mode", row.row(3), match.mode, _MODES),
    )


def _sheet_with_preview(ui: Ui, heading: str, height: float, match: LocalMatch) -> Box:
    """Returns the space to the left of the map's preview."""
    inside = ui.sheet(heading, 940 + _CARD_GAP + _CARD_WIDTH, height)
    card = inside._replace(x=inside.right - _CARD_WIDTH, width=_CARD_WIDTH)
    draw_map_card(ui, match.map_name, card, _RANDOM_SUMMARY)
    return inside._replace(width=inside.width - _CARD_GAP - _CARD_WIDTH)


def _seeded(match: LocalMatch) -> LocalMatch:
    if match.map_name != _RANDOM:
        return match
    return replace(match, map_name=f"{_RANDOM}:{int(time.time()) % 1_000_000}")


class BotsPage:
    def __init__(self, play: Callable[[LocalMatch], None]) -> None:
        self._play, self._match = play, _USUAL_MATCH

    def __call__(self, context: AppContext) -> None:
        ui = context.ui
        inside = _sheet_with_preview(ui, "Play against bots", 180 + 50 * _MATCH_ROWS, self._match)
        foot = inside.foot(180)
        is_started = ui.button("Start", foot)
        self._match = _match_rows(ui, inside._replace(height=44), self._match, "Players", _SIZES)
        if ui.button("Back", foot.column(-1)):
            context.back()
        elif is_started:
            self._play(_seeded(self._match))


class HostPage:
    """What makes the invite is saved, so that it is the same the next time."""

    def __init__(self, play: Callable[[LocalMatch], None], context: AppContext) -> None:
        self._play, self._match = play, _USUAL_MATCH
        self._port = str(context.settings.hosting.port)

    def __call__(self, context: AppContext) -> None:
        ui, hosting = context.ui, context.settings.hosting
        inside = _sheet_with_preview(ui, "Host a match", 200 + 46 * (_MATCH_ROWS + 5), self._match)
        row, foot = inside._replace(height=40), inside.foot(180)
        is_started = ui.button("Start", foot)
        usual_name = f"{context.settings.name}'s server"
        hosting.name, _ = ui.field(
            "Server name", row, hosting.name, MAX_SERVER_NAME_CHARS, usual_name
        )
        self._match = _match_rows(ui, row.row(1), self._match, "Bots fill to", {0: "None"} | _SIZES)
        note = self._route_rows(context, row.row(1 + _MATCH_ROWS))
        is_port_valid = self._port.isdecimal() and int(self._port) <= MAX_PORT
        if is_port_valid:
            hosting.port = int(self._port)
        else:
            note = f"The port must be a number up to {MAX_PORT}."
        context.canvas.text(note, inside.x, foot.y - 30, 15, MUTED if is_port_valid else DANGER)
        if ui.button("Back", foot.column(-1)):
            context.back()
        elif is_started and is_port_valid:
            context.save()
            texts = {"name": hosting.name.strip() or usual_name, "relay": hosting.relay.strip()}
            self._play(replace(_seeded(self._match), hosting=hosting.model_copy(update=texts)))

    def _route_rows(self, context: AppContext, row: Box) -> str:
        """Returns the help for the row that has the focus."""
        ui, hosting, has_focus = context.ui, context.settings.hosting, {}
        self._port, _ = ui.field("Port", row, self._port, len(str(MAX_PORT)))
        has_focus["port"] = ui.had_focus
        hosting.lan = ui.toggle("Announce on the LAN", row.row(1), hosting.lan)
        has_focus["lan"] = ui.had_focus
        hosting.open_port = ui.toggle("Open the port", row.row(2), hosting.open_port)
        has_focus["open_port"] = ui.had_focus
        hint = "None. Or type HOST:PORT"
        hosting.relay, _ = ui.field("Relay", row.row(3), hosting.relay, MAX_RELAY_CHARS, hint)
        has_focus["relay"] = ui.had_focus
        return _HOST_HELP[next(filter(has_focus.get, has_focus), "start")]


class InvitePage:
    def __init__(self, server: LocalServer) -> None:
        self._server = server
        self._buttons = {what: CopyButton(what) for what in ("invite", "admin link", "warning")}

    def __call__(self, context: AppContext) -> None:
        server, hosting = self._server, self._server.match.hosting
        texts = [(_SEND_IT, MUTED), (server.invite, WHITE)]
        if hosting and not (hosting.open_port or hosting.relay):
            texts.append((_NO_ROUTE, MUTED))
        warning = "\n".join(server.warnings)  # it may hold a key for a relay's owner
        foot = context.ui.message("Invite your friends", [*texts, (warning, DANGER)], 940).foot(210)
        copied = {"invite": server.invite, "admin link": server.admin_url, "warning": warning}
        for column, (what, text) in enumerate(copied.items(), -len(copied)):
            if text:
                self._buttons[what].draw(context, foot.column(column), text)
        if context.ui.button("Done", foot):
            context.back()


class HostScreen(MatchScreen):
    """The match of a player whose leaving stops the server."""

    def __init__(
        self,
        server: LocalServer,
        context: AppContext,
        source: MatchSource,
        leave: Callable[[], None],
    ) -> None:
        super().__init__(context, source, partial(self._confirm_stop, leave))
        self._server = server
        self.on_first_frame = self._show_invite

    def _menu(self, view: MatchView) -> dict[str, Callable[[], None]]:
        resume, *others = super()._menu(view).items()
        entries = dict([resume, ("Invite friends", self._show_invite), *others])
        return entries | {"Quit game": partial(self._confirm_stop, self.context.quit)}

    def _show_invite(self) -> None:
        self.open(InvitePage(self._server))

    def _confirm_stop(self, stop: Callable[[], None]) -> None:
        text = "This stops the server, and so ends the match for everybody in it."
        self.open(confirm("Stop hosting?", text, "Stop the server", stop))
