"""Spawns in the field: near the action in modes without bases, and beside a crowded base.

They come from the terrain and the players alone, so every map has them.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import HALF_TURN, TURN, heading
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, clamp, horizontal, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.broad_phase import is_among_structures
from jetfall.shared.sim.physics.terrain import SKIN_M, height_at, normal_at
from jetfall.shared.sim.state import World

_CANDIDATES = 24
_LEVEL_NORMAL_Z = 0.85  # about 32°
_STRUCTURE_MARGIN_M = 4.0
_EDGE_MARGIN_M = 20.0
_NEAREST_SHARE, _FARTHEST_SHARE = 0.8, 1.3  # of the spawn distance
# Costs, for each metre.
_ENEMY_COST = 4.0  # that an enemy is nearer than the nearest share
_CENTRE_COST = 0.15  # from the centre, so that the fight does not drift to an edge
_SIDE_COST = 0.25  # from where the team gathers
_HEIGHT_COST = 0.5  # above or below the action
_RANDOM_COST = 30.0  # in all, so that nobody can wait at the next spawn
_SEARCH_POINTS = 400
_SEARCH_STEP_M = 1.5
_GOLDEN_ANGLE = 25033
_FAR = 1e30
_LARGEST_TEAM_AT_BASE = 12
_FLANK_M_PER_PLAYER, _FARTHEST_FLANK_M = 6.0, 200.0
_FARTHEST_FLANK_SHARE = 0.3  # of the distance between the stands
_RIGHT_SHARE, _BEHIND_SHARE = 0.4, 0.12  # of the same, to where the team gathers


@kernel
def _on_terrain(arena: Arena, point: Vec3) -> Vec3:
    """The nearest point of the ground that is well inside the play area."""
    low, high = arena.area.low, arena.area.high
    x = clamp(point.x, low.x + _EDGE_MARGIN_M, high.x - _EDGE_MARGIN_M)
    y = clamp(point.y, low.y + _EDGE_MARGIN_M, high.y - _EDGE_MARGIN_M)
    return Vec3(x, y, height_at(arena, x, y)) + UP * SKIN_M


@kernel
def is_open_ground(arena: Arena, point: Vec3) -> bool:
    """Level enough to stand on, and clear of every structure."""
    is_level = normal_at(arena, point.x, point.y).z >= _LEVEL_NORMAL_Z
    return is_level and not is_among_structures(arena, point, _STRUCTURE_MARGIN_M)


@kernel
def field_centre(arena: Arena) -> Vec3:
    """The first open ground on a spiral from midway between the stands."""
    middle = (arena.bases[0].stand + arena.bases[1].stand) * 0.5
    for step in range(_SEARCH_POINTS):
        point = _on_terrain(arena, middle + heading(step * _GOLDEN_ANGLE) * (step * _SEARCH_STEP_M))
        if is_open_ground(arena, point):
            return point
    return arena.bases[0].stand


@kernel
def _enemy_or_centre(world: World, seat: int) -> Vec3:
    """Where a living enemy is, chosen at random; or the centre, if there is none."""
    chosen, count = world.centre, 0
    for other in range(world.seat_limit):
        player = world.players[other]
        if player.pawn.alive and player.team != world.players[seat].team:
            count += 1
            if hash_random(world.seed + seat, world.tick, -1 - other) * count < 1.0:
                chosen = player.pawn.body.position
    return chosen


@kernel
def _nearest_enemy_or_centre(world: World, seat: int, point: Vec3) -> Vec3:
    chosen, nearest_m = world.centre, _FAR
    for other in range(world.seat_limit):
        player = world.players[other]
        distance_m = length(player.pawn.body.position - point)
        if player.pawn.alive and player.team != world.players[seat].team and distance_m < nearest_m:
            chosen, nearest_m = player.pawn.body.position, distance_m
    return chosen


@kernel
def _nearest_enemy_m(world: World, seat: int, point: Vec3) -> float:
    """Counts those who are about to spawn."""
    nearest_m = _FAR
    for other in range(world.seat_limit):
        player = world.players[other]
        if player.team == world.players[seat].team:
            continue
        if player.pawn.alive:
            nearest_m = min(nearest_m, length(player.pawn.body.position - point))
        elif player.has_next_spawn:
            nearest_m = min(nearest_m, length(player.next_spawn.position - point))
    return nearest_m


@kernel
def choose_field_spawn(
    world: World, arena: Arena, seat: int, action: Vec3, side: Vec3, distance_m: float
) -> None:
    """The best of some places around `action`, facing it and toward `side`.

    If none is open ground, the player's `has_next_spawn` stays false.
    """
    player = world.players[seat]
    action, least = _on_terrain(arena, action), _FAR
    for candidate in range(_CANDIDATES):
        seed, draw = world.seed + seat, 3 * candidate
        yaw = int(hash_random(seed, world.tick, draw) * TURN)
        spread = (_FARTHEST_SHARE - _NEAREST_SHARE) * hash_random(seed, world.tick, draw + 1)
        point = _on_terrain(arena, action + heading(yaw) * (distance_m * (_NEAREST_SHARE + spread)))
        if not is_open_ground(arena, point):
            continue
        too_near_m = distance_m * _NEAREST_SHARE - min(
            _nearest_enemy_m(world, seat, point), length(point - action)
        )
        cost = _ENEMY_COST * max(0.0, too_near_m) + _HEIGHT_COST * abs(point.z - action.z)
        cost += _CENTRE_COST * length(horizontal(point - world.centre))
        cost += _SIDE_COST * length(horizontal(point - side))
        cost += _RANDOM_COST * hash_random(seed, world.tick, draw + 2)
        if cost < least:
            least, player.has_next_spawn = cost, True
            player.next_spawn.position, player.next_spawn.yaw = point, (yaw + HALF_TURN) % TURN


@kernel
def choose_battle_spawn(world: World, arena: Arena, seat: int) -> None:
    """Near any enemy, and toward home. A wingman's is near its leader's enemy, and toward it."""
    player = world.players[seat]
    action, side = _enemy_or_centre(world, seat), arena.bases[player.team].stand
    if player.has_leader and world.players[player.leader].pawn.alive:
        side = world.players[player.leader].pawn.body.position
        action = _nearest_enemy_or_centre(world, seat, side)
    choose_field_spawn(world, arena, seat, action, side, world.tuning.match.spawn_distance)


@kernel
def choose_flank_spawn(world: World, arena: Arena, seat: int) -> None:
    """A large team respawns out to the right of its stand, or nobody could ever clear that."""
    player, size = world.players[seat], 0
    for other in range(world.seat_limit):
        size += world.players[other].seated and world.players[other].team == player.team
    if size <= _LARGEST_TEAM_AT_BASE or player.tally.deaths == 0:
        return
    home, away = arena.bases[player.team].stand, arena.bases[1 - player.team].stand
    ahead = horizontal(away - home)
    flank = home + Vec3(ahead.y, -ahead.x, 0.0) * _RIGHT_SHARE - ahead * _BEHIND_SHARE
    farthest_m = min(_FARTHEST_FLANK_M, _FARTHEST_FLANK_SHARE * length(ahead))
    choose_field_spawn(world, arena, seat, home, flank, min(farthest_m, _FLANK_M_PER_PLAYER * size))
    player.next_spawn.yaw = arena.bases[player.team].spawns[0].yaw
