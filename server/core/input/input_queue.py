"""The input queue, a jitter buffer: one input a tick, whenever and however often it arrives."""

from jetfall.server.core.replication.client_state import INPUT_RING, InputQueue, InputSlot
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import INPUT_QUEUE_TICKS, INTERPOLATION_DELAY_TICKS, SUBTICKS, TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.vectors import clamp
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.inputs import NEUTRAL_AFTER_TICKS, repeat_last_input

_PRESSES = int(Button.FIRE | Button.THROW | Button.SPOT)
_CLAIM_SLACK_TICKS = 2.5  # jitter between the client's interpolation clock and its newest snapshot


@kernel
def _slot(queue: InputQueue, tick: int) -> InputSlot:
    return queue.slots[tick & (INPUT_RING - 1)]


@kernel
def _holds(queue: InputQueue, tick: int) -> bool:
    return _slot(queue, tick).tick == tick and _slot(queue, tick).is_real


@kernel
def ticks_held(queue: InputQueue, next_tick: int) -> int:
    """How many inputs wait in an unbroken run."""
    held = 0
    while held < INPUT_QUEUE_TICKS and _holds(queue, next_tick + held):
        held += 1
    return held


@kernel
def _clamp_view_lag(queue: InputQueue, input: Input) -> None:
    honest = queue.delay_ticks + INTERPOLATION_DELAY_TICKS - 0.5  # that snapshot is half a tick old
    low, high = (honest - _CLAIM_SLACK_TICKS) * SUBTICKS, (honest + _CLAIM_SLACK_TICKS) * SUBTICKS
    claimed = input.view_lag
    input.view_lag = int(clamp(claimed, max(0.0, low), high)) if input.has_muzzle else 0
    if input.has_muzzle and input.view_lag != claimed:
        queue.counts.clamped_claims += 1


@kernel
def _handle_late_input(queue: InputQueue, input: Input, tick: int, next_tick: int) -> None:
    """Its tick has run on a repeated input.

    Only a press that the repeated input lacked still matters.
    """
    missed = input.buttons & _PRESSES & ~_slot(queue, tick).input.buttons
    pressed = missed & ~_slot(queue, tick - 1).input.buttons
    if pressed and not queue.late_press.buttons:
        copy_into(queue.late_press, input)
        queue.late_press.buttons, queue.late_press.late_ticks = pressed, tick
    if next_tick - tick <= queue.silent_ticks:  # the best guess at what is held now
        copy_into(queue.last_real, input)
        queue.last_real.buttons &= ~missed
        queue.silent_ticks = next_tick - tick - 1


@kernel
def enqueue_input(queue: InputQueue, input: Input, tick: int, next_tick: int, now: float) -> None:
    too_early = tick >= next_tick + INPUT_QUEUE_TICKS  # it stays unacknowledged, and comes again
    if too_early or tick < next_tick - NEUTRAL_AFTER_TICKS or _holds(queue, tick):
        return
    _clamp_view_lag(queue, input)
    if tick < next_tick:
        _handle_late_input(queue, input, tick, next_tick)
    slot = _slot(queue, tick)
    slot.tick, slot.is_real, slot.arrived_at = tick, True, now
    copy_into(slot.input, input)
    queue.newest_tick = max(queue.newest_tick, tick)


@kernel
def _carry_late_press(queue: InputQueue, input: Input, tick: int) -> None:
    press = queue.late_press
    spoils_a_shot = input.buttons & Button.FIRE != 0 and press.buttons & Button.FIRE == 0
    input.buttons |= press.buttons
    press.buttons = 0
    queue.counts.carried_presses += 1
    if spoils_a_shot:  # an input has one aim, and the shot needs it more
        return
    input.late_ticks = tick - press.late_ticks
    input.late_yaw, input.late_pitch = press.yaw, press.pitch
    input.has_muzzle, input.muzzle = press.has_muzzle, press.muzzle
    input.has_target, input.target = press.has_target, press.target
    input.view_lag = press.view_lag + input.late_ticks * SUBTICKS if press.has_muzzle else 0


@kernel
def dequeue_input(queue: InputQueue, input: Input, tick: int, due_at: float) -> None:
    slot = _slot(queue, tick)
    if _holds(queue, tick):
        copy_into(queue.last_real, slot.input)
        queue.silent_ticks, queue.has_started = 0, True
        queue.counts.run += 1
        queue.counts.waited_ticks += max(0.0, due_at - slot.arrived_at) / TICK_S
    else:
        queue.silent_ticks += 1
        queue.counts.starved += queue.has_started
        slot.tick, slot.is_real = tick, False
        repeat_last_input(slot.input, queue.last_real, queue.silent_ticks)
    copy_into(input, slot.input)
    if queue.late_press.buttons:
        _carry_late_press(queue, input, tick)


@kernel
def take_newest_input(queue: InputQueue, input: Input, tick: int, due_at: float) -> None:
    """The naive rule, without a queue, which `netbench experiments` compares ours with."""
    dequeue_input(queue, input, tick, due_at)
    if _holds(queue, queue.newest_tick) and queue.newest_tick >= tick:
        copy_into(input, _slot(queue, queue.newest_tick).input)
