"""Plugins: a host's own rules in plain Python. These names are public; see docs/plugins.md."""

from jetfall.server.plugins.api import PluginApi
from jetfall.server.plugins.events import DamageEvent, FlagEvent, KillEvent
from jetfall.server.plugins.players import TEAMS, PlayerHandle, TeamName
from jetfall.server.plugins.plugin import Plugin
from jetfall.server.plugins.timers import Timer
from jetfall.shared.compiled.vector import Vec3

__all__ = [
    "TEAMS",
    "DamageEvent",
    "FlagEvent",
    "KillEvent",
    "PlayerHandle",
    "Plugin",
    "PluginApi",
    "TeamName",
    "Timer",
    "Vec3",
]
