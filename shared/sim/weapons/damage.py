"""Damage, knockback, kills and assists."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.enums import EventKind, Phase
from jetfall.shared.sim.events import emit_event
from jetfall.shared.sim.math.vectors import clamp_length, length, nearest_int, quantise
from jetfall.shared.sim.state import HEALTH_STEPS, MAX_SLACK_SPEED, VELOCITY_STEPS, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import IMPACT, RESPAWN

_ASSIST_S = 8.0
_STEERING_SPEED = 15.0  # what a player can add to a velocity while unaware of being dead


@kernel
def may_damage(world: World, attacker: int, victim_team: int) -> bool:
    return victim_team != world.players[attacker].team or world.tuning.match.friendly_fire == 1


@kernel
def set_health(player: Player, health: float) -> None:
    player.pawn.health = nearest_int(max(0.0, health) * HEALTH_STEPS) / HEALTH_STEPS


@kernel
def heal(world: World, player: Player, amount: float) -> None:
    if player.pawn.alive:
        full = world.tuning.frames[player.pawn.body.frame].health
        set_health(player, min(player.pawn.health + amount, full))


@kernel
def add_prediction_slack(player: Player, tick: int, speed: float) -> None:
    """The player's motion changed by `speed` in a way that its client has yet to learn of."""
    slack = player.pawn.slack
    if tick > slack.until_tick:
        slack.speed, slack.from_tick = 0, tick
    slack.speed = min(slack.speed + int(speed) + 1, MAX_SLACK_SPEED)
    slack.until_tick = tick + MAX_REWIND_TICKS


@kernel
def apply_knockback(world: World, seat: int, impulse: Vec3, is_predicted: bool) -> None:
    player = world.players[seat]
    body = player.pawn.body
    change = impulse * (1.0 / world.tuning.frames[body.frame].mass)
    velocity = clamp_length(body.velocity + change, world.tuning.movement.top_speed)
    body.velocity = quantise(velocity, VELOCITY_STEPS)
    if not is_predicted:
        player.pawn.pushes += 1
        commit(player)
        add_prediction_slack(player, world.tick, length(change))


@kernel
def _record_attacker(victim: Player, attacker: int, cause: int, tick: int) -> None:
    chosen = victim.recent_attackers[0]
    for recent in victim.recent_attackers:
        if recent.seat == attacker and recent.until_tick > tick:
            chosen = recent
            break
        if recent.until_tick < chosen.until_tick:
            chosen = recent
    chosen.seat, chosen.cause, chosen.until_tick = attacker, cause, tick + ticks_in(_ASSIST_S)


@kernel
def _credit_for_suicide(world: World, seat: int, cause: int) -> tuple[int, int]:
    """The enemy who did damage last, and its weapon, if that would still earn an assist."""
    player, killer, latest_tick = world.players[seat], seat, world.tick
    for recent in player.recent_attackers:
        if recent.until_tick > latest_tick and world.players[recent.seat].team != player.team:
            killer, cause, latest_tick = recent.seat, recent.cause, recent.until_tick
    return killer, cause


@kernel
def _kill(world: World, killer: int, seat: int, cause: int) -> None:
    if killer == seat:
        killer, cause = _credit_for_suicide(world, seat, cause)
    victim = world.players[seat]
    pawn = victim.pawn
    pawn.alive = False
    pawn.respawn_tick = world.tick + ticks_in(world.tuning.match.respawn)
    victim.died_tick = world.tick
    commit(victim)
    victim.tally.deaths += 1
    add_prediction_slack(victim, world.tick, length(pawn.body.velocity) + _STEERING_SPEED)
    if world.players[killer].team != victim.team:
        world.players[killer].tally.kills += 1
        world.players[killer].tally.score += world.tuning.points.kill
    for recent in victim.recent_attackers:
        if recent.until_tick > world.tick and recent.seat != killer:
            world.players[recent.seat].tally.assists += 1
            world.players[recent.seat].tally.score += world.tuning.points.assist
        recent.until_tick = 0
    emit_event(world, EventKind.KILL, killer, seat, cause).position = pawn.body.position


@kernel
def die_to_respawn(world: World, seat: int) -> None:
    player = world.players[seat]
    set_health(player, 0.0)
    _kill(world, seat, seat, RESPAWN)
    player.pawn.respawn_tick += ticks_in(world.tuning.match.respawn_penalty)


@kernel
def apply_damage(
    world: World, attacker: int, seat: int, cause: int, damage: float, source: Vec3, shot_tick: int
) -> None:
    """`cause` is a weapon or IMPACT. A protected player is hit, but for nothing."""
    victim = world.players[seat]
    pawn = victim.pawn
    if not world.authoritative or not pawn.alive:
        return
    if cause != IMPACT:
        damage *= world.tuning.frames[pawn.body.frame].damage_taken[cause]
    if world.tick < pawn.protected_until or world.match_state.phase == Phase.OVER:
        damage = 0.0
    damage = min(damage, pawn.health)
    set_health(victim, pawn.health - damage)
    event = emit_event(world, EventKind.HIT, attacker, seat, cause)
    event.amount, event.position, event.shot_tick = damage, source, shot_tick
    if world.players[attacker].team != victim.team and damage > 0.0:
        world.players[attacker].tally.damage += damage
        world.players[attacker].tally.hits += 1
        _record_attacker(victim, attacker, cause, world.tick)
    if pawn.health == 0.0:
        _kill(world, attacker, seat, cause)


@kernel
def apply_own_damage(
    world: World, seat: int, cause: int, damage: float, source: Vec3, shot_tick: int
) -> None:
    """When ticks are repaired, the player takes the greater of the two runs' damage."""
    checkpoint = world.players[seat].checkpoint
    credit = min(damage, checkpoint.damage_credit)
    checkpoint.damage_credit -= credit
    checkpoint.own_damage += damage * (checkpoint.ticks > 0)
    if credit == 0.0 or damage > credit:
        apply_damage(world, seat, seat, cause, damage - credit, source, shot_tick)
