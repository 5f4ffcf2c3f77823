"""Smoothness: how far others' drawn steps, from frame to frame, depart from their true steps."""

from jetfall.client.core.scene import Scene
from jetfall.netbench.metrics.frames import LastFrame, is_in_both
from jetfall.netbench.metrics.ground_truth import GroundTruth, has_tick, tick_sample_at
from jetfall.netbench.metrics.histogram import add_sample
from jetfall.netbench.metrics.remote_error import NEAR_M
from jetfall.netbench.metrics.totals import Totals, count
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import U8, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.sim.math.vectors import length, lerp

JUMP_M = 0.25


class JumpState(Record):
    is_jumping: Array[U8] = array(MAX_PLAYERS)  # so that an unbroken run of frames counts once


@kernel
def _true_feet(truth: GroundTruth, seat: int, tick: float) -> Vec3:
    whole = int(tick)
    before = tick_sample_at(truth, whole).players[seat].hitbox
    after = tick_sample_at(truth, whole + 1).players[seat].hitbox
    return lerp(before.position, after.position, tick - whole)


@kernel
def sample_jumps(
    totals: Totals, state: JumpState, truth: GroundTruth, last: LastFrame, scene: Scene, now: float
) -> None:
    """Compares with the true motion between the frames, so a freeze or a skip counts too."""
    seconds = now - last.drawn_at
    due_tick = last.tick + seconds / TICK_S
    first, end = int(last.tick), int(due_tick) + 1
    count(totals.frozen_frames, scene.tick == last.tick)
    if not has_tick(truth, first) or not has_tick(truth, end):
        return
    for seat in range(scene.seat_limit):
        figure = scene.figures[seat]
        if (
            seat != scene.seat
            and is_in_both(last, scene, seat)
            and length(figure.position - scene.own.body.position) <= NEAR_M
            and tick_sample_at(truth, first).players[seat].hitbox.life == figure.life
            and tick_sample_at(truth, end).players[seat].hitbox.life == figure.life
        ):
            true_step = _true_feet(truth, seat, due_tick) - _true_feet(truth, seat, last.tick)
            jump_m = length(figure.position - last.figures[seat].position - true_step)
            add_sample(totals.jump_m, jump_m)
            totals.watched_s += seconds
            totals.jumps += jump_m > JUMP_M and state.is_jumping[seat] == 0
            state.is_jumping[seat] = 1 if jump_m > JUMP_M else 0
