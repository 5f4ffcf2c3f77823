"""Drives a script's actors: their spawns, routes and shots."""

from jetfall.bots.intercept import intercept
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import flat_distance, left_of, on_floor, on_ground, rotated
from jetfall.bots.profiles import Profile
from jetfall.bots.state import BotState
from jetfall.lab.gauntlets.script import (
    FIRST_ENEMY,
    LEADER,
    NEVER,
    SUBJECT,
    Actor,
    Anchor,
    Behaviour,
    GauntletStats,
    Script,
    ScriptPlace,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import scratch_copy
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Button, FlagState
from jetfall.shared.sim.math.angles import TURN, heading, pitch_of, yaw_of
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, ZERO, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import find_contact
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.spawning import spawn
from jetfall.shared.sim.state import Input, Inputs, World
from jetfall.shared.sim.weapons.damage import set_health

_ROUTE_TURN_M = 40.0
_ABOVE_ALL_M = 200.0
_MOVING_SPEED = 4.0
_SHIFT_DRAW, _FLAG_DRAW, _CALL_DRAW = -1, -2, -3  # an actor's draws go by its seat


@kernel
def _scattered(world: World, number: int, most_m: float) -> Vec3:
    across, along = hash_random(world.seed, number, 0), hash_random(world.seed, number, 1)
    return Vec3(2.0 * across - 1.0, 2.0 * along - 1.0, 0.0) * most_m


@kernel
def _frame_of(script: Script, world: World, arena: Arena, place: ScriptPlace) -> tuple[Vec3, Vec3]:
    """A place's origin, and the direction that is ahead of it."""
    home, away, anchor = arena.bases[0].stand, arena.bases[1].stand, place.anchor
    if anchor == Anchor.LEADER or anchor == Anchor.WINGMAN or anchor == Anchor.ENEMY:
        seat = LEADER if anchor == Anchor.LEADER else SUBJECT
        player = world.players[FIRST_ENEMY if anchor == Anchor.ENEMY else seat]
        velocity = horizontal(player.pawn.body.velocity)
        ahead = normalise(velocity) if length(velocity) > _MOVING_SPEED else heading(player.yaw)
        return player.pawn.body.position, rotated(ahead, place.bearing)
    origin = away if anchor == Anchor.AWAY else home
    if anchor == Anchor.MIDDLE:
        origin = (home + away) * 0.5
    elif anchor == Anchor.STATION and arena.bases[0].station_count:
        origin = arena.bases[0].stations[0]
    ahead = rotated(normalise(horizontal(away - home)), script.bearing + place.bearing)
    return origin + _scattered(world, _SHIFT_DRAW, script.shift_m), ahead


@kernel
def _locate(script: Script, world: World, arena: Arena, place: ScriptPlace, number: int) -> Vec3:
    origin, ahead = _frame_of(script, world, arena, place)
    point = origin + ahead * place.offset.x + left_of(ahead) * place.offset.y
    point = on_ground(arena, point + _scattered(world, number, place.scatter_m))
    return on_floor(arena, point + UP * _ABOVE_ALL_M) + UP * place.offset.z


@kernel
def _enter(script: Script, world: World, arena: Arena, seat: int) -> None:
    actor, player = script.actors[seat], world.players[seat]
    pawn, frame = player.pawn, world.tuning.frames[player.loadout.frame]
    feet = _locate(script, world, arena, actor.place, seat)
    ahead = _frame_of(script, world, arena, actor.place)[1]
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
    script: Script, stats: GauntletStats, profile: Profile, world: World, arena: Arena, seat: int
) -> None:
    actor, leg = script.actors[seat], stats.legs[seat]
    point = _locate(script, world, arena, actor.route[leg], (leg + 1) * len(script.actors) + seat)
    if flat_distance(world.players[seat].pawn.body.position, point) < _ROUTE_TURN_M:
        stats.legs[seat] = (leg + 1) % actor.route_count
    profile.ordered = True
    set_goal(profile.ordered_goal, NO_FIELD, point, 0.0)


@kernel
def _apply_flag_and_order(script: Script, state: BotState, world: World, arena: Arena) -> None:
    if world.tick == script.flag_tick:
        flag = world.match_state.flags[0]
        flag.state, flag.velocity, flag.return_tick = FlagState.DROPPED, ZERO, NEVER
        flag.position = _locate(script, world, arena, script.flag_place, _FLAG_DRAW)
    if world.tick == script.call_tick:
        wingman = state.wingmen[SUBJECT]
        wingman.call, wingman.call_target, wingman.task_tick = script.call, NOBODY, 0
        wingman.call_point = _locate(script, world, arena, script.call_place, _CALL_DRAW)


@kernel
def spawn_actors(
    script: Script, stats: GauntletStats, state: BotState, world: World, arena: Arena
) -> None:
    """Before the bots think. Nobody respawns."""
    for turn in range(script.actor_count):
        seat = turn if turn > LEADER else LEADER - turn  # the rest are placed from the leader
        actor, pawn = script.actors[seat], world.players[seat].pawn
        if world.tick == actor.enter_tick:
            _enter(script, world, arena, seat)
        if world.tick == actor.leave_tick:
            pawn.alive = False
        pawn.respawn_tick = NEVER
        if actor.behaviour == Behaviour.ROUTE and pawn.alive:
            _follow_route(script, stats, state.profiles.seats[seat], world, arena, seat)
    _apply_flag_and_order(script, state, world, arena)


@kernel
def _shoot_wingman(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    """With a perfect lead."""
    pawn, body = world.players[seat].pawn, world.players[SUBJECT].pawn.body
    target = scratch_copy(state.perceptions.teams[0].enemies[seat])
    target.position, target.velocity = body.position, body.velocity
    target.frame, target.grounded = body.frame, body.grounded
    direction = intercept(pawn.body, target, world.tuning, arena, pawn.arms.weapon)[0]
    cmd.yaw, cmd.pitch, cmd.buttons = yaw_of(direction), pitch_of(direction), Button.FIRE


@kernel
def _stand(actor: Actor, world: World, seat: int, cmd: Input) -> None:
    player = world.players[seat]
    cmd.forward = cmd.right = 0
    cmd.buttons &= Button.FIRE if actor.behaviour == Behaviour.SENTRY else 0
    if actor.behaviour == Behaviour.STILL:
        cmd.yaw, cmd.weapon = player.yaw, player.pawn.arms.weapon


@kernel
def override_actor_inputs(
    script: Script, state: BotState, world: World, arena: Arena, inputs: Inputs
) -> None:
    """After the bots think: hold each actor to its behaviour."""
    for seat in range(LEADER, script.actor_count):
        actor, cmd = script.actors[seat], inputs.seats[seat]
        if actor.behaviour == Behaviour.ROUTE:
            state.perceptions.seats[seat].target = NOBODY
            cmd.buttons &= Button.JET | Button.JUMP
        elif actor.behaviour != Behaviour.BOT:
            _stand(actor, world, seat, cmd)
        if world.tick == actor.shot_tick:
            _shoot_wingman(state, world, arena, seat, cmd)
