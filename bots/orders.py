"""Changes to a bot from outside the tick: wingmen, their orders, and policies."""

from jetfall.bots.policy.registry import PolicySet
from jetfall.bots.policy.spaces import MAX_POLICIES, NO_POLICY, Policy
from jetfall.bots.state import Bot, BotState
from jetfall.bots.wingman.state import WingmanState
from jetfall.bots.wingman.weights import weights_of
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.squad import OrderKind, Side, Stance


def follow(bot: Bot, leader: int, side: int = Side.LEFT, stance: int = Stance.SHADOW) -> None:
    """Make a bot a wingman. It takes its leader's frame at the next spawn or station."""
    nobody = {"call_target": NOBODY, "target_enemy": NOBODY, "target_flag": NOBODY}
    bot.wingman.load(
        WingmanState(following=True, leader=leader, side=side, stance=stance, **nobody)
    )
    bot.wingman.weights, bot.decision.has_role = weights_of(bot.profile.persona), False


def dismiss(bot: Bot) -> None:
    """Give a wingman back to its team."""
    bot.wingman.load(WingmanState())
    bot.decision.has_role = bot.decision.trajectory.active = False


def give_call(bot: Bot, call: OrderKind, point: Vec3 = ZERO, target: int = NOBODY) -> None:
    """An order replaces any task at once."""
    wingman = bot.wingman
    wingman.call, wingman.call_point, wingman.call_target = call, point, target
    wingman.task_tick = bot.schedule.route_tick = 0


def assign_policies(state: BotState, seat: int, policies: PolicySet) -> None:
    policy_state = state.policy_states[seat]
    policy_state.wingman_policy, policy_state.solo_policy, policy_state.pilot_policy = (
        _policy_number(state, policy) for policy in policies
    )


def _policy_number(state: BotState, policy: Policy | None) -> int:
    """Bots with the same policy share one copy."""
    if policy is None:
        return NO_POLICY
    for index in range(state.policy_count):
        if bytes(state.policies[index]) == bytes(policy):
            return index + 1
    if state.policy_count == MAX_POLICIES:
        raise BadInputError(f"a match holds at most {MAX_POLICIES} policies")
    state.policies[state.policy_count] = policy
    state.policy_count += 1
    return state.policy_count
