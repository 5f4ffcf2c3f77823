"""Samples one frame of one client: how it plays, and its picture against the ground truth."""

from jetfall.client.core.replica import INPUT_RING, Replica, input_at
from jetfall.netbench.metrics.ground_truth import GroundTruth, has_tick, tick_sample_at
from jetfall.netbench.metrics.histogram import add_sample
from jetfall.netbench.metrics.remote_error import compare_with_truth
from jetfall.netbench.metrics.totals import (
    DELAY_RING,
    NO_INPUT_S,
    ClientSampler,
    Totals,
    count,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.enums import NOBODY, Button, EventKind
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.weapons.definitions import Weapon

_IMPULSE_JUMP_PITCH = -8192  # an eighth of a turn down


@kernel
def _sample_inputs(totals: Totals, sampler: ClientSampler, replica: Replica) -> None:
    """These ticks were run, and sent, right after the last frame."""
    last = replica.world.tick
    for tick in range(max(sampler.next_tick, last - INPUT_RING + 1), last):
        now, before = input_at(replica, tick), input_at(replica, tick - 1)
        sampler.sent_at[tick & (DELAY_RING - 1)] = sampler.sampled_at
        totals.ticks += 1
        totals.turning_ticks += now.yaw != before.yaw or now.pitch != before.pitch
        moved = now.forward != before.forward or now.right != before.right
        totals.key_changes += moved or now.buttons != before.buttons or now.weapon != before.weapon
    sampler.next_tick = last
    own = replica.scene.own
    if own.alive:
        add_sample(totals.speed, length(own.body.velocity))
        count(totals.gliding, own.body.grounded and own.body.jump_held)
        count(totals.jetting, own.body.jetting)


@kernel
def _sample_shot(totals: Totals, replica: Replica, event: Event) -> None:
    totals.shots[event.detail] += 1
    input = input_at(replica, event.tick)
    is_jump = input.pitch < _IMPULSE_JUMP_PITCH and input.buttons & Button.JUMP != 0
    totals.impulse_jumps += is_jump and event.detail == Weapon.IMPULSE


@kernel
def _sample_shots(totals: Totals, sampler: ClientSampler, replica: Replica) -> None:
    events = replica.scene.events
    for number in range(max(sampler.events_seen, events.count - EVENT_RING), events.count):
        event = events.ring[number % EVENT_RING]
        is_shot = event.kind == EventKind.SHOT or event.kind == EventKind.BEAM
        if event.actor == replica.seat and is_shot:
            _sample_shot(totals, replica, event)
    sampler.events_seen = events.count


@kernel
def _time_inputs(totals: Totals, sampler: ClientSampler, truth: GroundTruth, seat: int) -> None:
    """From the moment that the controls were read to the deadline of their tick."""
    newest = truth.newest_tick
    for tick in range(max(sampler.judged_tick, newest - DELAY_RING) + 1, newest + 1):
        tick_sample, place = tick_sample_at(truth, tick), tick & (DELAY_RING - 1)
        if has_tick(truth, tick):
            sampler.due_at[place], sampler.delay_s[place] = tick_sample.due_at, NO_INPUT_S
            if tick_sample.players[seat].ran_own_input:
                sampler.delay_s[place] = tick_sample.due_at - sampler.sent_at[place]
                add_sample(totals.input_delay_ms, sampler.delay_s[place] * 1000)
    sampler.judged_tick = newest


@entry
def sample_frame(
    totals: Totals,
    sampler: ClientSampler,
    truth: GroundTruth,
    replica: Replica,
    arena: Arena,
    now: float,
) -> None:
    if sampler.frames == 0 or sampler.first_tick != replica.first_tick:
        sampler.first_tick, sampler.next_tick = replica.first_tick, replica.world.tick
        sampler.judged_tick, sampler.events_seen = truth.newest_tick, 0
        sampler.entered_tick = replica.newest_tick
    totals.client_s += now - sampler.sampled_at if sampler.frames else 0.0
    if replica.seat != NOBODY:
        _sample_inputs(totals, sampler, replica)
        _sample_shots(totals, sampler, replica)
        if truth.ticks_run and replica.first_tick >= truth.match_tick:
            _time_inputs(totals, sampler, truth, replica.seat)
            compare_with_truth(totals, sampler, truth, replica.scene, arena)
    sampler.frames += 1
    sampler.sampled_at = now
