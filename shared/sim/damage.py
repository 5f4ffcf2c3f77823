"""Harm, pushes and death."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import REWIND_TICKS
from jetfall.shared.sim.codes import IMPACT, Happening, Phase
from jetfall.shared.sim.events import announce
from jetfall.shared.sim.state import HEALTH_STEPS, VELOCITY_STEPS, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import length, limited, nearest_int, rounded

_ASSIST_S = 8.0
_KILL_POINTS = 2
_ASSIST_POINTS = 1
_STEERING_SPEED = 15.0  # what a player can add to a velocity while unaware of being dead


@kernel
def may_harm(world: World, attacker: int, victim_team: int) -> bool:
    return victim_team != world.players[attacker].team or world.tuning.match.friendly_fire == 1


@kernel
def set_health(player: Player, health: float) -> None:
    player.pawn.health = nearest_int(max(0.0, health) * HEALTH_STEPS) / HEALTH_STEPS


@kernel
def note_surprise(player: Player, tick: int, speed: float) -> None:
    """The player's motion changed by `speed` in a way that its client has yet to learn of."""
    doubt = player.doubt
    if tick > doubt.until_tick:
        doubt.speed, doubt.from_tick = 0.0, tick
    doubt.speed += speed
    doubt.until_tick = tick + REWIND_TICKS


@kernel
def kick(world: World, seat: int, impulse: Vec3, foreseen: bool) -> None:
    player = world.players[seat]
    body = player.pawn.body
    change = impulse * (1.0 / world.tuning.frames[body.frame].mass)
    velocity = limited(body.velocity + change, world.tuning.movement.top_speed)
    body.velocity = rounded(velocity, VELOCITY_STEPS)
    if not foreseen:
        player.pawn.pushes += 1
        note_surprise(player, world.tick, length(change))


@kernel
def _hold_grudge(victim: Player, attacker: int, tick: int) -> None:
    chosen = victim.grudges[0]
    for grudge in victim.grudges:
        if grudge.seat == attacker and grudge.until_tick > tick:
            chosen = grudge
            break
        if grudge.until_tick < chosen.until_tick:
            chosen = grudge
    chosen.seat, chosen.until_tick = attacker, tick + ticks_in(_ASSIST_S)


@kernel
def _kill(world: World, killer: int, seat: int, cause: int) -> None:
    victim = world.players[seat]
    pawn = victim.pawn
    pawn.alive = False
    pawn.respawn_tick = world.tick + ticks_in(world.tuning.match.respawn)
    victim.died_tick = world.tick
    victim.tally.deaths += 1
    note_surprise(victim, world.tick, length(pawn.body.velocity) + _STEERING_SPEED)
    if world.players[killer].team != victim.team:
        world.players[killer].tally.kills += 1
        world.players[killer].tally.score += _KILL_POINTS
    for grudge in victim.grudges:
        if grudge.until_tick > world.tick and grudge.seat != killer:
            world.players[grudge.seat].tally.assists += 1
            world.players[grudge.seat].tally.score += _ASSIST_POINTS
        grudge.until_tick = 0
    announce(world, Happening.KILL, killer, seat, cause).position = pawn.body.position


@kernel
def harm(world: World, attacker: int, seat: int, cause: int, damage: float, source: Vec3) -> None:
    """`cause` is a weapon or IMPACT. A protected player is hit, but for nothing."""
    victim = world.players[seat]
    pawn = victim.pawn
    if not world.authoritative or not pawn.alive:
        return
    if cause != IMPACT:
        damage *= world.tuning.frames[pawn.body.frame].damage_taken[cause]
    if world.tick < pawn.protected_until or world.standing.phase == Phase.OVER:
        damage = 0.0
    damage = min(damage, pawn.health)
    set_health(victim, pawn.health - damage)
    event = announce(world, Happening.HIT, attacker, seat, cause)
    event.amount, event.position = damage, source
    if world.players[attacker].team != victim.team and damage > 0.0:
        world.players[attacker].tally.damage += damage
        world.players[attacker].tally.hits += 1
        _hold_grudge(victim, attacker, world.tick)
    if pawn.health == 0.0:
        _kill(world, attacker, seat, cause)
