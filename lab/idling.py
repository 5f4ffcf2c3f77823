"""A crew with one team's defence switched off, to show what that defence is worth."""

from collections.abc import Sequence

from jetfall.bots.codes import Role
from jetfall.bots.crew import Crew
from jetfall.shared.match import Outfit
from jetfall.shared.sim.state import Input, Inputs, World


class CrewWithIdleDefence(Crew):
    """That team's defenders and chasers stand where they spawn, and hold their fire."""

    def __init__(self, crew: Crew, team: int) -> None:
        super().__init__(crew.atlas, crew.minds.seed, crew.difficulty)
        self._team, self.minds, self.seats = team, crew.minds, crew.seats

    def think(self, world: World, inputs: Inputs) -> Sequence[Outfit]:
        outfits = super().think(world, inputs)
        for seat in self.seats:
            if (
                world.players[seat].team == self._team
                and self.minds.bots[seat].role != Role.ATTACKER
            ):
                inputs.seats[seat] = Input()
        return outfits
