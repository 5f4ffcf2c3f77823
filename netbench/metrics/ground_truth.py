"""Ground truth: the server's last few seconds, as one record that may lie in shared memory.

Metrics compare what a client drew with this. No player ever reads it.
"""

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.replication.client_state import MAX_CLIENTS, InputCounts, ReplicationState
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import is_weapon_fire
from jetfall.shared.sim.match import Command
from jetfall.shared.sim.state import EventRing, Hitbox, World
from jetfall.shared.sim.weapons.definitions import IMPACT
from jetfall.shared.sim.weapons.hitboxes import hitbox_at

TRUTH_RING = 256


class PlayerSample(Record):
    """One seat in one tick."""

    hitbox: Hitbox
    ran_own_input: bool


class TickSample(Record):
    tick: int
    due_at: float
    seat_limit: int
    players: Array[PlayerSample] = array(MAX_PLAYERS)


class GroundTruth(Record):
    ticks_run: int
    newest_tick: int
    match_tick: int  # the first of the present match
    events_seen: int
    shot_events: EventRing  # launches, blasts and the damage that they did
    inputs: InputCounts  # of all clients, in all matches
    counted: Array[InputCounts] = array(MAX_CLIENTS)
    counted_from: Array[int] = array(MAX_CLIENTS)
    ring: Array[TickSample] = array(TRUTH_RING)


@kernel
def tick_sample_at(truth: GroundTruth, tick: int) -> TickSample:
    return truth.ring[tick & (TRUTH_RING - 1)]


@kernel
def has_tick(truth: GroundTruth, tick: int) -> bool:
    oldest = truth.newest_tick - min(truth.ticks_run, TRUTH_RING - 8)  # clear of the writer
    return max(oldest + 1, truth.match_tick) <= tick <= truth.newest_tick


@kernel
def _count_inputs(
    truth: GroundTruth, replication: ReplicationState, tick_sample: TickSample
) -> None:
    for index in range(replication.client_limit):
        client, before, total = replication.clients[index], truth.counted[index], truth.inputs
        if not client.active or client.seat == NOBODY:
            continue
        if client.first_tick != truth.counted_from[index]:  # its counts have begun again
            truth.counted_from[index] = client.first_tick
            clear(before)
        counts = client.queue.counts
        tick_sample.players[client.seat].ran_own_input = counts.run > before.run
        total.run += counts.run - before.run
        total.waited_ticks += counts.waited_ticks - before.waited_ticks
        total.starved += counts.starved - before.starved
        total.clamped_claims += counts.clamped_claims - before.clamped_claims
        copy_into(before, counts)


@entry
def record_tick(
    truth: GroundTruth, world: World, replication: ReplicationState, due_at: float
) -> None:
    tick = world.tick - 1
    tick_sample = tick_sample_at(truth, tick)
    tick_sample.tick, tick_sample.due_at, tick_sample.seat_limit = tick, due_at, world.seat_limit
    for seat in range(max(world.seat_limit, tick_sample_at(truth, tick - 1).seat_limit)):
        sample = tick_sample.players[seat]
        clear(sample)
        if seat < world.seat_limit:
            copy_into(sample.hitbox, hitbox_at(world, tick, seat))
    for number in range(truth.events_seen, world.events.count):
        event = world.events.ring[number % EVENT_RING]
        if is_weapon_fire(event) or (event.kind == EventKind.HIT and event.detail != IMPACT):
            copy_into(truth.shot_events.ring[truth.shot_events.count % EVENT_RING], event)
            truth.shot_events.count += 1  # only now, since another process may be reading
    truth.events_seen = world.events.count
    _count_inputs(truth, replication, tick_sample)
    truth.newest_tick = tick
    truth.ticks_run += 1


class GroundTruthRecorder(Observer):
    def __init__(self, core: ServerCore, truth: GroundTruth) -> None:
        self._core, self._truth = core, truth
        self.on_match_start()
        core.game.observers.append(self)
        core.game.observe_ticks(self)

    def on_match_start(self) -> None:
        self._world = self._core.game.match.world
        self._truth.match_tick, self._truth.events_seen = self._world.tick, 0

    def on_tick(self, commands: list[Command]) -> None:
        record_tick(
            self._truth, self._world, self._core.replication, self._core.next_tick_at - TICK_S
        )
