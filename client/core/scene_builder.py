"""Builds the scene for one instant: the player ahead of the server, the others behind it."""

import math

from jetfall.client.core.cosmetics import (
    draw_cosmetics,
    spawn_cosmetic_bullets,
)
from jetfall.client.core.interpolation import apply_player_state, draw_remote_player, drawable_tick
from jetfall.client.core.replica import Replica, drawn_position, is_predicted, local_state_at
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import clamp, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.wire.player_state import capture_player_state

_SMOOTHING_S = 0.07


@kernel
def _place_own_player(replica: Replica, elapsed_s: float) -> None:
    scene, world = replica.scene, replica.world
    player, render_player = world.players[replica.seat], scene.figures[replica.seat]
    replica.smoothing_offset *= math.exp(-elapsed_s / _SMOOTHING_S)
    copy_into(scene.own, player.pawn)
    scene.own.body.position = drawn_position(replica)
    scene.server_position = local_state_at(replica, replica.newest_tick).pawn.body.position
    state = scratch_copy(replica.player_states.ring[0])
    capture_player_state(state, player, world.tuning, world.tick)
    apply_player_state(render_player, state)
    render_player.position = scene.own.body.position


@kernel
def _place_autopilot(replica: Replica) -> None:
    scene, player = replica.scene, replica.scene.figures[replica.seat]
    copy_into(scene.own, local_state_at(replica, replica.newest_tick).pawn)
    scene.server_position = scene.own.body.position
    if player.shown:
        scene.own.body.position = player.position


@kernel
def _place_flags(replica: Replica) -> None:
    scene, whole = replica.scene, int(replica.scene.tick)
    copy_into(scene.standing, local_state_at(replica, replica.newest_tick).standing)
    before, after = local_state_at(replica, whole), local_state_at(replica, whole + 1)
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
def build_scene(
    replica: Replica, arena: Arena, draw_tick: float, own_tick: float, elapsed_s: float
) -> None:
    scene, predicted = replica.scene, replica.world.tick - 1
    replica.tick_fraction = clamp(own_tick - predicted, 0.0, 1.0)
    last_tick, scene.tick = scene.tick, drawable_tick(replica, draw_tick)
    scene.own_tick = predicted + replica.tick_fraction
    scene.seat, scene.on_autopilot, scene.missile_count = replica.seat, replica.on_autopilot, 0
    scene.seat_limit = max(replica.seat_limit, replica.seat + 1)
    copy_into(scene.tuning, replica.world.tuning)
    for seat in range(scene.seat_limit):
        if is_predicted(replica, seat):
            _place_own_player(replica, elapsed_s)
            continue
        draw_remote_player(replica, arena, seat, last_tick, elapsed_s)
        if scene.figures[seat].shown:
            spawn_cosmetic_bullets(replica, seat, int(scene.tick) + 1)
    if scene.on_autopilot:
        _place_autopilot(replica)
    replica.has_new_snapshot = False
    _place_flags(replica)
    draw_cosmetics(replica, arena, draw_tick, elapsed_s)
