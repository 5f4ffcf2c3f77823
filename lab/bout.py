"""A whole duel in one compiled call, between the first two seats, each with its own brain."""

from jetfall.bots.brain import play, take_stock
from jetfall.bots.chart import Chart
from jetfall.bots.mind import Minds
from jetfall.lab.chaser import chase
from jetfall.lab.scorecard import Scorecard, keep_score
from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.sim.step import step_world

SIDES = 2


class Brain(Code):
    SCRIPTED = 0
    CHASER = 1
    IDLE = 2  # its input is left as the caller set it


class Bout(Record):
    brains: Array[int] = array(SIDES)
    cards: Array[Scorecard] = array(SIDES)
    inputs: Inputs


@kernel
def choose_inputs(bout: Bout, minds: Minds, chart: Chart, world: World, arena: Arena) -> None:
    take_stock(minds, chart, world, arena, bout.inputs)
    for seat in range(SIDES):
        if not world.players[seat].pawn.alive:
            continue
        if bout.brains[seat] == Brain.SCRIPTED:
            play(minds, chart, world, arena, seat, bout.inputs.seats[seat])
        elif bout.brains[seat] == Brain.CHASER:
            chase(minds, world, arena, seat, bout.inputs.seats[seat])


@kernel
def finish_tick(bout: Bout, minds: Minds, world: World, arena: Arena) -> None:
    step_world(world, arena, bout.inputs)
    for seat in range(SIDES):
        escaping = world.tick <= minds.bots[seat].footwork.escape_until
        keep_score(bout.cards[seat], world, arena, seat, escaping)


@entry
def fight(bout: Bout, minds: Minds, chart: Chart, world: World, arena: Arena, ticks: int) -> None:
    """Whoever dies respawns, and a later call carries the same bout on."""
    for _ in range(ticks):
        choose_inputs(bout, minds, chart, world, arena)
        finish_tick(bout, minds, world, arena)
