"""Hitscan weapons: what a shot costs, and what a hit does."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.math.vectors import dot, nearest_int
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace
from jetfall.shared.sim.state import ENERGY_STEPS, Body, Input, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.damage import apply_damage, apply_knockback
from jetfall.shared.sim.weapons.definitions import BONUS_FOR, ENERGY_USE, BonusFor, EnergyUse
from jetfall.shared.sim.weapons.lag_compensation import (
    HitscanHit,
    Ray,
    first_rewound_hit,
    validated_muzzle,
)

_BEHIND_COSINE = 0.5


@kernel
def _spend_energy(body: Body, tuning: Tuning, weapon: int, is_hit: bool) -> float:
    """Returns the charge of the shot, from 0 to 1."""
    if ENERGY_USE[weapon] == EnergyUse.WHOLE_TANK:
        charge, body.energy = body.energy / tuning.frames[body.frame].energy, 0.0
        return charge
    if is_hit or ENERGY_USE[weapon] == EnergyUse.PER_SHOT:
        left = body.energy - tuning.weapons[weapon].energy
        body.energy = max(0, nearest_int(left * ENERGY_STEPS)) / ENERGY_STEPS
    return 1.0


@kernel
def _earns_bonus(world: World, weapon: int, hit: HitscanHit, aim: Vec3) -> bool:
    if BONUS_FOR[weapon] == BonusFor.BACKSTAB:
        return dot(heading(world.players[hit.seat].yaw), aim) > _BEHIND_COSINE
    return hit.is_headshot and BONUS_FOR[weapon] == BonusFor.HEADSHOT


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
    charge = _spend_energy(world.players[seat].pawn.body, world.tuning, weapon, hit.seat != NOBODY)
    if hit.seat == NOBODY:
        return
    values = world.tuning.weapons[weapon]
    if values.kick > 0.0:
        apply_knockback(world, hit.seat, aim * values.kick, False)
    bonus = values.bonus if _earns_bonus(world, weapon, hit, aim) else 1.0
    apply_damage(world, seat, hit.seat, weapon, values.damage * charge * charge * bonus, start)
