"""The client's datagram of acks and recent inputs, and the repeat that replaces a lost input."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, float_slots, int_slots, scratch_copy
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.bit_stream import (
    BitStream,
    Section,
    end_section,
    serialise_bits,
    serialise_bool,
    serialise_tick,
    serialise_unsigned,
)
from jetfall.shared.wire.delta_compression import RecordSlots, serialise_group_delta
from jetfall.shared.wire.fields import FieldGroup
from jetfall.shared.wire.records import ACK_BITS, InputPacket

MAX_HELD_MS = 1023
NEUTRAL_AFTER_TICKS = 8
_TICK_BITS = 16
_ALL_ACKED = 2**ACK_BITS - 1


@kernel
def serialise_input_packet(bits: BitStream, packet: InputPacket, near_tick: int) -> None:
    packet.snapshot_tick = serialise_tick(bits, packet.snapshot_tick, near_tick, _TICK_BITS)
    if serialise_bool(bits, packet.earlier_snapshots == _ALL_ACKED):
        packet.earlier_snapshots = _ALL_ACKED
    else:
        packet.earlier_snapshots = serialise_bits(bits, packet.earlier_snapshots, ACK_BITS)
    packet.held_ms = min(serialise_unsigned(bits, packet.held_ms, 5), MAX_HELD_MS)
    packet.newest_tick = serialise_tick(bits, packet.newest_tick, near_tick, _TICK_BITS)
    packet.count = serialise_bits(bits, packet.count - 1, 4) + 1
    end_section(bits, Section.HEADER)
    before = scratch_copy(packet.inputs[0])
    clear(before)
    for index in range(packet.count):
        input = packet.inputs[index]
        if bits.reading:
            copy_into(input, before)
        slots = RecordSlots(int_slots(input), float_slots(input))
        for group in range(FieldGroup.KEYS, FieldGroup.HIT_CLAIM + 1):
            serialise_group_delta(
                bits, group, slots, RecordSlots(int_slots(before), float_slots(before))
            )
        copy_into(before, input)
    end_section(bits, Section.INPUTS)


@kernel
def clear_hit_claim(input: Input) -> None:
    input.has_muzzle, input.muzzle = False, ZERO
    input.has_target, input.target = False, 0
    input.view_lag = input.late_ticks = input.late_yaw = input.late_pitch = 0


@kernel
def repeat_last_input(input: Input, last_real: Input, silent_ticks: int) -> None:
    """Keys stay down briefly. Throwing and spotting need a fresh press, so they cannot repeat."""
    copy_into(input, last_real)
    clear_hit_claim(input)
    if silent_ticks > NEUTRAL_AFTER_TICKS:
        input.forward = input.right = input.buttons = 0
