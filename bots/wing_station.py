"""A wingman's station: a place in the leader's frame, carried on to where the leader will be.

The forecast uses only what a teammate can see: the leader's body and the keys that it holds.
"""

from jetfall.bots.foreboding import expect_shot
from jetfall.bots.mind import Bot, Team
from jetfall.bots.senses import whereabouts
from jetfall.bots.ways import above_ground, flat_distance, left_of, way_is_open
from jetfall.bots.wing_mind import SLOT_TICKS, SLOTS, Formation, Slot, Task, Wing
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN, heading, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, Button
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.state import Body, Input, Player, World
from jetfall.shared.sim.terrain import clearance, height_at
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import ZERO, dot, length, level, unit
from jetfall.shared.squad import Call, Side, Stance

# By stance, in units of the station weight: ahead of the leader, and out to the side.
_AHEAD = (-0.7, 0.0, 2.0, -0.7)
_ASIDE = (0.7, 1.6, 0.9, 0.7)
_LEFTWARD = (1.0, -1.0, 0.0)  # by side
_MOVING_SPEED = 4.0  # any slower, and the leader's frame stays as it was
_TURNING_SHARE = 0.25  # of the leader's change of heading, taken up in each slot's time
_BURN_SLOTS = 4  # how long a leader's burn is expected to last
_STALLED_SHARE = 0.61  # of its running speed
_STEADY_SHARE = 0.26

_SKIING_SPEED = 10.4
_LEAD_S, _LEAD_IN_FIGHT_S = 0.48, 0.28
_TUCK_PER_M = 0.04
_HASTE, _HASTE_PER_M = 0.25, 0.014  # and more for each metre behind
_CARE_UNDER_FIRE = 0.3
_IDLE_TRIES, _BUSY_TRIES, _DODGING_TRIES = 8, 44, 64
_EXTRA_TICKS = 9  # a longer try picks a better line, and a shorter one a better dodge
_SPREAD_M = 15.0
_SPREAD_AHEAD_S = 0.5
_SPREAD_AWAY_SHARE = 0.5  # how much the side away from the enemy is preferred to the nearer one
_PASSED_M = 20.0

_RESTING_SPEED = 6.5
_WEAVE_M = 9.0
_WEAVE_TICKS = 150  # for one circle
_INTERPOSE_M, _STAND_OFF_M = 14.0, 22.0  # from the leader at most, and from the threat at least
_COVERING_SHARE = 0.3  # of the usual offset, which keeps two wingmen apart
_BLAST_MARGIN_M = 10.0
_RUN_ON_S = 0.3


@kernel
def turn_with(wing: Wing, leader: Player) -> None:
    course = level(leader.pawn.body.velocity)
    if length(wing.heading) == 0.0:
        wing.heading = heading(leader.yaw)
    if length(course) > _MOVING_SPEED:
        wing.heading = unit(wing.heading + (unit(course) - wing.heading) * _TURNING_SHARE)


@kernel
def ordered_offset(wing: Wing) -> Vec3:
    """From the leader to the station that its side, stance and weights ask for."""
    stance = Stance.SCREEN if wing.call == Call.SCREEN_AHEAD else wing.stance
    ahead, aside = _AHEAD[stance], _ASIDE[stance] * _LEFTWARD[wing.side]
    if wing.side == Side.BEHIND and stance != Stance.SCREEN:
        ahead = -max(1.0, _ASIDE[stance])
    return (wing.heading * ahead + left_of(wing.heading) * aside) * wing.weights.station_m


@kernel
def station_offset(wing: Wing) -> Vec3:
    return wing.steered_offset if wing.steered else ordered_offset(wing)


@kernel
def _guess_keys(keys: Input, body: Body, world: World, slot: int) -> None:
    """A burn ends soon, and a skier who has lost all speed runs on."""
    if slot >= _BURN_SLOTS and keys.buttons & Button.JET:
        keys.buttons = Button.JUMP
    slow = length(level(body.velocity)) < world.tuning.frames[body.frame].run_speed * _STALLED_SHARE
    if slot > 0 and slow and keys.buttons == Button.JUMP and length(body.velocity) > _MOVING_SPEED:
        keys.buttons, keys.forward, keys.right, keys.yaw = 0, 1, 0, yaw_of(body.velocity)


@kernel
def _forecast(formation: Formation, world: World, arena: Arena, leader: Body, held: Input) -> None:
    body, keys = scratch_copy(leader), scratch_copy(held)
    keys.buttons &= Button.JET | Button.JUMP
    for index in range(SLOTS):
        slot = formation.slots[index]
        slot.position, slot.velocity, slot.jetting = body.position, body.velocity, body.jetting
        _guess_keys(keys, body, world, index)
        for _ in range(SLOT_TICKS):
            move_body(body, keys, world.tuning, arena)
        # The leader will probably make good some of what coasting would lose.
        steady = leader.position + leader.velocity * (index * SLOT_TICKS * TICK_S)
        slot.position += level(steady - slot.position) * _STEADY_SHARE
        slot.velocity += level(leader.velocity - slot.velocity) * _STEADY_SHARE
    formation.energy_share = body.energy / world.tuning.frames[body.frame].energy


@kernel
def _stand_at(formation: Formation, point: Vec3) -> None:
    formation.energy_share = 1.0
    for slot in formation.slots:
        slot.position, slot.velocity, slot.jetting = point, ZERO, False


