"""The one place where bots read their enemies. Everything else works from a team's contacts.

A team learns of an enemy when one of its players has it in sight, or while it is marked. Deaths
and the flags are public, as they are on a person's screen.
"""

from jetfall.bots.codes import Intention
from jetfall.bots.mind import MAX_BLASTS, Bot, Contact, Hazards, Minds, Team
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import heading, look_direction
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.ballistics import Flight, fly
from jetfall.shared.sim.codes import NOBODY, Weapon
from jetfall.shared.sim.collision import line_is_clear
from jetfall.shared.sim.movement import eye_of
from jetfall.shared.sim.state import Shot, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import dot, length, level, unit

SIGHT_M = 260.0
_ALL_ROUND_M = 50.0  # jets and footfalls turn a head
_VIEW_COSINE = 0.0
_AIMED_COSINE = 0.996  # 5°
_MEMORY_S = 4.0
_ALERT_S = 2.0
_GUESS_S = 1.5  # how far a lost contact's motion is carried on
_GLANCE_TICKS = 8  # between looks for one enemy, and more in a crowd
_TRACK_TICKS = 3
_IN_SIGHT_TICKS = 16
_FORESEEN_TICKS = 128
_LOYALTY_M = 25.0  # a new target must be this much nearer than the old
_CARRIER_BIAS_M = 100.0
_MARK_BIAS_M = 15.0


@kernel
def is_known(contact: Contact, tick: int) -> bool:
    return tick < contact.known_until


@kernel
def whereabouts(contact: Contact, tick: int) -> Vec3:
    unseen_s = min(_GUESS_S, (tick - contact.seen_tick) * TICK_S)
    return contact.position + contact.velocity * unseen_s


@kernel
def enemies_near(team: Team, world: World, point: Vec3, range_m: float) -> int:
    count = 0
    for seat in range(world.seat_limit):
        contact = team.contacts[seat]
        if is_known(contact, world.tick) and length(contact.position - point) < range_m:
            count += 1
    return count


@kernel
def nearest_enemy(team: Team, world: World, point: Vec3, range_m: float) -> int:
    nearest = NOBODY
    for seat in range(world.seat_limit):
        contact = team.contacts[seat]
        if is_known(contact, world.tick) and length(contact.position - point) < range_m:
            nearest, range_m = seat, length(contact.position - point)
    return nearest


@kernel
def is_marked(world: World, enemy: int) -> bool:
    return world.tick < world.players[enemy].marked_until


@kernel
def is_aimed_at(world: World, seat: int, enemy: int) -> bool:
    """Only for an enemy in sight."""
    other, here = world.players[enemy], world.players[seat].pawn.body.position
    toward = unit(here - other.pawn.body.position)
    return dot(look_direction(other.yaw, other.pitch), toward) > _AIMED_COSINE


@kernel
def _note(contact: Contact, world: World, enemy: int) -> None:
    body = world.players[enemy].pawn.body
    contact.position, contact.velocity = body.position, body.velocity
    contact.frame, contact.grounded, contact.jetting = body.frame, body.grounded, body.jetting
    contact.seen_tick, contact.known_until = world.tick, world.tick + ticks_in(_MEMORY_S)


@kernel
def _sees(world: World, arena: Arena, seat: int, enemy: int, all_round: bool) -> bool:
    watcher, other = world.players[seat], world.players[enemy]
    if not other.pawn.alive or other.team == watcher.team:
        return False
    offset = other.pawn.body.position - watcher.pawn.body.position
    distance = length(offset)
    if distance > SIGHT_M:
        return False
    behind = dot(heading(watcher.yaw), level(offset)) < _VIEW_COSINE * distance
    if behind and distance > _ALL_ROUND_M and not all_round:
        return False
    eye = eye_of(watcher.pawn.body, world.tuning)
    return line_is_clear(arena, eye, eye_of(other.pawn.body, world.tuning))


@kernel
def _remoteness(team: Team, world: World, seat: int, enemy: int) -> float:
    """The lower, the better a target."""
    player = world.players[seat]
    distance = length(team.contacts[enemy].position - player.pawn.body.position)
    if world.standing.flags[player.team].carrier == enemy:
        distance -= _CARRIER_BIAS_M
    return distance - _MARK_BIAS_M if is_marked(world, enemy) else distance


