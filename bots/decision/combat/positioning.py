"""Tactical position selection: scores candidate positions by danger, and escapes from walls.

This picks the position. The motion planner then finds a safe way to it.
"""

from jetfall.bots.decision.combat.manoeuvres import (
    choose_manoeuvre,
    held_range_m,
    manoeuvre_direction,
)
from jetfall.bots.decision.state import CANDIDATES, CandidatePosition, CombatState, Decision
from jetfall.bots.enums import Manoeuvre
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import is_reachable, left_of, on_floor, rotated
from jetfall.bots.perception.clearance import wall_clearance
from jetfall.bots.perception.danger import fire_danger, wall_danger
from jetfall.bots.perception.state import KnownEnemy, Perception
from jetfall.bots.perception.targets import estimated_position
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import (
    UP,
    ZERO,
    clamp,
    cross,
    dot,
    horizontal,
    length,
    normalise,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in

ESCAPE_FROM_M = 5.0  # of clearance
ESCAPED_M = 9.0
ESCAPE_S = 1.5  # in a passage there may never be that much
_NEAREST_ONLY_M = 0.05
_SAFE_DANGER = 0.12
_BLOCKED_DANGER = 1.0
_SHORTEST_REACH_M = 30.0
_LOOK_AHEAD_S = 1.6
_STRETCHES = 3
_STRETCH_TICKS = 13
_STEP_UP_M = 2.0
_CURVE_FROM_M = 30.0  # of clearance
_CURVE = 1.2  # how far the line's ends are bent from a wall that it touches, in reaches
_INWARD = 0.3  # a chord of the circle round the enemy points this far toward it
_MOST_TILT = 1.0
_SIDE_TILTS = (0.0, -0.4, 0.4)
_FAN = tuple(TURN * degrees // 360 for degrees in (0, 35, -35, 75, -75, 120))
_REVERSIBLE_SHARE = 1.2  # of running speed; any faster, and speed is the better defence
_RNG_OFFSET = 32  # keeps this file's random numbers apart from others'


@kernel
def _strafe_way(
    decision: Decision, profile: Profile, body: Body, opponent: KnownEnemy, index: int
) -> Vec3:
    """Across the threat, tilted to hold the range. Even candidates lie to the left."""
    offset = horizontal(opponent.position - body.position)
    toward, astray = normalise(offset), length(offset) / held_range_m(decision, profile) - 1.0
    tilt = clamp(astray + _INWARD, -_MOST_TILT, _MOST_TILT) + _SIDE_TILTS[index // 2]
    return normalise(left_of(toward) * (1 - 2 * (index % 2)) + toward * tilt)


@kernel
def _score_candidate(
    candidate: CandidatePosition, perception: Perception, world: World, arena: Arena, start: Body
) -> None:
    body, way = scratch_copy(start), normalise(candidate.position - start.position)
    body.velocity = way * max(dot(start.velocity, way), world.tuning.frames[body.frame].side_speed)
    is_open = is_reachable(arena, start.position, candidate.position)
    candidate.danger = 0.0 if is_open else _BLOCKED_DANGER
    for stretch in range(_STRETCHES):
        tick = world.tick + stretch * _STRETCH_TICKS
        candidate.danger += fire_danger(perception, body, world.tuning, tick, _STRETCH_TICKS)
        body.position += body.velocity * (_STRETCH_TICKS * TICK_S)
        candidate.danger += wall_danger(arena, body, _STRETCH_TICKS)


@kernel
def _generate_candidates(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    world: World,
    arena: Arena,
    body: Body,
    opponent: KnownEnemy,
) -> None:
    """They lie farther off the faster the bot goes, and curve away from walls."""
    combat = decision.combat
    reach_m = max(_SHORTEST_REACH_M, length(horizontal(body.velocity)) * _LOOK_AHEAD_S)
    clearance_m, away = wall_clearance(arena, body.position, _CURVE_FROM_M)
    bend = away * (_CURVE * (1.0 - clearance_m / _CURVE_FROM_M) ** 2)
    wanted = manoeuvre_direction(decision, body, opponent, arena)
    side = 1 if cross(wanted, body.velocity).z > 0.0 else -1
    for index in range(CANDIDATES):
        if combat.manoeuvre == Manoeuvre.STRAFE:
            way = _strafe_way(decision, profile, body, opponent, index)
        else:
            way = rotated(wanted, _FAN[index] * side)
        point = body.position + normalise(way + bend) * reach_m + UP * _STEP_UP_M
        combat.candidates[index].position = on_floor(arena, point)
        _score_candidate(combat.candidates[index], perception, world, arena, body)


@kernel
def _safest(combat: CombatState) -> int:
    """The first that is safe, or else the least dangerous."""
    best = 0
    for index in range(CANDIDATES):
        if combat.candidates[index].danger < _SAFE_DANGER:
            return index
        if combat.candidates[index].danger < combat.candidates[best].danger:
            best = index
    return best


@kernel
def _sample_safe(decision: Decision, profile: Profile, world: World, body: Body) -> int:
    """Any safe candidate, unless it means throwing away more than running speed."""
    combat, count = decision.combat, 0
    chosen = _safest(combat)
    most = (
        world.tuning.frames[body.frame].run_speed * _REVERSIBLE_SHARE if profile.skill.dodges else 0
    )
    for index in range(CANDIDATES):
        candidate = combat.candidates[index]
        against = -dot(body.velocity, normalise(horizontal(candidate.position - body.position)))
        if candidate.danger < _SAFE_DANGER and against <= most:
            count += 1
            if hash_random(profile.rng_seed, world.tick, _RNG_OFFSET + index) * count < 1.0:
                chosen = index
    return chosen


@kernel
def choose_combat_goal(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    world: World,
    arena: Arena,
    body: Body,
    enemy: KnownEnemy,
) -> None:
    combat, opponent = decision.combat, scratch_copy(enemy)
    opponent.position, combat.active = estimated_position(enemy, world.tick), True
    is_new = choose_manoeuvre(decision, profile, body, opponent, world.tick)
    _generate_candidates(decision, perception, profile, world, arena, body, opponent)
    if combat.manoeuvre != Manoeuvre.STRAFE:
        combat.chosen = _safest(combat)
    elif is_new or combat.candidates[combat.chosen].danger >= _SAFE_DANGER:
        combat.chosen = _sample_safe(decision, profile, world, body)
    chosen = combat.candidates[combat.chosen]
    if (
        chosen.danger >= _SAFE_DANGER
        and wall_clearance(arena, body.position, ESCAPED_M)[0] < ESCAPE_FROM_M
    ):
        combat.escape_until = world.tick + ticks_in(ESCAPE_S)
    set_goal(decision.goal, NO_FIELD, chosen.position, 0.0)


@kernel
def escape_direction(
    combat: CombatState, world: World, arena: Arena, body: Body
) -> tuple[bool, Vec3]:
    """Whether it is escaping from a wall, which overrides the planner, and which way."""
    if world.tick >= combat.escape_until:
        return False, ZERO
    # Rounding a corner, the face that counts is the one that it is about to have beside it.
    soon = body.position + body.velocity * TICK_S
    clearance_m, away = wall_clearance(arena, soon, ESCAPED_M)
    if clearance_m >= ESCAPED_M:
        combat.escape_until = 0
        return False, ZERO
    if not body.grounded and body.air_ticks < world.tuning.movement.forward_jet_delay:
        # Its jets push only across its velocity yet, so a corner's diagonal may lead into one wall.
        away = wall_clearance(arena, soon, clearance_m + _NEAREST_ONLY_M)[1]
    return True, away
