"""The flags: taking, carrying, throwing and dropping. What they are worth is the mode's."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.angles import look_direction
from jetfall.shared.sim.math.vectors import UP, ZERO, clamp, dot, length, lerp, nearest_on_segment
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear, trace
from jetfall.shared.sim.physics.movement import centre_of
from jetfall.shared.sim.physics.terrain import SKIN_M, clearance
from jetfall.shared.sim.state import Event, Flag, Input, World
from jetfall.shared.sim.tuning import ticks_in

_CLOTH_HEIGHT_M = 1.0  # a flag is touched this far above its foot
_BOUNCE = 0.3
_REST_SPEED = 2.0
_REST_NORMAL_Z = 0.3
_PICKUP_DELAY_S = 1.0  # or a throw would be caught by the thrower at once


@kernel
def is_in_area(arena: Arena, point: Vec3) -> bool:
    low, high = arena.area.low, arena.area.high
    return low.x <= point.x <= high.x and low.y <= point.y <= high.y


@kernel
def reset_flag(flag: Flag, home: Vec3) -> None:
    clear(flag)
    flag.carrier, flag.position = NOBODY, home


@kernel
def emit_flag_event(world: World, kind: int, seat: int, team: int, detail: int) -> Event:
    commit(world.players[seat])
    return emit_event(world, kind, seat, team, detail)


@kernel
def _keep_in_area(flag: Flag, arena: Arena) -> None:
    if not is_in_area(arena, flag.position):
        low, high, outside = arena.area.low, arena.area.high, flag.position
        inside = Vec3(clamp(outside.x, low.x, high.x), clamp(outside.y, low.y, high.y), outside.z)
        flag.position = inside + UP * max(0.0, SKIN_M - clearance(arena, inside))
        flag.velocity = UP * min(-0.1, flag.velocity.z)


@kernel
def drop_flag(world: World, arena: Arena, seat: int, reason: int, toss: Vec3) -> None:
    """Does nothing unless the player carries the flag."""
    team = 1 - world.players[seat].team
    flag, body = world.match_state.flags[team], world.players[seat].pawn.body
    if flag.carrier != seat:
        return
    flag.state, flag.carrier = FlagState.DROPPED, NOBODY
    flag.position = centre_of(body, world.tuning)
    # Never exactly zero, which means at rest.
    flag.velocity = body.velocity + toss + UP * 1e-3
    flag.return_tick = world.tick + ticks_in(world.tuning.match.flag_return)
    flag.dropper, flag.dropper_barred_until = seat, world.tick + ticks_in(_PICKUP_DELAY_S)
    flag.dropper_life = world.players[seat].pawn.life
    _keep_in_area(flag, arena)
    emit_flag_event(world, EventKind.FLAG_DROPPED, seat, team, reason).position = flag.position


@kernel
def throw_flag(world: World, arena: Arena, seat: int, input: Input) -> None:
    toss = look_direction(input.yaw, input.pitch) * world.tuning.match.flag_throw
    drop_flag(world, arena, seat, DropReason.THROWN, toss)


@kernel
def _move_dropped_flag(flag: Flag, arena: Arena, gravity: float) -> None:
    if length(flag.velocity) == 0.0:
        return
    flag.velocity -= UP * (gravity * TICK_S)
    end = flag.position + flag.velocity * TICK_S
    hit = trace(arena, flag.position, end)
    flag.position = lerp(flag.position, end, hit.fraction)
    if hit.fraction < 1.0:
        into = dot(flag.velocity, hit.normal)
        flag.velocity = (flag.velocity - hit.normal * (2.0 * into)) * _BOUNCE
        if hit.normal.z > _REST_NORMAL_Z and length(flag.velocity) < _REST_SPEED:
            flag.velocity = ZERO
    _keep_in_area(flag, arena)


@kernel
def touches_flag(world: World, arena: Arena, seat: int, flag: Flag) -> bool:
    """Tested along the whole of this tick's move, which at speed is longer than the reach."""
    pawn = world.players[seat].pawn
    centre, cloth = centre_of(pawn.body, world.tuning), flag.position + UP * _CLOTH_HEIGHT_M
    moved = pawn.body.position - world.players[seat].last_position
    reach_m = world.tuning.match.flag_touch
    if abs(cloth.x - centre.x) + abs(cloth.y - centre.y) > 2.0 * reach_m + abs(moved.x) + abs(
        moved.y
    ):
        return False  # a quick way out for nearly everybody
    nearest = nearest_on_segment(centre - moved, centre, cloth)
    return length(nearest - cloth) <= reach_m and line_is_clear(arena, nearest, cloth)


@kernel
def take_flag(world: World, arena: Arena, seat: int, team: int) -> None:
    player, flag = world.players[seat], world.match_state.flags[team]
    barred = seat == flag.dropper and world.tick < flag.dropper_barred_until
    if barred or not is_in_area(arena, player.pawn.body.position):
        return
    emit_flag_event(world, EventKind.FLAG_TAKEN, seat, team, flag.state).position = flag.position
    if flag.state == FlagState.HOME:
        player.tally.grabs += 1
        player.tally.score += world.tuning.points.grab
    flag.state, flag.carrier = FlagState.CARRIED, seat
    flag.position, flag.velocity = player.pawn.body.position, ZERO
    player.pawn.protected_until = 0


@kernel
def _follow_carrier(world: World, arena: Arena, flag: Flag) -> None:
    pawn = world.players[flag.carrier].pawn
    flag.position = pawn.body.position
    if not pawn.alive:
        drop_flag(world, arena, flag.carrier, DropReason.KILLED, ZERO)
    elif not is_in_area(arena, pawn.body.position):
        drop_flag(world, arena, flag.carrier, DropReason.OUT_OF_AREA, ZERO)


@kernel
def seat_in_turn(world: World, turn: int) -> int:
    """The order in which players reach for a flag, so that no seat always wins a tie."""
    return (turn + world.tick) % world.seat_limit


@kernel
def advance_flag(world: World, arena: Arena, team: int, home: Vec3) -> None:
    flag = world.match_state.flags[team]
    if flag.state == FlagState.CARRIED:
        _follow_carrier(world, arena, flag)
    elif flag.state == FlagState.DROPPED and world.tick >= flag.return_tick:
        emit_event(world, EventKind.FLAG_RETURNED, NOBODY, team, 0).position = flag.position
        reset_flag(flag, home)
    elif flag.state == FlagState.DROPPED:
        _move_dropped_flag(flag, arena, world.tuning.movement.gravity)
