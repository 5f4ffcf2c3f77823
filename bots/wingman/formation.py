"""Formation keeping: predicts the leader's path, and lays the wingman's station along it.

The prediction uses only what a teammate can see: the leader's body and the keys that it holds.
"""

from jetfall.bots.decision.trajectory import TRAJECTORY_POINTS, Trajectory
from jetfall.bots.nav.reachability import (
    flat_distance,
    is_reachable,
    left_of,
    side_toward,
)
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import estimated_position, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.leader import MOVING_SPEED
from jetfall.bots.wingman.state import Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.loadout import may_carry
from jetfall.shared.sim.math.angles import TURN, heading, yaw_of
from jetfall.shared.sim.math.vectors import UP, ZERO, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.physics.terrain import above_ground, clearance, height_at
from jetfall.shared.sim.state import Body, Input, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS
from jetfall.shared.squad import OrderKind, Side, Stance

# By stance, in units of the station weight: ahead of the leader, and out to the side.
_AHEAD = (-0.7, 0.0, 2.0, -0.7)
_ASIDE = (0.7, 1.6, 0.9, 0.7)
_LEFTWARD = (1.0, -1.0, 0.0)  # by side
_BURN_POINTS = 4  # how long a leader's burn is expected to last
_STALLED_SHARE = 0.61  # of its running speed
_STEADY_SHARE = 0.26

_SKIING_SPEED = 10.4
_LEAD_S, _LEAD_IN_FIGHT_S = 0.48, 0.28
_TUCK_PER_M = 0.04
_PROGRESS_WEIGHT, _PROGRESS_WEIGHT_PER_M = 0.25, 0.014  # and more for each metre behind
_TRACKING_WEIGHT_UNDER_FIRE = 0.3
_IDLE_ROLLOUTS, _BUSY_ROLLOUTS, _DODGING_ROLLOUTS = 8, 32, 48
_EXTRA_TICKS = 9  # a longer rollout picks a better line, and a shorter one a better dodge
_WARY_M = 150.0
_WIDEST_SPREAD_M = 30.0  # from any farther, it loses its leader
_SPREAD_AHEAD_S = 0.5
_SPREAD_AWAY_SHARE = 0.5  # how much the side away from the enemy is preferred to the nearer one
_PASSED_M = 20.0
_PILOT_WARY_M, _PILOT_WARY_S = 115.0, 2.0  # from where the leader will be by then
_PILOT_MARGIN_M, _PILOT_WIDEST_M = 4.0, 21.0
_PILOT_FORWARD = 1.3  # brings a station that is a little behind to a little ahead

RESTING_SPEED = 6.5
_WEAVE_M = 9.0
_WEAVE_TICKS = 150  # for one circle
_INTERPOSE_M, _STAND_OFF_M = 14.0, 30.0  # from the leader at most, and from the threat at least
_COVERING_SHARE = 0.3  # of the usual offset, which keeps two wingmen apart
_BLAST_MARGIN_M = 10.0
_RUN_ON_S = 0.3


@kernel
def ordered_offset(wingman: WingmanState) -> Vec3:
    """From the leader to the station that its side, stance and weights ask for."""
    stance = Stance.SCREEN if wingman.call == OrderKind.SCREEN_AHEAD else wingman.stance
    ahead, aside = _AHEAD[stance], _ASIDE[stance] * _LEFTWARD[wingman.side]
    if wingman.side == Side.BEHIND and stance != Stance.SCREEN:
        ahead = -max(1.0, _ASIDE[stance])
    return (
        wingman.sight.heading * ahead + left_of(wingman.sight.heading) * aside
    ) * wingman.weights.station_m


@kernel
def _guess_keys(keys: Input, body: Body, world: World, point: int) -> None:
    """A burn ends soon, and a skier who has lost all speed runs on."""
    if point >= _BURN_POINTS and keys.buttons & Button.JET:
        keys.buttons = Button.JUMP
    slow = (
        length(horizontal(body.velocity))
        < world.tuning.frames[body.frame].run_speed * _STALLED_SHARE
    )
    if point > 0 and slow and keys.buttons == Button.JUMP and length(body.velocity) > MOVING_SPEED:
        keys.buttons, keys.forward, keys.right, keys.yaw = 0, 1, 0, yaw_of(body.velocity)


