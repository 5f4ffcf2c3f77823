"""Sight, enemy memory and target selection: the only code that reads enemies from the world.

A team learns of an enemy when one of its players sees it, or while it is marked. Deaths,
the flags and the rabbit are public, as they are on a person's screen.
"""

from jetfall.bots.perception.state import (
    MAX_IMPACTS,
    IncomingShots,
    KnownEnemy,
    Perception,
    Perceptions,
    TeamMemory,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.angles import heading, look_direction
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, lerp, normalise
from jetfall.shared.sim.modes.rabbit import is_rabbit
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import Body, Projectile, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.ballistics import FlightState, step_projectile
from jetfall.shared.sim.weapons.definitions import Weapon, is_explosive

SIGHT_M = 260.0
_ALL_ROUND_M = 50.0  # this near, an enemy is heard
_VIEW_COSINE = 0.0
_AIMED_COSINE = 0.996  # 5°
_MEMORY_S = 4.0
_ALERT_S = 2.0
_GUESS_S = 1.5  # how far a lost contact's motion is carried on
_SCAN_TICKS = 8  # between looks for one enemy, and more in a crowd
_TRACK_TICKS = 3
_IN_SIGHT_TICKS = 16
_PREDICTION_TICKS = 128
_HYSTERESIS_M = 25.0  # a new target must be this much nearer than the old
_CARRIER_BIAS_M = 100.0
_MARK_BIAS_M = 15.0
FIGHT_M = 70.0
_THREAT_M = 90.0
_THREAT_LEAD_S = 0.7


@kernel
def is_known(known: KnownEnemy, tick: int) -> bool:
    return tick < known.known_until


@kernel
def estimated_position(known: KnownEnemy, tick: int) -> Vec3:
    unseen_s = min(_GUESS_S, (tick - known.seen_tick) * TICK_S)
    return known.position + known.velocity * unseen_s


@kernel
def enemies_near(team: TeamMemory, world: World, point: Vec3, range_m: float) -> int:
    count = 0
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if is_known(known, world.tick) and length(known.position - point) < range_m:
            count += 1
    return count


@kernel
def nearest_enemy(team: TeamMemory, world: World, point: Vec3, range_m: float) -> int:
    nearest = NOBODY
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if is_known(known, world.tick) and length(known.position - point) < range_m:
            nearest, range_m = seat, length(known.position - point)
    return nearest


@kernel
def is_marked(world: World, enemy: int) -> bool:
    return world.tick < world.players[enemy].marked_until


@kernel
def is_aimed_at(world: World, seat: int, enemy: int) -> bool:
    """Only for an enemy in sight."""
    other, here = world.players[enemy], world.players[seat].pawn.body.position
    toward = normalise(here - other.pawn.body.position)
    return dot(look_direction(other.yaw, other.pitch), toward) > _AIMED_COSINE


@kernel
def _remember(known: KnownEnemy, world: World, enemy: int) -> None:
    body = world.players[enemy].pawn.body
    known.position, known.velocity = body.position, body.velocity
    known.frame, known.grounded, known.jetting = (body.frame, body.grounded, body.jetting)
    known.seen_tick, known.known_until = world.tick, world.tick + ticks_in(_MEMORY_S)


@kernel
def _sees(world: World, arena: Arena, seat: int, enemy: int, all_round: bool) -> bool:
    watcher, other = world.players[seat], world.players[enemy]
    if not other.pawn.alive or other.team == watcher.team:
        return False
    offset = other.pawn.body.position - watcher.pawn.body.position
    distance = length(offset)
    if distance > SIGHT_M:
        return False
    behind = dot(heading(watcher.yaw), horizontal(offset)) < _VIEW_COSINE * distance
    if behind and distance > _ALL_ROUND_M and not all_round:
        return False
    eye = eye_of(watcher.pawn.body, world.tuning)
    return line_is_clear(arena, eye, eye_of(other.pawn.body, world.tuning))


@kernel
def _target_cost(team: TeamMemory, world: World, seat: int, enemy: int) -> float:
    """The lower, the better a target."""
    player = world.players[seat]
    distance = length(team.enemies[enemy].position - player.pawn.body.position)
    if world.match_state.flags[player.team].carrier == enemy:
        distance -= _CARRIER_BIAS_M
    return distance - _MARK_BIAS_M if is_marked(world, enemy) else distance


@kernel
def keep_target(
    perception: Perception, team: TeamMemory, world: World, arena: Arena, seat: int
) -> None:
    health, target = world.players[seat].pawn.health, perception.target
    if health < perception.health:
        perception.alert_until = world.tick + ticks_in(_ALERT_S)
    perception.health = health
    if target == NOBODY:
        return
    if not is_known(team.enemies[target], world.tick):
        perception.target = NOBODY
    elif (world.tick + seat) % _TRACK_TICKS == 0:
        if _sees(world, arena, seat, target, True):
            _remember(team.enemies[target], world, target)
        else:
            perception.target = NOBODY


@kernel
def _predict_impact(incoming: IncomingShots, world: World, arena: Arena, fired: Projectile) -> None:
    projectile, tick = scratch_copy(fired), world.tick
    while step_projectile(projectile, world.tuning, arena)[0] == FlightState.IN_FLIGHT:
        if tick == world.tick + _PREDICTION_TICKS:
            break
        tick += 1
    impact = incoming.impacts[incoming.count % MAX_IMPACTS]
    impact.position, impact.velocity, impact.weapon = (
        projectile.position,
        projectile.velocity,
        projectile.weapon,
    )
    impact.tick, impact.fired_tick = tick, projectile.born_tick
    incoming.count += 1


@kernel
def _watch_for_shots(team: TeamMemory, world: World, arena: Arena, enemy: int) -> None:
    """An explosive shot is seen if its owner was in sight when it was fired."""
    projectiles, known = world.players[enemy].projectiles, team.enemies[enemy]
    if projectiles.count == 0 or world.tick - known.seen_tick > _IN_SIGHT_TICKS:
        return
    projectile = projectiles.items[projectiles.count - 1]
    if (
        projectile.born_tick == world.tick - 1
        and is_explosive(projectile.weapon)
        and not projectile.has_burst
    ):
        _predict_impact(team.incoming, world, arena, projectile)
        if projectile.weapon == Weapon.IMPULSE:
            known.loaded_tick = projectile.born_tick + ticks_in(
                world.tuning.weapons[projectile.weapon].cycle
            )


@kernel
def update_team_memory(perceptions: Perceptions, world: World, arena: Arena) -> None:
    for seat in range(world.seat_limit):
        player = world.players[seat]
        perceptions.teams[player.team].enemies[seat].known_until = 0  # it may have changed sides
        known = perceptions.teams[1 - player.team].enemies[seat]
        if not player.pawn.alive:
            known.known_until = 0
        elif is_marked(world, seat) or is_rabbit(world.match_state, seat):
            _remember(known, world, seat)
        if is_known(known, world.tick):
            _watch_for_shots(perceptions.teams[1 - player.team], world, arena, seat)


@kernel
def _is_better_target(
    perception: Perception, team: TeamMemory, world: World, seat: int, enemy: int, priority: int
) -> bool:
    if perception.target == NOBODY:
        return True
    if perception.target == priority or enemy == priority:
        return perception.target != priority
    present = _target_cost(team, world, seat, perception.target)
    return _target_cost(team, world, seat, enemy) <= present - _HYSTERESIS_M


@kernel
def scan(
    perception: Perception,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
    all_round: bool,
    priority: int,
) -> None:
    """Look for enemies. `priority` is one to target before any other, or NOBODY.

    Whom it looks for depends on the tick alone, so a hidden enemy cannot distract it.
    """
    period = _SCAN_TICKS + world.seat_limit // 4
    all_round = all_round or world.tick < perception.alert_until
    for enemy in range((world.tick + seat) % period, world.seat_limit, period):
        if _sees(world, arena, seat, enemy, all_round):
            _remember(team.enemies[enemy], world, enemy)
            if _is_better_target(perception, team, world, seat, enemy, priority):
                perception.target, perception.acquired_tick = enemy, world.tick
                copy_into(perception.perceived, team.enemies[enemy])


@kernel
def assess_threats(perception: Perception, team: TeamMemory, world: World, body: Body) -> None:
    perception.fighting = nearest_enemy(team, world, body.position, FIGHT_M) != NOBODY
    threat = nearest_enemy(team, world, body.position + body.velocity * _THREAT_LEAD_S, _THREAT_M)
    perception.has_threat = threat != NOBODY
    if perception.has_threat:
        copy_into(perception.threat, team.enemies[threat])


@kernel
def track_target(perception: Perception, team: TeamMemory, world: World, reaction_s: float) -> None:
    """Steady motion or a fall is followed exactly; a turn takes the reaction time to notice."""
    perceived, known = perception.perceived, team.enemies[perception.target]
    noticed = TICK_S / max(reaction_s, TICK_S)
    if not (known.grounded or known.jetting):
        perceived.velocity -= UP * (world.tuning.movement.gravity * TICK_S)
    expected = perceived.position + perceived.velocity * TICK_S
    perceived.position = lerp(expected, estimated_position(known, world.tick + 1), noticed)
    perceived.velocity = lerp(perceived.velocity, known.velocity, noticed)
    perceived.grounded = known.grounded
