"""Where a player's eye may be, on its own screen, before the server can hear of it."""

from typing import NamedTuple

from jetfall.server.core.recipients import Recipient, copies_for
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import REWIND_TICKS, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import WEAPONS
from jetfall.shared.sim.outfitting import spawn_place
from jetfall.shared.sim.state import Arms, Player, World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, length
from jetfall.shared.sim.weapons import carries

REVIEW_TICKS = 4  # how long one viewpoint must serve
_JITTER_TICKS = 1
_MAX_UNHEARD_TICKS = 2.0 * REWIND_TICKS
_SWERVE_SHARE = 0.5  # of the thrust; gravity takes the rest, or steering cannot use it
_CAMERA_M = 9.0  # behind a player who is dead, or on autopilot
_MUZZLE_M = 3.0  # from the feet


class Viewpoint(NamedTuple):
    feet: Vec3
    lookout: Vec3  # the highest that the eye may be now
    later_lookout: Vec3  # and at the end of that time
    stray_m: float  # how far to either side of those


@kernel
def above_ground(arena: Arena, point: Vec3) -> Vec3:
    return point + UP * max(0.0, -clearance(arena, point))


@kernel
def _first_blast_tick(arms: Arms, tuning: Tuning, weapon: int, tick: int) -> int:
    switched_tick = tick + ticks_in(tuning.match.weapon_switch)
    drawn_tick = arms.drawn_tick if weapon == arms.weapon else switched_tick
    fired_tick = max(tick, max(drawn_tick, arms.loaded_tick[weapon]))
    return fired_tick + ticks_in(tuning.weapons[weapon].arming)


@kernel
def _leap_m(player: Player, tuning: Tuning, tick: int, unheard_ticks: float) -> float:
    """How far the player could throw itself, with a shot in hand or one already close by."""
    arms, body, most = player.pawn.arms, player.pawn.body, 0.0
    for weapon in range(WEAPONS):
        if carries(arms, weapon) and arms.ammo[weapon] > 0:
            wait_ticks = _first_blast_tick(arms, tuning, weapon, tick) - tick
            flying_ticks = unheard_ticks - max(0, wait_ticks - REVIEW_TICKS)
            most = max(most, tuning.weapons[weapon].self_kick * flying_ticks)
    reach_m = _MUZZLE_M + length(body.velocity) * (unheard_ticks + REVIEW_TICKS) * TICK_S
    for index in range(player.salvo.count):
        shot = player.salvo.shots[index]
        if length(shot.position - body.position) < reach_m + tuning.weapons[shot.weapon].radius:
            most = max(most, tuning.weapons[shot.weapon].self_kick * unheard_ticks)
    return most * TICK_S / tuning.frames[body.frame].mass


@kernel
def viewpoint_of(recipient: Recipient, world: World, arena: Arena) -> Viewpoint:
    """Others' pushes need no allowance: the snapshot that tells of one is reviewed after it."""
    player = world.players[recipient.seat]
    pawn, frame = player.pawn, world.tuning.frames[player.pawn.body.frame]
    lag_ticks = recipient.queue.delay_ticks + copies_for(recipient) + _JITTER_TICKS
    unheard_ticks = min(lag_ticks, _MAX_UNHEARD_TICKS)
    seconds = (unheard_ticks + REVIEW_TICKS) * TICK_S
    feet = later = pawn.body.position
    stray_m = 0.5 * _SWERVE_SHARE * frame.jet_acceleration * seconds * seconds
    if pawn.alive:
        later += pawn.body.velocity * seconds
        jump_m = frame.jump_speed * unheard_ticks * TICK_S
        stray_m += max(jump_m, _leap_m(player, world.tuning, world.tick, unheard_ticks))
    elif pawn.respawn_tick - world.tick < unheard_ticks + REVIEW_TICKS:
        respawn_tick = max(pawn.respawn_tick, world.tick)
        later = spawn_place(world, arena, recipient.seat, respawn_tick).position
    if recipient.rides or not pawn.alive:
        stray_m = max(stray_m, _CAMERA_M)
    lift = UP * (frame.height + stray_m)
    return Viewpoint(feet, feet + lift, above_ground(arena, later) + lift, stray_m)
