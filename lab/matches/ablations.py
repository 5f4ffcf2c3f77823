"""An ablation that switches one team's defence off, to measure its effect."""

from collections.abc import Sequence
from typing import Any

from jetfall.bots.enums import Role
from jetfall.bots.manager import Crew
from jetfall.bots.state import bot_at
from jetfall.shared.sim.match import Outfit
from jetfall.shared.sim.state import Input, Inputs, World


class CrewWithIdleDefence:
    """That team's defenders, chasers and sweepers stand where they spawn, and hold their fire."""

    def __init__(self, crew: Crew, team: int) -> None:
        self._crew, self._team = crew, team

    def __getattr__(self, name: str) -> Any:
        return getattr(self._crew, name)

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        outfits = self._crew.think(world, inputs)
        for seat in self._crew.seats:
            if (
                world.players[seat].team == self._team
                and bot_at(self._crew.state, seat).decision.role != Role.ATTACKER
            ):
                inputs.seats[seat] = Input()
        return outfits
