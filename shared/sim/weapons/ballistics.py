"""The flight of one projectile through an empty arena. Every client repeats it from the launch."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import MAX_EXPLOSIVES_PER_PLAYER, MAX_PROJECTILES_PER_PLAYER, TICK_S
from jetfall.shared.sim.math.vectors import UP, dot, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.state import Event, Projectile, ProjectileList
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import is_explosive


class FlightState(KernelEnum):
    IN_FLIGHT = 0
    LANDED = 1
    EXPIRED = 2


@kernel
def remove_projectile(projectiles: ProjectileList, index: int) -> None:
    """Keeps the order, since blasts in one tick must add up alike on client and server."""
    projectiles.count -= 1
    for later in range(index, projectiles.count):
        copy_into(projectiles.items[later], projectiles.items[later + 1])


@kernel
def copy_projectiles(target: ProjectileList, source: ProjectileList) -> None:
    target.count = source.count
    for index in range(source.count):
        copy_into(target.items[index], source.items[index])


@kernel
def _make_room(projectiles: ProjectileList, weapon: int) -> None:
    """The oldest gives way. A client is not told of bullets, so none may displace an explosive."""
    explosives, oldest_explosive, oldest_bullet = 0, 0, 0
    for index in range(projectiles.count - 1, -1, -1):
        if is_explosive(projectiles.items[index].weapon):
            explosives, oldest_explosive = explosives + 1, index
        else:
            oldest_bullet = index
    if is_explosive(weapon) and explosives >= MAX_EXPLOSIVES_PER_PLAYER:
        remove_projectile(projectiles, oldest_explosive)
    elif projectiles.count == MAX_PROJECTILES_PER_PLAYER:
        remove_projectile(projectiles, oldest_bullet)


@kernel
def launch_projectile(projectile: Projectile, launch: Event) -> None:
    projectile.weapon, projectile.born_tick = launch.detail, launch.shot_tick
    projectile.position, projectile.velocity = launch.position, launch.vector
    projectile.age_ticks, projectile.lag, projectile.has_burst = 0, launch.lag, False


@kernel
def add_projectile(projectiles: ProjectileList, launch: Event) -> Projectile:
    if projectiles.count >= MAX_EXPLOSIVES_PER_PLAYER:
        _make_room(projectiles, launch.detail)
    projectile = projectiles.items[projectiles.count]
    launch_projectile(projectile, launch)
    projectiles.count += 1
    return projectile


@kernel
def flown_tick(projectile: Projectile) -> int:
    """The last tick that it has flown, in its owner's time."""
    return projectile.born_tick + projectile.age_ticks - 1


@kernel
def is_armed(projectile: Projectile, tuning: Tuning) -> bool:
    return projectile.age_ticks >= ticks_in(tuning.weapons[projectile.weapon].arming)


@kernel
def step_projectile(projectile: Projectile, tuning: Tuning, arena: Arena) -> tuple[int, float]:
    """Run one tick. Returns a `FlightState`, and the share of the tick spent moving."""
    was_armed = is_armed(projectile, tuning)
    projectile.age_ticks += 1
    weapon = tuning.weapons[projectile.weapon]
    fall = UP * (-weapon.gravity * TICK_S)
    end = projectile.position + (projectile.velocity + fall * 0.5) * TICK_S
    hit = trace(arena, projectile.position, end)
    projectile.position = lerp(projectile.position, end, hit.fraction)
    projectile.velocity += fall * hit.fraction
    if hit.fraction < 1.0:
        if was_armed:
            return FlightState.LANDED, hit.fraction
        into = min(0.0, dot(projectile.velocity, hit.normal))
        projectile.velocity = (projectile.velocity - hit.normal * (2.0 * into)) * weapon.bounce
    expired = projectile.age_ticks >= ticks_in(weapon.lifetime)
    return (FlightState.EXPIRED if expired else FlightState.IN_FLIGHT), hit.fraction
