"""What the measuring kernels count: for all clients together, and for each one alone."""

from jetfall.netbench.metrics.histogram import Histogram
from jetfall.netbench.metrics.picture_age import OwnScreens
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.weapons.definitions import WEAPONS

DELAY_RING = 1024
NO_INPUT_S = 1e9  # in place of a delay, when a repeated input ran


class Ratio(Record):
    of: int
    yes: int


class Disagreement(KernelEnum):
    """Why a hit on the shooter's screen was none on the server."""

    NEVER_LAUNCHED = 0
    SHOOTER_DEAD = 1  # and so never launched
    STRUCK_ANOTHER = 2
    COVER = 3  # between the burst and the target, on the screen too
    MISSED = 4


class WeaponTotals(Record):
    agreed: Ratio
    dead_targets: int  # left out of `agreed`
    disagreements: Array[int] = array(len(Disagreement))
    phantom: Ratio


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

    weapons: Array[WeaponTotals] = array(WEAPONS)
    fast_hits: Ratio
    far_hits: Ratio
    fastest_target: float
    phantom_undrawn: int
    dodged: Ratio
    dodged_undrawn: int

    own_screens: OwnScreens
    picture_age_ms: Histogram
    jump_m: Histogram
    jumps: int
    watched_s: float  # summed over the players that each client drew
    frozen_frames: Ratio

    near_error_m: Histogram
    far_error_mrad: Histogram
    pop_ins: int
    culled: Ratio
    culled_long: Ratio
    input_delay_ms: Histogram


class ClientSampler(Record):
    first_tick: int  # of the client's present match
    entered_tick: int  # of its first snapshot
    frames: int
    sampled_at: float
    next_tick: int  # that the client will predict
    events_seen: int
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
