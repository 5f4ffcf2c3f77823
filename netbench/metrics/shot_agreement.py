"""Compares what each shot did on a screen with what it did on the server."""

from jetfall.netbench.metrics.ground_truth import GroundTruth, has_tick, tick_sample_at
from jetfall.netbench.metrics.shot_log import REFUSED_RING, LoggedShot, ShotLog, logged_shot
from jetfall.netbench.metrics.totals import Disagreement, Totals, count
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.weapons.definitions import is_bullet, is_hitscan

FAST_TARGET_SPEED = 40.0
FAR_TARGET_M = 150.0
DODGEABLE_BEYOND_M = 60.0
_SETTLE_TICKS = round(2.0 / TICK_S)  # far longer than a playable link keeps the two sides apart


@kernel
def _is_dodgeable(truth: GroundTruth, blast_number: int) -> bool:
    events = truth.shot_events
    blast = events.ring[blast_number % EVENT_RING]
    for number in range(blast_number - 1, max(0, events.count - EVENT_RING) - 1, -1):
        event = events.ring[number % EVENT_RING]
        is_same = event.actor == blast.actor and event.shot_tick == blast.shot_tick
        if is_same and event.kind == EventKind.SHOT:
            return length(blast.position - event.position) > DODGEABLE_BEYOND_M
    return True  # it flew for longer than the ring remembers


@kernel
def _note_server_event(shot: LoggedShot, event: Event, newest_tick: int) -> None:
    shot.active_tick = max(shot.active_tick, newest_tick)
    if event.kind == EventKind.SHOT or event.kind == EventKind.BEAM:
        shot.was_launched, shot.launch_tick = True, event.tick
    if event.kind == EventKind.HIT:
        shot.harmed[event.target] = 1
    if event.target != NOBODY and (event.kind != EventKind.HIT or is_bullet(event.detail)):
        shot.struck = event.target


@kernel
def _read_server_events(log: ShotLog, truth: GroundTruth, seat: int) -> None:
    events, end = truth.shot_events, truth.shot_events.count
    for number in range(max(log.server_events_seen, end - EVENT_RING), end):
        event = events.ring[number % EVENT_RING]
        is_struck = event.kind == EventKind.BLAST and event.target == seat
        is_followed = event.actor == seat or (is_struck and _is_dodgeable(truth, number))
        if is_followed and event.shot_tick >= log.first_tick:
            shot = logged_shot(log, event.actor, event.shot_tick, event.detail)
            _note_server_event(shot, event, truth.newest_tick)
    log.server_events_seen = end


@kernel
def _life_at(truth: GroundTruth, tick: int, seat: int) -> int:
    """Before the damage of that tick."""
    return tick_sample_at(truth, tick).players[seat].hitbox.life


@kernel
def _disagreement(truth: GroundTruth, shot: LoggedShot) -> int:
    if not shot.was_launched:
        after = shot.shot_tick + 1
        if has_tick(truth, after) and _life_at(truth, after, shot.owner) == 0:
            return Disagreement.SHOOTER_DEAD
        return Disagreement.NEVER_LAUNCHED
    if shot.struck != NOBODY:
        return Disagreement.STRUCK_ANOTHER
    return Disagreement.COVER if shot.claim.is_covered else Disagreement.MISSED


@kernel
def _log_refusal(log: ShotLog, shot: LoggedShot, disagreement: int) -> None:
    refused = log.refused[log.refused_count % REFUSED_RING]
    log.refused_count += 1
    refused.shot_tick, refused.hit_tick = shot.shot_tick, shot.claim.tick
    refused.weapon, refused.view_lag_ticks = shot.weapon, shot.view_lag_ticks
    refused.disagreement = disagreement


@kernel
def _judge_claim(totals: Totals, log: ShotLog, truth: GroundTruth, shot: LoggedShot) -> None:
    claim, is_ray = shot.claim, is_hitscan(shot.weapon)
    agrees = shot.struck == claim.target if is_ray else shot.harmed[claim.target] == 1
    # A projectile cannot harm one whom another killed earlier in the same tick.
    reached_tick = max(claim.tick, shot.launch_tick) + (0 if is_ray else 1)
    if not has_tick(truth, reached_tick):
        return
    weapon = totals.weapons[shot.weapon]
    if not agrees and _life_at(truth, reached_tick, claim.target) != claim.life:
        weapon.dead_targets += 1
        return
    count(weapon.agreed, agrees)
    if not agrees:
        disagreement = _disagreement(truth, shot)
        weapon.disagreements[disagreement] += 1
        _log_refusal(log, shot, disagreement)
    if is_ray:
        totals.fastest_target = max(totals.fastest_target, claim.speed)
        if claim.speed >= FAST_TARGET_SPEED:
            count(totals.fast_hits, agrees)
        if claim.distance_m > FAR_TARGET_M:
            count(totals.far_hits, agrees)


@kernel
def _judge_direct_hit(totals: Totals, shot: LoggedShot, seat: int) -> None:
    missed = shot.passed_near[shot.struck] == 0
    if shot.owner == seat:
        count(totals.weapons[shot.weapon].phantom, missed)
        totals.phantom_undrawn += not shot.was_drawn
    else:
        count(totals.dodged, missed)
        totals.dodged_undrawn += not shot.was_drawn


@kernel
def judge_shots(totals: Totals, log: ShotLog, truth: GroundTruth, seat: int) -> None:
    _read_server_events(log, truth, seat)
    settled_tick = truth.newest_tick - _SETTLE_TICKS
    for index in range(log.count - 1, -1, -1):
        shot = log.shots[index]
        if shot.claim.is_open and shot.claim.tick <= settled_tick:
            shot.claim.is_open = False
            _judge_claim(totals, log, truth, shot)
        if shot.active_tick <= settled_tick and not shot.claim.is_open:
            if shot.struck != NOBODY:
                _judge_direct_hit(totals, shot, seat)
            log.count -= 1
            copy_into(shot, log.shots[log.count])
