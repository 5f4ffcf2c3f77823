"""One client's recent shots, and those fired at it: what its screen and the server made of each."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.record import U8, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import NOBODY

MAX_LOGGED_SHOTS = 512  # the fastest legal weapon needs half of this
REFUSED_RING = 256


class HitClaim(Record):
    """The enemy that a shot hit on the shooter's screen."""

    is_open: bool  # not yet compared with the server's result
    target: int
    life: int
    tick: int  # the shooter's own
    speed: float
    distance_m: float
    is_covered: bool  # from the burst


class LoggedShot(Record):
    owner: int
    shot_tick: int
    weapon: int
    active_tick: int  # when either side last had news of it

    was_drawn: bool
    view_lag_ticks: float  # as it was fired
    is_flying: bool
    is_in_frame: bool
    is_in_cover: bool  # it was last drawn past the surface that stops it
    has_ended: bool  # at a body or in a burst, though it may be drawn flying on
    own_tick: float  # at which it had this position
    position: Vec3
    velocity: Vec3
    claim: HitClaim
    passed_near: Array[U8] = array(MAX_PLAYERS)

    was_launched: bool
    launch_tick: int
    struck: int  # by a direct hit on the server, or NOBODY
    harmed: Array[U8] = array(MAX_PLAYERS)


class RefusedHit(Record):
    shot_tick: int
    hit_tick: int
    weapon: int
    view_lag_ticks: float
    disagreement: int


class ShotLog(Record):
    first_tick: int  # any earlier shot from this seat was somebody else's
    scene_events_seen: int
    server_events_seen: int
    count: int
    shots: Array[LoggedShot] = array(MAX_LOGGED_SHOTS)
    refused_count: int  # of all there ever were
    refused: Array[RefusedHit] = array(REFUSED_RING)


@kernel
def logged_shot(log: ShotLog, owner: int, shot_tick: int, weapon: int) -> LoggedShot:
    """Finds it, or adds it. In a full log it takes the last place."""
    for index in range(log.count - 1, -1, -1):
        shot = log.shots[index]
        if shot.shot_tick == shot_tick and shot.owner == owner and shot.weapon == weapon:
            return shot
    log.count = min(log.count + 1, MAX_LOGGED_SHOTS)
    shot = log.shots[log.count - 1]
    clear(shot)
    shot.owner, shot.shot_tick, shot.weapon = owner, shot_tick, weapon
    shot.active_tick, shot.struck = shot_tick, NOBODY
    return shot
