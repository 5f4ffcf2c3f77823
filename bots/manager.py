"""The bot manager: the server's only interface to the bots of a match."""

from collections.abc import Sequence
from typing import Any

from jetfall.bots.debug import debug_state
from jetfall.bots.enums import Intention, Role
from jetfall.bots.nav.bake import NavData
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.profiles import DIFFICULTIES, PERSONAS, persona_for, skill_for
from jetfall.bots.state import Bot, BotState, MoveGoal
from jetfall.bots.think import think_all
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.limits import TEAMS
from jetfall.shared.match import Outfit
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Inputs, World

__all__ = ["DIFFICULTIES", "Crew"]


@entry
def _think(state: BotState, fields: FlowFields, world: World, arena: Arena, inputs: Inputs) -> int:
    return think_all(state, fields, world, arena, inputs)


class Crew:
    """A seated player who was not added is a person, and counts in the team's plan."""

    def __init__(self, nav: NavData, seed: int, difficulty: str = "normal") -> None:
        self.nav = nav
        self.state = BotState(seed=seed % 2**32)
        self.seats: set[int] = set()
        self._world: World | None = None  # as last thought about
        self.set_difficulty(difficulty)

    def add(self, seat: int) -> None:
        """Neighbouring seats, which are on opposite teams, get the same persona."""
        skill = skill_for(self.difficulty)
        persona = persona_for(PERSONAS[seat // TEAMS % len(PERSONAS)])
        self.state.bots[seat] = Bot(active=True, skill=skill, persona=persona)
        self.seats.add(seat)
        self.state.bot_count = len(self.seats)

    def remove(self, seat: int) -> None:
        self.state.bots[seat] = Bot()
        self.seats.discard(seat)
        self.state.bot_count = len(self.seats)

    def set_difficulty(self, name: str) -> None:
        skill = skill_for(name)
        self.difficulty = name
        for seat in self.seats:
            self.state.bots[seat].skill = skill

    def order(self, seat: int, goal: MoveGoal | None) -> None:
        """Send a bot somewhere whatever its team's plan, or with None give it back to the team."""
        bot = self.state.bots[seat]
        bot.ordered, bot.ordered_goal = goal is not None, goal or MoveGoal()
        bot.route_tick = bot.motion.plan_tick = 0

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        """Call once before each tick. Writes the bots' inputs, and returns what they ask for."""
        self._world = world
        if not self.seats or not _think(
            self.state, self.nav.flow_fields, world, self.nav.arena, inputs
        ):
            return ()
        wanted = {seat: self.state.bots[seat].loadout for seat in sorted(self.seats)}
        return [
            Outfit(seat, loadout.frame, loadout.weapons)
            for seat, loadout in wanted.items()
            if world.players[seat].seated and bytes(loadout) != bytes(world.players[seat].loadout)
        ]

    def describe(self, seat: int) -> dict[str, str]:
        bot = self.state.bots[seat]
        return {
            "role": Role(bot.role).name.lower(),
            "intention": Intention(bot.intention).name.lower(),
        }

    def insight(self, seat: int) -> dict[str, Any]:
        """What `describe` gives, with the move and world-space points. See `debug_state`."""
        world, bot = self._world or World(), self.state.bots[seat]
        return self.describe(seat) | debug_state(bot, world, self.nav.arena, seat)
