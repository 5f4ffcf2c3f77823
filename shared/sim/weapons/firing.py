"""The state machine that all weapons share: switch, spin up, fire, cycle."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS
from jetfall.shared.sim.enums import NOBODY, Button, EventKind, Phase
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import TURN, heading, look_direction, sine
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import cross, nearest_int, normalise, quantise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    Input,
    Pawn,
    WeaponState,
    World,
)
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.ballistics import add_projectile
from jetfall.shared.sim.weapons.definitions import is_hitscan
from jetfall.shared.sim.weapons.hitscan import fire_hitscan
from jetfall.shared.sim.weapons.lag_compensation import validated_muzzle, validated_velocity


@kernel
def carries(arms: WeaponState, weapon: int) -> bool:
    return arms.carried >> weapon & 1 == 1


@kernel
def has_ammo_or_energy(pawn: Pawn, tuning: Tuning, weapon: int) -> bool:
    """Hitscan weapons take energy, and everything else a round."""
    if is_hitscan(weapon):
        return pawn.body.energy >= tuning.weapons[weapon].energy
    return pawn.arms.ammo[weapon] > 0


@kernel
def aim_with_spread(yaw: int, pitch: int, spread_degrees: float, seat: int, tick: int) -> Vec3:
    aim = look_direction(yaw, pitch)
    if spread_degrees == 0.0:
        return aim
    widest = sine(nearest_int(spread_degrees * TURN / 360.0))
    sideways = heading(yaw + TURN // 4)
    across = sideways * (2.0 * hash_random(seat, tick, 0) - 1.0)
    upward = cross(aim, sideways) * (2.0 * hash_random(seat, tick, 1) - 1.0)
    return normalise(aim + (across + upward) * widest)


@kernel
def _fire_projectile(world: World, arena: Arena, seat: int, input: Input, aim: Vec3) -> None:
    player = world.players[seat]
    body, arms = player.pawn.body, player.pawn.arms
    weapon = world.tuning.weapons[arms.weapon]
    velocity = quantise(aim * weapon.speed + body.velocity * weapon.inherit, COARSE_VELOCITY_STEPS)
    arms.ammo[arms.weapon] -= 1
    event = emit_event(world, EventKind.SHOT, seat, NOBODY, arms.weapon)
    event.position = quantise(validated_muzzle(world, arena, seat, input), COARSE_POSITION_STEPS)
    event.vector = validated_velocity(world, seat, input, velocity, weapon.inherit)
    event.shot_tick = world.tick - input.late_ticks
    if world.authoritative and world.lag_compensation:
        event.lag = max(0, min(input.view_lag, world.tuning.match.projectile_rewind * SUBTICKS))
    add_projectile(player.projectiles, event)


@kernel
def _make_ready(pawn: Pawn, input: Input, tuning: Tuning, tick: int) -> bool:
    """Switch and spin up. Returns whether the weapon fires in this tick."""
    arms = pawn.arms
    if input.weapon != arms.weapon and carries(arms, input.weapon):
        arms.weapon, arms.spin_ticks = input.weapon, 0
        arms.drawn_tick = tick + ticks_in(tuning.match.weapon_switch)
    pulling = input.buttons & Button.FIRE != 0 and tick >= arms.drawn_tick
    if not pulling or not has_ammo_or_energy(pawn, tuning, arms.weapon):
        arms.spin_ticks = max(0, arms.spin_ticks - 1)
        return False
    if arms.spin_ticks < ticks_in(tuning.weapons[arms.weapon].spin_up):
        arms.spin_ticks += 1
        return False
    return tick >= arms.loaded_tick[arms.weapon]


@kernel
def use_weapon(world: World, arena: Arena, seat: int, input: Input) -> None:
    player, tuning = world.players[seat], world.tuning
    pawn, tick = player.pawn, world.tick - input.late_ticks
    if not _make_ready(pawn, input, tuning, tick):
        return
    held = pawn.arms.weapon
    aim = aim_with_spread(input.yaw, input.pitch, tuning.weapons[held].spread, seat, tick)
    if is_hitscan(held):
        fire_hitscan(world, arena, seat, input, aim)
    else:
        _fire_projectile(world, arena, seat, input, aim)
    pawn.arms.loaded_tick[held] = tick + ticks_in(tuning.weapons[held].cycle)
    pawn.protected_until = 0
    player.tally.shots += world.match_state.phase != Phase.OVER
