"""Projectiles as they are drawn, and events as they are shown. Nothing here affects prediction.

Each projectile is flown anew from its launch, `lead_ticks` ahead of the time at which the others
are drawn. The player's own keep the lead that they were fired with, so they meet the others as
they do on the server. Another's starts at its muzzle, and by the time that it comes near it has
caught up with the player's predicted time, so a dodge on the screen is a dodge on the server.
"""

from jetfall.client.core.replica import CosmeticProjectile, Replica, input_at, is_predicted
from jetfall.client.core.scene import MAX_RENDER_PROJECTILES, Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear, copy_into
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import next_event
from jetfall.shared.sim.math.vectors import UP, clamp, length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import EYE_SHARE
from jetfall.shared.sim.state import Event, Projectile
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.ballistics import (
    FlightState,
    flown_tick,
    launch_projectile,
    step_projectile,
)
from jetfall.shared.sim.weapons.firing import aim_with_spread
from jetfall.shared.wire.records import SNAPSHOT_RING, MoveFlags

# Farther off, a projectile matters only to the others, and is drawn in their time.
_OWN_TIME_WITHIN_M = 60.0
_OTHERS_TIME_BEYOND_M = 160.0
_MAX_CATCH_UP_TICKS = 8.0


@kernel
def _add_cosmetic(replica: Replica, launch: Event, lead_ticks: float, catches_up: bool) -> None:
    if replica.cosmetic_count < MAX_RENDER_PROJECTILES:
        cosmetic = replica.cosmetics[replica.cosmetic_count]
        replica.cosmetic_count += 1
        clear(cosmetic)
        launch_projectile(cosmetic.projectile, launch)
        cosmetic.owner, cosmetic.before, cosmetic.target = launch.actor, launch.position, NOBODY
        cosmetic.lead_ticks, cosmetic.catches_up = lead_ticks, catches_up


@kernel
def _remove_cosmetic(replica: Replica, index: int) -> None:
    replica.cosmetic_count -= 1
    copy_into(replica.cosmetics[index], replica.cosmetics[replica.cosmetic_count])


@kernel
def show_own_shot(replica: Replica, event: Event, view_lag: int) -> None:
    copy_into(next_event(replica.scene.events), event)
    if event.kind == EventKind.SHOT:
        _add_cosmetic(replica, event, view_lag / SUBTICKS, False)


@kernel
def _end_flight_at(replica: Replica, blast: Event) -> bool:
    """Returns whether that projectile is drawn, and will show the blast when it gets there."""
    for index in range(replica.cosmetic_count):
        cosmetic = replica.cosmetics[index]
        if cosmetic.owner == blast.actor and cosmetic.projectile.born_tick == blast.shot_tick:
            cosmetic.target, cosmetic.hit_position = blast.target, blast.position
            cosmetic.hit_age_ticks = blast.age_ticks
            return True
    return False


@kernel
def show_received_events(replica: Replica) -> None:
    for index in range(replica.received_event_count):
        event = replica.received_events[index]
        if event.kind == EventKind.SHOT:
            if is_predicted(replica, event.actor) and input_at(replica, event.shot_tick).has_muzzle:
                continue
            _add_cosmetic(replica, event, 0.0, True)
        if event.kind != EventKind.BLAST or not _end_flight_at(replica, event):
            copy_into(next_event(replica.scene.events), event)


@kernel
def spawn_cosmetic_bullets(replica: Replica, seat: int, tick: int) -> None:
    """Others' bullets are not sent. These only look like them."""
    player, tuning = replica.scene.figures[seat], replica.world.tuning
    if not player.move_flags & MoveFlags.FIRING or tick < replica.next_bullet_tick[seat]:
        return
    weapon = tuning.weapons[player.weapon]
    replica.next_bullet_tick[seat] = tick + ticks_in(weapon.cycle)
    launch = next_event(replica.scene.events)
    launch.kind, launch.tick, launch.detail = EventKind.SHOT, tick, player.weapon
    launch.actor, launch.target, launch.shot_tick = seat, NOBODY, tick
    launch.position = player.position + UP * (tuning.frames[player.frame].height * EYE_SHARE)
    aim = aim_with_spread(player.yaw, player.pitch, weapon.spread, seat, tick)
    launch.vector = aim * weapon.speed + player.velocity * weapon.inherit
    _add_cosmetic(replica, launch, 0.0, False)


