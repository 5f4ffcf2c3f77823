"""Where a net's decisions take hold. It steers the pilot and the gunner, who press the keys.

So a net has the turn rate, aim error and reaction time of any other bot.
"""

from jetfall.bots.mind import Bot, Contact, Minds
from jetfall.bots.net import run_net
from jetfall.bots.net_mind import NO_NET, Head, Sense, Signals
from jetfall.bots.net_senses import NEAR_M, NET_WEAPONS, fill_senses, outward
from jetfall.bots.temper import Persona
from jetfall.bots.wing_mind import Formation
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.vectors import UP
from jetfall.shared.sim.weapons import can_pay_for, carries

_LOFT_SPEED = 10.0  # what a head of 1 is worth
_LIFT_M = 4.0
_HIGHEST_ENGAGE_SHARE = 0.9


@kernel
def _factor(head: float) -> float:
    """1 at zero, 2 at one, and a half at minus one."""
    return 1.0 + head if head > 0.0 else 1.0 / (1.0 - head)


@kernel
def _trim_formation(formation: Formation, heads: Signals) -> None:
    formation.haste *= _factor(heads.values[Head.HASTE])
    for slot in formation.slots:
        slot.position += UP * (max(0.0, heads.values[Head.ALTITUDE]) * _LIFT_M)


@kernel
def consult(minds: Minds, world: World, arena: Arena, seat: int) -> None:
    """One decision, on the bot's beat, after its station has been plotted."""
    bot, player = minds.bots[seat], world.players[seat]
    advice, wing = bot.advice, bot.wing
    number = advice.wing_net if wing.following else advice.solo_net
    advice.active = wing.steered = number != NO_NET
    if advice.active or advice.studied:
        fill_senses(bot, minds.teams[player.team], world, arena, player.pawn)
        advice.taught.values[Head.STATION_AHEAD] = advice.senses.values[Sense.ORDERED_AHEAD]
        advice.taught.values[Head.STATION_OUT] = advice.senses.values[Sense.ORDERED_OUT]
    if advice.active:
        heads = advice.heads
        run_net(minds.nets[number - 1], advice.senses, heads)
        ahead = wing.heading * (heads.values[Head.STATION_AHEAD] * NEAR_M)
        wing.steered_offset = ahead + outward(wing) * (heads.values[Head.STATION_OUT] * NEAR_M)
        if bot.pilot.formation.active:
            _trim_formation(bot.pilot.formation, heads)
        bot.gunner.weapon_tick = 0  # so that what is taught is never stale


@kernel
def trim_persona(persona: Persona, heads: Signals) -> None:
    """For the length of one tick's thinking."""
    persona.fight_range_m *= _factor(heads.values[Head.RANGE])
    persona.caution *= _factor(heads.values[Head.CAUTION])
    persona.energy_weight *= _factor(heads.values[Head.THRIFT])
    persona.reserve_weight *= _factor(heads.values[Head.THRIFT])
    persona.height_weight *= _factor(heads.values[Head.ALTITUDE])
    persona.motion_weight *= _factor(heads.values[Head.HASTE])
    timidity = _factor(-heads.values[Head.NERVE])
    persona.panic_share *= timidity
    persona.engage_share = min(persona.engage_share * timidity, _HIGHEST_ENGAGE_SHARE)


@kernel
def _favourite(heads: Signals, world: World, pawn: Pawn, otherwise: int) -> int:
    best = -1e30
    for index in range(len(NET_WEAPONS)):
        weapon, merit = NET_WEAPONS[index], heads.values[Head.IMPULSE + index]
        if merit > best and carries(pawn.arms, weapon) and can_pay_for(pawn, world.tuning, weapon):
            best, otherwise = merit, weapon
    return otherwise


@kernel
def steer_gunner(bot: Bot, world: World, pawn: Pawn, target: Contact, useful: bool) -> bool:
    """Given the script's choices, sets the weapon and the lead. Returns whether to fire."""
    advice, gunner, heads = bot.advice, bot.gunner, bot.advice.heads.values
    if not (advice.active or advice.studied):
        return useful
    advice.taught.values[Head.FIRE] = 1.0 if useful else -1.0
    known = False
    for index in range(len(NET_WEAPONS)):
        chosen = gunner.weapon == NET_WEAPONS[index]
        advice.taught.values[Head.IMPULSE + index], known = 1.0 if chosen else 0.0, known or chosen
    if not (advice.active and known):  # other weapons are left to the script
        return useful
    gunner.weapon = _favourite(advice.heads, world, pawn, gunner.weapon)
    lead, motion = 1.0 + heads[Head.LEAD], target.velocity
    rise = motion.z if target.grounded else motion.z + heads[Head.LOFT] * _LOFT_SPEED
    target.velocity = Vec3(motion.x * lead, motion.y * lead, rise)
    return heads[Head.FIRE] > 0.0
