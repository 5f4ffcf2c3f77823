"""The client's datagram: acknowledgements and recent inputs. And what stands in for a lost one."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into, float_slots, int_slots, scratch_copy
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.vectors import ZERO
from jetfall.shared.wire.bits import (
    Bits,
    Section,
    code_count,
    code_fixed,
    code_flag,
    code_tick,
    end_section,
)
from jetfall.shared.wire.fields import Group, Slots, code_group
from jetfall.shared.wire.records import ACK_BITS, InputPacket

MAX_HELD_MS = 1023
NEUTRAL_AFTER_TICKS = 8
_TICK_BITS = 16
_ALL_ACKED = 2**ACK_BITS - 1


@kernel
def code_input_packet(bits: Bits, packet: InputPacket, near_tick: int) -> None:
    packet.snapshot_tick = code_tick(bits, packet.snapshot_tick, near_tick, _TICK_BITS)
    if code_flag(bits, packet.earlier_snapshots == _ALL_ACKED):
        packet.earlier_snapshots = _ALL_ACKED
    else:
        packet.earlier_snapshots = code_fixed(bits, packet.earlier_snapshots, ACK_BITS)
    packet.held_ms = min(code_count(bits, packet.held_ms, 5), MAX_HELD_MS)
    packet.newest_tick = code_tick(bits, packet.newest_tick, near_tick, _TICK_BITS)
    packet.count = code_fixed(bits, packet.count - 1, 4) + 1
    end_section(bits, Section.HEADER)
    before = scratch_copy(packet.inputs[0])
    clear(before)
    for index in range(packet.count):
        order = packet.inputs[index]
        if bits.reading:
            copy_into(order, before)
        slots = Slots(int_slots(order), float_slots(order))
        for group in range(Group.KEYS, Group.CLAIM + 1):
            code_group(bits, group, slots, Slots(int_slots(before), float_slots(before)))
        copy_into(before, order)
    end_section(bits, Section.INPUTS)


@kernel
def withdraw_claims(order: Input) -> None:
    order.has_muzzle, order.muzzle = False, ZERO
    order.has_target, order.target = False, 0
    order.view_lag = order.late_ticks = order.late_yaw = order.late_pitch = 0


@kernel
def make_stand_in(order: Input, last_real: Input, silent_ticks: int) -> None:
    """Keys stay down briefly. Throwing and spotting need a fresh press, so they cannot repeat."""
    copy_into(order, last_real)
    withdraw_claims(order)
    if silent_ticks > NEUTRAL_AFTER_TICKS:
        order.forward = order.right = order.buttons = 0
