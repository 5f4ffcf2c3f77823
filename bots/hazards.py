"""The blasts that a bot has seen coming, and what they would do to it."""

from jetfall.bots.mind import Bot, Hazards, Team
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, length, level

_HEEDED_TICKS = 39
_MARGIN_M = 6.0
_POINT_BLANK_M = 40.0


@kernel
def notice_hazards(bot: Bot, team: Team, world: World, body: Body) -> bool:
    """Pick out those near the bot's line. Returns whether one of them is news."""
    heeded, tick = bot.pilot.hazards, world.tick
    known, newest = heeded.newest_tick, tick - ticks_in(bot.skill.reaction_s)
    heeded.count = 0
    for index in range(min(team.hazards.count, len(team.hazards.blasts))):
        blast = team.hazards.blasts[index]
        if not tick <= blast.tick < tick + _HEEDED_TICKS or blast.fired_tick > newest:
            continue
        then = body.position + body.velocity * ((blast.tick - tick) * TICK_S)
        if (
            length(level(then - blast.position))
            < world.tuning.weapons[blast.weapon].radius + _MARGIN_M
        ):
            copy_into(heeded.blasts[heeded.count], blast)
            heeded.count += 1
            heeded.newest_tick = max(heeded.newest_tick, blast.fired_tick)
    return heeded.newest_tick > known


@kernel
def exposure(bot: Bot, body: Body, seconds: float) -> float:
    """The price of a second spent near the threat, this far into a try."""
    threat = bot.pilot.threat
    distance = length(threat.position + threat.velocity * seconds - body.position)
    return bot.persona.shyness * max(0.0, 1.0 - distance / _POINT_BLANK_M)


@kernel
def harm_at(hazards: Hazards, body: Body, tuning: Tuning, tick: int) -> float:
    """The share of full health that this tick's blasts would take, cover aside."""
    harm, frame = 0.0, tuning.frames[body.frame]
    for index in range(hazards.count):
        blast = hazards.blasts[index]
        if blast.tick == tick:
            gun = tuning.weapons[blast.weapon]
            distance = length(body.position + UP * (frame.height * 0.25) - blast.position)
            nearness = 1.0 - distance / (gun.radius + frame.width)
            if nearness > 0.0:
                share = nearness + tuning.match.splash_edge * (1.0 - nearness)
                harm += gun.damage * frame.damage_taken[blast.weapon] * share / frame.health
    return harm
