"""Movement goals that every mode uses: circling, patrolling, fighting and refitting."""

from jetfall.bots.decision.combat.positioning import choose_combat_goal
from jetfall.bots.decision.state import Decision
from jetfall.bots.nav.flow_fields import (
    NO_FIELD,
    station_field,
)
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import (
    flat_distance,
    is_reachable,
    left_of,
    on_floor,
    on_ground,
    rotated,
)
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import SIGHT_M, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.vectors import UP, clamp, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, Player, World

LOOKAHEAD_M = 60.0
_SEARCH_RADIUS_M = 45.0
_SIDLING_SPEED = 3.0
_CURVE = 0.4  # how far a chord of the circle points inward
_MOST_CLOSING = 3.0
_STEP_UP_M = 2.0
_SWERVES = tuple(TURN * degrees // 360 for degrees in (0, 30, -30, 60, -60, 95, 130))  # outward


@kernel
def _roam(decision: Decision, arena: Arena, body: Body, way: Vec3) -> None:
    """Go this way, or the nearest way that needs no climb: any place will do, but speed matters."""
    start = body.position + UP * _STEP_UP_M
    for swerve in _SWERVES:
        point = on_floor(arena, start + rotated(way, swerve * decision.side))
        if is_reachable(arena, body.position, point):
            set_goal(decision.goal, NO_FIELD, point, 0.0)
            return
    set_goal(decision.goal, NO_FIELD, on_floor(arena, start + way), 0.0)


@kernel
def circle(decision: Decision, arena: Arena, body: Body, centre: Vec3, radius_m: float) -> None:
    """Keep moving across the line to a point, the way that costs no speed, and hold the range."""
    inward = normalise(horizontal(centre - body.position))
    across = dot(body.velocity, left_of(inward))
    if abs(across) > _SIDLING_SPEED:
        decision.side = 1 if across > 0.0 else -1
    astray = flat_distance(body.position, centre) / radius_m - 1.0
    closing, reach_m = (
        clamp(astray + _CURVE, -1.0, _MOST_CLOSING),
        min(LOOKAHEAD_M, 1.2 * radius_m),
    )
    _roam(
        decision,
        arena,
        body,
        normalise(left_of(inward) * decision.side + inward * closing) * reach_m,
    )


@kernel
def patrol(
    decision: Decision, arena: Arena, body: Body, field: int, centre: Vec3, radius_m: float
) -> None:
    if flat_distance(body.position, centre) > radius_m + LOOKAHEAD_M:
        set_goal(decision.goal, field, centre, 0.0)
    else:
        circle(decision, arena, body, centre, radius_m)


@kernel
def fight_or_search(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
    place: Vec3,
) -> None:
    """Fight the nearest enemy, or look for one around a place."""
    enemy = nearest_enemy(team, world, body.position, SIGHT_M)
    if enemy != NOBODY:
        choose_combat_goal(decision, perception, profile, world, arena, body, team.enemies[enemy])
    else:
        patrol(decision, arena, body, NO_FIELD, on_ground(arena, place), _SEARCH_RADIUS_M)


@kernel
def refit(decision: Decision, world: World, arena: Arena, player: Player) -> None:
    base, here = arena.bases[player.team], player.pawn.body.position
    nearest = base.stations[0]
    for index in range(base.station_count):
        if length(base.stations[index] - here) < length(nearest - here):
            nearest = base.stations[index]
    near = length(nearest - here) < LOOKAHEAD_M
    touch_m = world.tuning.match.station_reach * 0.5
    set_goal(decision.goal, NO_FIELD if near else station_field(player.team), nearest, touch_m)
    decision.goal.pace = max(length(nearest - here), 5.0)
