"""Cosmetic projectiles, and the timing of events on screen. Nothing here affects the prediction."""

from jetfall.client.core.replica import CosmeticProjectile, Replica, is_predicted
from jetfall.client.core.scene import MAX_RENDER_PROJECTILES, Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import is_weapon_fire, next_event
from jetfall.shared.sim.math.vectors import UP, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import EYE_SHARE
from jetfall.shared.sim.state import Event, Projectile
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.ballistics import FlightState, step_projectile
from jetfall.shared.sim.weapons.definitions import is_bullet
from jetfall.shared.sim.weapons.firing import aim_with_spread
from jetfall.shared.wire.records import SNAPSHOT_RING, MoveFlags


@kernel
def _add_cosmetic(replica: Replica, launch: Event) -> None:
    if replica.cosmetic_count < MAX_RENDER_PROJECTILES:
        cosmetic = replica.cosmetics[replica.cosmetic_count]
        replica.cosmetic_count += 1
        cosmetic.owner, cosmetic.tick, cosmetic.before = launch.actor, launch.tick, launch.position
        cosmetic.projectile.weapon, cosmetic.projectile.born_tick = launch.detail, launch.tick
        cosmetic.projectile.position, cosmetic.projectile.velocity = launch.position, launch.vector


@kernel
def _remove_cosmetic(replica: Replica, index: int) -> None:
    replica.cosmetic_count -= 1
    copy_into(replica.cosmetics[index], replica.cosmetics[replica.cosmetic_count])


@kernel
def show_event(replica: Replica, event: Event) -> None:
    """Show an event now.

    Own explosives are drawn from the prediction, and need no cosmetic projectile.
    """
    copy_into(next_event(replica.scene.events), event)
    if event.kind == EventKind.SHOT:
        if is_bullet(event.detail) or not is_predicted(replica, event.actor):
            _add_cosmetic(replica, event)
    elif event.kind == EventKind.BLAST and event.target != NOBODY:
        for index in range(replica.cosmetic_count):
            cosmetic = replica.cosmetics[index]
            if cosmetic.owner == event.actor and cosmetic.projectile.born_tick == event.shot_tick:
                _remove_cosmetic(replica, index)
                return


@kernel
def queue_received_events(replica: Replica) -> None:
    """Others' fire waits for the drawn time to reach it. Other events are shown at once."""
    for index in range(replica.received_event_count):
        event = replica.received_events[index]
        if is_weapon_fire(event) and not is_predicted(replica, event.actor):
            copy_into(next_event(replica.delayed_events), event)
        elif event.kind != EventKind.SHOT:
            show_event(replica, event)


@kernel
def release_events(replica: Replica, tick: float) -> None:
    replica.released_events = max(
        replica.released_events, replica.delayed_events.count - EVENT_RING
    )
    while replica.released_events < replica.delayed_events.count:
        event = replica.delayed_events.ring[replica.released_events % EVENT_RING]
        if event.tick > tick + 1.0:  # a tick's events happen on the way to that tick's positions
            return
        if event.tick > tick - SNAPSHOT_RING:
            show_event(replica, event)
        replica.released_events += 1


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
    launch.actor, launch.target = seat, NOBODY
    launch.position = player.position + UP * (tuning.frames[player.frame].height * EYE_SHARE)
    aim = aim_with_spread(player.yaw, player.pitch, weapon.spread, seat, tick)
    launch.vector = aim * weapon.speed + player.velocity * weapon.inherit
    _add_cosmetic(replica, launch)


@kernel
def add_render_projectile(scene: Scene, owner: int, flying: Projectile, position: Vec3) -> None:
    if scene.missile_count < MAX_RENDER_PROJECTILES:
        projectile = scene.missiles[scene.missile_count]
        scene.missile_count += 1
        projectile.owner, projectile.weapon, projectile.born_tick = (
            owner,
            flying.weapon,
            flying.born_tick,
        )
        projectile.position, projectile.velocity = position, flying.velocity


@kernel
def _step_cosmetic(
    replica: Replica, arena: Arena, cosmetic: CosmeticProjectile, tick: float
) -> bool:
    """Run it to the first whole tick after `tick`. Returns whether it still flies."""
    tuning, flying = replica.world.tuning, cosmetic.projectile
    if cosmetic.tick < tick - SNAPSHOT_RING:
        return False
    while cosmetic.tick <= tick + 1.0:
        cosmetic.before = flying.position
        if step_projectile(flying, tuning, arena, cosmetic.tick)[0] != FlightState.IN_FLIGHT:
            blast = next_event(replica.scene.events)  # for a bullet, a puff of dust
            blast.kind, blast.tick, blast.detail = EventKind.BLAST, cosmetic.tick, flying.weapon
            blast.actor, blast.target = cosmetic.owner, NOBODY
            blast.position, blast.shot_tick = flying.position, flying.born_tick
            return False
        cosmetic.tick += 1
    return True


@kernel
def draw_cosmetics(replica: Replica, arena: Arena) -> None:
    scene, index = replica.scene, 0
    while index < replica.cosmetic_count:
        cosmetic = replica.cosmetics[index]
        tick = scene.own_tick if is_predicted(replica, cosmetic.owner) else scene.tick
        if _step_cosmetic(replica, arena, cosmetic, tick):
            share = max(0.0, tick + 2.0 - cosmetic.tick)
            add_render_projectile(
                scene,
                cosmetic.owner,
                cosmetic.projectile,
                lerp(cosmetic.before, cosmetic.projectile.position, share),
            )
            index += 1
        else:
            _remove_cosmetic(replica, index)
