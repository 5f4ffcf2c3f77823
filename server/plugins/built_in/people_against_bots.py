"""All people play on red, and bots keep blue at least as large."""

from jetfall.server.plugins import PlayerHandle, Plugin, TeamName

_TEAM: TeamName = "red"


class PeopleAgainstBots(Plugin):
    def on_load(self) -> None:
        self._hosts_fill = self._own_fill = self.server.bot_fill
        self._is_fill_due = False

    def on_join(self, player: PlayerHandle) -> None:
        if not player.is_bot:
            self.server.set_team(player, _TEAM)
            self._fill_soon()

    def on_leave(self, player: PlayerHandle) -> None:
        if not player.is_bot:
            self._fill_soon()

    def check_team(self, player: PlayerHandle, team: TeamName) -> str | None:
        if team != _TEAM:
            return f"people play on {_TEAM} here, against the bots"
        self._fill_soon()  # a spectator is about to play
        return None

    def _fill_soon(self) -> None:
        if not self._is_fill_due:
            self._is_fill_due = True
            self.server.after(0, self._fill)

    def _fill(self) -> None:
        self._is_fill_due = False
        if self.server.bot_fill != self._own_fill:  # the host has changed it since
            self._hosts_fill = self.server.bot_fill
        people = sum(not player.is_bot for player in self.server.players)
        self.server.set_bot_fill(max(self._hosts_fill, 2 * people))
        self._own_fill = self.server.bot_fill
