"""What an agent observes, what it may do, and the state between the two."""

from enum import auto

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.weapons.definitions import Weapon

SENSE_LIMIT = 4.0  # every observation is held within this of zero

# The units of observations.
SPEED_UNIT = 30.0
NEAR_M = 20.0
FAR_M = 150.0


class Sense(KernelEnum):
    """Indexes of an observation. AHEAD and LEFT are along and across the agent's `Facing`.

    Each is scaled to about 1, and is 0 where there is nothing to observe. docs/environment.md
    gives the units.
    """

    ALIVE = 0
    VELOCITY_AHEAD = auto()
    VELOCITY_LEFT = auto()
    VELOCITY_UP = auto()
    SPEED = auto()
    GROUNDED = auto()
    JETTING = auto()
    JUMP_HELD = auto()
    AIR_TIME = auto()
    ENERGY = auto()
    HEALTH = auto()
    RANGER = auto()
    BULWARK = auto()
    CARRYING = auto()

    GOAL_DISTANCE = auto()
    GOAL_UP = auto()
    WAYPOINT_AHEAD = auto()
    WAYPOINT_LEFT = auto()
    WAYPOINT_UP = auto()
    WAYPOINT_DISTANCE = auto()
    WAYPOINT_NEARNESS = auto()
    WAYPOINT_TO_TOUCH = auto()
    WAYPOINT_ALOFT = auto()
    ARRIVAL_SOON = auto()
    ARRIVAL_LEFT = auto()
    ARRIVAL_UP = auto()
    ONWARD_AHEAD = auto()
    ONWARD_LEFT = auto()
    ONWARD_UP = auto()
    ONWARD_DISTANCE = auto()
    ONWARD_TO_TOUCH = auto()

    HEIGHT = auto()
    NEAR_GROUND = auto()
    SLOPE_ALONG = auto()
    SLOPE_ACROSS = auto()
    COURSE_SLOPE_1 = auto()
    COURSE_SLOPE_2 = auto()
    COURSE_SLOPE_3 = auto()
    COURSE_SLOPE_4 = auto()
    COURSE_SLOPE_5 = auto()
    COURSE_SLOPE_6 = auto()
    COURSE_SLOPE_7 = auto()
    COURSE_SLOPE_8 = auto()
    LEFT_RISE_1 = auto()
    RIGHT_RISE_1 = auto()
    LEFT_RISE_2 = auto()
    RIGHT_RISE_2 = auto()
    AHEAD_RISE_1 = auto()
    AHEAD_RISE_2 = auto()
    AHEAD_RISE_3 = auto()
    AHEAD_RISE_4 = auto()
    LANDING_TIME = auto()
    LANDING_SLOPE_ALONG = auto()
    LANDING_SLOPE_ACROSS = auto()
    LANDING_IMPACT = auto()

    WALL_NEARNESS = auto()
    WALL_AWAY_AHEAD = auto()
    WALL_AWAY_LEFT = auto()
    OBSTACLE_NEARNESS = auto()
    OBSTACLE_NORMAL_AHEAD = auto()
    OBSTACLE_NORMAL_LEFT = auto()
    OBSTACLE_NORMAL_UP = auto()
    OBSTACLE_TOP = auto()
    FLOOR_HEIGHT = auto()

    ENEMY = auto()
    ENEMY_AHEAD = auto()
    ENEMY_LEFT = auto()
    ENEMY_UP = auto()
    ENEMY_NEARNESS = auto()
    ENEMY_RELOAD = auto()
    SHOT = auto()
    SHOT_AHEAD = auto()
    SHOT_LEFT = auto()
    SHOT_UP = auto()
    SHOT_TIME = auto()
    SHOT_DANGER = auto()

    TARGET = auto()
    TARGET_AHEAD = auto()
    TARGET_LEFT = auto()
    TARGET_UP = auto()
    TARGET_DISTANCE = auto()
    TARGET_VELOCITY_AHEAD = auto()
    TARGET_VELOCITY_LEFT = auto()
    TARGET_VELOCITY_UP = auto()
    TARGET_HEIGHT = auto()
    TARGET_GROUNDED = auto()
    TARGET_FRAME = auto()
    SWITCHING = auto()
    SPIN = auto()
    PITCH = auto()

    LEADER = auto()
    LEADER_AHEAD = auto()
    LEADER_LEFT = auto()
    LEADER_UP = auto()
    LEADER_VELOCITY_AHEAD = auto()
    LEADER_VELOCITY_LEFT = auto()
    LEADER_VELOCITY_UP = auto()
    LEADER_JETTING = auto()
    TEAMMATE = auto()
    TEAMMATE_AHEAD = auto()
    TEAMMATE_LEFT = auto()
    TEAMMATE_UP = auto()
    OWN_FLAG_AWAY = auto()
    OWN_FLAG_AHEAD = auto()
    OWN_FLAG_LEFT = auto()
    OWN_FLAG_UP = auto()
    ENEMY_FLAG_AWAY = auto()
    ENEMY_FLAG_AHEAD = auto()
    ENEMY_FLAG_LEFT = auto()
    ENEMY_FLAG_UP = auto()


