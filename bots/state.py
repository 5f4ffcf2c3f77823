"""All bot state. A copy of `BotState` with a copy of the world replays exactly."""

from jetfall.bots.nav.flow_fields import RALLIES
from jetfall.bots.policy.spaces import MAX_POLICIES, Policy, PolicyState
from jetfall.bots.profiles import Persona, Skill
from jetfall.bots.wingman.state import Trajectory, WingmanState
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.state import Loadout

MAX_WAYPOINTS = 6
MAX_IMPACTS = 32
PREDICTED_SHOTS = 16
CANDIDATES = 6
TRACES = 8
TRACE_POINTS = 5


class KnownEnemy(Record):
    """An enemy as a team last saw it."""

    known_until: int
    seen_tick: int
    position: Vec3
    velocity: Vec3
    frame: int
    grounded: bool
    jetting: bool
    loaded_tick: int  # of its Impulse Launcher, going by the last shot seen


class ShotImpact(Record):
    """Where and when a shot that was seen fired will burst, if it strikes nobody first."""

    position: Vec3
    velocity: Vec3
    tick: int
    fired_tick: int
    weapon: int


class IncomingShots(Record):
    count: int
    newest_tick: int  # when the last of them was fired
    impacts: Array[ShotImpact] = array(MAX_IMPACTS)


class PredictedShots(Record):
    """A ring of the shots that an enemy may have fired or may soon fire, one for each decision."""

    shooter: KnownEnemy
    until_tick: int  # it is not expected to fire after this
    impacts: Array[ShotImpact] = array(PREDICTED_SHOTS)


class MoveGoal(Record):
    """Where a bot's tactics send it."""

    field: int  # the route field that leads there, or NO_FIELD
    position: Vec3
    touch_m: float  # how near it must come, or 0 if the goal is only a direction
    pace: float  # speed above this is unwanted
    direct: bool  # it flies in over any low wall, from far off
    onward: Vec3  # from the goal to where it should go on to, or zero


class Waypoint(Record):
    position: Vec3
    touch_m: float  # 0 for a corner, which may be cut
    aloft: bool  # it cannot be reached on foot from the terrain
    beyond_m: float  # the length of the path after it


class NavPath(Record):
    """The next stretch of a route, straightened."""

    count: int
    leg: int  # the waypoint that the bot is making for
    pace: float
    waypoints: Array[Waypoint] = array(MAX_WAYPOINTS)


class ControlPlan(Record):
    """One primitive until `switch_tick`, a second until `end_tick`, and then a cruise."""

    first_primitive: int
    second_primitive: int
    switch_tick: int
    end_tick: int
    turn_angle: int  # an angle off the waypoint's bearing, during the first primitive


class Steering(Record):
    """What the control plan asks for at the moment."""

    primitive: int  # never CRUISE
    bearing: int
    resting: bool  # a run with no key held, which brakes


class RolloutTrace(Record):
    """Where one rollout went, for a spectator."""

    count: int
    points: Array[Vec3] = array(TRACE_POINTS)


class MotionState(Record):
    path: NavPath
    trajectory: Trajectory
    controls: ControlPlan
    steering: Steering
    fighting: bool  # so speed is a defence
    threatened: bool  # so it expects a shot from `threat`
    threat: KnownEnemy
    aiming: bool  # so the view is not free to steer with
    may_jet: bool
    energy_scale: float  # scales the value of energy
    view_yaw: int
    plan_tick: int  # when it plans again
    steps: int  # of movement, spent on all its rollouts
    incoming: IncomingShots
    predicted: PredictedShots
    trace_count: int
    chosen_trace: int
    traces: Array[RolloutTrace] = array(TRACES)


class CandidatePosition(Record):
    position: Vec3
    danger: float


class CombatState(Record):
    active: bool  # its goal is a fight
    manoeuvre: int
    manoeuvre_until: int
    escape_until: int
    chosen: int
    candidates: Array[CandidatePosition] = array(CANDIDATES)


class AimState(Record):
    target: int  # a seat in sight, or NOBODY
    ready_tick: int  # when it has reacted to the target
    perceived: KnownEnemy  # the target as it seems, which trails any change by the reaction time
    weapon: int
    weapon_tick: int  # when it may choose again
    engagement: int
    disengage_until: int  # when a disengagement ends
    has_slot: bool  # to attack its target, if that is a person
    slot_tick: int  # since when it has had one, or has waited
    waits: bool  # for a slot, holding its fire


class JumpPlan(Record):
    """The best impulse jump that it has found."""

    way: Vec3
    is_worthwhile: bool
    plan_tick: int


class StuckDetector(Record):
    """For noticing that a bot gets nowhere."""

    anchor: Vec3
    anchor_tick: int
    detour: Vec3
    detour_until: int


class Bot(Record):
    active: bool  # false for a person's seat, and for an empty one
    controller: int
    wingman: WingmanState
    skill: Skill
    persona: Persona
    has_role: bool  # it has its role for the life that it is in or waiting for
    rng_seed: int  # the first of the numbers that seed its own draws
    life: int
    role: int
    loadout: Loadout  # that it wants
    intention: int
    escortee: int  # the seat that it escorts
    side: int  # 1 or -1: its flank as an escort, and the way that it circles
    staged: bool  # it has been to the rally for this wave
    getaway_until: int  # a new carrier keeps its speed before it turns for home
    jump: JumpPlan
    lane: int  # as a carrier
    lane_tick: int  # when it may choose again
    health: float  # as of the last tick
    alert_until: int  # it was hurt, and looks all round
    duels: bool  # it takes no part in the team's plan
    ordered: bool
    ordered_goal: MoveGoal
    goal: MoveGoal
    route_tick: int  # when it plots its course again
    stuck: StuckDetector
    motion: MotionState
    aim_state: AimState
    policy_state: PolicyState
    combat: CombatState


class TeamState(Record):
    enemies: Array[KnownEnemy] = array(MAX_PLAYERS)
    incoming: IncomingShots  # a ring, whose count is of all there ever were
    rally: int
    encounters: Array[float] = array(RALLIES)  # fights on the way to each, lately
    waiting_since: int  # when the first attacker reached the rally, or 0
    wave_until: int  # a wave is under way before this tick
    waves: int
    runner: int
    breaker: int


class BotState(Record):
    seed: int
    bot_count: int
    teams: Array[TeamState] = array(TEAMS)
    bots: Array[Bot] = array(MAX_PLAYERS)
    policy_count: int
    policies: Array[Policy] = array(MAX_POLICIES)
