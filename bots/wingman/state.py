"""A wingman's state: its leader, its settings, its order and its task."""

from jetfall.bots.wingman.leader import LeaderView
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3

MAX_OBSERVATIONS = 96


class Task(KernelEnum):
    """In rising order of rank."""

    STATION = 0
    HUNT = 1  # an enemy within its greed
    REFIT = 2
    COVER = 3  # an enemy who threatens the leader
    REGROUP = 4  # it is off the leash, or the leader is dead
    FLAG = 5
    OBEY = 6
    CARRY = 7


class Jump(KernelEnum):
    """The formation pilot's choice of an impulse jump."""

    NONE = 0
    LIGHT = 1
    STRONG = 2


class Redeploy(KernelEnum):
    """How it is dying on purpose, to respawn nearer to its leader."""

    NONE = 0
    KEY = 1
    BLAST = 2


class WingmanWeights(Record):
    """See `WEIGHTS` in shared/squad.py for the defaults and ranges."""

    station_m: float
    leash_m: float
    greed_m: float
    threat_m: float
    ahead_s: float


class FormationObservations(Record):
    count: int  # of those written so far
    values: Array[F32] = array(MAX_OBSERVATIONS)


class PilotState(Record):
    """Of the formation pilot: the policy that presses a wingman's movement keys."""

    available: bool  # its brain has one, which suits the tuning
    active: bool  # in place of the planner
    station: Vec3  # from the leader
    view_yaw: int  # where it looks when it has nothing to aim at
    jump_until: int  # it is trying to make an impulse jump
    jump_kind: int
    jump_way: Vec3
    observations: FormationObservations


class WingmanState(Record):
    following: bool  # this bot is a wingman
    leader: int
    weights: WingmanWeights
    steered: bool  # a policy places its station, at `steered_offset` from the leader
    steered_offset: Vec3
    side: int
    stance: int
    call: int
    call_point: Vec3
    call_target: int  # the enemy that the call names, or NOBODY
    task: int
    task_tick: int  # when a lesser task may replace it
    target_enemy: int  # the enemy that the task is about, or NOBODY
    target_flag: int  # the team whose flag the task is about, or NOBODY
    sight: LeaderView
    pilot: PilotState
    redeploy: int
