"""The engage, panic and disengage state machine, driven by energy and position."""

from jetfall.bots.enums import Engagement
from jetfall.bots.perception.targets import enemies_near
from jetfall.bots.state import Bot, TeamState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import dot, length, unit

FIGHT_M = 70.0
_OUTPLACED_M = 6.0
_CLOSING_SPEED = 5.0
_DISENGAGE_S = 1.5


@kernel
def update_engagement(bot: Bot, team: TeamState, world: World, body: Body) -> None:
    aim_state, persona = bot.aim_state, bot.persona
    share = body.energy / world.tuning.frames[body.frame].energy
    if (
        aim_state.engagement == Engagement.PANIC
        and share < persona.engage_share
        and aim_state.target != NOBODY
    ):
        return
    if aim_state.engagement == Engagement.DISENGAGE and world.tick < aim_state.disengage_until:
        return
    aim_state.engagement = Engagement.ENGAGE
    if aim_state.target == NOBODY or share >= persona.engage_share:
        return
    enemy = team.enemies[aim_state.target]
    offset = enemy.position - body.position
    if length(offset) > FIGHT_M:
        return
    closing = dot(body.velocity - enemy.velocity, unit(offset))
    outplaced = offset.z > _OUTPLACED_M and closing > _CLOSING_SPEED
    if share < persona.panic_share:
        aim_state.engagement = Engagement.PANIC
    elif outplaced or enemies_near(team, world, body.position, FIGHT_M) > 1:
        aim_state.engagement, aim_state.disengage_until = (
            Engagement.DISENGAGE,
            world.tick + ticks_in(_DISENGAGE_S),
        )
