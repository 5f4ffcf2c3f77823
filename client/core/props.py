"""Shots and events on their way to the screen. Nothing here affects the prediction."""

from jetfall.client.core.replica import Prop, Replica, foresees
from jetfall.client.core.scene import MAX_MISSILES, Scene
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.ballistics import Flight, fly
from jetfall.shared.sim.codes import NOBODY, Happening
from jetfall.shared.sim.events import next_event
from jetfall.shared.sim.movement import EYE_SHARE
from jetfall.shared.sim.state import Event, Shot
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import UP, lerp
from jetfall.shared.sim.weapons import scattered
from jetfall.shared.wire.records import SNAPSHOT_RING, Stance


@kernel
def _add_prop(replica: Replica, launch: Event) -> None:
    if replica.prop_count < MAX_MISSILES:
        prop = replica.props[replica.prop_count]
        replica.prop_count += 1
        prop.owner, prop.tick, prop.before = launch.actor, launch.tick, launch.position
        prop.shot.weapon, prop.shot.born_tick = launch.detail, launch.tick
        prop.shot.position, prop.shot.velocity = launch.position, launch.vector


@kernel
def _remove_prop(replica: Replica, index: int) -> None:
    replica.prop_count -= 1
    copy_into(replica.props[index], replica.props[replica.prop_count])


@kernel
def present(replica: Replica, event: Event) -> None:
    """Show an event now. Own explosives are drawn from the prediction, and need no prop."""
    copy_into(next_event(replica.scene.events), event)
    if event.kind == Happening.SHOT:
        is_bullet = replica.world.tuning.weapons[event.detail].radius == 0.0
        if is_bullet or not foresees(replica, event.actor):
            _add_prop(replica, event)
    elif event.kind == Happening.BLAST and event.target != NOBODY:
        for index in range(replica.prop_count):
            prop = replica.props[index]
            if prop.owner == event.actor and prop.shot.born_tick == event.shot_tick:
                _remove_prop(replica, index)
                return


@kernel
def queue_told_events(replica: Replica) -> None:
    """Others' fire waits for the drawn time to reach it. News is shown at once."""
    for index in range(replica.told_count):
        event = replica.told[index]
        if event.kind <= Happening.BLAST and not foresees(replica, event.actor):
            copy_into(next_event(replica.waiting), event)
        elif event.kind != Happening.SHOT:
            present(replica, event)


@kernel
def release_events(replica: Replica, tick: float) -> None:
    replica.released = max(replica.released, replica.waiting.count - EVENT_RING)
    while replica.released < replica.waiting.count:
        event = replica.waiting.ring[replica.released % EVENT_RING]
        if event.tick > tick + 1.0:  # a tick's events happen on the way to that tick's positions
            return
        if event.tick > tick - SNAPSHOT_RING:
            present(replica, event)
        replica.released += 1


@kernel
def spray_bullets(replica: Replica, seat: int, tick: int) -> None:
    """Others' bullets are not sent. These only look like them."""
    figure, tuning = replica.scene.figures[seat], replica.world.tuning
    if not figure.stance & Stance.FIRING or tick < replica.next_bullet_tick[seat]:
        return
    weapon = tuning.weapons[figure.weapon]
    replica.next_bullet_tick[seat] = tick + ticks_in(weapon.cycle)
    launch = next_event(replica.scene.events)
    launch.kind, launch.tick, launch.detail = Happening.SHOT, tick, figure.weapon
    launch.actor, launch.target = seat, NOBODY
    launch.position = figure.position + UP * (tuning.frames[figure.frame].height * EYE_SHARE)
    aim = scattered(figure.yaw, figure.pitch, weapon.spread, seat, tick)
    launch.vector = aim * weapon.speed + figure.velocity * weapon.inherit
    _add_prop(replica, launch)


@kernel
def add_missile(scene: Scene, owner: int, shot: Shot, position: Vec3) -> None:
    if scene.missile_count < MAX_MISSILES:
        missile = scene.missiles[scene.missile_count]
        scene.missile_count += 1
        missile.owner, missile.weapon, missile.born_tick = owner, shot.weapon, shot.born_tick
        missile.position, missile.velocity = position, shot.velocity


@kernel
def _fly_prop(replica: Replica, arena: Arena, prop: Prop, tick: float) -> bool:
    """Run it to the first whole tick after `tick`. Returns whether it still flies."""
    tuning, shot = replica.world.tuning, prop.shot
    if prop.tick < tick - SNAPSHOT_RING:
        return False
    while prop.tick <= tick + 1.0:
        prop.before = shot.position
        if fly(shot, tuning, arena, prop.tick)[0] != Flight.GOES_ON:
            blast = next_event(replica.scene.events)  # for a bullet, a puff of dust
            blast.kind, blast.tick, blast.detail = Happening.BLAST, prop.tick, shot.weapon
            blast.actor, blast.target = prop.owner, NOBODY
            blast.position, blast.shot_tick = shot.position, shot.born_tick
            return False
        prop.tick += 1
    return True


@kernel
def draw_props(replica: Replica, arena: Arena) -> None:
    scene, index = replica.scene, 0
    while index < replica.prop_count:
        prop = replica.props[index]
        tick = scene.own_tick if foresees(replica, prop.owner) else scene.tick
        if _fly_prop(replica, arena, prop, tick):
            share = max(0.0, tick + 2.0 - prop.tick)
            add_missile(scene, prop.owner, prop.shot, lerp(prop.before, prop.shot.position, share))
            index += 1
        else:
            _remove_prop(replica, index)
