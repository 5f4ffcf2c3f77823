"""The parts of a snapshot: header, local state, events and player updates. See docs/protocol.md.

When reading, each function fills a record that starts as a copy of its baseline.
"""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, float_slots, int_slots, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REPAIR_TICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.events import is_weapon_fire
from jetfall.shared.sim.math.vectors import length, nearest_int
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    POSITION_STEPS,
    VELOCITY_STEPS,
    Event,
)
from jetfall.shared.wire.bit_stream import (
    BitStream,
    Section,
    end_section,
    serialise_bits,
    serialise_bool,
    serialise_signed,
    serialise_tick,
    serialise_unsigned,
)
from jetfall.shared.wire.dead_reckoning import Motion
from jetfall.shared.wire.delta_compression import RecordSlots, serialise_group_delta
from jetfall.shared.wire.fields import MAX_COORDINATE_M, FieldGroup
from jetfall.shared.wire.records import (
    MAX_BASELINE_AGE,
    LocalState,
    RemotePlayerState,
    SnapshotHeader,
)

MAX_PART_BYTES = 64  # above the size of any one event or player update
MAX_SPEED = 2000.0
_NEAR_TICK_BITS = 10
_WHOLE_TICK_BITS = 40
_YAW_BITS = 8


class Quantisation(NamedTuple):
    """The steps per unit and the Golomb orders of a position and a velocity."""

    position_steps: float
    position_order: int
    velocity_steps: float
    velocity_order: int


@kernel
def serialise_header(bits: BitStream, header: SnapshotHeader, near_tick: int) -> None:
    header.baseline_age = serialise_unsigned(bits, header.baseline_age, 2)
    if header.baseline_age > MAX_BASELINE_AGE:
        bits.failed = True
    elif header.baseline_age:
        header.tick = serialise_tick(bits, header.tick, near_tick, _NEAR_TICK_BITS)
    else:
        header.tick = serialise_bits(bits, header.tick, _WHOLE_TICK_BITS)
    header.seat_bits = serialise_bits(bits, header.seat_bits, 3)
    header.unconfirmed_ticks = serialise_unsigned(bits, header.unconfirmed_ticks, 0)
    if header.unconfirmed_ticks > MAX_REPAIR_TICKS:
        bits.failed = True
    header.inputs_held = serialise_bits(bits, header.inputs_held, 3)
    header.has_timing = serialise_bool(bits, header.has_timing)
    if header.has_timing:
        header.timed_tick = header.tick + serialise_signed(bits, header.timed_tick - header.tick, 2)
        header.timed_age_ms = serialise_signed(bits, header.timed_age_ms, 6)
    end_section(bits, Section.HEADER)


@kernel
def _serialise_vector(bits: BitStream, vector: Vec3, guess: Vec3, steps: float, order: int) -> Vec3:
    x, y, z = (
        nearest_int(guess.x * steps),
        nearest_int(guess.y * steps),
        nearest_int(guess.z * steps),
    )
    x += serialise_signed(bits, nearest_int(vector.x * steps) - x, order)
    y += serialise_signed(bits, nearest_int(vector.y * steps) - y, order)
    z += serialise_signed(bits, nearest_int(vector.z * steps) - z, order)
    return Vec3(x, y, z) * (1.0 / steps)


@kernel
def _serialise_motion(
    bits: BitStream, motion: Motion, before: Motion, age: int, quantisation: Quantisation
) -> Motion:
    """Velocity goes first, since the mean of the two velocities tells most of the position."""
    velocity = _serialise_vector(
        bits,
        motion.velocity,
        before.velocity,
        quantisation.velocity_steps,
        quantisation.velocity_order,
    )
    guess = before.position + (before.velocity + velocity) * (age * TICK_S * 0.5)
    position = _serialise_vector(
        bits, motion.position, guess, quantisation.position_steps, quantisation.position_order
    )
    if length(velocity) > MAX_SPEED or length(position) > MAX_COORDINATE_M:
        bits.failed = True
    return Motion(position, velocity)


@kernel
def serialise_local_state(
    bits: BitStream, local: LocalState, baseline: LocalState, age: int
) -> None:
    body, before = local.pawn.body, baseline.pawn.body
    # Changes grow with the baseline's age, and so do the code's orders.
    growth = (age > 3) + (age > 7)
    quantisation = Quantisation(POSITION_STEPS, 2 + 2 * growth, VELOCITY_STEPS, 7 + growth)
    if serialise_bool(bits, length(body.position - before.position) + length(body.velocity) > 0.0):
        now, then = Motion(body.position, body.velocity), Motion(before.position, before.velocity)
        body.position, body.velocity = _serialise_motion(bits, now, then, age, quantisation)
    elif bits.reading:
        body.velocity = Vec3(0.0, 0.0, 0.0)
    slots = RecordSlots(int_slots(local), float_slots(local))
    old_slots = RecordSlots(int_slots(baseline), float_slots(baseline))
    for group in range(FieldGroup.OWN_ENERGY, FieldGroup.FLAG_1 + 1):
        serialise_group_delta(bits, group, slots, old_slots)
        end_section(bits, Section.OWN if group <= FieldGroup.LINK else Section.MATCH)


@kernel
def blank_event(event: Event) -> None:
    """The baseline of every event."""
    clear(event)
    event.target = NOBODY


@kernel
def serialise_event(bits: BitStream, event: Event, snapshot_tick: int) -> None:
    blank = scratch_copy(event)
    blank_event(blank)
    event.tick = snapshot_tick - serialise_unsigned(bits, snapshot_tick - event.tick, 1)
    slots = RecordSlots(int_slots(event), float_slots(event))
    for group in range(FieldGroup.EVENT_WHAT, FieldGroup.EVENT_VECTOR + 1):
        serialise_group_delta(bits, group, slots, RecordSlots(int_slots(blank), float_slots(blank)))
    if is_weapon_fire(event):
        event.shot_tick = event.tick - serialise_unsigned(bits, event.tick - event.shot_tick, 0)


@kernel
def serialise_update_header(
    bits: BitStream, seat: int, age: int, seat_bits: int
) -> tuple[int, int]:
    """The seat, and the age of its baseline or 0."""
    return serialise_bits(bits, seat, seat_bits), serialise_unsigned(bits, age, 3)


@kernel
def serialise_player_state(
    bits: BitStream, state: RemotePlayerState, baseline: RemotePlayerState, age: int
) -> None:
    slots = RecordSlots(int_slots(state), float_slots(state))
    serialise_group_delta(
        bits, FieldGroup.APPEARANCE, slots, RecordSlots(int_slots(baseline), float_slots(baseline))
    )
    if not state.shown:
        return
    state.move_flags = serialise_bits(bits, state.move_flags, 4)
    half = 1 << _YAW_BITS - 1
    turn = serialise_signed(bits, ((state.yaw - baseline.yaw + half) & (2 * half - 1)) - half, 3)
    state.yaw = (baseline.yaw + turn) & (2 * half - 1)
    state.pitch = baseline.pitch + serialise_signed(bits, state.pitch - baseline.pitch, 1)
    if abs(state.pitch) > half // 2:
        bits.failed = True
    growth = (age > 5) + (age > 11)
    quantisation = Quantisation(
        COARSE_POSITION_STEPS, 1 + 2 * growth, COARSE_VELOCITY_STEPS, 5 + growth // 2
    )
    now = Motion(state.position, state.velocity)
    then = Motion(baseline.position, baseline.velocity)
    state.position, state.velocity = _serialise_motion(bits, now, then, age, quantisation)
