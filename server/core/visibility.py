"""Which enemies a player could see, hear or know of. The rest are withheld, against wall hacks.

The test errs toward showing. It ignores structures, and looks from where the client's prediction
may have taken the eye by the time that it draws this snapshot.
"""

from typing import NamedTuple

from jetfall.server.core.recipients import Hub, Peer, Recipient
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import DRAW_DELAY_TICKS, REWIND_TICKS, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.outfitting import spawn_place
from jetfall.shared.sim.state import World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.vectors import UP, length, lerp

HEARING_M = 80.0
_RECHECK_TICKS = 4
_LINGER_TICKS = 24  # a player who was visible stays so for this long, without a test
_MARGIN_M = 5.0  # above the feet: a body's height, and what it can do between two tests
_LEAP_SPEED = 40.0  # an impulse jump that the server has yet to hear of
_SAMPLE_M = 12.0
_MAX_SAMPLES = 48


class Viewpoint(NamedTuple):
    feet: Vec3
    lookout: Vec3  # the highest that the eye may be now
    later_lookout: Vec3  # and when this snapshot is drawn


@kernel
def viewpoint_of(recipient: Recipient, world: World, arena: Arena) -> Viewpoint:
    if recipient.seat == NOBODY:
        return Viewpoint(recipient.camera, recipient.camera, recipient.camera)
    pawn = world.players[recipient.seat].pawn
    ahead_ticks = min(recipient.queue.delay_ticks + DRAW_DELAY_TICKS, 2.0 * REWIND_TICKS)
    feet = later = pawn.body.position
    if pawn.alive:
        later += pawn.body.velocity * ((ahead_ticks + _RECHECK_TICKS) * TICK_S)
    elif pawn.respawn_tick - world.tick < ahead_ticks + _RECHECK_TICKS:
        respawn_tick = max(pawn.respawn_tick, world.tick)
        later = spawn_place(world, arena, recipient.seat, respawn_tick).position
    lift = UP * (_MARGIN_M + _LEAP_SPEED * ahead_ticks * TICK_S)
    later += UP * max(0.0, -clearance(arena, later))
    return Viewpoint(feet, feet + lift, later + lift)


@kernel
def _may_see(arena: Arena, eye: Vec3, target: Vec3) -> bool:
    """Samples can only miss a ridge, never invent one."""
    samples = min(int(length(target - eye) / _SAMPLE_M), _MAX_SAMPLES)
    for sample in range(1, samples):
        if clearance(arena, lerp(eye, target, sample / samples)) < 0.0:
            return False
    return True


@kernel
def _could_sense(arena: Arena, viewpoint: Viewpoint, feet: Vec3, velocity: Vec3) -> bool:
    if length(feet - viewpoint.feet) < HEARING_M:
        return True
    later = feet + velocity * (_RECHECK_TICKS * TICK_S)
    later += UP * (_MARGIN_M + max(0.0, -clearance(arena, later)))
    if _may_see(arena, viewpoint.later_lookout, later):
        return True
    return _may_see(arena, viewpoint.lookout, feet + UP * _MARGIN_M)


@kernel
def _test_is_due(hub: Hub, peer: Peer, viewer: int, seat: int, tick: int) -> bool:
    if tick < peer.visible_until - _RECHECK_TICKS:
        return False
    jolted = max(hub.jolted_tick[viewer], hub.jolted_tick[seat]) > peer.checked_tick
    return jolted or tick >= peer.checked_tick + _RECHECK_TICKS


@kernel
def may_know(
    hub: Hub, recipient: Recipient, world: World, arena: Arena, viewpoint: Viewpoint, seat: int
) -> bool:
    if recipient.seat == NOBODY:
        return True
    other, team = world.players[seat], world.players[recipient.seat].team
    is_marked = world.tick <= other.marked_until
    if other.team == team or is_marked or world.standing.flags[team].carrier == seat:
        return True
    peer, body, tick = recipient.peers[seat], other.pawn.body, world.tick - 1
    if _test_is_due(hub, peer, recipient.seat, seat, tick):
        peer.checked_tick = tick
        if _could_sense(arena, viewpoint, body.position, body.velocity):
            peer.visible_until = tick + _LINGER_TICKS
    return tick < peer.visible_until