@kernel
def _displace(formation: Formation, arena: Arena, offset: Vec3, weave: int) -> None:
    """Move each slot over the ground. With `weave` 1 or -1 it circles too, to spoil an aim."""
    for index in range(SLOTS):
        slot, shift = formation.slots[index], offset
        if weave:
            angle = weave * (formation.first_tick + index * SLOT_TICKS) * TURN // _WEAVE_TICKS
            now, later = heading(angle), heading(angle + weave * TURN // _WEAVE_TICKS)
            shift += now * _WEAVE_M
            slot.velocity += (later - now) * (_WEAVE_M / TICK_S)
        moved = slot.position + shift
        height_m = clearance(arena, slot.position) + height_at(arena, moved.x, moved.y)
        slot.position = above_ground(arena, Vec3(moved.x, moved.y, height_m))


@kernel
def _clear_of_blasts(bot: Bot, team: Team, world: World, body: Body, station: Vec3) -> Vec3:
    """A lobbed shell is known for longer than the pilot looks ahead, so the station gives way."""
    newest = world.tick - ticks_in(bot.skill.reaction_s)
    for index in range(min(team.hazards.count, len(team.hazards.blasts))):
        blast = team.hazards.blasts[index]
        clear_m = world.tuning.weapons[blast.weapon].radius + _BLAST_MARGIN_M
        is_live = blast.tick >= world.tick and blast.fired_tick <= newest
        if is_live and flat_distance(station, blast.position) < clear_m:
            away = unit(level(body.position + body.velocity * _RUN_ON_S - blast.position))
            station = blast.position + away * clear_m
    return station


@kernel
def _set_effort(bot: Bot, skiing: bool, lag_m: float) -> None:
    pilot, formation = bot.pilot, bot.pilot.formation
    formation.care = _CARE_UNDER_FIRE if pilot.hazards.count else 1.0
    formation.haste = formation.care * max(0.0, _HASTE + _HASTE_PER_M * lag_m) if skiing else 0.0
    formation.calm = bot.wing.watched == NOBODY and pilot.hazards.count == 0
    formation.tries = _BUSY_TRIES if skiing or pilot.fighting else _IDLE_TRIES
    formation.extra_ticks = _EXTRA_TICKS
    if pilot.hazards.count or formation.wary_until:
        formation.tries, formation.extra_ticks = _DODGING_TRIES, 0


@kernel
def _at_speed(wing: Wing, offset: Vec3, velocity: Vec3, lag_m: float) -> Vec3:
    """Ground is easily lost and hard to regain: aim ahead, and tuck into the line when behind."""
    along = wing.heading * dot(offset, wing.heading)
    aside = (offset - along) * (1.0 / (1.0 + max(0.0, lag_m) * _TUCK_PER_M))
    lead_s = _LEAD_S if wing.watched == NOBODY else _LEAD_IN_FIGHT_S
    return along + aside + level(velocity) * lead_s


@kernel
def _spread(wing: Wing, team: Team, world: World, body: Body, leader: Slot) -> Vec3:
    """Pass an enemy well to one side of the leader, out of the way of the shots meant for it."""
    if wing.watched == NOBODY:
        return ZERO
    to_enemy = whereabouts(team.contacts[wing.watched], world.tick) - leader.position
    if dot(to_enemy, wing.heading) <= -_PASSED_M:
        return ZERO
    soon = body.position - leader.position + (body.velocity - leader.velocity) * _SPREAD_AHEAD_S
    left = left_of(wing.heading)
    return left * (_SPREAD_M if dot(soon - to_enemy * _SPREAD_AWAY_SHARE, left) > 0 else -_SPREAD_M)


@kernel
def _at_rest(bot: Bot, team: Team, world: World, body: Body, centre: Vec3, offset: Vec3) -> Vec3:
    """Stand between a slow leader and its threat, and clear of shells."""
    wing = bot.wing
    if wing.task == Task.COVER and wing.quarry != NOBODY:
        toward = level(whereabouts(team.contacts[wing.quarry], world.tick) - centre)
        reach_m = max(0.0, min(_INTERPOSE_M, length(toward) - _STAND_OFF_M))
        offset = offset * _COVERING_SHARE + unit(toward) * reach_m
    return _clear_of_blasts(bot, team, world, body, centre + offset) - centre


@kernel
def plot_station(
    bot: Bot, team: Team, world: World, arena: Arena, body: Body, leader_keys: Input
) -> None:
    wing, formation = bot.wing, bot.pilot.formation
    formation.first_tick = world.tick
    if wing.task == Task.OBEY:
        _stand_at(formation, wing.call_point)
    else:
        _forecast(formation, world, arena, world.players[wing.leader].pawn.body, leader_keys)
    centre, velocity = formation.slots[0].position, formation.slots[0].velocity
    skiing, slow = length(level(velocity)) > _SKIING_SPEED, length(velocity) < _RESTING_SPEED
    # A net learns its station at speed. At rest, the same shift would put it in the leader's face.
    offset = station_offset(wing) if skiing else ordered_offset(wing)
    lag_m = dot(centre + offset - body.position, wing.heading)
    expect_shot(bot, team, world, arena, body)
    _set_effort(bot, skiing, lag_m)
    if skiing:
        offset = _at_speed(wing, offset, velocity, lag_m)
        offset += _spread(wing, team, world, body, formation.slots[0])
    elif slow:
        offset = _at_rest(bot, team, world, body, centre, offset)
    weave = (-1 if wing.side == Side.RIGHT else 1) if slow and bot.pilot.fighting else 0
    if not way_is_open(arena, centre, centre + offset):
        offset, weave = ZERO, 0
    _displace(formation, arena, offset, weave)
