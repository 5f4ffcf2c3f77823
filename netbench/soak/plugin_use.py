"""A soak's built-in plugins: how they are switched on, and how its clients use them."""

from collections.abc import Callable
from random import Random

from jetfall.netbench.clients.peer import Peer
from jetfall.server.plugins.built_in.ready_up import MAX_WAIT_S
from jetfall.server.plugins.built_in.votes import VOTE_S
from jetfall.shared.config import ServerSettings
from jetfall.shared.wire.messages import Chat, ChooseOption, Display, MenuRow, Menus, PanelRow, Say

MOTD = "This server is being soak tested."
ALL_BUILT_IN = ServerSettings(motd=MOTD, ready_up=True, people_against_bots=True)
LONGEST_WAIT_S = 90.0  # for a reliable message
_ASKS_FOR_MOTD_EVERY_S = 30
_KICK = "Kick "


class PluginUser:
    """One connection. It gets ready, answers every vote, and never agrees to a kick."""

    def __init__(self, peer: Peer, rng: Random, report: Callable[[str], None]) -> None:
        self._peer, self._rng, self._report = peer, rng, report
        self._menus: list[MenuRow] = []
        self._panels: list[PanelRow] = []
        # Both count seconds of play, since no message comes while a map is in the way.
        self._panel_ages_s: dict[int, int] = {}
        self._motd_awaited_s: int | None = 0

    def read(self, message: object) -> None:
        match message:
            case Menus(menus):
                self._menus = menus
            case Display(panels=panels):
                self._panels = panels
            case Chat(text=text) if text == MOTD:
                self._motd_awaited_s = None

    def act(self) -> None:
        """Call once a second of play."""
        ages_s = self._panel_ages_s
        self._panel_ages_s = {each.number: ages_s.get(each.number, 0) + 1 for each in self._panels}
        for panel in self._panels:
            self._see(panel, self._panel_ages_s[panel.number])
        if self._motd_awaited_s is not None:
            self._motd_awaited_s += 1
            if self._motd_awaited_s > LONGEST_WAIT_S:
                self._report("the message of the day never came")
        elif self._rng.random() < 1 / _ASKS_FOR_MOTD_EVERY_S:
            self._motd_awaited_s = 0
            self._peer.core.send(Say("!motd", False))

    def call_vote(self) -> None:
        if self._menus:
            menu = self._rng.choice(self._menus)
            people = [row.name for row in self._peer.core.roster.values() if not row.is_bot]
            if options := menu.options + people * menu.lists_people:
                self._peer.core.send(ChooseOption(menu.number, self._rng.choice(options)))

    def _see(self, panel: PanelRow, age_s: int) -> None:
        is_vote = any(line.startswith("Called by ") for line in panel.lines)
        is_ready_up, send = panel.yes == "Ready", self._peer.core.send
        if is_ready_up and age_s > MAX_WAIT_S + LONGEST_WAIT_S:
            self._report("a warm-up never ended")
        elif is_ready_up and age_s == 1:
            send(ChooseOption(panel.number, "yes"))
        elif is_vote and age_s > VOTE_S + LONGEST_WAIT_S:
            self._report("a vote never ended")
        elif is_vote and age_s == 1:
            # Only the key names its vote. A late `!yes` could count for a kick.
            agrees = not panel.heading.startswith(_KICK) and self._rng.random() < 0.5
            send(ChooseOption(panel.number, "yes") if agrees else Say("!no", False))
