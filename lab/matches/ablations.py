"""An ablation that switches one team's defence off, to measure its effect."""

from collections.abc import Sequence

from jetfall.bots.enums import Role
from jetfall.bots.manager import Crew
from jetfall.bots.state import bot_at
from jetfall.shared.sim.match import Outfit
from jetfall.shared.sim.state import Input, Inputs, World


class CrewWithIdleDefence(Crew):
    """That team's defenders, chasers and sweepers stand where they spawn, and hold their fire."""

    def __init__(self, crew: Crew, team: int) -> None:
        vars(self).update(vars(crew))
        self._team = team

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        outfits = super().think(world, inputs)
        for seat in self.seats:
            if (
                world.players[seat].team == self._team
                and bot_at(self.state, seat).decision.role != Role.ATTACKER
            ):
                inputs.seats[seat] = Input()
        return outfits
