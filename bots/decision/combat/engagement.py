"""The engage, panic and disengage state machine, driven by energy and position."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Engagement, Intention, Role
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import FIGHT_M, enemies_near
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import dot, length, normalise
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in

_OUTPLACED_M = 6.0
_CLOSING_SPEED = 5.0
_DISENGAGE_S = 1.5


@kernel
def update_engagement(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    body: Body,
) -> None:
    combat, persona = decision.combat, profile.persona
    share = body.energy / world.tuning.frames[body.frame].energy
    if decision.role == Role.ATTACKER and decision.intention == Intention.CHASE:
        combat.engagement = Engagement.ENGAGE  # it came to end a stand-off, not to survive
        return
    if (
        combat.engagement == Engagement.PANIC
        and share < persona.engage_share
        and perception.target != NOBODY
    ):
        return
    if combat.engagement == Engagement.DISENGAGE and world.tick < combat.disengage_until:
        return
    combat.engagement = Engagement.ENGAGE
    if perception.target == NOBODY or share >= persona.engage_share:
        return
    enemy = team.enemies[perception.target]
    offset = enemy.position - body.position
    if length(offset) > FIGHT_M:
        return
    closing = dot(body.velocity - enemy.velocity, normalise(offset))
    outplaced = offset.z > _OUTPLACED_M and closing > _CLOSING_SPEED
    if share < persona.panic_share:
        combat.engagement = Engagement.PANIC
    elif outplaced or enemies_near(team, world, body.position, FIGHT_M) > 1:
        combat.engagement, combat.disengage_until = (
            Engagement.DISENGAGE,
            world.tick + ticks_in(_DISENGAGE_S),
        )
