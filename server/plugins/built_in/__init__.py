"""The plugins that every server has. They use the public API alone."""

from jetfall.server.plugins.built_in.motd import MessageOfTheDay
from jetfall.server.plugins.built_in.people_against_bots import PeopleAgainstBots
from jetfall.server.plugins.built_in.ready_up import ReadyUp
from jetfall.server.plugins.built_in.votes import Votes
from jetfall.server.plugins.loading import NamedPlugin
from jetfall.shared.config import ServerSettings


def built_in_plugins(settings: ServerSettings) -> list[NamedPlugin]:
    """Those that the config's `[server]` table asks for."""
    votes = [
        kind for kind in settings.votes if kind != "shuffle" or not settings.people_against_bots
    ]
    wanted = {
        "votes": Votes(votes) if votes else None,
        "ready-up": ReadyUp() if settings.ready_up else None,
        "motd": MessageOfTheDay(settings.motd) if settings.motd.strip() else None,
        "people-against-bots": PeopleAgainstBots() if settings.people_against_bots else None,
    }
    return [NamedPlugin(name, plugin) for name, plugin in wanted.items() if plugin]
