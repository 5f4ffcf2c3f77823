"""When a wingman is so far behind that an impulse jump is worth its health."""

from jetfall.bots.aim.impulse_jump import JumpLimits
from jetfall.bots.perception.state import Perception
from jetfall.bots.wingman.state import Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.state import Body, World

CATCH_UP_LIMITS = JumpLimits(4.8, 0.08)
_LEAVING_SPEED, _CATCHING_SPEED = 16.0, 8.0
_BEHIND_M, _BEHIND_IN_FIGHT_M = 13.0, 32.0
# It keeps its round for a target this near ahead, unless its leader is this far off.
_ATTACKING_M, _GIVING_UP_M = 130.0, 70.0
_LOST_M, _LOSING_S = 24.0, 1.5  # the gap that it predicts, and how far ahead


@kernel
def is_left_behind(wingman: WingmanState, perception: Perception, world: World, body: Body) -> bool:
    """It has its leader's physics, so no skill wins back the ground that it has lost."""
    leader = world.players[wingman.leader].pawn
    if not leader.alive or wingman.task == Task.OBEY or perception.incoming.count:
        return False
    offset = horizontal(leader.body.position - body.position)
    opening = dot(leader.body.velocity - body.velocity, normalise(offset))
    if dot(leader.body.velocity, normalise(offset)) < _LEAVING_SPEED or opening < -_CATCHING_SPEED:
        return False
    to_target = perception.perceived.position - body.position
    is_attacking = perception.target != NOBODY and dot(to_target, body.velocity) > 0.0
    if is_attacking and length(to_target) < _ATTACKING_M and length(offset) < _GIVING_UP_M:
        return False
    is_behind = length(offset) > (_BEHIND_IN_FIGHT_M if perception.fighting else _BEHIND_M)
    return is_behind and length(offset) + opening * _LOSING_S > _LOST_M