@kernel
def _consider(bot: Bot, team: Team, world: World, seat: int, enemy: int) -> None:
    gunner = bot.gunner
    if bot.wing.following and bot.wing.quarry != NOBODY and gunner.target == bot.wing.quarry:
        return
    if gunner.target != NOBODY and not (bot.wing.following and enemy == bot.wing.quarry):
        present = _remoteness(team, world, seat, gunner.target)
        if _remoteness(team, world, seat, enemy) > present - _LOYALTY_M:
            return
    gunner.target, gunner.ready_tick = enemy, world.tick + ticks_in(bot.skill.reaction_s)
    gunner.has_slot, gunner.slot_tick = False, world.tick
    copy_into(gunner.sensed, team.contacts[enemy])


@kernel
def _track(bot: Bot, team: Team, world: World, arena: Arena, seat: int) -> None:
    health, target = world.players[seat].pawn.health, bot.gunner.target
    if health < bot.health:
        bot.alert_until = world.tick + ticks_in(_ALERT_S)
    bot.health = health
    if target == NOBODY:
        return
    if not is_known(team.contacts[target], world.tick):
        bot.gunner.target = NOBODY
    elif (world.tick + seat) % _TRACK_TICKS == 0:
        if _sees(world, arena, seat, target, True):
            _note(team.contacts[target], world, target)
        else:
            bot.gunner.target = NOBODY


@kernel
def _glance(minds: Minds, world: World, arena: Arena, seat: int) -> None:
    """Whom it looks for depends on the tick alone, so a hidden enemy cannot distract it."""
    bot, team = minds.bots[seat], minds.teams[world.players[seat].team]
    period = _GLANCE_TICKS + world.seat_limit // 4
    all_round = world.tick < bot.alert_until or bot.intention == Intention.CARRY
    for enemy in range((world.tick + seat) % period, world.seat_limit, period):
        if _sees(world, arena, seat, enemy, all_round):
            _note(team.contacts[enemy], world, enemy)
            if bot.active:
                _consider(bot, team, world, seat, enemy)


@kernel
def _foresee(hazards: Hazards, world: World, arena: Arena, fired: Shot) -> None:
    shot, tick = scratch_copy(fired), world.tick
    while fly(shot, world.tuning, arena, tick)[0] == Flight.GOES_ON:
        if tick == world.tick + _FORESEEN_TICKS:
            break
        tick += 1
    blast = hazards.blasts[hazards.count % MAX_BLASTS]
    blast.position, blast.velocity, blast.weapon = shot.position, shot.velocity, shot.weapon
    blast.tick, blast.fired_tick = tick, shot.born_tick
    hazards.count += 1


@kernel
def _watch_for_shots(team: Team, world: World, arena: Arena, enemy: int) -> None:
    """An explosive shot is seen if its owner was in sight when it was fired."""
    salvo, contact = world.players[enemy].salvo, team.contacts[enemy]
    if salvo.count == 0 or world.tick - contact.seen_tick > _IN_SIGHT_TICKS:
        return
    shot = salvo.shots[salvo.count - 1]
    if shot.born_tick == world.tick - 1 and world.tuning.weapons[shot.weapon].radius > 0.0:
        _foresee(team.hazards, world, arena, shot)
        if shot.weapon == Weapon.IMPULSE:
            contact.loaded_tick = shot.born_tick + ticks_in(world.tuning.weapons[shot.weapon].cycle)


@kernel
def sense(minds: Minds, world: World, arena: Arena) -> None:
    for seat in range(world.seat_limit):
        player = world.players[seat]
        minds.teams[player.team].contacts[seat].known_until = 0  # it may have changed sides
        contact = minds.teams[1 - player.team].contacts[seat]
        if not player.pawn.alive:
            contact.known_until = 0
        elif is_marked(world, seat):
            _note(contact, world, seat)
        if is_known(contact, world.tick):
            _watch_for_shots(minds.teams[1 - player.team], world, arena, seat)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive:
            if minds.bots[seat].active:
                _track(minds.bots[seat], minds.teams[player.team], world, arena, seat)
            _glance(minds, world, arena, seat)
