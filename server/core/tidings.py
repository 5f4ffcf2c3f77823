"""Which events go into a snapshot. Each is repeated until a snapshot with it is acknowledged."""

from jetfall.server.core.recipients import Recipient, budget_bits
from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.codes import NOBODY, Happening
from jetfall.shared.sim.state import Event, World
from jetfall.shared.sim.vectors import ZERO, length, nearest_on_segment
from jetfall.shared.wire.bits import Bits, Section, code_flag, end_section
from jetfall.shared.wire.records import MAX_BASELINE_AGE, OWN_EVENT_TICKS
from jetfall.shared.wire.snapshots import MAX_PART_BYTES, code_event

_EARSHOT_M = 200.0  # of a shot's launch, or of a blast
_EYESHOT_M = 450.0
_PASSES_NEAR_M = 100.0
_EFFECT_LIFE_TICKS = 12  # any older, and an effect is not worth its bytes


class Need(Code):
    NONE = 0
    EFFECT = 1  # dropped when the link is tight
    FACT = 2  # prediction or the score depends on it


@kernel
def _need_for_fire(recipient: Recipient, world: World, event: Event, feet: Vec3) -> int:
    is_bullet = event.kind == Happening.SHOT and world.tuning.weapons[event.detail].radius == 0.0
    is_foreseen = event.kind == Happening.BLAST and event.target == NOBODY
    if is_bullet or is_foreseen:
        return Need.NONE
    if event.actor == recipient.seat:
        return Need.NONE if event.kind == Happening.BEAM and not recipient.rides else Need.FACT
    end = event.vector
    if event.kind != Happening.BEAM:
        end = event.position + event.vector * world.tuning.weapons[event.detail].lifetime
    reach_m = _EYESHOT_M if recipient.knowledge.shown[event.actor] else _EARSHOT_M
    passes_near = length(nearest_on_segment(event.position, end, feet) - feet) < _PASSES_NEAR_M
    return Need.EFFECT if passes_near or length(event.position - feet) < reach_m else Need.NONE


@kernel
def _need_for(recipient: Recipient, world: World, event: Event, feet: Vec3) -> int:
    seat = recipient.seat
    if event.kind <= Happening.BLAST:
        return _need_for_fire(recipient, world, event, feet)
    if event.kind == Happening.HIT or event.kind == Happening.REFIT:
        concerned = seat != NOBODY and (event.actor == seat or event.target == seat)
        return Need.FACT if concerned else Need.NONE
    if event.kind == Happening.SPOT:
        return Need.FACT if event.actor == seat else Need.NONE
    return Need.NONE if event.kind == Happening.SPAWN else Need.FACT


@kernel
def _write_event(bits: Bits, recipient: Recipient, event: Event, tick: int) -> None:
    told = scratch_copy(event)
    if event.kind == Happening.HIT and event.target != recipient.seat:
        told.position = ZERO  # only the victim needs to know where it came from
    if event.kind >= Happening.KILL:
        told.position = ZERO  # the client knows the place already, or may not know it
    code_flag(bits, True)
    code_event(bits, told, tick)


@kernel
def write_events(bits: Bits, recipient: Recipient, world: World, feet: Vec3, tick: int) -> None:
    events = world.events
    since = max(max(recipient.acked_tick, recipient.first_tick - 1), tick - OWN_EVENT_TICKS)
    first, oldest = events.count, max(0, events.count - EVENT_RING)
    while first > oldest and events.ring[(first - 1) % EVENT_RING].tick > since:
        first -= 1
    fact_bits = bits.limit - 3 * MAX_PART_BYTES * 8
    effect_bits = bits.position + min(budget_bits(recipient), bits.limit) // 3
    for number in range(first, events.count):
        event = events.ring[number % EVENT_RING]
        is_own_fire = event.kind <= Happening.BLAST and event.actor == recipient.seat
        if event.tick <= tick - MAX_BASELINE_AGE and not is_own_fire:
            continue  # after an outage, only what prediction needs is still worth sending
        need = _need_for(recipient, world, event, feet)
        is_fresh = tick - event.tick < _EFFECT_LIFE_TICKS
        has_room = bits.position < (fact_bits if need == Need.FACT else effect_bits)
        if has_room and (need == Need.FACT or (need == Need.EFFECT and is_fresh)):
            _write_event(bits, recipient, event, tick)
    code_flag(bits, False)
    end_section(bits, Section.EVENTS)
