"""The perceive stage's records."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.enums import NOBODY

MAX_IMPACTS = 32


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


class TeamMemory(Record):
    """What any player of a team has seen."""

    enemies: Array[KnownEnemy] = array(MAX_PLAYERS)
    incoming: IncomingShots  # a ring, whose count is of all there ever were


class Perception(Record):
    target: int  # a seat in sight, or NOBODY
    acquired_tick: int  # when that became its target
    perceived: KnownEnemy  # the target as it seems, which trails any change by the reaction time
    health: float  # as of the last tick
    alert_until: int  # it was hurt, and looks all round
    incoming: IncomingShots  # those near its line that it has had time to notice
    fighting: bool  # an enemy is near
    has_threat: bool
    threat: KnownEnemy  # the enemy best placed to shoot at it


class Perceptions(Record):
    seats: Array[Perception] = array(MAX_PLAYERS)
    teams: Array[TeamMemory] = array(TEAMS)


@kernel
def reset_perception(perception: Perception) -> None:
    clear(perception.incoming)
    perception.target, perception.fighting, perception.has_threat = NOBODY, False, False
