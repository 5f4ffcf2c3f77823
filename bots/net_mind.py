"""A net's shape, what it senses and decides, and what a bot keeps of its last decision."""

from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.record import F32, Array, Record, array

MAX_NETS = 8  # in one match
NO_NET = 0  # in place of a net's number, which counts from 1
HIDDEN = 64
SENSE_LIMIT = 4.0  # every sense and head is held within this of zero


class Sense(Code):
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


class Head(Code):
    """The first six replace a choice of the script. The rest trim one, and leave it be at 0."""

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


SENSES = len(Sense)
HEADS = len(Head)
CLONED_HEADS = int(Head.LEAD)
LAYERS = (SENSES, HIDDEN, HIDDEN, HEADS)


class Layer(Record):
    """One row for each input. Every layer has room for the widest, so one loop serves all."""

    weights: Array[F32] = array(HIDDEN * HIDDEN)
    biases: Array[F32] = array(HIDDEN)


class Net(Record):
    layers: Array[Layer] = array(len(LAYERS) - 1)


class Signals(Record):
    values: Array[F32] = array(HIDDEN)


class Advice(Record):
    wing_net: int  # that it uses while it follows a leader
    solo_net: int  # and otherwise
    studied: bool  # its senses are filled in even with no net, for a recording
    active: bool  # a net made the last decision
    senses: Signals
    heads: Signals
    taught: Signals  # what the script would have chosen, by head
