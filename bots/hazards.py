"""The heat field: the harm that a body may expect at a place and a time.

Heat is in units of health. It comes from the shots that the bot has seen fired, from the next one
that its nearest enemy will have loaded, and in a fight from walls.
"""

from jetfall.bots.mind import Blast, Bot, Contact, Team
from jetfall.bots.walls import room_at
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Weapon
from jetfall.shared.sim.movement import centre_of
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.vectors import UP, ZERO, length, level, nearest_on_segment

WALL_HEAT_M = 14.0
_WALL_HEAT = 0.6  # for each second against a wall
_HEEDED_TICKS = 39
_MARGIN_M = 6.0
_CORRIDOR_M = 2.5
_AIMED_M = 110.0  # the farthest that an enemy is expected to shoot from
_PROMPT_TICKS = 12  # most shots come this soon after the launcher is loaded
_PROMPT_HEAT = 1.2  # for each second on the ground at point-blank range, in that time
_LATE_HEAT = 0.4  # and after it


@kernel
def _passing_m(blast: Blast, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """How near a straight shot comes to a body that holds its course for these ticks."""
    start = blast.position - blast.velocity * ((blast.tick - tick) * TICK_S)
    start -= centre_of(body, tuning)
    end = start + (blast.velocity - body.velocity) * (min(ticks, blast.tick - tick) * TICK_S)
    return length(nearest_on_segment(start, end, ZERO))


@kernel
def _is_near(blast: Blast, body: Body, tuning: Tuning, tick: int) -> bool:
    gun = tuning.weapons[blast.weapon]
    then = body.position + body.velocity * ((blast.tick - tick) * TICK_S)
    soon = blast.tick < tick + _HEEDED_TICKS
    if soon and length(level(then - blast.position)) < gun.radius + _MARGIN_M:
        return True
    return gun.gravity == 0.0 and _passing_m(blast, body, tuning, tick, _HEEDED_TICKS) < _MARGIN_M


@kernel
def notice_hazards(bot: Bot, team: Team, world: World, body: Body) -> bool:
    """Pick out the shots near the bot's line. Returns whether one of them is news."""
    heeded, tick = bot.pilot.hazards, world.tick
    known, newest = heeded.newest_tick, tick - ticks_in(bot.skill.reaction_s)
    heeded.count = 0
    for index in range(
        min(team.hazards.count, len(team.hazards.blasts)) if bot.skill.dodges else 0
    ):
        blast = team.hazards.blasts[index]
        is_live = blast.tick >= tick and blast.fired_tick <= newest
        if is_live and _is_near(blast, body, world.tuning, tick):
            copy_into(heeded.blasts[heeded.count], blast)
            heeded.count += 1
            heeded.newest_tick = max(heeded.newest_tick, blast.fired_tick)
    return heeded.newest_tick > known


@kernel
def shot_heat(blast: Blast, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """Of its splash, cover aside, or of its striking the body on the way."""
    gun, frame, share = tuning.weapons[blast.weapon], tuning.frames[body.frame], 0.0
    if tick <= blast.tick < tick + ticks:
        then = body.position + body.velocity * ((blast.tick - tick) * TICK_S)
        distance = length(then + UP * (frame.height * 0.25) - blast.position)
        nearness = 1.0 - distance / (gun.radius + frame.width)
        share = nearness + tuning.match.splash_edge * (1.0 - nearness) if nearness > 0.0 else 0.0
    if gun.gravity == 0.0 and tick <= blast.tick:
        share = max(share, 1.0 - _passing_m(blast, body, tuning, tick, ticks) / _CORRIDOR_M)
    return gun.damage * frame.damage_taken[blast.weapon] * share


@kernel
def _next_shot_heat(threat: Contact, body: Body, tuning: Tuning, arena: Arena, tick: int) -> float:
    """For each second. Splash needs ground, so the air is cool when a launcher is loaded."""
    gun = tuning.weapons[Weapon.IMPULSE]
    there = threat.position + threat.velocity * ((tick - threat.seen_tick) * TICK_S)
    distance = length(there - body.position)
    late_ticks = tick - threat.loaded_tick - distance / (gun.speed * TICK_S)
    if late_ticks < 0.0 or distance > _AIMED_M:
        return 0.0
    lowness = 1.0 if body.grounded else max(0.0, 1.0 - clearance(arena, body.position) / gun.radius)
    heat = _PROMPT_HEAT if late_ticks < _PROMPT_TICKS else _LATE_HEAT
    return heat * lowness * (1.0 - distance / _AIMED_M)


@kernel
def fire_heat(bot: Bot, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """From the shots in flight, for a body that holds its course for `ticks` from `tick`."""
    heat, hazards = 0.0, bot.pilot.hazards
    for index in range(hazards.count):
        heat += shot_heat(hazards.blasts[index], body, tuning, tick, ticks)
    return heat


@kernel
def wall_heat(arena: Arena, body: Body, ticks: int) -> float:
    nearness = 1.0 - max(0.0, room_at(arena, body.position, WALL_HEAT_M)[0]) / WALL_HEAT_M
    return _WALL_HEAT * nearness * ticks * TICK_S


@kernel
def heat_at(bot: Bot, body: Body, tuning: Tuning, arena: Arena, tick: int, ticks: int) -> float:
    pilot, heat = bot.pilot, fire_heat(bot, body, tuning, tick, ticks)
    if pilot.threatened:
        heat += _next_shot_heat(pilot.threat, body, tuning, arena, tick) * ticks * TICK_S
    return heat + wall_heat(arena, body, ticks) if bot.footwork.active else heat
