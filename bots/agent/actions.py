"""Turns an agent's action into an input, within the bot's limits on turning, aim and reaction."""

from jetfall.bots.agent.spaces import NO_WEAPON, TURN_DEGREES, AgentAction, AgentState, Head
from jetfall.bots.aim.firing import aim_error, has_reacted
from jetfall.bots.aim.view import STEPS_PER_DEGREE, turn_view
from jetfall.bots.motion.primitives import keys_toward
from jetfall.bots.perception.state import Perception
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import QUARTER_TURN, TURN
from jetfall.shared.sim.math.vectors import clamp, nearest_int
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import WEAPONS

_EIGHTH = TURN // 8
_EIGHTHS_LEFT = (3, 4, 5, 2, 0, 6, 1, 0, 7)  # by 3 * (forward + 1) + right + 1


@kernel
def set_choice(action: AgentAction, head: int, choice: int) -> None:
    """Decode one part of a discrete action. `choice` indexes the head's `CHOICES`."""
    if head == Head.FORWARD:
        action.forward = choice - 1
    elif head == Head.RIGHT:
        action.right = choice - 1
    elif head == Head.JUMP:
        action.jump = choice == 1
    elif head == Head.JET:
        action.jet = choice == 1
    elif head == Head.FIRE:
        action.fire = choice == 1
    elif head == Head.WEAPON:
        action.weapon = choice
    elif head == Head.TURN:
        action.turn_degrees = TURN_DEGREES[choice]
    elif head == Head.TILT:
        action.tilt_degrees = TURN_DEGREES[choice]
    elif head == Head.THROW:
        action.throw = choice == 1
    else:
        action.spot = choice == 1


@kernel
def names_weapon(action: AgentAction) -> bool:
    return NO_WEAPON < action.weapon <= WEAPONS


@kernel
def keys_yaw(forward: int, right: int) -> int:
    """The direction that two movement keys ask for, to the left of ahead."""
    column, row = max(-1, min(1, right)) + 1, max(-1, min(1, forward)) + 1
    return _EIGHTHS_LEFT[3 * row + column] * _EIGHTH


@kernel
def press_movement_keys(action: AgentAction, ahead_yaw: int, cmd: Input) -> None:
    """The action's keys are relative to `ahead_yaw`, and the input's to its view, which is set."""
    cmd.forward = cmd.right = 0
    if action.forward or action.right:
        wanted_yaw = ahead_yaw + keys_yaw(action.forward, action.right)
        cmd.forward, cmd.right = keys_toward(wanted_yaw, cmd.yaw)
    cmd.buttons = Button.JUMP * action.jump | Button.JET * action.jet


@kernel
def _take_turn(wanted_degrees: float, most_degrees: float) -> float:
    """This tick's part of a turn. Anything that is not a number is no turn."""
    return clamp(wanted_degrees, -most_degrees, most_degrees) if abs(wanted_degrees) > 0.0 else 0.0


@kernel
def use_own_view(
    agent: AgentState, profile: Profile, perception: Perception, tick: int, cmd: Input
) -> None:
    """Write the whole input of an agent that turns its own view.

    While it has a target, the real view strays from the one that it observes by the bot's aim
    error. It cannot fire until it has had time to react to a new target.
    """
    action, most_degrees = agent.action, profile.skill.turn_degrees_per_s * TICK_S
    turn = _take_turn(action.turn_degrees, most_degrees)
    tilt = _take_turn(action.tilt_degrees, most_degrees)
    action.turn_degrees -= turn
    action.tilt_degrees -= tilt
    agent.view_yaw = (agent.view_yaw + nearest_int(turn * STEPS_PER_DEGREE)) & (TURN - 1)
    pitch = agent.view_pitch + nearest_int(tilt * STEPS_PER_DEGREE)
    agent.view_pitch = max(-QUARTER_TURN, min(QUARTER_TURN, pitch))
    has_target = perception.target != NOBODY
    across, up = aim_error(profile, tick) if has_target else (0, 0)
    turn_view(profile.skill, cmd, agent.view_yaw + across, agent.view_pitch + up)
    press_movement_keys(action, cmd.yaw, cmd)
    fires = action.fire and (not has_target or has_reacted(profile.skill, perception, tick))
    cmd.buttons |= Button.FIRE * fires | Button.THROW * action.throw | Button.SPOT * action.spot
    if names_weapon(action):
        cmd.weapon = action.weapon - 1
