"""A policy's record, each bot's policy state, and the observations and outputs of an adjuster."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import F32, Array, Record, array

MAX_POLICIES = 10  # in one match
NO_POLICY = 0  # in place of a policy's number, which counts from 1
LAYERS = 3
MAX_INPUTS, MAX_HIDDEN, MAX_OUTPUTS = 160, 128, 64
BLOCK = 64  # units that are summed together
OBSERVATION_LIMIT = 4.0  # an adjuster's observations and outputs are held within this of zero


class PolicyKind(KernelEnum):
    ADJUSTER = 0  # changes the script's parameters and choices, and presses no key
    PILOT = 1  # presses the movement keys, on the way to the script's goals
    DUELLIST = 2  # in a fight, also chooses the weapon and when to fire
    FORMATION = 3  # presses a wingman's movement keys, behind a moving leader


class Observation(KernelEnum):
    """Each is scaled to about 1. "Out" is to the wingman's own side of its leader."""

    SPEED = 0
    CLIMB = 1
    HEIGHT = 2
    ENERGY = 3
    HEALTH = 4
    SHOTS_COMING = 5
    IMPULSE_HELD = 6
    CANNON_HELD = 7
    GRENADE_HELD = 8
    IMPULSE_RELOAD = 9
    CANNON_RELOAD = 10
    GRENADE_RELOAD = 11
    IMPULSE_AMMO = 12
    CANNON_AMMO = 13
    GRENADE_AMMO = 14
    TARGET = 15
    TARGET_RANGE = 16
    TARGET_NEARNESS = 17
    TARGET_RISE = 18
    TARGET_HEIGHT = 19
    TARGET_CLIMB = 20
    TARGET_CLOSING = 21
    TARGET_CROSSING = 22
    TARGET_RELOAD = 23
    LEADER = 24
    LEADER_AHEAD = 25
    LEADER_OUT = 26
    LEADER_RISE = 27
    LEADER_SPEED = 28
    LEADER_SLIP_AHEAD = 29
    LEADER_SLIP_OUT = 30
    THREAT = 31
    THREAT_AHEAD = 32
    THREAT_OUT = 33
    ORDERED_AHEAD = 34
    ORDERED_OUT = 35
    STATION_WEIGHT = 36
    LEASH_WEIGHT = 37
    GREED_WEIGHT = 38
    THREAT_WEIGHT = 39
    AHEAD_WEIGHT = 40
    AGGRESSION = 41
    WARINESS = 42
    MOBILITY = 43


class Output(KernelEnum):
    """The first six replace a choice of the script. The rest adjust one, or at 0 do nothing."""

    STATION_AHEAD = 0
    STATION_OUT = 1
    IMPULSE = 2  # the highest of these three is the weapon
    CANNON = 3
    GRENADE = 4
    FIRE = 5  # above 0
    LEAD = 6  # of the target's level motion
    LOFT = 7  # of its rise or fall
    RANGE = 8  # that it fights at
    CAUTION = 9
    THRIFT = 10
    ALTITUDE = 11
    HASTE = 12
    NERVE = 13


OBSERVATIONS = len(Observation)
OUTPUTS = len(Output)
ADJUSTER_WIDTHS = (OBSERVATIONS, 64, 64, OUTPUTS)


class Policy(Record):
    """An MLP with ReLU units. Each layer is a row of biases and then a row for each input."""

    kind: int
    widths: Array[int] = array(LAYERS + 1)
    inputs: Array[int] = array(MAX_INPUTS)  # which of its kind's observations it reads
    weights: Array[F32] = array(
        (1 + MAX_INPUTS) * MAX_HIDDEN + (1 + MAX_HIDDEN) * (MAX_HIDDEN + MAX_OUTPUTS)
    )


class Activations(Record):
    values: Array[F32] = array(MAX_INPUTS)


class PolicyState(Record):
    wingman_policy: int  # that it uses while it follows a leader
    solo_policy: int  # and otherwise
    pilot_policy: int  # that moves it in place of the planner
    active: bool  # an adjuster made the last decision
    observations: Activations
    outputs: Activations
