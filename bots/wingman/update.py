"""From a wingman's task to its movement: in formation when it can be, or else along a path."""

from jetfall.bots.decision.goals import patrol
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Engagement, Intention
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import flat_distance, is_reachable, on_floor
from jetfall.bots.perception.danger import notice_incoming_shots
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import estimated_position
from jetfall.bots.profiles import Profile
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.formation import (
    RESTING_SPEED,
    ordered_offset,
    pilot_station,
    plot_station,
)
from jetfall.bots.wingman.leader import look_at_leader, nearest_spawn, waiting_post
from jetfall.bots.wingman.redeploy import choose_redeploy
from jetfall.bots.wingman.state import PilotState, Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body, Inputs, Player, World
from jetfall.shared.squad import OrderKind

_FORMING_M = 90.0
_FORMING_AHEAD_S = 5.0  # a leader who is coming is met from this much farther off
_CLOSING_SPEED = 30.0
_LONGEST_LEAD_S = 6.0
_ONWARD_M = 150.0
_PERCHED_M = 3.0
_PERCH_REACH_M = 3.0
_REJOINING_ROLLOUTS = 16  # it must ski better than its leader
_LEAST_PILOT_GRAVITY = 20.0  # it learnt at the default; in low gravity the planner does better
_PASSING_SPEED = 18.0  # a faster leader is not going to stay behind a wall
_WAITING_RADIUS_M, _AT_SPAWN_M = 25.0, 8.0


@kernel
def _can_form(arena: Arena, body: Body, centre: Vec3, velocity: Vec3) -> bool:
    """A wall, or a roof to get onto, is a matter for the routes."""
    coming = max(0.0, dot(horizontal(velocity), normalise(body.position - centre)))
    if flat_distance(body.position, centre) > _FORMING_M + coming * _FORMING_AHEAD_S:
        return False
    floor = on_floor(arena, centre + UP)
    if clearance(arena, floor) > _PERCHED_M and floor.z > body.position.z + _PERCHED_M:
        return length(velocity) > _CLOSING_SPEED * 0.5
    return is_reachable(arena, body.position, centre)


@kernel
def offer_pilot(pilot: PilotState, has_policy: bool, world: World) -> None:
    """Call at every tick, since the host may change the brain or the tuning at any."""
    pilot.available = has_policy and world.tuning.movement.gravity >= _LEAST_PILOT_GRAVITY
    pilot.active = pilot.active and pilot.available


@kernel
def _suits_pilot(
    wingman: WingmanState,
    decision: Decision,
    perception: Perception,
    world: World,
    arena: Arena,
    body: Body,
) -> bool:
    """Dodging, standing guard and finding a way round a wall are left to the planner."""
    leader = wingman.sight
    if perception.incoming.count or world.tick < decision.stuck.detour_until:
        return False
    speed = length(horizontal(leader.recent_velocity))
    if speed > _PASSING_SPEED or flat_distance(body.position, leader.body.position) > _FORMING_M:
        return True
    return speed > RESTING_SPEED and _can_form(
        arena, body, leader.body.position, leader.body.velocity
    )


@kernel
def watch_leader(
    wingman: WingmanState,
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
    keys: Inputs,
) -> bool:
    """Update the formation. Returns whether the wingman has just joined or left it."""
    trajectory, body = decision.trajectory, world.players[seat].pawn.body
    if (world.tick + seat) % DECISION_TICKS:
        return False
    leader, pilot, was_active = wingman.sight, wingman.pilot, trajectory.active
    notice_incoming_shots(perception, profile, team, world, body)  # or a dodge would begin late
    was_piloted, pilot.active = pilot.active, False
    look_at_leader(leader, world, wingman.leader, keys.seats[wingman.leader])
    wingman.redeploy = choose_redeploy(wingman, world, arena, world.players[seat])
    if decision.intention != Intention.WING or wingman.task == Task.HUNT:
        trajectory.active = False
    elif wingman.task == Task.OBEY:
        holds = wingman.call == OrderKind.HOLD_HERE
        trajectory.active = holds and _can_form(arena, body, wingman.call_point, UP)
    elif not leader.alive:
        trajectory.active = False
    elif pilot.available and _suits_pilot(wingman, decision, perception, world, arena, body):
        pilot.active, trajectory.active = True, False
        pilot.station = pilot_station(wingman, team, world)
    else:
        trajectory.active = _can_form(arena, body, leader.body.position, leader.body.velocity)
    if trajectory.active:
        plot_station(
            trajectory,
            wingman,
            perception,
            profile,
            team,
            world,
            arena,
            body,
            keys.seats[wingman.leader],
        )
    return trajectory.active != was_active or pilot.active != was_piloted


@kernel
def _make_for(decision: Decision, arena: Arena, point: Vec3) -> None:
    position = on_floor(arena, point + UP)
    set_goal(
        decision.goal,
        NO_FIELD,
        position,
        _PERCH_REACH_M if clearance(arena, position) > _PERCHED_M else 0.0,
    )


@kernel
def _rejoin(
    wingman: WingmanState, decision: Decision, world: World, arena: Arena, player: Player
) -> None:
    """Make for where the leader will be, or wait before the base, where a dead one comes back."""
    leader, body = world.players[wingman.leader].pawn, player.pawn.body
    if not leader.alive:
        post, radius_m = waiting_post(arena, player.team), _WAITING_RADIUS_M
        if player.pawn.respawn_tick >= world.players[wingman.leader].died_tick:
            # It has spawned where its leader is about to.
            post, radius_m = nearest_spawn(arena, player.team, body.position), _AT_SPAWN_M
        patrol(decision, arena, body, NO_FIELD, post, radius_m)
        return
    velocity, offset = horizontal(leader.body.velocity), body.position - leader.body.position
    closing = _CLOSING_SPEED + max(0.0, dot(velocity, normalise(offset)))
    lead_s = min(length(offset) / closing + wingman.weights.ahead_s, _LONGEST_LEAD_S)
    meeting = leader.body.position + velocity * lead_s + ordered_offset(wingman)
    if decision.trajectory.active and decision.trajectory.progress_weight > 0.0:
        meeting = leader.body.position + wingman.sight.heading * _ONWARD_M + ordered_offset(wingman)
    reachable = is_reachable(arena, leader.body.position, meeting)
    _make_for(decision, arena, meeting if reachable else leader.body.position)


@kernel
def choose_wingman_goal(
    wingman: WingmanState,
    decision: Decision,
    team: TeamMemory,
    world: World,
    arena: Arena,
    player: Player,
) -> None:
    # Keeping up drains its tank, which is no reason to hold fire.
    decision.combat.engagement = Engagement.ENGAGE
    if wingman.target_enemy != NOBODY and (wingman.task == Task.HUNT or wingman.task == Task.OBEY):
        _make_for(
            decision, arena, estimated_position(team.enemies[wingman.target_enemy], world.tick)
        )
    elif wingman.task == Task.OBEY:
        _make_for(decision, arena, wingman.call_point)
    else:
        _rejoin(wingman, decision, world, arena, player)
    if decision.trajectory.active or wingman.pilot.active:  # the path is not followed
        decision.goal.touch_m = 0.0


@kernel
def adjust_wingman_style(
    wingman: WingmanState, decision: Decision, profile: Profile, perception: Perception
) -> None:
    """Out of formation it dodges by the danger field, and plans often."""
    is_wary = profile.skill.dodges and not decision.trajectory.active
    decision.style.expects_shot = perception.has_threat and is_wary
    decision.style.rollouts = _REJOINING_ROLLOUTS if wingman.sight.alive else 0
