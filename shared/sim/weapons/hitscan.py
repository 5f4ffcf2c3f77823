"""The hitscan weapons: the Lance and the Shock Lance."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS
from jetfall.shared.sim.enums import NOBODY, EventKind, Weapon
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import dot, nearest_int
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.state import ENERGY_STEPS, Input, World
from jetfall.shared.sim.weapons.damage import apply_damage, apply_knockback
from jetfall.shared.sim.weapons.lag_compensation import (
    HitscanHit,
    Ray,
    first_rewound_hit,
    validated_muzzle,
)

_BEHIND_COSINE = 0.5


@kernel
def _apply_lance(world: World, seat: int, hit: HitscanHit, start: Vec3) -> None:
    body, lance = world.players[seat].pawn.body, world.tuning.weapons[Weapon.LANCE]
    charge = body.energy / world.tuning.frames[body.frame].energy
    body.energy = 0.0
    if hit.seat != NOBODY:
        damage = lance.damage * charge * charge * (lance.bonus if hit.is_headshot else 1.0)
        apply_damage(world, seat, hit.seat, Weapon.LANCE, damage, start)


@kernel
def _apply_shock(world: World, seat: int, victim: int, start: Vec3, aim: Vec3) -> None:
    body, shock = world.players[seat].pawn.body, world.tuning.weapons[Weapon.SHOCK]
    body.energy = max(0, nearest_int((body.energy - shock.energy) * ENERGY_STEPS)) / ENERGY_STEPS
    from_behind = dot(heading(world.players[victim].yaw), aim) > _BEHIND_COSINE
    apply_knockback(world, victim, aim * shock.kick, False)
    damage = shock.damage * (shock.bonus if from_behind else 1.0)
    apply_damage(world, seat, victim, Weapon.SHOCK, damage, start)


@kernel
def fire_hitscan(world: World, arena: Arena, seat: int, input: Input, aim: Vec3) -> None:
    """A client's world holds the hitboxes that it drew, at the present tick,
    so it never rewinds.
    """
    weapon = world.players[seat].pawn.arms.weapon
    start = validated_muzzle(world, arena, seat, input)
    path = aim * world.tuning.weapons[weapon].reach
    path *= trace(arena, start, start + path).fraction
    rewinds = world.lag_compensation and world.authoritative
    view_lag = max(0, min(input.view_lag, MAX_REWIND_TICKS * SUBTICKS)) if rewinds else 0
    hit = first_rewound_hit(world, seat, Ray(start, path, view_lag), input)
    event = emit_event(world, EventKind.BEAM, seat, hit.seat, weapon)
    event.position, event.vector = start, start + path * hit.fraction
    if weapon == Weapon.LANCE:
        _apply_lance(world, seat, hit, start)
    elif hit.seat != NOBODY:
        _apply_shock(world, seat, hit.seat, start, aim)