@kernel
def add_render_projectile(scene: Scene, owner: int, flying: Projectile, position: Vec3) -> None:
    if scene.missile_count < MAX_RENDER_PROJECTILES:
        drawn = scene.missiles[scene.missile_count]
        scene.missile_count += 1
        drawn.owner, drawn.weapon, drawn.born_tick = owner, flying.weapon, flying.born_tick
        drawn.position, drawn.velocity = position, flying.velocity


@kernel
def _catch_up(
    replica: Replica, cosmetic: CosmeticProjectile, draw_tick: float, elapsed_ticks: float
) -> None:
    scene, flying = replica.scene, cosmetic.projectile
    range_m = length(flying.position - scene.own.body.position)
    nearness = (_OTHERS_TIME_BEYOND_M - range_m) / (_OTHERS_TIME_BEYOND_M - _OWN_TIME_WITHIN_M)
    has_body = scene.own.alive and is_predicted(replica, replica.seat)
    own_lead = (scene.own_tick - draw_tick) * has_body * replica.draws_threats_in_own_time
    wanted = flying.lag / SUBTICKS + own_lead * clamp(nearness, 0.0, 1.0)
    if cosmetic.catch_up_rate == 0.0:  # it is new
        cosmetic.lead_ticks = min(wanted, flying.born_tick - 1 - draw_tick)
        behind = flying.lag / SUBTICKS + own_lead - cosmetic.lead_ticks
        closing_m = max(1e-3, length(flying.velocity - scene.own.body.velocity) * TICK_S)
        spare_ticks = clamp((range_m / closing_m - behind) * 0.5, 0.5, _MAX_CATCH_UP_TICKS)
        cosmetic.catch_up_rate = max(1.0, behind / spare_ticks)
    else:
        most = cosmetic.lead_ticks + cosmetic.catch_up_rate * elapsed_ticks
        cosmetic.lead_ticks = clamp(wanted, cosmetic.lead_ticks, most)


@kernel
def _fly_to(replica: Replica, arena: Arena, cosmetic: CosmeticProjectile, tick: float) -> None:
    """To the first whole tick at or after `tick`, or to where its flight ends."""
    flying, last_age = cosmetic.projectile, cosmetic.hit_age_ticks
    while flown_tick(flying) < tick and not flying.has_burst:
        cosmetic.before = flying.position
        flight, cosmetic.tick_share = step_projectile(flying, replica.world.tuning, arena)
        flying.has_burst = flight != FlightState.IN_FLIGHT or flying.age_ticks == last_age
    if 0 < last_age <= flying.age_ticks:
        reach_m = length(flying.velocity) * TICK_S + 1e-9
        share = length(cosmetic.hit_position - cosmetic.before) / reach_m
        cosmetic.tick_share = min(1.0, share) if last_age == flying.age_ticks else 0.0
        flying.position, flying.has_burst = cosmetic.hit_position, True


@kernel
def _show_blast(scene: Scene, cosmetic: CosmeticProjectile) -> None:
    """For a bullet, it is a puff of dust."""
    blast, flying = next_event(scene.events), cosmetic.projectile
    blast.kind, blast.tick, blast.detail = EventKind.BLAST, flown_tick(flying), flying.weapon
    blast.actor, blast.target = cosmetic.owner, cosmetic.target
    blast.position, blast.shot_tick = flying.position, flying.born_tick


@kernel
def _draw(replica: Replica, arena: Arena, cosmetic: CosmeticProjectile, tick: float) -> bool:
    """Returns whether it still flies."""
    flying = cosmetic.projectile
    if flown_tick(flying) < tick - SNAPSHOT_RING:  # nobody was watching
        return False
    _fly_to(replica, arena, cosmetic, tick)
    into_tick = max(0.0, tick + 1.0 - flown_tick(flying))
    if flying.has_burst and into_tick >= cosmetic.tick_share:
        _show_blast(replica.scene, cosmetic)
        return False
    share = into_tick / cosmetic.tick_share if flying.has_burst else into_tick
    position = lerp(cosmetic.before, flying.position, share)
    add_render_projectile(replica.scene, cosmetic.owner, flying, position)
    return True


@kernel
def draw_cosmetics(replica: Replica, arena: Arena, draw_tick: float, elapsed_s: float) -> None:
    index = 0
    while index < replica.cosmetic_count:
        cosmetic = replica.cosmetics[index]
        if cosmetic.catches_up:
            _catch_up(replica, cosmetic, draw_tick, elapsed_s / TICK_S)
        if _draw(replica, arena, cosmetic, draw_tick + cosmetic.lead_ticks):
            index += 1
        else:
            _remove_cosmetic(replica, index)
