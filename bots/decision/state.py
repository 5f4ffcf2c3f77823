"""The decide stage's records."""

from jetfall.bots.decision.trajectory import Trajectory
from jetfall.bots.enums import Intention, Role, WaveStage
from jetfall.bots.nav.goal import MoveGoal
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.state import Loadout

CANDIDATES = 6


class CandidatePosition(Record):
    position: Vec3
    danger: float


class CombatState(Record):
    active: bool  # its goal is a fight
    engagement: int
    disengage_until: int
    manoeuvre: int
    manoeuvre_until: int
    escape_until: int
    chosen: int
    candidates: Array[CandidatePosition] = array(CANDIDATES)


class StuckDetector(Record):
    """For noticing that a bot gets nowhere."""

    anchor: Vec3
    anchor_tick: int
    detour: Vec3
    detour_until: int


class AttackSlot(Record):
    held: bool  # so it may attack its target, if that is a person
    since_tick: int  # when it got the slot, or began to wait
    waits: bool  # so it holds its fire


class CarrierState(Record):
    getaway_until: int  # a new carrier keeps its speed before it turns for home
    lane: int
    lane_tick: int  # when it may choose a lane again


class MoveStyle(Record):
    """How to get to the goal: the decision's part of the planner's cost."""

    may_jet: bool
    in_combat: bool  # so it avoids walls, and keeps energy in reserve
    in_transit: bool  # so it does not turn to shoot
    runs_flag: bool  # so it keeps the Impulse Launcher drawn and loaded, for a jump
    expects_shot: bool  # from the threat that it perceives
    energy_scale: float  # scales the value of energy
    rollouts: int  # for a plan at every decision tick, or 0 for the usual budget


class Decision(Record):
    has_role: bool  # for the life that it is in or waiting for
    role: int
    loadout: Loadout  # that it wants
    intention: int
    escortee: int  # the seat that it escorts
    side: int  # 1 or -1: its flank as an escort, and the way that it circles
    raids: bool  # it makes straight for the flag, without a wave
    wave: int  # its WaveStage
    carrier: CarrierState
    slot: AttackSlot
    combat: CombatState
    stuck: StuckDetector
    goal: MoveGoal
    style: MoveStyle
    trajectory: Trajectory


class TeamPlan(Record):
    wave_size: int  # that the attackers at the rally wait for
    waiting_since: int  # when the first of them got there
    runner: int
    breaker: int


class Decisions(Record):
    seats: Array[Decision] = array(MAX_PLAYERS)
    teams: Array[TeamPlan] = array(TEAMS)


@kernel
def reset_decision(decision: Decision, tick: int) -> None:
    clear(decision.slot)
    clear(decision.combat)
    clear(decision.stuck)
    clear(decision.style)
    clear(decision.trajectory)
    decision.intention = Intention.RALLY if decision.role == Role.ATTACKER else Intention.GUARD
    if decision.role == Role.FIGHTER:
        decision.intention = Intention.HUNT
    decision.side, decision.wave, decision.stuck.anchor_tick = 1, WaveStage.COMING, tick


@kernel
def set_intention(decision: Decision, intention: int) -> bool:
    """Returns whether it changed."""
    if intention == decision.intention:
        return False
    decision.intention, decision.carrier.lane_tick = intention, 0
    return True
