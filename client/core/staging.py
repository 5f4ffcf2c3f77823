"""Fills the scene for one instant: the player ahead of the server, the others behind it."""

import math

from jetfall.client.core.interpolation import drawable_tick, place_figure, show_sighting
from jetfall.client.core.props import add_missile, draw_props, release_events, spray_bullets
from jetfall.client.core.replica import Replica, drawn_position, view_at
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import TEAMS, TICK_S
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, FlagState
from jetfall.shared.sim.vectors import clamp, lerp
from jetfall.shared.wire.sighting import sight_player

_SMOOTHING_S = 0.07
_RIDER_WAIT_TICKS = 12


@kernel
def _place_self(replica: Replica, elapsed_s: float) -> None:
    scene, world = replica.scene, replica.world
    player, figure = world.players[replica.seat], scene.figures[replica.seat]
    replica.offset *= math.exp(-elapsed_s / _SMOOTHING_S)
    copy_into(scene.own, player.pawn)
    scene.own.body.position = drawn_position(replica)
    scene.server_position = view_at(replica, replica.newest_tick).pawn.body.position
    sighting = scratch_copy(replica.sightings.ring[0])
    sight_player(sighting, player, world.tuning, world.tick)
    show_sighting(figure, sighting)
    figure.position = scene.own.body.position
    for index in range(player.salvo.count):
        shot = player.salvo.shots[index]
        if world.tuning.weapons[shot.weapon].radius > 0.0:
            position = shot.position + shot.velocity * (replica.since_tick * TICK_S)
            add_missile(scene, replica.seat, shot, position)


@kernel
def _place_rider(replica: Replica) -> None:
    """Until the drawn time reaches the first sighting, it waits there."""
    scene, figure = replica.scene, replica.scene.figures[replica.seat]
    for later in range(_RIDER_WAIT_TICKS):
        place_figure(figure, replica, replica.seat, scene.tick + later)
        if figure.shown:
            break
    copy_into(scene.own, view_at(replica, replica.newest_tick).pawn)
    scene.server_position = scene.own.body.position
    if figure.shown:
        scene.own.body.position = figure.position
        spray_bullets(replica, replica.seat, int(scene.tick) + 1)


@kernel
def _place_flags(replica: Replica) -> None:
    scene, whole = replica.scene, int(replica.scene.tick)
    copy_into(scene.standing, view_at(replica, replica.newest_tick).standing)
    before, after = view_at(replica, whole), view_at(replica, whole + 1)
    for team in range(TEAMS):
        flag = scene.standing.flags[team]
        if flag.carrier != NOBODY:
            flag.position = scene.figures[flag.carrier].position
        elif flag.state == FlagState.DROPPED and before.tick == whole:
            early, late = before.standing.flags[team], after.standing.flags[team]
            if early.carrier != NOBODY:
                flag.position = scene.figures[early.carrier].position
            elif early.state == late.state == FlagState.DROPPED and after.tick == whole + 1:
                flag.position = lerp(early.position, late.position, scene.tick - whole)


@entry
def stage_scene(
    replica: Replica, arena: Arena, draw_tick: float, own_tick: float, elapsed_s: float
) -> None:
    scene, predicted = replica.scene, replica.world.tick - 1
    replica.since_tick = clamp(own_tick - predicted, 0.0, 1.0)
    scene.tick, scene.own_tick = drawable_tick(replica, draw_tick), predicted + replica.since_tick
    scene.seat, scene.rides, scene.missile_count = replica.seat, replica.rode, 0
    scene.seat_limit = max(replica.seat_limit, replica.seat + 1)
    copy_into(scene.tuning, replica.world.tuning)
    for seat in range(scene.seat_limit):
        if seat != replica.seat:
            place_figure(scene.figures[seat], replica, seat, scene.tick)
            if scene.figures[seat].shown:
                spray_bullets(replica, seat, int(scene.tick) + 1)
        elif scene.rides:
            _place_rider(replica)
        else:
            _place_self(replica, elapsed_s)
    _place_flags(replica)
    release_events(replica, scene.tick)
    draw_props(replica, arena)
