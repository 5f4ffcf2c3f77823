"""Setting up wingmen from Python, and giving them orders."""

from collections.abc import Mapping

from jetfall.bots.enums import Intention
from jetfall.bots.profiles import Persona
from jetfall.bots.state import Bot
from jetfall.bots.wingman.state import Task, WingmanState, WingmanWeights
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.vectors import ZERO
from jetfall.shared.squad import WEIGHTS, Call, Side, Stance


def weights_from(changes: Mapping[str, float]) -> WingmanWeights:
    """The defaults with these changes, each of which must be in its range."""
    values = {weight.name: weight.default for weight in WEIGHTS} | dict(changes)
    for name, _, _, low, high, unit in WEIGHTS:
        if not low <= values[name] <= high:
            raise BadInputError(f"{name} must be {low:g} to {high:g} {unit}, not {values[name]:g}")
    return WingmanWeights(**values)


def weights_of(persona: Persona) -> WingmanWeights:
    """A persona whose traits are all a half has the defaults."""
    weights = weights_from({})
    weights.station_m *= 0.75 + 0.5 * persona.wariness
    weights.leash_m *= 0.5 + persona.mobility
    weights.greed_m *= 2.0 * persona.aggression
    weights.threat_m *= 0.5 + persona.wariness
    weights.ahead_s *= 0.5 + persona.mobility
    return weights


def follow(bot: Bot, leader: int, side: int = Side.LEFT, stance: int = Stance.SHADOW) -> None:
    """Make a bot a wingman. It takes its leader's frame at the next spawn or station."""
    nobody = {
        "call_target": NOBODY,
        "target_enemy": NOBODY,
        "target_flag": NOBODY,
        "watched": NOBODY,
    }
    bot.wingman = WingmanState(following=True, leader=leader, side=side, stance=stance, **nobody)
    bot.wingman.weights, bot.has_role = weights_of(bot.persona), False


def dismiss(bot: Bot) -> None:
    """Give a wingman back to its team."""
    bot.wingman, bot.has_role, bot.motion.trajectory.active = WingmanState(), False, False


def give_call(bot: Bot, call: Call, point: Vec3 = ZERO, target: int = NOBODY) -> None:
    """An order replaces any task at once."""
    wingman = bot.wingman
    wingman.call, wingman.call_point, wingman.call_target = call, point, target
    wingman.task_tick = bot.route_tick = 0


def task_label(bot: Bot) -> str:
    """A wingman's task or order, or any other bot's intention."""
    wingman = bot.wingman
    if not wingman.following or bot.intention == Intention.RESPAWN:
        return Intention(bot.intention).name.lower()
    if wingman.task == Task.STATION and bot.intention != Intention.WING:
        return Intention(bot.intention).name.lower()
    obeys = wingman.task == Task.OBEY or (
        wingman.task == Task.STATION and wingman.call != Call.FORM_UP
    )
    return (Call(wingman.call) if obeys else Task(wingman.task)).name.lower()
