"""The bot manager: the server's only interface to the bots of a match."""

import ctypes
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from jetfall.bots.calls import BotCall, choose_helper, possible_calls
from jetfall.bots.debug import debug_state, task_label
from jetfall.bots.decision.zones import MIN_ZONE_RADIUS_M
from jetfall.bots.enums import Intention, Role
from jetfall.bots.nav.bake import NavData
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.orders import assign_policies, dismiss, follow, give_call
from jetfall.bots.policy.registry import Brain, PolicySet
from jetfall.bots.profiles import DIFFICULTIES, PERSONAS, HeldZone, Profile, persona_for, skill_for
from jetfall.bots.state import BotState, bot_at
from jetfall.bots.think import think_all
from jetfall.bots.wingman.weights import weights_from, weights_of
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.match import Outfit
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.squad import OrderKind

if TYPE_CHECKING:
    from jetfall.bots.agent.python_agents import PythonAgents

__all__ = ["DIFFICULTIES", "BotCall", "Crew"]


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
        self._python_agents: PythonAgents | None = None
        self.set_difficulty(difficulty)

    def add(self, seat: int, autopilot: bool = False) -> None:
        """Neighbouring seats, which are on opposite teams, get the same persona."""
        skill = skill_for(self.difficulty)
        persona = persona_for(PERSONAS[seat // TEAMS % len(PERSONAS)])
        self._clear(seat)
        self.state.profiles.seats[seat] = Profile(
            active=True, autopilot=autopilot, skill=skill, persona=persona
        )
        self.seats.add(seat)
        self.state.bot_count = len(self.seats)

    def remove(self, seat: int) -> None:
        self._clear(seat)
        self.seats.discard(seat)
        self.state.bot_count = len(self.seats)

    def set_difficulty(self, name: str) -> None:
        skill = skill_for(name)
        self.difficulty = name
        for seat in self.seats:
            self.state.profiles.seats[seat].skill = skill

    def order(self, seat: int, goal: MoveGoal | None) -> None:
        """Send a bot somewhere whatever its team's plan, or with None give it back to the team."""
        profile, schedule = self.state.profiles.seats[seat], self.state.schedules[seat]
        profile.ordered, profile.ordered_goal = goal is not None, goal or MoveGoal()
        schedule.route_tick = schedule.plan_tick = 0

    def set_goal(self, seat: int, position: Vec3 | None, radius_m: float = 0.0) -> None:
        """Have a bot go to a place, and fight from within the radius, in this life and later ones.

        None gives it back to its mode. A wingman stays with its leader.
        """
        zone = HeldZone()
        if position is not None:
            zone = HeldZone(centre=position, radius_m=max(radius_m, MIN_ZONE_RADIUS_M))
        self.state.profiles.seats[seat].zone = zone

    def set_brain(self, seat: int, brain: Brain) -> None:
        self._remove_python_agent(seat)
        if isinstance(brain, PolicySet):
            assign_policies(self.state, seat, brain)
        else:
            self.prepare_python_agents().add(seat, brain)

    def prepare_python_agents(self) -> "PythonAgents":
        """It may compile, so call it before play if one may be needed in it."""
        from jetfall.bots.agent.python_agents import PythonAgents

        self._python_agents = self._python_agents or PythonAgents(self.state)
        return self._python_agents

    def tick_batches(self, world: World, arena: Arena, ticks: int) -> Iterator[int]:
        """For a compiled loop in place of `think`: how many ticks it may run before it returns."""
        if self._python_agents is None:
            yield ticks
            return
        for _ in range(ticks):
            self._python_agents.act(world, arena)
            yield 1

    def follow(self, seat: int, leader: int) -> None:
        follow(bot_at(self.state, seat), leader)

    def dismiss(self, seat: int) -> None:
        dismiss(bot_at(self.state, seat))

    def set_formation(
        self, seat: int, side: int, stance: int, weights: Mapping[str, float]
    ) -> None:
        """With no weights, a wingman has those of its persona."""
        wingman, persona = self.state.wingmen[seat], self.state.profiles.seats[seat].persona
        wingman.side, wingman.stance = side, stance
        wingman.weights = weights_from(weights) if weights else weights_of(persona)

    def give_call(self, seat: int, call: OrderKind, point: Vec3, target: int) -> None:
        give_call(bot_at(self.state, seat), call, point, target)

    def leader_of(self, seat: int) -> int:
        """NOBODY unless it is a wingman."""
        wingman = self.state.wingmen[seat]
        return wingman.leader if wingman.following else NOBODY

    def call_of(self, seat: int) -> int:
        return self.state.wingmen[seat].call

    def is_autopilot(self, seat: int) -> bool:
        return self.state.profiles.seats[seat].autopilot

    def task_of(self, seat: int) -> str:
        return task_label(bot_at(self.state, seat))

    def possible_calls(self, world: World, team: int, seats: Sequence[int]) -> Iterator[BotCall]:
        return possible_calls(self.state, world, team, seats)

    def choose_helper(self, world: World, caller: int, seats: Sequence[int]) -> int:
        return choose_helper(self.state, world, caller, seats)

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        """Call once before each tick. Writes the bots' inputs, and returns what they ask for."""
        self._world = world
        if self._python_agents:
            self._python_agents.act(world, self.nav.arena)
        if not self.seats or not _think(
            self.state, self.nav.flow_fields, world, self.nav.arena, inputs
        ):
            return ()
        wanted = {seat: self.state.decisions.seats[seat].loadout for seat in sorted(self.seats)}
        return [
            Outfit(seat, loadout.frame, loadout.weapons)
            for seat, loadout in wanted.items()
            if world.players[seat].seated and bytes(loadout) != bytes(world.players[seat].loadout)
        ]

    def describe(self, seat: int) -> dict[str, str]:
        decision = self.state.decisions.seats[seat]
        return {
            "role": Role(decision.role).name.lower(),
            "intention": Intention(decision.intention).name.lower(),
        }

    def insight(self, seat: int) -> dict[str, Any]:
        """What `describe` gives, with the move and world-space points. See `debug_state`."""
        world, bot = self._world or World(), bot_at(self.state, seat)
        return self.describe(seat) | debug_state(bot, world, self.nav.arena, seat)

    def _remove_python_agent(self, seat: int) -> None:
        if self._python_agents:
            self._python_agents.remove(seat)

    def _clear(self, seat: int) -> None:
        self._remove_python_agent(seat)
        for record in bot_at(self.state, seat):
            record.load(bytes(ctypes.sizeof(record)))