@kernel
def _forecast(
    trajectory: Trajectory, world: World, arena: Arena, leader: Body, held: Input
) -> None:
    body, keys = scratch_copy(leader), scratch_copy(held)
    keys.buttons &= Button.JET | Button.JUMP
    for index in range(TRAJECTORY_POINTS):
        point = trajectory.points[index]
        point.position, point.velocity, point.jetting = body.position, body.velocity, body.jetting
        _guess_keys(keys, body, world, index)
        for _ in range(DECISION_TICKS):
            move_body(body, keys, world.tuning, arena)
        # The leader will probably make good some of what coasting would lose.
        steady = leader.position + leader.velocity * (index * DECISION_TICKS * TICK_S)
        point.position += horizontal(steady - point.position) * _STEADY_SHARE
        point.velocity += horizontal(leader.velocity - point.velocity) * _STEADY_SHARE
    trajectory.energy_share = body.energy / world.tuning.frames[body.frame].energy


@kernel
def _stand_at(trajectory: Trajectory, position: Vec3) -> None:
    trajectory.energy_share = 1.0
    for point in trajectory.points:
        point.position, point.velocity, point.jetting = position, ZERO, False


@kernel
def moved_over_ground(arena: Arena, point: Vec3, shift: Vec3) -> Vec3:
    """It keeps its height above the terrain."""
    moved = point + shift
    height_m = clearance(arena, point) + height_at(arena, moved.x, moved.y)
    return above_ground(arena, Vec3(moved.x, moved.y, height_m))


