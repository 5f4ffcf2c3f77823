"""Who has which seat and team, and whom to add, move or remove to keep the teams even."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, count

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_NAME_CHARS, TEAMS
from jetfall.shared.sim.match import Outfit
from jetfall.shared.util.confusables import is_blank, readings_of

_BOT_NAMES = """
    Alder Basalt Cinder Drift Ember Flint Gale Heron Ibex Jasper Kestrel Larch Mistral Nimbus
    Osprey Pike Quartz Rook Sleet Talus Umber Vesper Wren Xenon Yarrow Zephyr Cairn Fjord Garnet
    Merlin Scree Tarn
""".split()  # noqa: SIM905
_DEFAULT_NAME = "Player"  # only the server speaks without a name
_SERVERS_CHAT_NAME = "Server"


def check_bot_names(names: Collection[str]) -> None:
    """Past the first of each, bots are numbered, as "Alder 2"."""
    known = {name.casefold() for name in _BOT_NAMES}
    for name in names:
        if name.casefold().partition(" ")[0] not in known:
            first = ", ".join(_BOT_NAMES[:4])
            raise BadInputError(
                f"no bot is called {name!r:.40}; by seat they are {first} and so on"
            )


@dataclass(eq=False)
class Member:
    seat: int
    name: str
    team: int
    is_bot: bool
    is_in_world: bool = False  # a person has none while loading the map
    loadout: Outfit | None = None
    forced_loadout: Outfit | None = None  # a plugin's, which wins
    tally: dict[str, float] | None = None  # to start from, on coming back
    respawn_tick: int = 0  # neither a new side nor a new connection cuts the wait short


class SeatRoster:
    def __init__(self, seats: int, server_name: str) -> None:
        self.seats = seats
        self.names_without_seats = {_SERVERS_CHAT_NAME, server_name}  # and each spectator's
        self.members: dict[int, Member] = {}

    @property
    def people(self) -> list[Member]:
        return [member for member in self.members.values() if not member.is_bot]

    @property
    def bots(self) -> list[Member]:
        return [member for member in self.members.values() if member.is_bot]

    def add(self, name: str | None, team: int) -> Member:
        """With no name, it is a bot."""
        seat = next(seat for seat in count() if seat not in self.members)
        unique = self.unique_name(_BOT_NAMES[seat % len(_BOT_NAMES)] if name is None else name)
        self.members[seat] = Member(seat, unique, team, is_bot=name is None)
        return self.members[seat]

    def size(self, team: int) -> int:
        return self._teams().count(team)

    def smaller_team(self) -> int:
        return min(range(TEAMS), key=self._teams().count)

    def is_even(self) -> bool:
        return len(self.members) // TEAMS <= self.size(0) <= (len(self.members) + 1) // TEAMS

    def team_for_person(self) -> int:
        """People are split evenly, and bots make up the numbers."""
        people = [member.team for member in self.people]
        return min(range(TEAMS), key=lambda team: (people.count(team), self.size(team)))

    def people_on(self, team: int) -> list[Member]:
        """In the order of their coming."""
        return [person for person in self.people if person.team == team]

    def _teams(self) -> list[int]:
        return [member.team for member in self.members.values()]

    def unique_name(self, wanted: str) -> str:
        """Numbered, if it looks like anybody else's."""
        name = _DEFAULT_NAME if is_blank(wanted) else wanted
        others = chain(self.names_without_seats, (each.name for each in self.members.values()))
        taken = {reading for other in others for reading in readings_of(other)}
        stem = name[: MAX_NAME_CHARS - 4].rstrip()
        choices = chain([name], (f"{stem} {number}" for number in count(2)))
        return next(choice for choice in choices if taken.isdisjoint(readings_of(choice)))
