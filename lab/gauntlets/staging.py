"""Plays a script's extras: their entrances, their routes and their shots."""

from jetfall.bots.aiming import intercept
from jetfall.bots.chart import NO_FIELD
from jetfall.bots.mind import Bot, Minds
from jetfall.bots.navigation import send
from jetfall.bots.ways import flat_distance, left_of, on_floor, on_ground
from jetfall.lab.gauntlets.script import (
    LEADER,
    NEVER,
    SUBJECT,
    Actor,
    Anchor,
    Conduct,
    Place,
    Score,
    Script,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import TURN, heading, pitch_of, yaw_of
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY, Button, FlagState
from jetfall.shared.sim.collision import find_contact
from jetfall.shared.sim.damage import set_health
from jetfall.shared.sim.movement import size_of
from jetfall.shared.sim.outfitting import spawn
from jetfall.shared.sim.state import Input, Inputs, World
from jetfall.shared.sim.vectors import UP, ZERO, length, level, unit

_ROUTE_TURN_M = 40.0
_ABOVE_ALL_M = 200.0
_MOVING_SPEED = 4.0
_SHIFT_DRAW, _FLAG_DRAW, _CALL_DRAW = -1, -2, -3  # an actor's draws go by its seat


@kernel
def _scattered(world: World, number: int, most_m: float) -> Vec3:
    across, along = draw(world.seed, number, 0), draw(world.seed, number, 1)
    return Vec3(2.0 * across - 1.0, 2.0 * along - 1.0, 0.0) * most_m


@kernel
def _frame_of(script: Script, world: World, arena: Arena, anchor: int) -> tuple[Vec3, Vec3]:
    """An anchor's origin, and the direction that is ahead of it."""
    home, away = arena.bases[0].stand, arena.bases[1].stand
    if anchor == Anchor.LEADER or anchor == Anchor.WINGMAN:
        player = world.players[LEADER if anchor == Anchor.LEADER else SUBJECT]
        course = level(player.pawn.body.velocity)
        ahead = unit(course) if length(course) > _MOVING_SPEED else heading(player.yaw)
        return player.pawn.body.position, ahead
    origin = away if anchor == Anchor.AWAY else home
    if anchor == Anchor.STATION and arena.bases[0].station_count:
        origin = arena.bases[0].stations[0]
    return origin + _scattered(world, _SHIFT_DRAW, script.shift_m), unit(level(away - home))


@kernel
def _locate(script: Script, world: World, arena: Arena, place: Place, number: int) -> Vec3:
    origin, ahead = _frame_of(script, world, arena, place.anchor)
    point = origin + ahead * place.offset.x + left_of(ahead) * place.offset.y
    point = on_ground(arena, point + _scattered(world, number, place.scatter_m))
    return on_floor(arena, point + UP * _ABOVE_ALL_M) + UP * place.offset.z


@kernel
def _enter(script: Script, world: World, arena: Arena, seat: int) -> None:
    actor, player = script.actors[seat], world.players[seat]
    pawn, frame = player.pawn, world.tuning.frames[player.loadout.frame]
    feet = _locate(script, world, arena, actor.place, seat)
    ahead = _frame_of(script, world, arena, actor.place.anchor)[1]
    player.seated = True
    spawn(world, arena, seat)
    player.yaw = pawn.spawn_yaw = (yaw_of(ahead) + actor.facing) & (TURN - 1)
    pawn.body.position = find_contact(arena, feet, size_of(world.tuning, pawn.body.frame)).feet
    pawn.body.velocity = heading(player.yaw) * actor.speed
    pawn.body.energy, pawn.protected_until = int(frame.energy * actor.energy_share), 0
    set_health(player, frame.health * actor.health_share)
    if actor.only_weapon >= 0:
        pawn.arms.weapon, pawn.arms.carried = actor.only_weapon, 1 << actor.only_weapon


@kernel
def _follow_route(
    script: Script, score: Score, bot: Bot, world: World, arena: Arena, seat: int
) -> None:
    actor, leg = script.actors[seat], score.legs[seat]
    goal = _locate(script, world, arena, actor.route[leg], (leg + 1) * len(script.actors) + seat)
    if flat_distance(world.players[seat].pawn.body.position, goal) < _ROUTE_TURN_M:
        score.legs[seat] = (leg + 1) % actor.route_count
    bot.ordered = True
    send(bot.order, NO_FIELD, goal, 0.0)


@kernel
def _set_props(script: Script, minds: Minds, world: World, arena: Arena) -> None:
    if world.tick == 0 and script.drops_flag:
        flag = world.standing.flags[0]
        flag.state, flag.velocity, flag.return_tick = FlagState.DROPPED, ZERO, NEVER
        flag.position = _locate(script, world, arena, script.flag_place, _FLAG_DRAW)
    if world.tick == script.call_tick:
        wing = minds.bots[SUBJECT].wing
        wing.call, wing.call_target, wing.task_tick = script.call, NOBODY, 0
        wing.call_point = _locate(script, world, arena, script.call_place, _CALL_DRAW)


@kernel
def set_scene(script: Script, score: Score, minds: Minds, world: World, arena: Arena) -> None:
    """Before the bots think. Nobody respawns."""
    for turn in range(script.actor_count):
        seat = turn if turn > LEADER else LEADER - turn  # the rest are placed from the leader
        actor, pawn = script.actors[seat], world.players[seat].pawn
        if world.tick == actor.enter_tick:
            _enter(script, world, arena, seat)
        if world.tick == actor.leave_tick:
            pawn.alive = False
        pawn.respawn_tick = NEVER
        if actor.conduct == Conduct.ROUTE and pawn.alive:
            _follow_route(script, score, minds.bots[seat], world, arena, seat)
    _set_props(script, minds, world, arena)


@kernel
def _shoot_wingman(minds: Minds, world: World, arena: Arena, seat: int, order: Input) -> None:
    """With a perfect lead."""
    pawn, body = world.players[seat].pawn, world.players[SUBJECT].pawn.body
    target = scratch_copy(minds.teams[0].contacts[seat])
    target.position, target.velocity = body.position, body.velocity
    target.frame, target.grounded = body.frame, body.grounded
    direction = intercept(pawn.body, target, world.tuning, arena, pawn.arms.weapon)[0]
    order.yaw, order.pitch, order.buttons = yaw_of(direction), pitch_of(direction), Button.FIRE


@kernel
def _stand(actor: Actor, world: World, seat: int, order: Input) -> None:
    player = world.players[seat]
    order.forward = order.right = 0
    order.buttons &= Button.FIRE if actor.conduct == Conduct.SENTRY else 0
    if actor.conduct == Conduct.STILL:
        order.yaw, order.weapon = player.yaw, player.pawn.arms.weapon


@kernel
def direct_extras(script: Script, minds: Minds, world: World, arena: Arena, inputs: Inputs) -> None:
    """After the bots think: hold each extra to its conduct."""
    for seat in range(LEADER, script.actor_count):
        actor, order = script.actors[seat], inputs.seats[seat]
        if actor.conduct == Conduct.ROUTE:
            minds.bots[seat].gunner.target = NOBODY
            order.buttons &= Button.JET | Button.JUMP
        elif actor.conduct != Conduct.BOT:
            _stand(actor, world, seat, order)
        if world.tick == actor.shot_tick:
            _shoot_wingman(minds, world, arena, seat, order)
