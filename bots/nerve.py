"""When a bot fights, and when it gets out: by its energy and by the geometry."""

from jetfall.bots.codes import Nerve
from jetfall.bots.mind import Bot, Team
from jetfall.bots.senses import enemies_near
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
def judge_nerve(bot: Bot, team: Team, world: World, body: Body) -> None:
    gunner, persona = bot.gunner, bot.persona
    share = body.energy / world.tuning.frames[body.frame].energy
    if gunner.nerve == Nerve.PANIC and share < persona.engage_share and gunner.target != NOBODY:
        return
    if gunner.nerve == Nerve.DISENGAGE and world.tick < gunner.nerve_tick:
        return
    gunner.nerve = Nerve.ENGAGE
    if gunner.target == NOBODY or share >= persona.engage_share:
        return
    enemy = team.contacts[gunner.target]
    offset = enemy.position - body.position
    if length(offset) > FIGHT_M:
        return
    closing = dot(body.velocity - enemy.velocity, unit(offset))
    outplaced = offset.z > _OUTPLACED_M and closing > _CLOSING_SPEED
    if share < persona.panic_share:
        gunner.nerve = Nerve.PANIC
    elif outplaced or enemies_near(team, world, body.position, FIGHT_M) > 1:
        gunner.nerve, gunner.nerve_tick = Nerve.DISENGAGE, world.tick + ticks_in(_DISENGAGE_S)
