"""The bots' enumerations."""

from jetfall.shared.compiled.enum import KernelEnum


class Controller(KernelEnum):
    """What turns a bot's knowledge into its input."""

    SCRIPTED = 0
    IDLE = 1  # presses nothing, which shows that a test can be failed
    EXTERNAL = 2  # the caller of `think_all` writes its input
    AGENT = 3  # that caller sets its action, which is carried out within a bot's limits


class Role(KernelEnum):
    """Assigned at each spawn."""

    ATTACKER = 0
    DEFENDER = 1
    CHASER = 2
    WINGMAN = 3
    FIGHTER = 4  # in a mode that has no roles
    SWEEPER = 5  # in a large team: meets the enemy's waves where they gather


class WaveStage(KernelEnum):
    """An attacker's progress toward the enemy's stand."""

    COMING = 0
    WAITING = 1  # at the rally
    LAUNCHED = 2


class Intention(KernelEnum):
    """What the coordinator wants of a bot now."""

    RESPAWN = 0
    RALLY = 1
    GRAB = 2  # a raider, or the runner of a wave
    BREAK = 3  # shell the defence
    ESCORT = 4
    CARRY = 5
    HOLD = 6  # keep the enemy's flag alive until ours is home
    FETCH = 7  # the enemy's flag, from the ground
    GUARD = 8
    CHASE = 9
    RETURN = 10  # our flag, from the ground
    REFIT = 11
    OBEY = 12  # a goal given from outside
    DUEL = 13  # fight whoever there is, and never mind the flags
    WING = 14  # keep station on a leader, or get back to it
    HUNT = 15  # find an enemy and fight it
    FLEE = 16  # as the rabbit
    CONTEST = 17  # get into a zone given from outside, and fight from there


class Engagement(KernelEnum):
    """A fighter's energy state."""

    ENGAGE = 0
    PANIC = 1  # nearly dry: no jets and no fire until the tank recovers
    DISENGAGE = 2  # outplaced or outnumbered: leave downhill


class Manoeuvre(KernelEnum):
    """What a fighter does for the next second or few."""

    STRAFE = 0
    RUN_DOWN = 1  # close in, until back in range
    TAIL = 2
    EXTEND = 3  # get away without firing, and come back later
    KICKSTOP = 4  # brake and sidestep, so that a chaser overshoots


class Primitive(KernelEnum):
    """A way of working the keys. The planner chooses among sequences of them."""

    CRUISE = 0  # whichever of the others suits the moment
    RUN = 1
    GLIDE = 2
    HOP = 3
    BURN = 4  # jump, and jet toward the waypoint
    LIFT = 5  # jump, and jet straight up
    CARVE = 6  # Glide, and jet toward the waypoint


PRIMITIVES = len(Primitive)
MANOEUVRES = len(Manoeuvre)
