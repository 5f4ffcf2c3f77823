"""How many rollouts a bot's planner gets, and how often."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.decision.style import is_landing
from jetfall.bots.enums import Intention, Role
from jetfall.bots.perception.state import Perception
from jetfall.bots.profiles import Profile
from jetfall.bots.timing import DECISION_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import Body

# Rollouts for one plan, and ticks from one plan to the next.
_LANDING_BUDGET = (24, 3)
_PRECISE_BUDGET = (12, 3)
_DODGING_BUDGET = (12, 6)
_RAISED_BUDGET = (8, 6)
_USUAL_BUDGET = (5, 9)
_IDLE_BUDGET = (3, 18)
_CLOSING_IN_M = 90.0
_CROWD_BOTS = 28  # each so many cost every bot a rollout, and slow its planning
_MOST_CROWDING = 2


@kernel
def planning_budget(
    decision: Decision, perception: Perception, profile: Profile, body: Body, bot_count: int
) -> tuple[int, int]:
    """Rollouts for one plan, and ticks until the next. Most go where a flag is at stake."""
    goal, crowding = decision.goal, min(_MOST_CROWDING, bot_count // _CROWD_BOTS)
    if decision.trajectory.active:
        return decision.trajectory.rollouts // (1 + crowding), DECISION_TICKS
    if decision.style.rollouts:
        return decision.style.rollouts, DECISION_TICKS
    closing_in = goal.touch_m > 0.0 and length(goal.position - body.position) < _CLOSING_IN_M
    if is_landing(goal, body) or (closing_in and profile.ordered):
        return _LANDING_BUDGET
    if decision.intention == Intention.CARRY or (
        closing_in and decision.intention == Intention.GRAB
    ):
        return _PRECISE_BUDGET
    if (
        decision.intention == Intention.GRAB
        or decision.intention == Intention.FLEE
        or profile.ordered
    ):
        return _RAISED_BUDGET
    if decision.combat.active and decision.style.expects_shot:
        rollouts, ticks = _DODGING_BUDGET
    elif (closing_in and decision.role != Role.DEFENDER) or perception.incoming.count:
        rollouts, ticks = _RAISED_BUDGET
    elif decision.intention == Intention.GUARD and not perception.fighting:
        rollouts, ticks = _IDLE_BUDGET
    else:
        rollouts, ticks = _USUAL_BUDGET
    return max(rollouts - crowding, _IDLE_BUDGET[0]), ticks + DECISION_TICKS * crowding
