"""One decision of each wingman in training, and its reward.

There is no world, only the game's movement and its impulse jump, so a step takes about 2 µs.
"""

from jetfall.bots.aim.view import turn_view
from jetfall.bots.motion.primitives import press_keys
from jetfall.bots.nav.reachability import left_of
from jetfall.bots.profiles import Skill
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.actions import aim_jump, take_action
from jetfall.bots.wingman.catch_up import can_jump, pilot_blast_distance
from jetfall.bots.wingman.leader import LeaderView
from jetfall.bots.wingman.observations import observe_formation
from jetfall.bots.wingman.state import Jump
from jetfall.lab.training.formation.followers import (
    Follower,
    Followers,
    begin_episode,
    choose_station,
    draw,
    leader_of,
)
from jetfall.lab.training.formation.tracks import Tracks
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import TURN, look_direction
from jetfall.shared.sim.math.vectors import clamp, horizontal, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import eye_of, move_body
from jetfall.shared.sim.tuning import Tuning, ticks_in
from jetfall.shared.sim.weapons.ballistics import FlightState, step_projectile
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.weapons.splash import splash_on
from jetfall.shared.squad import STATION_M

_GLANCE_ODDS, _AIMING_SHARE = 0.1, 0.2  # in play its view is often on an enemy
_NEW_STATION_ODDS = 0.01
_LEAST_HEALTH = 0.01  # nobody dies here

_REWARD_SCALE = 0.011  # so that values are near 1
_STATION_EDGE_M = 8.0  # the reward of 1 fades over this much, at the limit of the station
_PLACE_REWARD, _PLACE_M = 0.6, 9.0
_CROWDING_COST, _CROWDING_SHARE = 0.5, 0.8  # of the station's distance; one blast would hit both
_APPROACH_REWARD, _APPROACH_M = 0.4, 60.0
_GAP_COST, _COSTLIEST_GAP_M = 0.002, 600.0  # for each metre
_RESERVE_REWARD, _RESERVE_SHARE = 0.1, 0.35  # an empty tank cannot dodge
_HEALTH_COST = 50.0  # for a whole frame's health, rising to three times that for the last of it


@kernel
def _fire(follower: Follower, tuning: Tuning) -> None:
    body, gun, shot = follower.pawn.body, tuning.weapons[Weapon.IMPULSE], follower.shot
    aim = look_direction(follower.keys.yaw, follower.keys.pitch)
    shot.position = eye_of(body, tuning)
    shot.velocity = aim * gun.speed + body.velocity * gun.inherit
    shot.weapon, shot.age_ticks, follower.has_shot = Weapon.IMPULSE, 0, True
    follower.pawn.arms.loaded_tick[Weapon.IMPULSE] = follower.tick + ticks_in(gun.cycle)


@kernel
def _fly_shot(follower: Follower, tuning: Tuning, arena: Arena) -> None:
    body, frame = follower.pawn.body, tuning.frames[follower.pawn.body.frame]
    follower.has_shot = step_projectile(follower.shot, tuning, arena)[0] == FlightState.IN_FLIGHT
    if not follower.has_shot:
        splash = splash_on(tuning, arena, Weapon.IMPULSE, follower.shot.position, body)
        body.velocity += splash.push * (tuning.weapons[Weapon.IMPULSE].self_kick / frame.mass)
        follower.pawn.health -= splash.damage * frame.damage_taken[Weapon.IMPULSE]


@kernel
def _act(
    follower: Follower, leader: LeaderView, skill: Skill, tuning: Tuning, arena: Arena
) -> None:
    pawn, body, keys, pilot = follower.pawn, follower.pawn.body, follower.keys, follower.pilot
    jump = follower.jump if can_jump(pawn, tuning, follower.tick) else Jump.NONE
    take_action(pilot, follower.steering, leader, body, tuning, follower.tick, follower.move, jump)
    for _ in range(DECISION_TICKS):
        blast_m = pilot_blast_distance(pilot, pawn, tuning, follower.tick)
        fires = False
        if blast_m:
            fires = aim_jump(follower.aim, pilot, skill, tuning, arena, body, keys, blast_m)
        else:
            turn_view(skill, keys, pilot.view_yaw + follower.view_offset, 0)
        press_keys(keys, follower.steering, body)
        pawn.health -= move_body(body, keys, tuning, arena)
        if fires and follower.tick >= pawn.arms.loaded_tick[Weapon.IMPULSE]:
            _fire(follower, tuning)
        if follower.has_shot:
            _fly_shot(follower, tuning, arena)
        follower.tick += 1


@kernel
def _station(follower: Follower, leader: LeaderView) -> Vec3:
    return leader.heading * follower.station.x + left_of(leader.heading) * follower.station.y


@kernel
def _reward(follower: Follower, leader: LeaderView, tuning: Tuning, health_before: float) -> float:
    pawn, frame = follower.pawn, tuning.frames[follower.pawn.body.frame]
    offset = leader.body.position - pawn.body.position
    gap_m, miss_m = length(offset), length(horizontal(offset) + _station(follower, leader))
    reward = clamp(0.5 + (STATION_M - 1.0 - gap_m) / _STATION_EDGE_M, 0.0, 1.0)
    reward += _PLACE_REWARD / (1.0 + (miss_m / _PLACE_M) ** 2)
    reward -= _CROWDING_COST * max(0.0, 1.0 - gap_m / (_CROWDING_SHARE * length(follower.station)))
    reward += _APPROACH_REWARD / (1.0 + miss_m / _APPROACH_M)
    reward -= _GAP_COST * min(gap_m, _COSTLIEST_GAP_M)
    reward += _RESERVE_REWARD * min(1.0, pawn.body.energy / (frame.energy * _RESERVE_SHARE))
    lost, left = (health_before - pawn.health) / frame.health, pawn.health / frame.health
    return _REWARD_SCALE * (reward - _HEALTH_COST * lost * (3.0 - 2.0 * left))


@kernel
def _play(followers: Followers, index: int, tracks: Tracks, arena: Arena) -> None:
    follower, tuning = followers.items[index], followers.tuning
    health = follower.pawn.health
    if draw(followers, index) < _GLANCE_ODDS:
        aims = draw(followers, index) < _AIMING_SHARE
        follower.view_offset = int(draw(followers, index) * TURN) if aims else 0
    _act(follower, leader_of(follower, tracks), followers.skill, tuning, arena)
    follower.point += 1
    follower.reward = _reward(follower, leader_of(follower, tracks), tuning, health)
    follower.pawn.health = max(_LEAST_HEALTH, follower.pawn.health)
    if draw(followers, index) < _NEW_STATION_ODDS:
        choose_station(followers, index)


@entry
def step_followers(
    followers: Followers, first: int, count: int, tracks: Tracks, arena: Arena
) -> None:
    """Those that follow the leaders of one match. An episode ends with its leader's life."""
    tuning = followers.tuning
    for index in range(first, first + count):
        follower = followers.items[index]
        if follower.is_over:
            begin_episode(followers, index, tracks, arena)
            follower.is_over, follower.reward = False, 0.0
        else:
            _play(followers, index, tracks, arena)
            points, point = tracks.seats[follower.track].points, follower.point
            follower.is_over = point == follower.last_point or not points[point + 1].alive
        leader, pawn, tick = leader_of(follower, tracks), follower.pawn, follower.tick
        station, may_jump = _station(follower, leader), can_jump(pawn, tuning, tick)
        observe_formation(follower.pilot, leader, station, pawn, may_jump, tuning, arena, tick)