# These three follow for each weapon, so a new weapon moves no other observation.
WEAPON_SENSES = ("held", "reload", "ammo")
FIRST_WEAPON_SENSE = len(Sense)
SENSE_NAMES = (
    *(sense.name.lower() for sense in Sense),
    *(f"{weapon.name.lower()}_{what}" for weapon in Weapon for what in WEAPON_SENSES),
)
SENSES = len(SENSE_NAMES)


class Senses(Record):
    values: Array[F32] = array(SENSES)


class Facing(KernelEnum):
    """What "ahead" means in an agent's observations and keys, and who turns its view."""

    VIEW = 0  # the agent turns its own view
    ROUTE = 1  # toward the next waypoint; the script turns the view, and aims
    ENEMY = 2  # the same, but toward its target or the nearest known enemy, if there is one


class Head(KernelEnum):
    """The parts of a discrete action. Only an agent that turns its own view has the last four."""

    FORWARD = 0
    RIGHT = 1
    JUMP = 2
    JET = 3
    FIRE = 4
    WEAPON = 5
    TURN = 6
    TILT = 7
    THROW = 8
    SPOT = 9


NO_WEAPON = 0  # in place of 1 + a weapon: keep the one in hand, or let the script choose
TURN_DEGREES = (-45.0, -15.0, -5.0, -1.5, -0.5, 0.0, 0.5, 1.5, 5.0, 15.0, 45.0)
_SWITCH = ("off", "on")
_TURNS = tuple(f"{degrees:+g}" for degrees in TURN_DEGREES)
CHOICES = {
    Head.FORWARD: ("back", "none", "forward"),
    Head.RIGHT: ("left", "none", "right"),
    Head.JUMP: _SWITCH,
    Head.JET: _SWITCH,
    Head.FIRE: _SWITCH,
    Head.WEAPON: ("none", *(weapon.name.lower() for weapon in Weapon)),
    Head.TURN: _TURNS,
    Head.TILT: _TURNS,
    Head.THROW: _SWITCH,
    Head.SPOT: _SWITCH,
}
HEAD_SIZES = tuple(len(CHOICES[head]) for head in Head)
MOVEMENT_HEADS = int(Head.FIRE)
AIMED_HEADS = int(Head.TURN)


class AgentAction(Record):
    """It is held until the next one. All zeros presses nothing."""

    forward: int  # -1, 0 or 1
    right: int
    jump: bool  # held, it is a Glide
    jet: bool
    fire: bool
    weapon: int  # 1 + a weapon, or NO_WEAPON
    turn_degrees: float  # still to turn, to the left
    tilt_degrees: float  # and upward
    throw: bool
    spot: bool


class AgentState(Record):
    facing: int
    action: AgentAction
    ahead_yaw: int  # as of the last observation; the movement keys are relative to it
    view_yaw: int  # where an agent that turns its own view believes that it looks
    view_pitch: int
    routed_from: Vec3  # where it was when its path was last found
    routed_to: Vec3
    routed_tick: int
