"""The parts of a snapshot: header, view, events and sightings. See docs/protocol.md.

When reading, each function fills a record that starts as a copy of its baseline.
"""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, float_slots, int_slots, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    POSITION_STEPS,
    VELOCITY_STEPS,
    Event,
)
from jetfall.shared.sim.vectors import length, nearest_int
from jetfall.shared.wire.bits import (
    Bits,
    Section,
    code_count,
    code_fixed,
    code_flag,
    code_signed,
    code_tick,
    end_section,
)
from jetfall.shared.wire.fields import MAX_COORDINATE_M, Group, Slots, code_group
from jetfall.shared.wire.reckoning import Motion
from jetfall.shared.wire.records import MAX_BASELINE_AGE, Sighting, SnapshotHeader, View

MAX_PART_BYTES = 64  # above the size of any one event or sighting
MAX_SPEED = 2000.0
_NEAR_TICK_BITS = 10
_WHOLE_TICK_BITS = 40
_YAW_BITS = 8


class Grain(NamedTuple):
    """The steps per unit and the Golomb orders of a position and a velocity."""

    position_steps: float
    position_order: int
    velocity_steps: float
    velocity_order: int


@kernel
def code_header(bits: Bits, header: SnapshotHeader, near_tick: int) -> None:
    header.baseline_age = code_count(bits, header.baseline_age, 2)
    if header.baseline_age > MAX_BASELINE_AGE:
        bits.failed = True
    elif header.baseline_age:
        header.tick = code_tick(bits, header.tick, near_tick, _NEAR_TICK_BITS)
    else:
        header.tick = code_fixed(bits, header.tick, _WHOLE_TICK_BITS)
    header.seat_bits = code_fixed(bits, header.seat_bits, 3)
    header.inputs_held = code_fixed(bits, header.inputs_held, 3)
    header.has_timing = code_flag(bits, header.has_timing)
    if header.has_timing:
        header.timed_tick = header.tick + code_signed(bits, header.timed_tick - header.tick, 2)
        header.timed_age_ms = code_signed(bits, header.timed_age_ms, 6)
    end_section(bits, Section.HEADER)


@kernel
def _code_vector(bits: Bits, vector: Vec3, guess: Vec3, steps: float, order: int) -> Vec3:
    x, y, z = (
        nearest_int(guess.x * steps),
        nearest_int(guess.y * steps),
        nearest_int(guess.z * steps),
    )
    x += code_signed(bits, nearest_int(vector.x * steps) - x, order)
    y += code_signed(bits, nearest_int(vector.y * steps) - y, order)
    z += code_signed(bits, nearest_int(vector.z * steps) - z, order)
    return Vec3(x, y, z) * (1.0 / steps)


@kernel
def _code_motion(bits: Bits, motion: Motion, before: Motion, age: int, grain: Grain) -> Motion:
    """Velocity goes first, since the mean of the two velocities tells most of the position."""
    velocity = _code_vector(
        bits, motion.velocity, before.velocity, grain.velocity_steps, grain.velocity_order
    )
    guess = before.position + (before.velocity + velocity) * (age * TICK_S * 0.5)
    position = _code_vector(
        bits, motion.position, guess, grain.position_steps, grain.position_order
    )
    if length(velocity) > MAX_SPEED or length(position) > MAX_COORDINATE_M:
        bits.failed = True
    return Motion(position, velocity)


@kernel
def code_view(bits: Bits, view: View, baseline: View, age: int) -> None:
    body, before = view.pawn.body, baseline.pawn.body
    # Changes grow with the baseline's age, and so do the code's orders.
    growth = (age > 3) + (age > 7)
    grain = Grain(POSITION_STEPS, 2 + 2 * growth, VELOCITY_STEPS, 7 + growth)
    if code_flag(bits, length(body.position - before.position) + length(body.velocity) > 0.0):
        now, then = Motion(body.position, body.velocity), Motion(before.position, before.velocity)
        body.position, body.velocity = _code_motion(bits, now, then, age, grain)
    elif bits.reading:
        body.velocity = Vec3(0.0, 0.0, 0.0)
    slots = Slots(int_slots(view), float_slots(view))
    old_slots = Slots(int_slots(baseline), float_slots(baseline))
    for group in range(Group.OWN_ENERGY, Group.FLAG_1 + 1):
        code_group(bits, group, slots, old_slots)
        end_section(bits, Section.OWN if group <= Group.LINK else Section.MATCH)


@kernel
def blank_event(event: Event) -> None:
    """The baseline of every event."""
    clear(event)
    event.target = NOBODY


@kernel
def code_event(bits: Bits, event: Event, snapshot_tick: int) -> None:
    blank = scratch_copy(event)
    blank_event(blank)
    event.tick = snapshot_tick - code_count(bits, snapshot_tick - event.tick, 1)
    slots = Slots(int_slots(event), float_slots(event))
    for group in range(Group.EVENT_WHAT, Group.EVENT_VECTOR + 1):
        code_group(bits, group, slots, Slots(int_slots(blank), float_slots(blank)))


@kernel
def code_sighting_head(bits: Bits, seat: int, age: int, seat_bits: int) -> tuple[int, int]:
    """The seat, and the age of its baseline or 0."""
    return code_fixed(bits, seat, seat_bits), code_count(bits, age, 3)


@kernel
def code_sighting(bits: Bits, sighting: Sighting, baseline: Sighting, age: int) -> None:
    slots = Slots(int_slots(sighting), float_slots(sighting))
    code_group(bits, Group.LOOKS, slots, Slots(int_slots(baseline), float_slots(baseline)))
    if not sighting.shown:
        return
    sighting.stance = code_fixed(bits, sighting.stance, 4)
    half = 1 << _YAW_BITS - 1
    turn = code_signed(bits, ((sighting.yaw - baseline.yaw + half) & (2 * half - 1)) - half, 3)
    sighting.yaw = (baseline.yaw + turn) & (2 * half - 1)
    sighting.pitch = baseline.pitch + code_signed(bits, sighting.pitch - baseline.pitch, 1)
    if abs(sighting.pitch) > half // 2:
        bits.failed = True
    growth = (age > 5) + (age > 11)
    grain = Grain(COARSE_POSITION_STEPS, 1 + 2 * growth, COARSE_VELOCITY_STEPS, 5 + growth // 2)
    now = Motion(sighting.position, sighting.velocity)
    then = Motion(baseline.position, baseline.velocity)
    sighting.position, sighting.velocity = _code_motion(bits, now, then, age, grain)
