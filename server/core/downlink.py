"""Every client's snapshot for the tick that has just run, in one call."""

from jetfall.server.core.gazette import open_edition
from jetfall.server.core.input_queue import ticks_held
from jetfall.server.core.knowledge import let_age
from jetfall.server.core.recipients import OVERHEAD_BYTES, Hub, Outbox, Recipient, sent_at_tick
from jetfall.server.core.sightings import rank_sightings, write_sightings
from jetfall.server.core.tidings import write_events
from jetfall.server.core.visibility import review_enemies
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, FlagState
from jetfall.shared.sim.state import World
from jetfall.shared.sim.vectors import ZERO
from jetfall.shared.wire.bits import Bits, size_bytes, start_writing
from jetfall.shared.wire.records import MAX_BASELINE_AGE, SNAPSHOT_RING, View
from jetfall.shared.wire.snapshots import code_header, code_view

_WORTH_SENDING_BYTES = OVERHEAD_BYTES + 40  # the view, and a few sightings
_TICK_MS = round(TICK_S * 1000)


@kernel
def _fill_view(view: View, recipient: Recipient, world: World, tick: int) -> None:
    view.tick, view.uplink_loss = tick, recipient.uplink_loss
    if recipient.seat != NOBODY:
        copy_into(view.pawn, world.players[recipient.seat].pawn)
    copy_into(view.standing, world.standing)
    for flag in view.standing.flags:
        if flag.state == FlagState.CARRIED:
            flag.position = ZERO  # it is drawn on its carrier, whom everybody is shown


@kernel
def _write_header(bits: Bits, recipient: Recipient, seat_bits: int, tick: int) -> None:
    header, age = recipient.header, tick - recipient.acked_tick
    header.tick, header.baseline_age = tick, age if age <= MAX_BASELINE_AGE else 0
    header.inputs_held = ticks_held(recipient.queue, tick + 1)
    header.seat_bits = seat_bits
    code_header(bits, header, tick)
    header.has_timing = False


@kernel
def _write_view(bits: Bits, recipient: Recipient, view: View) -> None:
    age = recipient.header.baseline_age
    baseline = scratch_copy(sent_at_tick(recipient, view.tick - age).shown)
    if age == 0:
        clear(baseline)
    code_view(bits, view, baseline, age)


@kernel
def _write_snapshot(hub: Hub, recipient: Recipient, world: World, arena: Arena, now: float) -> None:
    tick = world.tick - 1
    sent, feet = sent_at_tick(recipient, tick), recipient.camera
    if recipient.seat != NOBODY:
        feet = world.players[recipient.seat].pawn.body.position
        review_enemies(hub.gazette, recipient, world, arena)
    clear(sent)
    _fill_view(sent.shown, recipient, world, tick)
    rank_sightings(hub, recipient, world, feet)
    _write_header(hub.out, recipient, hub.gazette.seat_bits, tick)
    _write_view(hub.out, recipient, sent.shown)
    write_events(hub.out, recipient, world, feet, tick)
    write_sightings(hub, recipient, sent)
    sent.sent_at, sent.size_bytes = now, size_bytes(hub.out) + OVERHEAD_BYTES
    recipient.awaited_ticks[tick & (SNAPSHOT_RING - 1)] = tick
    recipient.allowance_bytes -= sent.size_bytes


@kernel
def _serve(hub: Hub, recipient: Recipient, world: World, arena: Arena, now: float) -> None:
    let_age(recipient.knowledge, 1)
    earned = recipient.allowance_bytes + recipient.rate_bytes
    recipient.allowance_bytes = min(earned, recipient.rate_bytes + 2 * _WORTH_SENDING_BYTES)
    if recipient.allowance_bytes >= _WORTH_SENDING_BYTES:
        _write_snapshot(hub, recipient, world, arena, now)
    else:
        recipient.header.timed_age_ms += _TICK_MS


@kernel
def _post(outbox: Outbox, index: int, bits: Bits) -> None:
    first_word = (outbox.ends[index - 1] + 7) >> 3 if index else 0
    outbox.starts[index], outbox.ends[index] = first_word * 8, first_word * 8 + size_bytes(bits)
    for word in range((bits.position + 63) >> 6):
        outbox.words[first_word + word] = bits.words[word]


@entry
def write_snapshots(hub: Hub, world: World, arena: Arena, now: float) -> None:
    open_edition(hub.gazette, world)
    for index in range(hub.recipient_limit):
        start_writing(hub.out)
        if hub.recipients[index].active:
            _serve(hub, hub.recipients[index], world, arena, now)
        _post(hub.outbox, index, hub.out)


def posted_snapshots(hub: Hub) -> list[bytes]:
    """By the recipient's index."""
    outbox, count = hub.outbox.as_numpy(), hub.recipient_limit
    starts, ends = outbox["starts"][:count].tolist(), outbox["ends"][:count].tolist()
    written = bytes(memoryview(hub.outbox).cast("B")[: ends[-1]])
    return [written[start:end] for start, end in zip(starts, ends, strict=True)]
