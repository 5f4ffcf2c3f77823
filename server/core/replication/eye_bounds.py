"""Bounds on where a client's predicted eye may be before the server hears of it, for culling."""

from typing import NamedTuple

from jetfall.server.core.replication.client_state import ClientState, redundancy_for
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, TICK_S
from jetfall.shared.sim.math.vectors import UP, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground
from jetfall.shared.sim.spawning import spawn_point
from jetfall.shared.sim.state import Player, WeaponState, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.sim.weapons.firing import carries

VISIBILITY_TICKS = 4  # how long one visibility test must serve
_JITTER_TICKS = 1
_MAX_UNREPORTED_TICKS = 2.0 * MAX_REWIND_TICKS
_SWERVE_SHARE = 0.5  # of the thrust; gravity takes the rest, or steering cannot use it
_CAMERA_M = 9.0  # behind a player who is dead, or on autopilot
_MUZZLE_M = 3.0  # from the feet


class EyeBounds(NamedTuple):
    feet: Vec3
    highest_eye: Vec3  # the highest that the eye may be now
    later_highest_eye: Vec3  # and at the end of that time
    margin_m: float  # how far to either side of those


@kernel
def _first_blast_tick(arms: WeaponState, tuning: Tuning, weapon: int, tick: int) -> int:
    switched_tick = tick + ticks_in(tuning.match.weapon_switch)
    drawn_tick = arms.drawn_tick if weapon == arms.weapon else switched_tick
    fired_tick = max(tick, max(drawn_tick, arms.loaded_tick[weapon]))
    return fired_tick + ticks_in(tuning.weapons[weapon].arming)


@kernel
def _impulse_jump_m(player: Player, tuning: Tuning, tick: int, unreported_ticks: float) -> float:
    """How far the player could throw itself, with a shot in hand or one already close by."""
    arms, body, most = player.pawn.arms, player.pawn.body, 0.0
    for weapon in range(WEAPONS):
        if carries(arms, weapon) and arms.ammo[weapon] > 0:
            wait_ticks = _first_blast_tick(arms, tuning, weapon, tick) - tick
            flying_ticks = unreported_ticks - max(0, wait_ticks - VISIBILITY_TICKS)
            most = max(most, tuning.weapons[weapon].self_kick * flying_ticks)
    reach_m = _MUZZLE_M + length(body.velocity) * (unreported_ticks + VISIBILITY_TICKS) * TICK_S
    for index in range(player.projectiles.count):
        projectile = player.projectiles.items[index]
        if (
            length(projectile.position - body.position)
            < reach_m + tuning.weapons[projectile.weapon].radius
        ):
            most = max(most, tuning.weapons[projectile.weapon].self_kick * unreported_ticks)
    return most * TICK_S / tuning.frames[body.frame].mass


@kernel
def eye_bounds_of(client: ClientState, world: World, arena: Arena) -> EyeBounds:
    """Others' pushes need no allowance: the snapshot that tells of one gets its own test."""
    player = world.players[client.seat]
    pawn, frame = player.pawn, world.tuning.frames[player.pawn.body.frame]
    lag_ticks = client.queue.delay_ticks + redundancy_for(client) + _JITTER_TICKS
    unreported_ticks = min(lag_ticks, _MAX_UNREPORTED_TICKS)
    seconds = (unreported_ticks + VISIBILITY_TICKS) * TICK_S
    feet = later = pawn.body.position
    margin_m = 0.5 * _SWERVE_SHARE * frame.jet_acceleration * seconds * seconds
    if pawn.alive:
        later += pawn.body.velocity * seconds
        jump_m = frame.jump_speed * unreported_ticks * TICK_S
        margin_m += max(jump_m, _impulse_jump_m(player, world.tuning, world.tick, unreported_ticks))
    elif pawn.respawn_tick - world.tick < unreported_ticks + VISIBILITY_TICKS:
        respawn_tick = max(pawn.respawn_tick, world.tick)
        later = spawn_point(world, arena, client.seat, respawn_tick).position
    if client.on_autopilot or not pawn.alive:
        margin_m = max(margin_m, _CAMERA_M)
    lift = UP * (frame.height + margin_m)
    return EyeBounds(feet, feet + lift, above_ground(arena, later) + lift, margin_m)
