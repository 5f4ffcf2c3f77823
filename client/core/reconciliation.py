"""Server reconciliation: roll back to each snapshot's state, and replay the inputs since."""

from jetfall.client.core.cosmetics import show_received_events
from jetfall.client.core.prediction import rollback_and_replay, skip_to, use_tuning_of
from jetfall.client.core.replica import (
    Replica,
    SnapshotResult,
    drawn_position,
    is_on_autopilot,
    local_state_at,
)
from jetfall.client.core.snapshot_reader import decode_snapshot, record_arrival
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.sim.enums import NOBODY, EventKind, Phase
from jetfall.shared.sim.math.vectors import ZERO, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.weapons.ballistics import (
    FlightState,
    add_projectile,
    flown_tick,
    remove_projectile,
    step_projectile,
)
from jetfall.shared.wire.records import NO_TICK, OWN_EVENT_TICKS, SNAPSHOT_RING, LocalState

_MAX_SMOOTHED_M = 25.0


@kernel
def _take_own_events(replica: Replica, tick: int) -> None:
    """The launches of this tick, and every burst on a player, which prediction cannot foresee."""
    projectiles = replica.confirmed_projectiles
    for number in range(replica.received_event_count):
        event = replica.received_events[number]
        if event.actor != replica.seat:
            continue
        if event.kind == EventKind.SHOT and event.shot_tick == tick:
            add_projectile(projectiles, event).lag = 0
        for index in range(projectiles.count if event.kind == EventKind.BLAST else 0):
            projectile = projectiles.items[index]
            if projectile.born_tick == event.shot_tick:
                projectile.position, projectile.age_ticks = event.position, event.age_ticks
                projectile.has_burst = True


@kernel
def _drop_deleted_projectiles(replica: Replica, before: LocalState, now: LocalState) -> None:
    """The server deletes all when play begins, and a player's own when it is seated anew."""
    starts_afresh = now.standing.phase != before.standing.phase and now.standing.phase != Phase.OVER
    is_reseated = now.pawn.respawn_tick < before.pawn.respawn_tick
    if starts_afresh:
        replica.cosmetic_count = 0
    if starts_afresh or is_reseated:
        replica.confirmed_projectiles.count = 0


@kernel
def _confirm_projectiles(replica: Replica, arena: Arena, to_tick: int) -> None:
    """Own explosives, from the launches that the server reported, whatever was predicted."""
    projectiles, from_tick = replica.confirmed_projectiles, replica.confirmed_tick + 1
    if to_tick - from_tick > OWN_EVENT_TICKS:
        projectiles.count, from_tick = 0, to_tick - OWN_EVENT_TICKS
    _take_own_events(replica, NO_TICK)
    for tick in range(from_tick, to_tick + 1):
        use_tuning_of(replica, tick)
        _take_own_events(replica, tick)
        for index in range(projectiles.count - 1, -1, -1):
            projectile = projectiles.items[index]
            if not projectile.has_burst:
                flight, _ = step_projectile(projectile, replica.world.tuning, arena)
                projectile.has_burst = flight != FlightState.IN_FLIGHT
            if projectile.has_burst and flown_tick(projectile) <= tick:
                remove_projectile(projectiles, index)


@kernel
def _reconcile(replica: Replica, arena: Arena) -> int:
    pawn = replica.world.players[replica.seat].pawn
    before, drawn = scratch_copy(pawn), drawn_position(replica)
    rollback_and_replay(replica, arena, replica.world.tick)
    was_on_autopilot, replica.on_autopilot = replica.on_autopilot, is_on_autopilot(replica)
    if (
        was_on_autopilot
        or replica.on_autopilot
        or not (before.alive and pawn.alive and before.life == pawn.life)
    ):
        replica.smoothing_offset = ZERO
        return SnapshotResult.NO_BODY
    replica.correction_m = length(before.body.position - pawn.body.position)
    replica.smoothing_offset += drawn - drawn_position(replica)
    if length(replica.smoothing_offset) > _MAX_SMOOTHED_M:
        replica.smoothing_offset = ZERO
    return SnapshotResult.RECONCILED if before.pushes == pawn.pushes else SnapshotResult.PUSHED


@entry
def receive_snapshot(replica: Replica, arena: Arena, payload: bytes) -> int:
    """Returns a `SnapshotResult`."""
    result = decode_snapshot(replica, payload)
    tick, previous = replica.header.tick, replica.newest_tick
    replica.correction_m = 0.0
    if result >= SnapshotResult.OUT_OF_ORDER:
        record_arrival(replica, tick)
        replica.has_new_snapshot = True
    if result != SnapshotResult.RECONCILED:
        return result
    confirmed_tick = tick - replica.header.unconfirmed_ticks
    replica.acked_input_tick = confirmed_tick + replica.header.inputs_held * (
        confirmed_tick == tick
    )
    if tick - previous < SNAPSHOT_RING:
        before, now = local_state_at(replica, previous), local_state_at(replica, tick)
        _drop_deleted_projectiles(replica, before, now)
    show_received_events(replica)
    if previous == NO_TICK:
        replica.world.tick = replica.first_real_tick = tick + 1
        replica.confirmed_tick = confirmed_tick
    skip_to(replica, arena, confirmed_tick + 1)
    if replica.seat == NOBODY:
        return SnapshotResult.NO_BODY
    _confirm_projectiles(replica, arena, confirmed_tick)
    replica.confirmed_tick = confirmed_tick
    return _reconcile(replica, arena)
