"""What the measuring kernels count: for all clients together, and for each one alone."""

from jetfall.netbench.metrics.histogram import Histogram
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.weapons.definitions import WEAPONS

DELAY_RING = 1024
MAX_CLAIMS = 8
NO_INPUT_S = 1e9  # in place of a delay, when a repeated input ran


class Ratio(Record):
    of: int
    yes: int


class Totals(Record):
    client_s: float
    rubberbands: int
    knockbacks: int
    correction_m: Histogram

    ticks: int
    turning_ticks: int
    key_changes: int
    speed: Histogram
    gliding: Ratio
    jetting: Ratio
    impulse_jumps: int
    shots: Array[int] = array(WEAPONS)

    hits: Ratio
    shock_hits: Ratio
    fast_hits: Ratio
    far_hits: Ratio
    hits_never_fired: int  # the server fired no hitscan shot at all: the shooter was dead, say
    hits_on_another: int  # the server's hitscan shot met somebody else first
    fastest_target: float

    near_error_m: Histogram
    far_error_mrad: Histogram
    pop_ins: int
    culled: Ratio
    culled_long: Ratio
    input_delay_ms: Histogram


class HitClaim(Record):
    """A hitscan shot that hit on the shooter's screen, and waits for the server's result."""

    tick: int
    weapon: int
    target: int
    life: int
    speed: float
    distance_m: float


class ClientSampler(Record):
    first_tick: int  # of the client's present match
    entered_tick: int  # of its first snapshot
    frames: int
    sampled_at: float
    next_tick: int  # that the client will predict
    events_seen: int
    claim_count: int
    claims: Array[HitClaim] = array(MAX_CLAIMS)
    in_sight_tick: Array[int] = array(MAX_PLAYERS)
    missing_frame: Array[int] = array(MAX_PLAYERS)  # when last in sight and not drawn
    judged_tick: int
    sent_at: Array[float] = array(DELAY_RING)  # each by its tick
    due_at: Array[float] = array(DELAY_RING)
    delay_s: Array[float] = array(DELAY_RING)


@kernel
def count(share: Ratio, yes: bool) -> None:
    share.of += 1
    share.yes += yes
