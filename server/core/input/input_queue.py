"""The input queue, a jitter buffer: one input a tick, whenever and however often it arrives."""

from jetfall.server.core.replication.client_state import INPUT_RING, InputQueue, InputSlot
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.processor import prefetch
from jetfall.shared.limits import (
    INPUT_QUEUE_TICKS,
    MAX_INTERPOLATION_DELAY_TICKS,
    MAX_LATE_INPUTS,
    MAX_REPAIR_TICKS,
    SUBTICKS,
    TICK_S,
)
from jetfall.shared.sim.math.vectors import clamp
from jetfall.shared.sim.state import Input, Inputs
from jetfall.shared.wire.inputs import repeat_last_input

# From the newest snapshot that a client has, back to the time that it draws.
_LEAST_DELAY_TICKS = -1.5
_MOST_DELAY_TICKS = MAX_INTERPOLATION_DELAY_TICKS + 0.5


@kernel
def _slot(queue: InputQueue, tick: int) -> InputSlot:
    return queue.slots[tick & (INPUT_RING - 1)]


@kernel
def _holds(queue: InputQueue, tick: int) -> bool:
    return _slot(queue, tick).tick == tick and _slot(queue, tick).is_real


@kernel
def prefetch_inputs(queue: InputQueue, next_tick: int) -> None:
    """Those that the next packet is likely to repeat or bring."""
    for tick in range(next_tick - 3, next_tick + 2):
        prefetch(_slot(queue, tick))


@kernel
def ticks_held(queue: InputQueue, next_tick: int) -> int:
    """How many inputs wait in an unbroken run."""
    held = 0
    while held < INPUT_QUEUE_TICKS and _holds(queue, next_tick + held):
        held += 1
    return held


@kernel
def _clamp_view_lag(queue: InputQueue, input: Input) -> None:
    low = max(0.0, queue.delay_ticks + _LEAST_DELAY_TICKS) * SUBTICKS
    high = (queue.delay_ticks + _MOST_DELAY_TICKS) * SUBTICKS
    claimed, input.view_lag = input.view_lag, int(clamp(input.view_lag, low, high))
    queue.counts.clamped_claims += input.view_lag != claimed


@kernel
def enqueue_input(queue: InputQueue, input: Input, tick: int, next_tick: int, now: float) -> None:
    too_early = tick >= next_tick + INPUT_QUEUE_TICKS  # it stays unacknowledged, and comes again
    if too_early or tick < next_tick - MAX_REPAIR_TICKS or _holds(queue, tick):
        return
    slot = _slot(queue, tick)
    slot.tick, slot.is_real, slot.arrived_at = tick, True, now
    copy_into(slot.input, input)
    if input.has_muzzle:
        _clamp_view_lag(queue, slot.input)
    queue.newest_tick = max(queue.newest_tick, tick)


@kernel
def _settle(queue: InputQueue, tick: int) -> None:
    """Leave in this tick's slot its real input, or else a repeat of the last one before it."""
    slot = _slot(queue, tick)
    if _holds(queue, tick):
        copy_into(queue.last_real, slot.input)
        queue.last_real_tick, queue.has_started = tick, True
    else:
        slot.tick, slot.is_real = tick, False
        repeat_last_input(slot.input, queue.last_real, tick - queue.last_real_tick)


@kernel
def take_late_inputs(
    queue: InputQueue, inputs: Inputs, seat: int, tick: int, repairable_ticks: int
) -> None:
    """If any of those ticks now has its real input, list them all for the simulation to repair."""
    for earlier in range(max(queue.last_real_tick + 1, tick - MAX_REPAIR_TICKS), tick):
        _settle(queue, earlier)
    has_news = queue.has_started and queue.last_real_tick >= tick - repairable_ticks
    if not has_news or inputs.late_count + repairable_ticks > MAX_LATE_INPUTS:
        return
    for earlier in range(tick - repairable_ticks, tick):
        late = inputs.late[inputs.late_count]
        inputs.late_count += 1
        copy_into(late.input, _slot(queue, earlier).input)
        late.seat, late.input.late_ticks = seat, tick - earlier


@kernel
def dequeue_input(queue: InputQueue, input: Input, tick: int, due_at: float) -> None:
    slot = _slot(queue, tick)
    if _holds(queue, tick):
        queue.counts.run += 1
        queue.counts.waited_ticks += max(0.0, due_at - slot.arrived_at) / TICK_S
    else:
        queue.counts.starved += queue.has_started
    _settle(queue, tick)
    copy_into(input, slot.input)


@kernel
def take_newest_input(queue: InputQueue, input: Input, tick: int, due_at: float) -> None:
    """The naive rule, without a queue, which `netbench experiments` compares ours with."""
    dequeue_input(queue, input, tick, due_at)
    if _holds(queue, queue.newest_tick) and queue.newest_tick >= tick:
        copy_into(input, _slot(queue, queue.newest_tick).input)
