"""The client's datagram of acks and recent inputs, and the repeat that replaces a lost input."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, float_slots, int_slots, scratch_copy
from jetfall.shared.limits import MAX_REPAIR_TICKS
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
from jetfall.shared.wire.records import ACK_BITS, MAX_INPUTS_PER_PACKET, InputPacket

MAX_HELD_MS = 1023
_TICK_BITS = 16
_ALL_ACKED = 2**ACK_BITS - 1


@kernel
def clear_shot(input: Input) -> None:
    input.has_muzzle, input.muzzle, input.launch_velocity = False, ZERO, ZERO
    input.has_target, input.target, input.view_lag = False, 0, 0


@kernel
def _serialise_input(bits: BitStream, input: Input, baseline: Input) -> None:
    if bits.reading:
        copy_into(input, baseline)
    slots = RecordSlots(int_slots(input), float_slots(input))
    old_slots = RecordSlots(int_slots(baseline), float_slots(baseline))
    input.has_muzzle = serialise_bool(bits, input.has_muzzle)
    last_group = FieldGroup.SHOT_VELOCITY if input.has_muzzle else FieldGroup.AIM
    for group in range(FieldGroup.KEYS, last_group + 1):
        serialise_group_delta(bits, group, slots, old_slots)


@kernel
def serialise_input_packet(bits: BitStream, packet: InputPacket, near_tick: int) -> None:
    packet.snapshot_tick = serialise_tick(bits, packet.snapshot_tick, near_tick, _TICK_BITS)
    if serialise_bool(bits, packet.earlier_snapshots == _ALL_ACKED):
        packet.earlier_snapshots = _ALL_ACKED
    else:
        packet.earlier_snapshots = serialise_bits(bits, packet.earlier_snapshots, ACK_BITS)
    packet.held_ms = min(serialise_unsigned(bits, packet.held_ms, 5), MAX_HELD_MS)
    packet.newest_tick = serialise_tick(bits, packet.newest_tick, near_tick, _TICK_BITS)
    packet.count = serialise_bits(bits, packet.count - 1, 5) + 1
    if packet.count > MAX_INPUTS_PER_PACKET:
        bits.failed, packet.count = True, 1
    end_section(bits, Section.HEADER)
    before = scratch_copy(packet.inputs[0])
    clear(before)
    for index in range(packet.count):
        _serialise_input(bits, packet.inputs[index], before)
        copy_into(before, packet.inputs[index])
        clear_shot(before)
    end_section(bits, Section.INPUTS)


@kernel
def repeat_last_input(input: Input, last_real: Input, silent_ticks: int) -> None:
    """Keys stay down for as long as the real input could still be repaired."""
    copy_into(input, last_real)
    clear_shot(input)
    input.is_repeated = True
    if silent_ticks > MAX_REPAIR_TICKS:
        input.forward = input.right = input.buttons = 0
