"""Hitboxes: players as upright cylinders, and their history for lag compensation."""

import math

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.physics.collision import BodySize
from jetfall.shared.sim.state import HISTORY_RING, Hitbox, World

MISS = 2.0  # in place of a fraction of a path

# Snapshots keep a drawn player this close to its true position. Rewound hitboxes grow by as much.
_NEAR_M = 150.0
_NEAREST_TOLERANCE_M = 0.04
_NEAR_TOLERANCE_M = 0.085
_TOLERANCE_RAD = 0.0017


@kernel
def extrapolation_tolerance(distance_m: float) -> float:
    tolerance_m = max(_NEAREST_TOLERANCE_M, distance_m * _TOLERANCE_RAD)
    # The margin covers a pair that is drawn just inside the near range, and sent just outside it.
    return tolerance_m if distance_m > _NEAR_M * 1.1 else min(tolerance_m, _NEAR_TOLERANCE_M)


@kernel
def hitbox_at(world: World, tick: int, seat: int) -> Hitbox:
    return world.hitbox_history[tick & (HISTORY_RING - 1)].hitboxes[seat]


@kernel
def record_hitboxes(world: World) -> None:
    for seat in range(world.seat_limit):
        player, hitbox = world.players[seat], hitbox_at(world, world.tick, seat)
        hitbox.life = player.pawn.life if player.pawn.alive else 0
        hitbox.position = player.pawn.body.position
        hitbox.frame, hitbox.team = player.pawn.body.frame, player.team


@kernel
def cylinder_entry(start: Vec3, path: Vec3, size: BodySize, padding: float) -> float:
    """The fraction of a path at which it enters a body whose feet are at the origin, or MISS."""
    radius = size.radius + padding
    # The side: |start + t·path|² = radius² in the level plane.
    a = path.x * path.x + path.y * path.y + 1e-18
    b = start.x * path.x + start.y * path.y
    discriminant = b * b - a * (start.x * start.x + start.y * start.y - radius * radius)
    if discriminant < 0.0:
        return MISS
    root = math.sqrt(discriminant)
    rise = path.z if abs(path.z) > 1e-12 else 1e-12
    at_feet, at_crown = (-padding - start.z) / rise, (size.height + padding - start.z) / rise
    enter = max(max(0.0, (-b - root) / a), min(at_feet, at_crown))
    leave = min(min(1.0, (-b + root) / a), max(at_feet, at_crown))
    return enter if enter <= leave else MISS