@kernel
def _displace(trajectory: Trajectory, arena: Arena, offset: Vec3, weave: int) -> None:
    """Move each point over the ground. With `weave` 1 or -1 it circles too, to spoil an aim."""
    for index in range(TRAJECTORY_POINTS):
        point, shift = trajectory.points[index], offset
        if weave:
            angle = weave * (trajectory.first_tick + index * DECISION_TICKS) * TURN // _WEAVE_TICKS
            now, later = heading(angle), heading(angle + weave * TURN // _WEAVE_TICKS)
            shift += now * _WEAVE_M
            point.velocity += (later - now) * (_WEAVE_M / TICK_S)
        point.position = moved_over_ground(arena, point.position, shift)


@kernel
def _clear_of_impacts(
    profile: Profile, team: TeamMemory, world: World, body: Body, station: Vec3
) -> Vec3:
    """A lobbed shell is known for longer than the planner looks ahead, so the station gives way."""
    newest = world.tick - ticks_in(profile.skill.reaction_s)
    for index in range(min(team.incoming.count, len(team.incoming.impacts))):
        impact = team.incoming.impacts[index]
        clear_m = world.tuning.weapons[impact.weapon].radius + _BLAST_MARGIN_M
        is_live = impact.tick >= world.tick and impact.fired_tick <= newest
        if is_live and flat_distance(station, impact.position) < clear_m:
            away = normalise(
                horizontal(body.position + body.velocity * _RUN_ON_S - impact.position)
            )
            station = impact.position + away * clear_m
    return station


@kernel
def _set_effort(trajectory: Trajectory, perception: Perception, skiing: bool, lag_m: float) -> None:
    trajectory.tracking_weight = _TRACKING_WEIGHT_UNDER_FIRE if perception.incoming.count else 1.0
    trajectory.progress_weight = (
        trajectory.tracking_weight * max(0.0, _PROGRESS_WEIGHT + _PROGRESS_WEIGHT_PER_M * lag_m)
        if skiing
        else 0.0
    )
    trajectory.dodging = perception.incoming.count > 0
    trajectory.rollouts = _BUSY_ROLLOUTS if skiing or perception.fighting else _IDLE_ROLLOUTS
    trajectory.extra_ticks = _EXTRA_TICKS
    if trajectory.dodging:
        trajectory.rollouts, trajectory.extra_ticks = _DODGING_ROLLOUTS, 0


@kernel
def _at_speed(
    wingman: WingmanState, offset: Vec3, velocity: Vec3, lag_m: float, in_fight: bool
) -> Vec3:
    """Ground is easily lost and hard to regain: aim ahead, and tuck into the line when behind."""
    along = wingman.sight.heading * dot(offset, wingman.sight.heading)
    aside = (offset - along) * (1.0 / (1.0 + max(0.0, lag_m) * _TUCK_PER_M))
    return along + aside + horizontal(velocity) * (_LEAD_IN_FIGHT_S if in_fight else _LEAD_S)


@kernel
def _widest_blast_m(tuning: Tuning, frame: int) -> float:
    """Of the weapons that this frame may carry."""
    radius_m = 0.0
    for weapon in range(WEAPONS):
        if may_carry(frame, weapon):
            radius_m = max(radius_m, tuning.weapons[weapon].radius)
    return radius_m


@kernel
def _spread(wingman: WingmanState, team: TeamMemory, world: World, body: Body, enemy: int) -> Vec3:
    """Pass an enemy well to one side of the leader, out of the way of the shots meant for it."""
    leader, ahead, known = wingman.sight.body, wingman.sight.heading, team.enemies[enemy]
    to_enemy = estimated_position(known, world.tick) - leader.position
    if dot(to_enemy, ahead) <= -_PASSED_M:
        return ZERO
    soon = body.position - leader.position + (body.velocity - leader.velocity) * _SPREAD_AHEAD_S
    spread_m = min(_widest_blast_m(world.tuning, known.frame) + _BLAST_MARGIN_M, _WIDEST_SPREAD_M)
    return side_toward(ahead, soon - to_enemy * _SPREAD_AWAY_SHARE) * spread_m


@kernel
def pilot_station(wingman: WingmanState, team: TeamMemory, world: World) -> Vec3:
    """From the leader. Near an enemy it is just wide enough that one blast does not hit both."""
    offset, leader = ordered_offset(wingman), wingman.sight
    soon = leader.body.position + leader.drift * _PILOT_WARY_S
    enemy = nearest_enemy(team, world, soon, _PILOT_WARY_M)
    if enemy == NOBODY:
        return offset
    blast_m = _widest_blast_m(world.tuning, team.enemies[enemy].frame)
    spread_m = min(blast_m + _PILOT_MARGIN_M, _PILOT_WIDEST_M)
    if length(offset) >= spread_m:
        return offset
    return normalise(normalise(offset) + leader.heading * _PILOT_FORWARD) * spread_m


@kernel
def _at_rest(
    wingman: WingmanState,
    profile: Profile,
    team: TeamMemory,
    world: World,
    body: Body,
    centre: Vec3,
    offset: Vec3,
) -> Vec3:
    """Stand between a slow leader and its threat, and clear of shells."""
    if wingman.task == Task.COVER and wingman.target_enemy != NOBODY:
        toward = horizontal(
            estimated_position(team.enemies[wingman.target_enemy], world.tick) - centre
        )
        reach_m = max(0.0, min(_INTERPOSE_M, length(toward) - _STAND_OFF_M))
        offset = offset * _COVERING_SHARE + normalise(toward) * reach_m
    return _clear_of_impacts(profile, team, world, body, centre + offset) - centre


@kernel
def plot_station(
    trajectory: Trajectory,
    wingman: WingmanState,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
    leader_keys: Input,
) -> None:
    trajectory.first_tick = world.tick
    if wingman.task == Task.OBEY:
        _stand_at(trajectory, wingman.call_point)
    else:
        _forecast(trajectory, world, arena, world.players[wingman.leader].pawn.body, leader_keys)
    centre, velocity = trajectory.points[0].position, trajectory.points[0].velocity
    skiing, slow = length(horizontal(velocity)) > _SKIING_SPEED, length(velocity) < RESTING_SPEED
    # A policy learns its station at speed. At rest, the same offset would crowd the leader.
    offset = wingman.steered_offset if skiing and wingman.steered else ordered_offset(wingman)
    lag_m = dot(centre + offset - body.position, wingman.sight.heading)
    _set_effort(trajectory, perception, skiing, lag_m)
    if skiing and wingman.pilot.available:  # the pilot takes over again after a dodge
        offset = pilot_station(wingman, team, world)
    elif skiing:
        enemy = nearest_enemy(team, world, body.position, _WARY_M)
        offset = _at_speed(wingman, offset, velocity, lag_m, enemy != NOBODY)
        offset += ZERO if enemy == NOBODY else _spread(wingman, team, world, body, enemy)
    elif slow:
        offset = _at_rest(wingman, profile, team, world, body, centre, offset)
    weave = (-1 if wingman.side == Side.RIGHT else 1) if slow and perception.fighting else 0
    if not is_reachable(arena, centre, centre + offset):
        offset, weave = ZERO, 0
    _displace(trajectory, arena, offset, weave)


@kernel
def adjust_station(trajectory: Trajectory, progress_scale: float, lift_m: float) -> None:
    if trajectory.active:
        trajectory.progress_weight *= progress_scale
        for point in trajectory.points:
            point.position += UP * lift_m
