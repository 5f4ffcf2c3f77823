"""A scene and its score in the form that kernels read."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3

MAX_ACTORS = 16
MAX_ROUTE_POINTS = 16
MAX_DURATION_S = 240.0
GAP_BINS = 1024
GAP_BIN_M = 0.25
SUBJECT = 0  # the seat of the wingman under test
LEADER = 1
FIRST_ENEMY = 2
NEVER = 1 << 40  # in place of a tick


class Behaviour(KernelEnum):
    STILL = 0  # does nothing, but for one shot if it is given a time
    SENTRY = 1  # fights from where it stands
    ROUTE = 2  # skis its route as fast as it can, and holds its fire
    BOT = 3  # plays as any bot would


class Anchor(KernelEnum):
    """What a place is measured from. The stands face each other; a player faces its motion."""

    HOME = 0
    AWAY = 1
    LEADER = 2
    WINGMAN = 3
    STATION = 4
    MIDDLE = 5  # halfway between the stands
    ENEMY = 6  # the first


class ScriptPlace(Record):
    anchor: int
    bearing: int  # an angle by which "ahead" is turned to the left
    offset: Vec3  # ahead, to the left, and above the floor
    scatter_m: float


class Actor(Record):
    team: int
    behaviour: int
    place: ScriptPlace
    facing: int  # an angle to the left of ahead
    speed: float
    health_share: float
    energy_share: float
    only_weapon: int  # or -1 for a full loadout
    enter_tick: int
    leave_tick: int
    shot_tick: int
    route_count: int
    route: Array[ScriptPlace] = array(MAX_ROUTE_POINTS)


class Script(Record):
    ticks: int
    shift_m: float  # each run moves the whole scene by up to this much
    bearing: int  # the same as a place's, for all that are measured from the map
    actor_count: int
    actors: Array[Actor] = array(MAX_ACTORS)
    flag_tick: int  # when the wingman's own is dropped at `flag_place`, or NEVER
    flag_place: ScriptPlace
    call: int
    call_tick: int
    call_place: ScriptPlace


class GauntletStats(Record):
    """What a run has come to so far."""

    legs: Array[int] = array(MAX_ACTORS)  # how far each actor is along its route
    attackers: int  # one bit for each enemy who has hurt the leader or been a threat to it
    events_read: int
    ticks: int  # in which the leader lived
    station_ticks: int
    leash_ticks: int
    leader_metres: float
    gaps: Array[int] = array(GAP_BINS)  # ticks at each distance from the leader
    damage_taken: float
    attacker_damage: float
    leader_damage: float
    enemy_gap_m: float  # to the nearest living enemy, when there last was one
