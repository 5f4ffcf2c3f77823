"""The state machine that all weapons share: switch, spin up, fire, cycle."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import TURN, heading, look_direction, sine
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.ballistics import add_shot
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY, Button, Happening, Phase
from jetfall.shared.sim.events import announce
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.rays import fire_ray
from jetfall.shared.sim.state import (
    COARSE_POSITION_STEPS,
    COARSE_VELOCITY_STEPS,
    Arms,
    Input,
    Pawn,
    World,
)
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import cross, nearest_int, rounded, unit


@kernel
def is_ray(tuning: Tuning, weapon: int) -> bool:
    return tuning.weapons[weapon].reach > 0.0


@kernel
def carries(arms: Arms, weapon: int) -> bool:
    return arms.carried >> weapon & 1 == 1


@kernel
def can_pay_for(pawn: Pawn, tuning: Tuning, weapon: int) -> bool:
    """Rays take energy, and everything else a round."""
    if is_ray(tuning, weapon):
        return pawn.body.energy >= tuning.weapons[weapon].energy
    return pawn.arms.ammo[weapon] > 0


@kernel
def aim_of(order: Input) -> tuple[int, int]:
    return (order.late_yaw, order.late_pitch) if order.late_ticks else (order.yaw, order.pitch)


@kernel
def scattered(yaw: int, pitch: int, spread_degrees: float, seat: int, tick: int) -> Vec3:
    aim = look_direction(yaw, pitch)
    if spread_degrees == 0.0:
        return aim
    widest = sine(nearest_int(spread_degrees * TURN / 360.0))
    sideways = heading(yaw + TURN // 4)
    across = sideways * (2.0 * draw(seat, tick, 0) - 1.0)
    upward = cross(aim, sideways) * (2.0 * draw(seat, tick, 1) - 1.0)
    return unit(aim + (across + upward) * widest)


@kernel
def _launch(world: World, seat: int, aim: Vec3) -> None:
    player = world.players[seat]
    body, arms = player.pawn.body, player.pawn.arms
    weapon = world.tuning.weapons[arms.weapon]
    position = rounded(eye_of(body, world.tuning), COARSE_POSITION_STEPS)
    velocity = rounded(aim * weapon.speed + body.velocity * weapon.inherit, COARSE_VELOCITY_STEPS)
    arms.ammo[arms.weapon] -= 1
    event = announce(world, Happening.SHOT, seat, NOBODY, arms.weapon)
    event.position, event.vector = position, velocity
    add_shot(player.salvo, world.tuning, event)


@kernel
def _make_ready(pawn: Pawn, order: Input, tuning: Tuning, tick: int) -> bool:
    """Switch and spin up. Returns whether the weapon fires in this tick."""
    arms = pawn.arms
    if order.weapon != arms.weapon and carries(arms, order.weapon):
        arms.weapon, arms.spin_ticks = order.weapon, 0
        arms.drawn_tick = tick + ticks_in(tuning.match.weapon_switch)
    pulling = order.buttons & Button.FIRE != 0 and tick >= arms.drawn_tick
    if not pulling or not can_pay_for(pawn, tuning, arms.weapon):
        arms.spin_ticks = max(0, arms.spin_ticks - 1)
        return False
    if arms.spin_ticks < ticks_in(tuning.weapons[arms.weapon].spin_up):
        arms.spin_ticks += 1
        return False
    return tick >= arms.loaded_tick[arms.weapon]


@kernel
def use_weapon(world: World, arena: Arena, seat: int, order: Input) -> None:
    player, tuning = world.players[seat], world.tuning
    pawn = player.pawn
    if not _make_ready(pawn, order, tuning, world.tick):
        return
    held = pawn.arms.weapon
    yaw, pitch = aim_of(order)
    aim = scattered(yaw, pitch, tuning.weapons[held].spread, seat, world.tick - order.late_ticks)
    if is_ray(tuning, held):
        fire_ray(world, arena, seat, order, aim)
    elif pawn.alive:
        _launch(world, seat, aim)
    else:
        return
    # A late press counts from the tick that it was meant for, which the client predicted.
    pawn.arms.loaded_tick[held] = (
        max(world.tick - order.late_ticks, pawn.arms.loaded_tick[held])
        + ticks_in(tuning.weapons[held].cycle)
    )  # fmt: skip
    pawn.protected_until = 0
    player.tally.shots += world.standing.phase != Phase.OVER
