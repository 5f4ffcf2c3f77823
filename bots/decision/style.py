"""Chooses how a bot moves to its goal: whether it may jet, and what energy is worth."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Engagement, Intention, Role
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.perception.state import Perception
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import Body

_RUN_IN_M = 220.0
_LANDING_M = 140.0
_LANDING_ENERGY_SCALE = 0.4  # energy is of no more use once it is there


@kernel
def is_landing(goal: MoveGoal, body: Body) -> bool:
    """A carrier in sight of home, who must hit the stand at the first pass."""
    return goal.direct and length(goal.position - body.position) < _LANDING_M


@kernel
def choose_style(decision: Decision, profile: Profile, perception: Perception, body: Body) -> None:
    style, intention = decision.style, decision.intention
    style.in_combat, style.rollouts = decision.combat.active, 0
    grabs = intention == Intention.GRAB and decision.role == Role.ATTACKER
    is_near = length(decision.goal.position - body.position) < _RUN_IN_M
    style.runs_flag = intention == Intention.CARRY or (grabs and is_near)
    is_outbound = grabs or intention == Intention.RALLY
    style.in_transit = style.runs_flag or (is_outbound and not perception.fighting)
    # Hopping to an enemy's reload costs the speed that is a traveller's better defence.
    style.expects_shot = perception.has_threat and profile.skill.dodges and style.in_combat
    duelling = (
        intention == Intention.GUARD or intention == Intention.BREAK or intention == Intention.HUNT
    )
    style.may_jet = not (duelling and decision.combat.engagement == Engagement.PANIC)
    travels = intention == Intention.RALLY or intention == Intention.CARRY
    waits = intention == Intention.GUARD and not style.in_combat  # with a full tank, for a chase
    style.energy_scale = profile.persona.travel_energy_scale if travels or waits else 1.0
    if is_landing(decision.goal, body):
        style.energy_scale = _LANDING_ENERGY_SCALE
