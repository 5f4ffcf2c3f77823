"""Chooses how a bot moves to its goal: whether it may jet, and what energy is worth."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Engagement, Intention
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.perception.state import Perception
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import Body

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
    # Hopping to an enemy's reload costs the speed that is a traveller's better defence.
    style.expects_shot = perception.has_threat and profile.skill.dodges and style.in_combat
    duelling = (
        intention == Intention.GUARD or intention == Intention.BREAK or intention == Intention.HUNT
    )
    style.may_jet = not (duelling and decision.combat.engagement == Engagement.PANIC)
    travels = intention == Intention.RALLY or intention == Intention.CARRY
    style.energy_scale = profile.persona.travel_energy_scale if travels else 1.0
    if is_landing(decision.goal, body):
        style.energy_scale = _LANDING_ENERGY_SCALE
