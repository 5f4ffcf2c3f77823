"""The pilot in formation: how it steers for a moving station, and what a try is worth there."""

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

DODGE_SPREAD = 97
_STILL_SPEED = 2.0


@kernel
def slot_at(formation: Formation, tick: int) -> Slot:
    return formation.slots[min((tick - formation.first_tick) // SLOT_TICKS, SLOTS - 1)]


@kernel
def _cruise(formation: Formation, slot: Slot, body: Body, tuning: Tuning, wanted: Vec3) -> int:
    """Jet when the leader does, and otherwise only to mend a large error."""
    k = formation.k
    frame, error = tuning.frames[body.frame], length(wanted - level(body.velocity))
    along = dot(body.velocity, unit(wanted))
    if along < frame.run_speed * k[2] or along > length(wanted) + k[3]:
        return Gait.RUN
    if length(slot.velocity) < frame.run_speed and length(wanted) < frame.run_speed:
        return Gait.RUN
    if slot.jetting:
        return Gait.CARVE if error > k[4] else Gait.LIFT
    spare = body.energy > frame.energy * formation.energy_share
    return Gait.CARVE if spare and error > k[5] else Gait.GLIDE


@kernel
def steer_in_formation(
    helm: Helm, formation: Formation, manoeuvre: Manoeuvre, body: Body, tuning: Tuning, tick: int
) -> None:
    k = formation.k
    slot = slot_at(formation, tick)
    closing = limited(level(slot.position - body.position) * k[0], k[1])
    wanted = level(slot.velocity) + closing
    gait: int = Gait.CRUISE
    if tick < manoeuvre.switch_tick:
        gait = manoeuvre.first_gait
    elif tick < manoeuvre.end_tick:
        gait = manoeuvre.second_gait
    cruising = gait == Gait.CRUISE
    helm.gait = _cruise(formation, slot, body, tuning, wanted) if cruising else gait
    if cruising and tick < formation.wary_until - k[29]:
        helm.gait = Gait.LIFT
    toward = wanted - level(body.velocity) if helm.gait >= Gait.BURN else wanted
    if tick < manoeuvre.switch_tick and not cruising:
        toward = (
            veered(toward, 2 * manoeuvre.veer)
            if formation.care == 1.0
            else heading(DODGE_SPREAD * manoeuvre.veer)
        )
    helm.bearing = yaw_of(toward)
    fast_enough = length(wanted) < max(_STILL_SPEED, dot(body.velocity, unit(wanted)))
    helm.resting = cruising and helm.gait == Gait.RUN and fast_enough


@kernel
def _gap(formation: Formation, offset: Vec3) -> float:
    gap_m = length(Vec3(offset.x, offset.y, offset.z * formation.k[6]))
    return gap_m * min(1.0, gap_m / formation.k[18])


@kernel
def straying(formation: Formation, body: Body, arena: Arena, tick: int) -> float:
    """The price of one slot's time spent where the body is."""
    if not formation.active:
        return 0.0
    gap_m = _gap(formation, slot_at(formation, tick).position - body.position)
    price = formation.care * formation.k[7] * gap_m
    if formation.wary_from <= tick < formation.wary_until:
        price += formation.k[26] * max(0.0, 1.0 - clearance(arena, body.position) / formation.k[27])
    return price * (SLOT_TICKS * TICK_S)


@kernel
def station_prospects(formation: Formation, body: Body, tuning: Tuning, tick: int) -> float:
    """Energy is cheap while there is more of it than the leader has, and dear below that."""
    k = formation.k
    slot, tank = slot_at(formation, tick), tuning.frames[body.frame].energy
    offset, slip = slot.position - body.position, level(slot.velocity - body.velocity)
    spare = body.energy - tank * formation.energy_share
    worth = spare * (k[8] if spare > 0.0 else k[9])
    worth += k[21] * math.sqrt(body.energy)
    worth -= k[10] * _gap(formation, offset + slip * k[11]) + k[12] * length(slip)
    return formation.care * worth
