"""Measures one frame of one client: how it plays, and how its picture compares with the truth."""

from jetfall.client.core.replica import INPUT_RING, Replica, input_at
from jetfall.netbench.histogram import add_sample
from jetfall.netbench.sightlines import compare_pictures
from jetfall.netbench.totals import DELAY_RING, MAX_CLAIMS, NO_INPUT_S, Claim, Totals, Watch, count
from jetfall.netbench.truth import Truth, instant_at, knows
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import EVENT_RING, INPUT_QUEUE_TICKS
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Button, Happening, Weapon
from jetfall.shared.sim.hitboxes import pose_at
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.vectors import length

FAST_TARGET_SPEED = 40.0
FAR_TARGET_M = 150.0
_LATEST_PRESS_TICKS = 12  # after its own tick; the server has dropped any later one
_IMPULSE_JUMP_PITCH = -8192  # an eighth of a turn down


@kernel
def _note_inputs(totals: Totals, watch: Watch, replica: Replica) -> None:
    """These ticks were run, and sent, right after the last frame."""
    last = replica.world.tick
    for tick in range(max(watch.next_tick, last - INPUT_RING + 1), last):
        now, before = input_at(replica, tick), input_at(replica, tick - 1)
        watch.sent_at[tick & (DELAY_RING - 1)] = watch.looked_at
        totals.ticks += 1
        totals.turning_ticks += now.yaw != before.yaw or now.pitch != before.pitch
        moved = now.forward != before.forward or now.right != before.right
        totals.key_changes += moved or now.buttons != before.buttons or now.weapon != before.weapon
    watch.next_tick = last
    own = replica.scene.own
    if own.alive:
        add_sample(totals.speed, length(own.body.velocity))
        count(totals.gliding, own.body.grounded and own.body.jump_held)
        count(totals.jetting, own.body.jetting)


@kernel
def _note_shot(totals: Totals, watch: Watch, replica: Replica, event: Event) -> None:
    totals.shots[event.detail] += 1
    order = input_at(replica, event.tick)
    is_leap = order.pitch < _IMPULSE_JUMP_PITCH and order.buttons & Button.JUMP != 0
    totals.impulse_jumps += is_leap and event.detail == Weapon.IMPULSE
    if event.kind == Happening.BEAM and event.target != NOBODY and watch.claim_count < MAX_CLAIMS:
        claim = watch.claims[watch.claim_count]
        watch.claim_count += 1
        claim.tick, claim.weapon, claim.target = event.tick, event.detail, event.target
        claim.life = pose_at(replica.world, event.tick, event.target).life  # as it was drawn
        claim.speed = length(replica.scene.figures[event.target].velocity)
        claim.distance_m = length(event.vector - event.position)


@kernel
def _note_shots(totals: Totals, watch: Watch, replica: Replica) -> None:
    events = replica.scene.events
    for number in range(max(watch.events_seen, events.count - EVENT_RING), events.count):
        event = events.ring[number % EVENT_RING]
        if event.actor == replica.seat and event.kind <= Happening.BEAM:
            _note_shot(totals, watch, replica, event)
    watch.events_seen = events.count


@kernel
def _judge(totals: Totals, truth: Truth, seat: int, claim: Claim) -> None:
    tick = claim.tick
    for near in range(claim.tick - INPUT_QUEUE_TICKS, claim.tick + _LATEST_PRESS_TICKS):
        if knows(truth, near) and instant_at(truth, near).facts[seat].fired_ray:
            tick = near
    facts = instant_at(truth, tick).facts
    if not knows(truth, tick) or facts[claim.target].pose.life != claim.life:
        return
    confirmed = facts[seat].fired_ray and facts[seat].struck == claim.target
    count(totals.hits, confirmed)
    totals.hits_never_fired += not facts[seat].fired_ray
    met_another = facts[seat].struck != NOBODY and not confirmed
    totals.hits_on_another += facts[seat].fired_ray and met_another
    totals.fastest_target = max(totals.fastest_target, claim.speed)
    if claim.weapon == Weapon.SHOCK:
        count(totals.shock_hits, confirmed)
    if claim.speed >= FAST_TARGET_SPEED:
        count(totals.fast_hits, confirmed)
    if claim.distance_m > FAR_TARGET_M:
        count(totals.far_hits, confirmed)


@kernel
def _judge_claims(totals: Totals, watch: Watch, truth: Truth, seat: int) -> None:
    for index in range(watch.claim_count - 1, -1, -1):
        if watch.claims[index].tick + _LATEST_PRESS_TICKS <= truth.newest_tick:
            _judge(totals, truth, seat, watch.claims[index])
            watch.claim_count -= 1
            copy_into(watch.claims[index], watch.claims[watch.claim_count])


@kernel
def _time_inputs(totals: Totals, watch: Watch, truth: Truth, seat: int) -> None:
    """From the moment that the controls were read to the deadline of their tick."""
    newest = truth.newest_tick
    for tick in range(max(watch.judged_tick, newest - DELAY_RING) + 1, newest + 1):
        instant, place = instant_at(truth, tick), tick & (DELAY_RING - 1)
        if knows(truth, tick):
            watch.due_at[place], watch.delay_s[place] = instant.due_at, NO_INPUT_S
            if instant.facts[seat].ran_own_input:
                watch.delay_s[place] = instant.due_at - watch.sent_at[place]
                add_sample(totals.input_delay_ms, watch.delay_s[place] * 1000)
    watch.judged_tick = newest


@entry
def watch_frame(
    totals: Totals, watch: Watch, truth: Truth, replica: Replica, arena: Arena, now: float
) -> None:
    if watch.frames == 0 or watch.first_tick != replica.first_tick:
        watch.first_tick, watch.next_tick = replica.first_tick, replica.world.tick
        watch.judged_tick, watch.events_seen, watch.claim_count = truth.newest_tick, 0, 0
        watch.entered_tick = replica.newest_tick
    totals.client_s += now - watch.looked_at if watch.frames else 0.0
    if replica.seat != NOBODY:
        _note_inputs(totals, watch, replica)
        _note_shots(totals, watch, replica)
        if truth.ticks_run and replica.first_tick >= truth.match_tick:
            _judge_claims(totals, watch, truth, replica.seat)
            _time_inputs(totals, watch, truth, replica.seat)
            compare_pictures(totals, watch, truth, replica.scene, arena)
    watch.frames += 1
    watch.looked_at = now
