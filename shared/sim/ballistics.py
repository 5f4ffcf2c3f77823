"""The flight of one shot through an empty arena. Every client repeats it from the launch."""

from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import MAX_EXPLOSIVES_PER_PLAYER, MAX_SHOTS_PER_PLAYER, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.state import Event, Salvo, Shot
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, dot, lerp


class Flight(Code):
    GOES_ON = 0
    LANDED = 1
    EXPIRED = 2


@kernel
def remove_shot(salvo: Salvo, index: int) -> None:
    """Keeps the order, since blasts in one tick must add up alike on client and server."""
    salvo.count -= 1
    for later in range(index, salvo.count):
        copy_into(salvo.shots[later], salvo.shots[later + 1])


@kernel
def copy_salvo(target: Salvo, source: Salvo) -> None:
    target.count = source.count
    for index in range(source.count):
        copy_into(target.shots[index], source.shots[index])


@kernel
def _make_room(salvo: Salvo, tuning: Tuning, weapon: int) -> None:
    """The oldest gives way. A client is not told of bullets, so none may displace an explosive."""
    explosives, oldest_explosive, oldest_bullet = 0, 0, 0
    for index in range(salvo.count - 1, -1, -1):
        if tuning.weapons[salvo.shots[index].weapon].radius > 0.0:
            explosives, oldest_explosive = explosives + 1, index
        else:
            oldest_bullet = index
    if tuning.weapons[weapon].radius > 0.0 and explosives >= MAX_EXPLOSIVES_PER_PLAYER:
        remove_shot(salvo, oldest_explosive)
    elif salvo.count == MAX_SHOTS_PER_PLAYER:
        remove_shot(salvo, oldest_bullet)


@kernel
def add_shot(salvo: Salvo, tuning: Tuning, launch: Event) -> None:
    if salvo.count >= MAX_EXPLOSIVES_PER_PLAYER:
        _make_room(salvo, tuning, launch.detail)
    shot = salvo.shots[salvo.count]
    shot.weapon, shot.born_tick = launch.detail, launch.tick
    shot.position, shot.velocity = launch.position, launch.vector
    salvo.count += 1


@kernel
def is_armed(shot: Shot, tuning: Tuning, tick: int) -> bool:
    return tick - shot.born_tick >= ticks_in(tuning.weapons[shot.weapon].arming)


@kernel
def fly(shot: Shot, tuning: Tuning, arena: Arena, tick: int) -> tuple[int, float]:
    """Run one tick. Returns a `Flight`, and the share of the tick spent moving."""
    weapon = tuning.weapons[shot.weapon]
    fall = UP * (-weapon.gravity * TICK_S)
    end = shot.position + (shot.velocity + fall * 0.5) * TICK_S
    hit = trace(arena, shot.position, end)
    shot.position = lerp(shot.position, end, hit.fraction)
    shot.velocity += fall * hit.fraction
    if hit.fraction < 1.0:
        if is_armed(shot, tuning, tick):
            return Flight.LANDED, hit.fraction
        into = min(0.0, dot(shot.velocity, hit.normal))
        shot.velocity = (shot.velocity - hit.normal * (2.0 * into)) * weapon.bounce
    expired = tick - shot.born_tick + 1 >= ticks_in(weapon.lifetime)
    return (Flight.EXPIRED if expired else Flight.GOES_ON), hit.fraction
