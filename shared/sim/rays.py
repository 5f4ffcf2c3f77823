"""The Lance and the Shock Lance: rays, judged against what the shooter saw."""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import REWIND_TICKS, SUBTICKS, TICK_S
from jetfall.shared.sim.angles import heading
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Happening, Weapon
from jetfall.shared.sim.collision import line_is_clear, trace
from jetfall.shared.sim.damage import harm, kick, may_harm
from jetfall.shared.sim.events import announce
from jetfall.shared.sim.hitboxes import MISS, cylinder_entry, drawing_tolerance, pose_at
from jetfall.shared.sim.movement import eye_of, size_of
from jetfall.shared.sim.state import ENERGY_STEPS, Input, World
from jetfall.shared.sim.vectors import dot, length, lerp, nearest_int

_HEAD_SHARE = 0.8  # of the body's height
_BEHIND_COSINE = 0.5
_MUZZLE_SLACK_M = 0.3  # what a stand-in input or two can cost
_PADDING_SHARE = 2.0  # of the drawing tolerance, which holds at whole ticks and without loss


class Ray(NamedTuple):
    start: Vec3
    path: Vec3
    view_lag: int


class Struck(NamedTuple):
    seat: int
    fraction: float
    in_head: bool


@kernel
def _muzzle(world: World, arena: Arena, seat: int, order: Input) -> Vec3:
    """Where the shooter believed itself to be, if it could honestly have believed that."""
    player = world.players[seat]
    eye = eye_of(player.pawn.body, world.tuning)
    if not order.has_muzzle or not world.authoritative:
        return eye
    slack_m = _MUZZLE_SLACK_M + length(player.pawn.body.velocity) * order.late_ticks * TICK_S * 1.5
    if world.tick <= player.doubt.until_tick:
        unaware_ticks = min(world.tick - player.doubt.from_tick, order.view_lag // SUBTICKS)
        slack_m += player.doubt.speed * unaware_ticks * TICK_S * 1.5
    plausible = length(order.muzzle - eye) <= slack_m and line_is_clear(arena, eye, order.muzzle)
    return order.muzzle if plausible else eye


@kernel
def _strike(world: World, shooter: int, ray: Ray, seat: int, padded: bool) -> Struck:
    seen = world.tick * SUBTICKS - ray.view_lag
    tick, between = seen // SUBTICKS, (seen % SUBTICKS) / SUBTICKS
    before, after = pose_at(world, tick, seat), pose_at(world, min(tick + 1, world.tick), seat)
    now = pose_at(world, world.tick, seat)
    is_same_life = now.life != 0 and before.life == now.life
    if seat == shooter or not is_same_life or not may_harm(world, shooter, now.team):
        return Struck(seat, MISS, False)
    offset = ray.start - lerp(before.position, after.position, between)
    size = size_of(world.tuning, before.frame)
    padding = drawing_tolerance(length(offset)) * _PADDING_SHARE if padded else 0.0
    fraction = cylinder_entry(offset, ray.path, size, padding)
    return Struck(seat, fraction, offset.z + ray.path.z * fraction >= size.height * _HEAD_SHARE)


@kernel
def _first_struck(world: World, shooter: int, ray: Ray, order: Input) -> Struck:
    """Only the player that the shooter saw hit is padded, so padding never mends a miss."""
    if order.has_target and world.authoritative:
        exact = _strike(world, shooter, ray, order.target, False)
        struck = exact if exact.fraction < 1.0 else _strike(world, shooter, ray, order.target, True)
        if struck.fraction < 1.0:
            return struck
    first = Struck(NOBODY, 1.0, False)
    for seat in range(world.seat_limit):
        struck = _strike(world, shooter, ray, seat, False)
        if struck.fraction < first.fraction:
            first = struck
    return first


@kernel
def _lance(world: World, seat: int, struck: Struck, start: Vec3) -> None:
    body, lance = world.players[seat].pawn.body, world.tuning.weapons[Weapon.LANCE]
    charge = body.energy / world.tuning.frames[body.frame].energy
    body.energy = 0.0
    if struck.seat != NOBODY:
        damage = lance.damage * charge * charge * (lance.bonus if struck.in_head else 1.0)
        harm(world, seat, struck.seat, Weapon.LANCE, damage, start)


@kernel
def _shock(world: World, seat: int, victim: int, start: Vec3, aim: Vec3) -> None:
    body, shock = world.players[seat].pawn.body, world.tuning.weapons[Weapon.SHOCK]
    body.energy = max(0, nearest_int((body.energy - shock.energy) * ENERGY_STEPS)) / ENERGY_STEPS
    from_behind = dot(heading(world.players[victim].yaw), aim) > _BEHIND_COSINE
    kick(world, victim, aim * shock.kick, False)
    damage = shock.damage * (shock.bonus if from_behind else 1.0)
    harm(world, seat, victim, Weapon.SHOCK, damage, start)


@kernel
def fire_ray(world: World, arena: Arena, seat: int, order: Input, aim: Vec3) -> None:
    """A client's world holds the poses that it drew, at the present tick, so it never rewinds."""
    weapon = world.players[seat].pawn.arms.weapon
    start = _muzzle(world, arena, seat, order)
    path = aim * world.tuning.weapons[weapon].reach
    path *= trace(arena, start, start + path).fraction
    rewinds = world.rewind and world.authoritative
    view_lag = max(0, min(order.view_lag, REWIND_TICKS * SUBTICKS)) if rewinds else 0
    struck = _first_struck(world, seat, Ray(start, path, view_lag), order)
    event = announce(world, Happening.BEAM, seat, struck.seat, weapon)
    event.position, event.vector = start, start + path * struck.fraction
    if weapon == Weapon.LANCE:
        _lance(world, seat, struck, start)
    elif struck.seat != NOBODY:
        _shock(world, seat, struck.seat, start, aim)
