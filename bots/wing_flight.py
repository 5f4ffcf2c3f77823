"""The pilot in formation: how it steers for a moving station, and what a try is worth there.

The prices are in the pilot's metres of progress. They were fitted on the three escort gauntlets.
"""

import math

from jetfall.bots.codes import Gait
from jetfall.bots.mind import Helm, Manoeuvre
from jetfall.bots.ways import veered
from jetfall.bots.wing_mind import SLOT_TICKS, SLOTS, Formation, Slot
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import heading, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import dot, length, level, limited, unit

_CLOSING_PER_S = 0.86  # of the gap
_MOST_CLOSING = 29.0
_STILL_SPEED = 2.0
_SKID_SHARE = 0.66  # of its running speed; any slower, and it runs
_BRAKING_SPEED = 7.8  # above the wanted one
_STEERING_ERROR = 5.5  # m/s; less than this is not worth lift to correct
_MENDED_ERROR = 4.3  # the same, when the leader does not jet
_VEER_GAIN = 2
_DODGE_GAINS = (97, 61)  # spread a manoeuvre's veer over the whole compass, for each of its gaits
_CRUISING_RESERVE = 18.0  # of energy
_COASTING_TICKS = 12  # the end of a wary spell needs no more lift

_HEIGHT_SHARE = 0.45  # a gap in height matters less than one over the ground
_SOFT_GAP_M = 22.0  # below this, the price of a gap falls with its square
_GAP_PRICE = 7.0  # for each metre, each second
_LAST_GAP_PRICE = 3.15
_LAST_GAP_AHEAD_S = 0.47
_SLIP_PRICE = 1.33  # for each m/s against the station's velocity
_SPARE_ENERGY_WORTH = 0.42
_OWED_ENERGY_PRICE = 1.26
_TANK_WORTH = 5.1
_DODGING_RESERVE = 27.0  # an empty tank cannot dodge
_RESERVE_PRICE = 4.0  # for each unit short of that, each second
_LOW_PRICE = 2500.0  # for each second on the ground when a shot is expected
_SAFE_HEIGHT_M = 11.0


@kernel
def slot_at(formation: Formation, tick: int) -> Slot:
    return formation.slots[min((tick - formation.first_tick) // SLOT_TICKS, SLOTS - 1)]


@kernel
def _cruise(formation: Formation, body: Body, tuning: Tuning, wanted: Vec3, tick: int) -> int:
    """Jet when the leader does, and otherwise only with energy that the leader lacks."""
    slot, frame = slot_at(formation, tick), tuning.frames[body.frame]
    along, error = dot(body.velocity, unit(wanted)), length(wanted - level(body.velocity))
    if tick < formation.wary_until - _COASTING_TICKS:
        return Gait.LIFT
    if along < frame.run_speed * _SKID_SHARE or along > length(wanted) + _BRAKING_SPEED:
        return Gait.RUN
    if length(slot.velocity) < frame.run_speed and length(wanted) < frame.run_speed:
        return Gait.RUN
    if slot.jetting and body.energy > _CRUISING_RESERVE:
        return Gait.CARVE if error > _STEERING_ERROR else Gait.LIFT
    has_spare = body.energy > frame.energy * formation.energy_share
    return Gait.CARVE if has_spare and error > _MENDED_ERROR else Gait.GLIDE


@kernel
def steer_in_formation(
    helm: Helm, formation: Formation, manoeuvre: Manoeuvre, body: Body, tuning: Tuning, tick: int
) -> None:
    slot = slot_at(formation, tick)
    closing = limited(level(slot.position - body.position) * _CLOSING_PER_S, _MOST_CLOSING)
    wanted = level(slot.velocity) + closing
    gait: int = Gait.CRUISE
    if tick < manoeuvre.switch_tick:
        gait = manoeuvre.first_gait
    elif tick < manoeuvre.end_tick:
        gait = manoeuvre.second_gait
    cruising = gait == Gait.CRUISE
    helm.gait = _cruise(formation, body, tuning, wanted, tick) if cruising else gait
    toward = wanted - level(body.velocity) if helm.gait >= Gait.BURN else wanted
    if tick < manoeuvre.switch_tick and not cruising:
        toward = veered(toward, _VEER_GAIN * manoeuvre.veer)
        if formation.care < 1.0 or formation.wary_until:
            toward = heading(_DODGE_GAINS[0] * manoeuvre.veer)
    elif not cruising and helm.gait >= Gait.BURN and formation.wary_until:
        toward = heading(_DODGE_GAINS[1] * manoeuvre.veer)
    helm.bearing = yaw_of(toward)
    fast_enough = length(wanted) < max(_STILL_SPEED, dot(body.velocity, unit(wanted)))
    helm.resting = cruising and helm.gait == Gait.RUN and fast_enough


@kernel
def _gap(offset: Vec3) -> float:
    gap_m = length(Vec3(offset.x, offset.y, offset.z * _HEIGHT_SHARE))
    return gap_m * min(1.0, gap_m / _SOFT_GAP_M)


@kernel
def straying(formation: Formation, body: Body, arena: Arena, tick: int) -> float:
    """The price of one slot's time spent where the body is."""
    if not formation.active:
        return 0.0
    price = formation.care * _GAP_PRICE * _gap(slot_at(formation, tick).position - body.position)
    if formation.calm:
        price += _RESERVE_PRICE * max(0.0, _DODGING_RESERVE - body.energy)
    if formation.wary_from <= tick < formation.wary_until:
        price += _LOW_PRICE * max(0.0, 1.0 - clearance(arena, body.position) / _SAFE_HEIGHT_M)
    return price * (SLOT_TICKS * TICK_S)


@kernel
def station_prospects(formation: Formation, body: Body, tuning: Tuning, tick: int) -> float:
    """Energy is cheap while there is more of it than the leader has, and dear below that."""
    slot, tank = slot_at(formation, tick), tuning.frames[body.frame].energy
    offset, slip = slot.position - body.position, level(slot.velocity - body.velocity)
    spare = body.energy - tank * formation.energy_share
    worth = spare * (_SPARE_ENERGY_WORTH if spare > 0.0 else _OWED_ENERGY_PRICE)
    worth += _TANK_WORTH * math.sqrt(body.energy)
    worth -= _LAST_GAP_PRICE * _gap(offset + slip * _LAST_GAP_AHEAD_S) + _SLIP_PRICE * length(slip)
    return formation.care * worth
