"""The base class of a plugin, which lists every hook."""

from typing import ClassVar

from jetfall.server.plugins.api import PluginApi
from jetfall.server.plugins.events import DamageEvent, FlagEvent, KillEvent
from jetfall.server.plugins.players import PlayerHandle, TeamName


class Plugin:
    """Hooks run between two ticks. A `check_` hook refuses by returning a reason."""

    mode: ClassVar[str | None] = None  # which the server must play while this is loaded
    server: PluginApi  # set before `on_load`

    def on_load(self) -> None:
        """Then come `on_match_start` and the like for the match in play, and each `on_join`."""

    def on_match_start(self) -> None:
        """A match has begun, perhaps on another map. Markers, zones and bots' goals are gone."""

    def on_play_start(self) -> None:
        """The warm-up is over, if there was one, and scores are at 0."""

    def on_match_end(self) -> None:
        """The final scores are on screen. A match that is restarted before then has no end."""

    def on_join(self, player: PlayerHandle) -> None:
        """A person, a spectator or a bot."""

    def on_leave(self, player: PlayerHandle) -> None: ...

    def on_chat(self, player: PlayerHandle, text: str) -> None: ...

    def on_spawn(self, player: PlayerHandle) -> None: ...

    def on_damage(self, damage: DamageEvent) -> None: ...

    def on_kill(self, kill: KillEvent) -> None: ...

    def on_flag(self, flag: FlagEvent) -> None: ...

    def check_join(self, name: str, key: str) -> str | None: ...

    def check_chat(self, player: PlayerHandle, text: str) -> str | None: ...

    def check_team(self, player: PlayerHandle, team: TeamName) -> str | None:
        """A person asks for this team, or the server wants to move one there to even the teams."""


HOOKS = tuple(name for name in vars(Plugin) if name.startswith(("on_", "check_")))


def hooks_of(plugin: Plugin) -> set[str]:
    """Only those that it overrides are called, so the others cost nothing."""
    return {name for name in HOOKS if getattr(type(plugin), name) is not getattr(Plugin, name)}
