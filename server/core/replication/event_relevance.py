"""Event relevance: which events go into a snapshot. Each is repeated until it is acknowledged."""

from jetfall.server.core.replication.client_state import ClientState, budget_bits
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import is_weapon_fire
from jetfall.shared.sim.math.vectors import ZERO, length, nearest_on_segment
from jetfall.shared.sim.state import Event, World
from jetfall.shared.sim.weapons.definitions import is_bullet
from jetfall.shared.wire.bit_stream import BitStream, Section, end_section, serialise_bool
from jetfall.shared.wire.records import MAX_BASELINE_AGE, OWN_EVENT_TICKS
from jetfall.shared.wire.snapshots import MAX_PART_BYTES, serialise_event

_HEARING_RANGE_M = 200.0  # of a projectile's launch, or of a blast
_SIGHT_RANGE_M = 450.0
_PASSES_NEAR_M = 100.0
_COSMETIC_LIFE_TICKS = 12  # any older, and an effect is not worth its bytes


class Relevance(KernelEnum):
    SKIP = 0
    COSMETIC = 1  # dropped when the link is tight
    ESSENTIAL = 2  # prediction or the score depends on it


@kernel
def _relevance_of_fire(client: ClientState, world: World, event: Event, feet: Vec3) -> int:
    is_predictable = event.kind == EventKind.BLAST and event.target == NOBODY
    if is_bullet(event.detail) or is_predictable:
        return Relevance.SKIP
    if event.actor == client.seat:
        return (
            Relevance.SKIP
            if event.kind == EventKind.BEAM and not client.on_autopilot
            else Relevance.ESSENTIAL
        )
    end = event.vector
    if event.kind != EventKind.BEAM:
        end = event.position + event.vector * world.tuning.weapons[event.detail].lifetime
    reach_m = _SIGHT_RANGE_M if client.baselines.shown[event.actor] else _HEARING_RANGE_M
    passes_near = length(nearest_on_segment(event.position, end, feet) - feet) < _PASSES_NEAR_M
    return (
        Relevance.COSMETIC
        if passes_near or length(event.position - feet) < reach_m
        else Relevance.SKIP
    )


@kernel
def _relevance(client: ClientState, world: World, event: Event, feet: Vec3) -> int:
    seat = client.seat
    if is_weapon_fire(event):
        return _relevance_of_fire(client, world, event, feet)
    if event.kind == EventKind.HIT or event.kind == EventKind.REFIT:
        concerned = seat != NOBODY and (event.actor == seat or event.target == seat)
        return Relevance.ESSENTIAL if concerned else Relevance.SKIP
    if event.kind == EventKind.SPOT:
        return Relevance.ESSENTIAL if event.actor == seat else Relevance.SKIP
    return Relevance.SKIP if event.kind == EventKind.SPAWN else Relevance.ESSENTIAL


@kernel
def _write_event(bits: BitStream, client: ClientState, event: Event, tick: int) -> None:
    sent = scratch_copy(event)
    is_own_damage = event.kind == EventKind.HIT and event.target == client.seat
    if not is_weapon_fire(event) and not is_own_damage:
        sent.position = ZERO  # the client knows the place already, or may not know it
    serialise_bool(bits, True)
    serialise_event(bits, sent, tick)


@kernel
def write_events(bits: BitStream, client: ClientState, world: World, feet: Vec3, tick: int) -> None:
    events = world.events
    since = max(max(client.acked_tick, client.first_tick - 1), tick - OWN_EVENT_TICKS)
    first, oldest = events.count, max(0, events.count - EVENT_RING)
    while first > oldest and events.ring[(first - 1) % EVENT_RING].tick > since:
        first -= 1
    essential_bits = bits.limit - 3 * MAX_PART_BYTES * 8
    cosmetic_bits = bits.position + min(budget_bits(client), bits.limit) // 3
    for number in range(first, events.count):
        event = events.ring[number % EVENT_RING]
        is_own_fire = is_weapon_fire(event) and event.actor == client.seat
        if event.tick <= tick - MAX_BASELINE_AGE and not is_own_fire:
            continue  # after an outage, only what prediction needs is still worth sending
        relevance = _relevance(client, world, event, feet)
        is_fresh = tick - event.tick < _COSMETIC_LIFE_TICKS
        has_room = bits.position < (
            essential_bits if relevance == Relevance.ESSENTIAL else cosmetic_bits
        )
        if has_room and (
            relevance == Relevance.ESSENTIAL or (relevance == Relevance.COSMETIC and is_fresh)
        ):
            _write_event(bits, client, event, tick)
    serialise_bool(bits, False)
    end_section(bits, Section.EVENTS)
