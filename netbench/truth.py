"""The server's last few seconds, as one record that may lie in memory shared between processes.

Measures compare what a client drew with this. No player ever reads it.
"""

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.recipients import MAX_RECIPIENTS, Hub, InputCounts
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS, TICK_S
from jetfall.shared.match import Command
from jetfall.shared.sim.codes import NOBODY, Happening
from jetfall.shared.sim.hitboxes import pose_at
from jetfall.shared.sim.state import Pose, World

TRUTH_RING = 256


class Fact(Record):
    """One seat in one tick."""

    pose: Pose
    fired_ray: bool
    struck: int
    ran_own_input: bool


class Instant(Record):
    tick: int
    due_at: float
    seat_limit: int
    facts: Array[Fact] = array(MAX_PLAYERS)


class Truth(Record):
    ticks_run: int
    newest_tick: int
    match_tick: int  # the first of the present match
    events_seen: int
    inputs: InputCounts  # of all clients, in all matches
    counted: Array[InputCounts] = array(MAX_RECIPIENTS)
    counted_from: Array[int] = array(MAX_RECIPIENTS)
    ring: Array[Instant] = array(TRUTH_RING)


@kernel
def instant_at(truth: Truth, tick: int) -> Instant:
    return truth.ring[tick & (TRUTH_RING - 1)]


@kernel
def knows(truth: Truth, tick: int) -> bool:
    oldest = truth.newest_tick - min(truth.ticks_run, TRUTH_RING - 8)  # clear of the writer
    return max(oldest + 1, truth.match_tick) <= tick <= truth.newest_tick


@kernel
def _count_inputs(truth: Truth, hub: Hub, instant: Instant) -> None:
    for index in range(hub.recipient_limit):
        recipient, before, total = hub.recipients[index], truth.counted[index], truth.inputs
        if not recipient.active or recipient.seat == NOBODY:
            continue
        if recipient.first_tick != truth.counted_from[index]:  # its counts have begun again
            truth.counted_from[index] = recipient.first_tick
            clear(before)
        counts = recipient.queue.counts
        instant.facts[recipient.seat].ran_own_input = counts.run > before.run
        total.run += counts.run - before.run
        total.waited_ticks += counts.waited_ticks - before.waited_ticks
        total.starved += counts.starved - before.starved
        total.clamped_claims += counts.clamped_claims - before.clamped_claims
        copy_into(before, counts)


@entry
def note_tick(truth: Truth, world: World, hub: Hub, due_at: float) -> None:
    tick = world.tick - 1
    instant = instant_at(truth, tick)
    instant.tick, instant.due_at, instant.seat_limit = tick, due_at, world.seat_limit
    for seat in range(max(world.seat_limit, instant_at(truth, tick - 1).seat_limit)):
        fact = instant.facts[seat]
        clear(fact)
        if seat < world.seat_limit:
            copy_into(fact.pose, pose_at(world, tick, seat))
    for number in range(truth.events_seen, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if event.kind == Happening.BEAM:
            fact = instant.facts[event.actor]
            fact.fired_ray, fact.struck = True, event.target
    truth.events_seen = world.events.count
    _count_inputs(truth, hub, instant)
    truth.newest_tick = tick
    truth.ticks_run += 1


class Witness(Observer):
    def __init__(self, core: ServerCore, truth: Truth) -> None:
        self._core, self._truth = core, truth
        self.on_match_start()
        core.game.observers.append(self)

    def on_match_start(self) -> None:
        self._world = self._core.game.match.world
        self._truth.match_tick, self._truth.events_seen = self._world.tick, 0

    def on_tick(self, commands: list[Command]) -> None:
        note_tick(self._truth, self._world, self._core.hub, self._core.next_tick_at - TICK_S)
