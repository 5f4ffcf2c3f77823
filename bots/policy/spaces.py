"""The policy's observations, outputs and layer sizes, and each bot's policy state."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import F32, Array, Record, array

MAX_POLICIES = 8  # in one match
NO_POLICY = 0  # in place of a policy's number, which counts from 1
HIDDEN = 64
OBSERVATION_LIMIT = 4.0  # every observation and output is held within this of zero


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
CLONED_OUTPUTS = int(Output.LEAD)
LAYERS = (OBSERVATIONS, HIDDEN, HIDDEN, OUTPUTS)


class Layer(Record):
    """One row for each input. Every layer has room for the widest, so one loop serves all."""

    weights: Array[F32] = array(HIDDEN * HIDDEN)
    biases: Array[F32] = array(HIDDEN)


class Policy(Record):
    layers: Array[Layer] = array(len(LAYERS) - 1)


class Activations(Record):
    values: Array[F32] = array(HIDDEN)


class PolicyState(Record):
    wingman_policy: int  # that it uses while it follows a leader
    solo_policy: int  # and otherwise
    is_recorded: bool  # its observations are filled in even with no policy, for a recording
    active: bool  # a policy made the last decision
    observations: Activations
    outputs: Activations
    labels: Activations  # what the script would have chosen, by output
