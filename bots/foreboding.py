"""Shots that a wingman cannot see yet, but should expect.

An enemy shoots soon after it comes into view, often too near to dodge by sight. A body that is
already bending its course is not where the lead says, so each of the pilot's tries is priced by
the well-led rounds that its own line invites.
"""

from jetfall.bots.aiming import NO_SOLUTION, intercept
from jetfall.bots.hazards import shot_heat
from jetfall.bots.mind import FEARED_SHOTS, Bot, Contact, Fears, Team
from jetfall.bots.senses import nearest_enemy, whereabouts
from jetfall.bots.wing_mind import SLOT_TICKS
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Weapon
from jetfall.shared.sim.collision import trace
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.terrain import height_at
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, dot, length, lerp, unit

_WARY_M = 150.0
_WARY_TICKS = 28  # how long after it is first seen an enemy is expected to fire
_STEEP_SLOPE = 0.17
_SLOWEST_SHOT = 4.0
_FEARED_TICKS = 15  # into a try; a later shot is a matter for a later plan
_LINGERING_TICKS = 12  # for the last feared shot to come into notice
_OVERSHOOT_S = 0.3  # a round that flies on for longer bursts too far off to matter
_CLEARING_M = 0.1
# Shares of a real shot's heat, for one that may be in flight and for one that is yet to be fired.
_UNSEEN_SHARE, _UNFIRED_SHARE = 0.7, 0.42


@kernel
def _looks_down(enemy: Contact, body: Body, arena: Arena, distance: float) -> bool:
    """A round that grazes the ground bursts far from its mark, so it is not worth any speed."""
    midway = lerp(enemy.position, body.position, 0.5)
    return enemy.position.z - height_at(arena, midway.x, midway.y) >= _STEEP_SLOPE * distance


@kernel
def expect_shot(bot: Bot, team: Team, world: World, arena: Arena, body: Body) -> None:
    """Watch the nearest enemy, and set the times in which it may fire and its round may land."""
    wing, formation, fears = bot.wing, bot.pilot.formation, bot.pilot.fears
    if wing.watched == NOBODY:
        wing.watched_tick = world.tick
    wing.watched, formation.wary_until = nearest_enemy(team, world, body.position, _WARY_M), 0
    if wing.watched == NOBODY:
        return
    enemy, last_tick = team.contacts[wing.watched], wing.watched_tick + _WARY_TICKS
    offset = whereabouts(enemy, world.tick) - body.position
    copy_into(fears.shooter, enemy)
    fears.until_tick = last_tick if _looks_down(enemy, body, arena, length(offset)) else 0
    if world.tick < fears.until_tick:
        speed = world.tuning.weapons[Weapon.IMPULSE].speed + dot(body.velocity, unit(offset))
        flight_ticks = ticks_in(length(offset) / max(speed, _SLOWEST_SHOT))
        formation.wary_from = world.tick + flight_ticks
        formation.wary_until = last_tick + flight_ticks


@kernel
def _fear_shot(fears: Fears, body: Body, tuning: Tuning, arena: Arena, tick: int) -> None:
    """Note where a round would burst, were it fired at this body on this tick."""
    seen, blast = fears.shooter, fears.blasts[tick // SLOT_TICKS % FEARED_SHOTS]
    shooter, target = scratch_copy(body), scratch_copy(seen)
    since_s = (tick - seen.seen_tick) * TICK_S
    fall = UP * (0.0 if seen.grounded or seen.jetting else tuning.movement.gravity * since_s)
    shooter.position = seen.position + (seen.velocity - fall * 0.5) * since_s
    shooter.velocity, shooter.frame = seen.velocity - fall, seen.frame
    target.position, target.velocity = body.position, body.velocity
    target.frame, target.grounded = body.frame, body.grounded
    _, point, seconds = intercept(shooter, target, tuning, arena, Weapon.IMPULSE)
    blast.tick = 0
    if seconds != NO_SOLUTION:
        blast.velocity = (point - eye_of(shooter, tuning)) * (1.0 / seconds)
        beyond = trace(arena, point + UP * _CLEARING_M, point + blast.velocity * _OVERSHOOT_S)
        beyond_s = _OVERSHOOT_S * beyond.fraction
        blast.position, blast.weapon = point + blast.velocity * beyond_s, Weapon.IMPULSE
        blast.fired_tick, blast.tick = tick, tick + 1 + ticks_in(seconds + beyond_s)


@kernel
def dread(bot: Bot, body: Body, world: World, arena: Arena, step: int) -> float:
    """The heat, for one beat of a try, of the rounds that the bot could not have noticed by now.

    A try's beats must come in order: each writes its shot over that of the try before.
    """
    fears, tick, heat = bot.pilot.fears, world.tick + step, 0.0
    if not bot.pilot.formation.active or world.tick >= fears.until_tick + _LINGERING_TICKS:
        return heat
    if tick < fears.until_tick and step <= _FEARED_TICKS:
        _fear_shot(fears, body, world.tuning, arena, tick)
    noticed_tick = world.tick - ticks_in(bot.skill.reaction_s)
    for blast in fears.blasts:
        if noticed_tick < blast.fired_tick <= tick <= blast.tick:
            share = _UNSEEN_SHARE if blast.fired_tick <= world.tick else _UNFIRED_SHARE
            heat += share * shot_heat(blast, body, world.tuning, tick, SLOT_TICKS)
    return heat
