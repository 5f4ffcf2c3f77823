"""The bots of one match, as a server sees them."""

from collections.abc import Sequence
from typing import Any

from jetfall.bots.atlas import Atlas
from jetfall.bots.brain import think_all
from jetfall.bots.chart import Chart
from jetfall.bots.codes import Intention, Role
from jetfall.bots.insight import look_into
from jetfall.bots.mind import Bot, Errand, Minds
from jetfall.bots.temper import DIFFICULTIES, PERSONAS, persona_for, skill_for
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.limits import TEAMS
from jetfall.shared.match import Outfit
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Inputs, World

__all__ = ["DIFFICULTIES", "Crew"]


@entry
def _think(minds: Minds, chart: Chart, world: World, arena: Arena, inputs: Inputs) -> int:
    return think_all(minds, chart, world, arena, inputs)


class Crew:
    """A seated player who was not added is a person, and counts in the team's plan."""

    def __init__(self, atlas: Atlas, seed: int, difficulty: str = "normal") -> None:
        self.atlas = atlas
        self.minds = Minds(seed=seed % 2**32)
        self.seats: set[int] = set()
        self._world: World | None = None  # as last thought about
        self.set_difficulty(difficulty)

    def add(self, seat: int) -> None:
        """Neighbouring seats, which are on opposite teams, get the same persona."""
        skill = skill_for(self.difficulty)
        persona = persona_for(PERSONAS[seat // TEAMS % len(PERSONAS)])
        self.minds.bots[seat] = Bot(active=True, skill=skill, persona=persona)
        self.seats.add(seat)
        self.minds.bot_count = len(self.seats)

    def remove(self, seat: int) -> None:
        self.minds.bots[seat] = Bot()
        self.seats.discard(seat)
        self.minds.bot_count = len(self.seats)

    def set_difficulty(self, name: str) -> None:
        skill = skill_for(name)
        self.difficulty = name
        for seat in self.seats:
            self.minds.bots[seat].skill = skill

    def order(self, seat: int, errand: Errand | None) -> None:
        """Send a bot somewhere whatever its team's plan, or with None give it back to the team."""
        bot = self.minds.bots[seat]
        bot.ordered, bot.order = errand is not None, errand or Errand()
        bot.route_tick = bot.pilot.plan_tick = 0

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        """Call once before each tick. Writes the bots' inputs, and returns what they ask for."""
        self._world = world
        if not self.seats or not _think(
            self.minds, self.atlas.chart, world, self.atlas.arena, inputs
        ):
            return ()
        wanted = {seat: self.minds.bots[seat].loadout for seat in sorted(self.seats)}
        return [
            Outfit(seat, loadout.frame, loadout.weapons)
            for seat, loadout in wanted.items()
            if world.players[seat].seated and bytes(loadout) != bytes(world.players[seat].loadout)
        ]

    def describe(self, seat: int) -> dict[str, str]:
        bot = self.minds.bots[seat]
        return {
            "role": Role(bot.role).name.lower(),
            "intention": Intention(bot.intention).name.lower(),
        }

    def insight(self, seat: int) -> dict[str, Any]:
        """What `describe` gives, with the move and world-space points. See `look_into`."""
        world, bot = self._world or World(), self.minds.bots[seat]
        return self.describe(seat) | look_into(bot, world, self.atlas.arena, seat)
