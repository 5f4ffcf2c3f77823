"""The game's enumerations."""

from jetfall.shared.compiled.enum import KernelEnum

NOBODY = -1  # in place of a seat


class Frame(KernelEnum):
    STRIDER = 0
    RANGER = 1
    BULWARK = 2


FRAMES = len(Frame)


class Button(KernelEnum):
    """Bits of `Input.buttons`."""

    JET = 1
    JUMP = 2  # held, it is a Glide
    FIRE = 4
    THROW = 8
    SPOT = 16
    ZOOM = 32
    RESPAWN = 64  # held for `match.respawn_hold`


class Mode(KernelEnum):
    """Each has its rules in `modes/`."""

    CTF = 0
    DEATHMATCH = 1
    RABBIT = 2
    CUSTOM = 3  # no objective of its own: a plugin gives it one


class Phase(KernelEnum):
    WARM_UP = 0
    PLAYING = 1
    OVER = 2


class FlagState(KernelEnum):
    HOME = 0
    CARRIED = 1
    DROPPED = 2
    ABSENT = 3  # the mode has no such flag


class DropReason(KernelEnum):
    """Why a carrier lost the flag."""

    THROWN = 0
    KILLED = 1
    OUT_OF_AREA = 2
    LEFT = 3


class EventKind(KernelEnum):
    """Kinds of event, with the fields of `Event` that each one fills.

    The first four also name their shot, by `shot_tick`.
    """

    SHOT = 0  # actor, detail: weapon, position, vector: velocity, lag
    BEAM = 1  # actor, target or NOBODY, detail: weapon, position: start, vector: end
    BLAST = 2  # actor, target: the player struck or NOBODY, detail: weapon, position, age_ticks
    HIT = 3  # actor, target, detail: weapon or IMPACT, amount, position: where it came from
    KILL = 4  # actor, target, detail: weapon, IMPACT or RESPAWN, position
    FLAG_TAKEN = 5  # actor, target: the flag's team, detail: its FlagState before, position
    FLAG_DROPPED = 6  # actor, target: the flag's team, detail: Drop, position
    FLAG_RETURNED = 7  # actor or NOBODY, target: the flag's team, position
    FLAG_CAPTURED = 8  # actor, target: the flag's team, position
    SPOT = 9  # actor, target
    REFIT = 10  # actor, detail: frame
    SPAWN = 11  # actor, detail: frame, position
