"""The state of the wingmen in training, and the starts of their episodes."""

from jetfall.bots.aim.state import AimState
from jetfall.bots.motion.state import Steering
from jetfall.bots.nav.reachability import on_floor, on_ground
from jetfall.bots.profiles import Skill
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.leader import LeaderView, nearest_spawn, waiting_post
from jetfall.bots.wingman.state import PilotState
from jetfall.lab.training.formation.tracks import TRACK_POINTS, TRACKS, Tracks
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.math.angles import TURN, heading
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground
from jetfall.shared.sim.state import Input, Pawn, Projectile
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.definitions import Weapon

MAX_FOLLOWERS = 2048
_EPISODE_POINTS = 300
_SPAWN_SHARE, _FAR_SHARE = 0.45, 0.15  # of the starts; the rest are near the leader
_NEAR_M, _FAR_M = 30.0, 450.0
_LATEST_SPAWN_POINTS = 150
_SPAWN_SCATTER_M, _POST_SCATTER_M = 25.0, 130.0
_SKIING_SPEED = 30.0
_HIGHEST_ROOF_M = 40.0


class Follower(Record):
    move: int
    jump: int
    reward: float
    is_over: bool  # so the next step begins another episode
    draws: int
    track: int
    point: int
    last_point: int
    station: Vec3  # ahead of the leader, and to its left
    tick: int
    view_offset: int  # from its course, while it aims at something
    pawn: Pawn
    keys: Input
    aim: AimState
    steering: Steering
    pilot: PilotState
    has_shot: bool
    shot: Projectile


class Followers(Record):
    seed: int
    skill: Skill
    tuning: Tuning
    items: Array[Follower] = array(MAX_FOLLOWERS)


@kernel
def draw(followers: Followers, index: int) -> float:
    followers.items[index].draws += 1
    return hash_random(followers.seed, index, followers.items[index].draws)


@kernel
def _any_way(followers: Followers, index: int, longest: float) -> Vec3:
    return heading(int(draw(followers, index) * TURN)) * (longest * draw(followers, index))


@kernel
def leader_of(follower: Follower, tracks: Tracks) -> LeaderView:
    return tracks.seats[follower.track].points[follower.point]


@kernel
def choose_station(followers: Followers, index: int) -> None:
    way = heading(int(draw(followers, index) * TURN))
    followers.items[index].station = way * (5.0 + 14.0 * draw(followers, index))


@kernel
def _choose_leader(followers: Followers, index: int, tracks: Tracks) -> None:
    """A moment of a living leader. Those that ski, in the light frame, are the likeliest."""
    follower, odds = followers.items[index], 0.0
    while draw(followers, index) >= odds:
        follower.track = int(draw(followers, index) * TRACKS)
        follower.point = int(draw(followers, index) * (TRACK_POINTS - 2))
        leader = leader_of(follower, tracks)
        odds = leader.alive * (length(leader.body.velocity) + 2.0) / _SKIING_SPEED
        odds *= 1.0 if leader.body.frame == Frame.STRIDER else 0.5


@kernel
def _start_at_spawn(followers: Followers, index: int, tracks: Tracks, arena: Arena) -> None:
    """With the leader, as late as the respawn key may make it, later, or ahead of the leader."""
    follower, kind, rules = followers.items[index], draw(followers, index), followers.tuning.match
    points, body, first = tracks.seats[follower.track].points, follower.pawn.body, follower.point
    while first > 0 and points[first - 1].alive:
        first -= 1
    team, late = points[first].team, 0
    if kind < 0.35:
        late = ticks_in(rules.respawn_hold + rules.respawn_penalty) // DECISION_TICKS
    elif kind < 0.65:
        late = int(_LATEST_SPAWN_POINTS * draw(followers, index) ** 2)
    elif kind < 0.8:
        late = TRACK_POINTS
    follower.point = min(follower.point, first + late)
    near = leader_of(follower, tracks).body.position + _any_way(followers, index, _SPAWN_SCATTER_M)
    body.position = nearest_spawn(arena, team, near)
    if kind > 0.88:
        post = waiting_post(arena, team)
        body.position = on_ground(arena, post + _any_way(followers, index, _POST_SCATTER_M))
        body.velocity = _any_way(followers, index, 20.0)


@kernel
def _start_in_play(
    followers: Followers, index: int, leader: LeaderView, arena: Arena, is_far: bool
) -> None:
    pawn, body = followers.items[index].pawn, followers.items[index].pawn.body
    body.energy *= draw(followers, index)
    pawn.health *= min(1.0, 0.2 + 1.4 * draw(followers, index))
    offset = _any_way(followers, index, _FAR_M if is_far else _NEAR_M)
    if is_far:
        body.position = on_ground(arena, leader.body.position + offset)
        body.velocity = _any_way(followers, index, 25.0) - normalise(offset) * 15.0
    else:
        body.position = above_ground(arena, leader.body.position + offset)
        body.velocity = leader.body.velocity + _any_way(followers, index, 15.0)


@kernel
def begin_episode(followers: Followers, index: int, tracks: Tracks, arena: Arena) -> None:
    follower, kind = followers.items[index], draw(followers, index)
    pawn, body = follower.pawn, follower.pawn.body
    _choose_leader(followers, index, tracks)
    choose_station(followers, index)
    clear(pawn)
    body.frame = leader_of(follower, tracks).body.frame
    frame = followers.tuning.frames[body.frame]
    body.energy, pawn.health = frame.energy, frame.health
    pawn.arms.carried = 1 << Weapon.IMPULSE
    pawn.arms.ammo[Weapon.IMPULSE] = frame.ammo[Weapon.IMPULSE]
    if kind < _SPAWN_SHARE:
        _start_at_spawn(followers, index, tracks, arena)
    else:
        is_far = kind < _SPAWN_SHARE + _FAR_SHARE
        _start_in_play(followers, index, leader_of(follower, tracks), arena, is_far)
    floor = on_floor(arena, body.position + UP * _HIGHEST_ROOF_M)  # so never inside a structure
    body.position = Vec3(floor.x, floor.y, max(floor.z + 0.1, body.position.z))
    follower.last_point = min(TRACK_POINTS - 1, follower.point + _EPISODE_POINTS)
    follower.pilot.jump_until, follower.has_shot, follower.view_offset = 0, False, 0
    follower.keys.yaw = int(draw(followers, index) * TURN)
