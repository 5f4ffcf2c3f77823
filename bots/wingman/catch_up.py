"""When a wingman is so far behind that an impulse jump is worth its health."""

from jetfall.bots.aim.impulse_jump import JumpLimits, blast_distance
from jetfall.bots.perception.state import Perception
from jetfall.bots.wingman.state import Jump, PilotState, Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.state import Body, Pawn, World
from jetfall.shared.sim.tuning import Tuning

_LIGHT_LIMITS, _STRONG_LIMITS = JumpLimits(4.8, 0.08), JumpLimits(2.9, 0.08)
_LEAVING_SPEED, _CATCHING_SPEED = 16.0, 8.0
_BEHIND_M = 13.0
_BEHIND_IN_FIGHT_M = 70.0  # with an enemy in sight it needs its health
_LOST_M, _LOSING_S = 24.0, 1.5  # the gap that it predicts, and how far ahead


@kernel
def _is_left_behind(
    wingman: WingmanState, perception: Perception, world: World, body: Body
) -> bool:
    """It has its leader's physics, so no skill wins back the ground that it has lost."""
    leader = world.players[wingman.leader].pawn
    if not leader.alive or wingman.task == Task.OBEY or perception.incoming.count:
        return False
    offset = horizontal(leader.body.position - body.position)
    opening = dot(leader.body.velocity - body.velocity, normalise(offset))
    if dot(leader.body.velocity, normalise(offset)) < _LEAVING_SPEED or opening < -_CATCHING_SPEED:
        return False
    in_fight = perception.fighting or perception.target != NOBODY
    is_behind = length(offset) > (_BEHIND_IN_FIGHT_M if in_fight else _BEHIND_M)
    return is_behind and length(offset) + opening * _LOSING_S > _LOST_M


@kernel
def can_jump(pawn: Pawn, tuning: Tuning, tick: int) -> bool:
    return blast_distance(pawn, tuning, tick, _LIGHT_LIMITS) > 0.0


@kernel
def pilot_blast_distance(pilot: PilotState, pawn: Pawn, tuning: Tuning, tick: int) -> float:
    """Of the jump that the formation pilot has chosen, or 0 for none."""
    limits = _STRONG_LIMITS if pilot.jump_kind == Jump.STRONG else _LIGHT_LIMITS
    return blast_distance(pawn, tuning, tick, limits) if tick < pilot.jump_until else 0.0


@kernel
def catch_up_blast_distance(
    wingman: WingmanState, perception: Perception, world: World, pawn: Pawn
) -> float:
    if wingman.pilot.active:
        return pilot_blast_distance(wingman.pilot, pawn, world.tuning, world.tick)
    if wingman.pilot.available or not _is_left_behind(wingman, perception, world, pawn.body):
        return 0.0
    return blast_distance(pawn, world.tuning, world.tick, _LIGHT_LIMITS)
