"""The danger (heat) field: the damage that a body can expect at a place and a time.

It is in units of health, and comes from shots that were seen fired, from the nearest enemy's
next shot, and in combat from walls.
"""

from jetfall.bots.perception.clearance import wall_clearance
from jetfall.bots.perception.state import KnownEnemy, Perception, ShotImpact, TeamMemory
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import UP, ZERO, horizontal, length, nearest_on_segment
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import centre_of
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import Weapon

WALL_DANGER_M = 14.0
_WALL_DANGER = 0.6  # for each second against a wall
_NOTICE_TICKS = 39
_MARGIN_M = 6.0
_CORRIDOR_M = 2.5
_AIMED_M = 110.0  # the farthest that an enemy is expected to shoot from
_PROMPT_TICKS = 12  # most shots come this soon after the launcher is loaded
_PROMPT_DANGER = 1.2  # for each second on the ground at point-blank range, in that time
_LATE_DANGER = 0.4  # and after it


@kernel
def _passing_m(impact: ShotImpact, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """How near a straight shot comes to a body that keeps its velocity for these ticks."""
    start = impact.position - impact.velocity * ((impact.tick - tick) * TICK_S)
    start -= centre_of(body, tuning)
    end = start + (impact.velocity - body.velocity) * (min(ticks, impact.tick - tick) * TICK_S)
    return length(nearest_on_segment(start, end, ZERO))


@kernel
def _is_near(impact: ShotImpact, body: Body, tuning: Tuning, tick: int) -> bool:
    gun = tuning.weapons[impact.weapon]
    then = body.position + body.velocity * ((impact.tick - tick) * TICK_S)
    soon = impact.tick < tick + _NOTICE_TICKS
    if soon and length(horizontal(then - impact.position)) < gun.radius + _MARGIN_M:
        return True
    return gun.gravity == 0.0 and _passing_m(impact, body, tuning, tick, _NOTICE_TICKS) < _MARGIN_M


@kernel
def notice_incoming_shots(
    perception: Perception, profile: Profile, team: TeamMemory, world: World, body: Body
) -> bool:
    """Pick out the shots near the bot's line. Returns whether one of them is new."""
    noticed, tick = perception.incoming, world.tick
    known, newest = noticed.newest_tick, tick - ticks_in(profile.skill.reaction_s)
    noticed.count = 0
    for index in range(
        min(team.incoming.count, len(team.incoming.impacts)) if profile.skill.dodges else 0
    ):
        impact = team.incoming.impacts[index]
        is_live = impact.tick >= tick and impact.fired_tick <= newest
        if is_live and _is_near(impact, body, world.tuning, tick):
            copy_into(noticed.impacts[noticed.count], impact)
            noticed.count += 1
            noticed.newest_tick = max(noticed.newest_tick, impact.fired_tick)
    return noticed.newest_tick > known


@kernel
def shot_danger(impact: ShotImpact, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """Of its splash, cover aside, or of its striking the body on the way."""
    gun, frame, share = tuning.weapons[impact.weapon], tuning.frames[body.frame], 0.0
    if tick <= impact.tick < tick + ticks:
        then = body.position + body.velocity * ((impact.tick - tick) * TICK_S)
        distance = length(then + UP * (frame.height * 0.25) - impact.position)
        nearness = 1.0 - distance / (gun.radius + frame.width)
        share = nearness + tuning.match.splash_edge * (1.0 - nearness) if nearness > 0.0 else 0.0
    if gun.gravity == 0.0 and tick <= impact.tick:
        share = max(share, 1.0 - _passing_m(impact, body, tuning, tick, ticks) / _CORRIDOR_M)
    return gun.damage * frame.damage_taken[impact.weapon] * share


@kernel
def _next_shot_danger(
    threat: KnownEnemy, body: Body, tuning: Tuning, arena: Arena, tick: int
) -> float:
    """For each second. Splash needs ground, so the air is safe when a launcher is loaded."""
    gun = tuning.weapons[Weapon.IMPULSE]
    there = threat.position + threat.velocity * ((tick - threat.seen_tick) * TICK_S)
    distance = length(there - body.position)
    late_ticks = tick - threat.loaded_tick - distance / (gun.speed * TICK_S)
    if late_ticks < 0.0 or distance > _AIMED_M:
        return 0.0
    lowness = 1.0 if body.grounded else max(0.0, 1.0 - clearance(arena, body.position) / gun.radius)
    danger = _PROMPT_DANGER if late_ticks < _PROMPT_TICKS else _LATE_DANGER
    return danger * lowness * (1.0 - distance / _AIMED_M)


@kernel
def fire_danger(perception: Perception, body: Body, tuning: Tuning, tick: int, ticks: int) -> float:
    """From the shots in flight, for a body that keeps its velocity for `ticks` from `tick`."""
    danger, incoming = 0.0, perception.incoming
    for index in range(incoming.count):
        danger += shot_danger(incoming.impacts[index], body, tuning, tick, ticks)
    return danger


@kernel
def wall_danger(arena: Arena, body: Body, ticks: int) -> float:
    nearness = (
        1.0 - max(0.0, wall_clearance(arena, body.position, WALL_DANGER_M)[0]) / WALL_DANGER_M
    )
    return _WALL_DANGER * nearness * ticks * TICK_S


@kernel
def danger_at(
    perception: Perception,
    expects_shot: bool,
    avoids_walls: bool,
    body: Body,
    tuning: Tuning,
    arena: Arena,
    tick: int,
    ticks: int,
) -> float:
    danger = fire_danger(perception, body, tuning, tick, ticks)
    if expects_shot:
        danger += _next_shot_danger(perception.threat, body, tuning, arena, tick) * ticks * TICK_S
    return danger + wall_danger(arena, body, ticks) if avoids_walls else danger
