"""Capture the flag: each team has a flag on its stand, and scores by bringing the other's to it."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import EventKind, FlagState, Phase
from jetfall.shared.sim.flags import (
    advance_flag,
    emit_flag_event,
    reset_flag,
    seat_in_turn,
    take_flag,
    touches_flag,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World


@kernel
def begin_ctf(world: World, arena: Arena) -> None:
    for team in range(TEAMS):
        reset_flag(world.match_state.flags[team], arena.bases[team].stand)


@kernel
def _touch_own_flag(world: World, arena: Arena, seat: int) -> None:
    player, match_state = world.players[seat], world.match_state
    own, theirs, flags = player.team, 1 - player.team, match_state.flags
    place = flags[own].position
    if flags[own].state == FlagState.DROPPED:
        emit_flag_event(world, EventKind.FLAG_RETURNED, seat, own, 0).position = place
        reset_flag(flags[own], arena.bases[own].stand)
        player.tally.returns += 1
        player.tally.score += world.tuning.points.flag_return
    elif flags[theirs].carrier == seat:
        emit_flag_event(world, EventKind.FLAG_CAPTURED, seat, theirs, 0).position = place
        reset_flag(flags[theirs], arena.bases[theirs].stand)
        match_state.captures[own] += 1
        match_state.scores[own] += 1
        player.tally.captures += 1
        player.tally.score += world.tuning.points.capture


@kernel
def _check_touches(world: World, arena: Arena, team: int) -> None:
    flag = world.match_state.flags[team]
    for turn in range(world.seat_limit):
        seat = seat_in_turn(world, turn)
        player = world.players[seat]
        if flag.state == FlagState.CARRIED:
            return
        if player.pawn.alive and touches_flag(world, arena, seat, flag):
            if player.team == team:
                _touch_own_flag(world, arena, seat)
            else:
                take_flag(world, arena, seat, team)


@kernel
def step_ctf(world: World, arena: Arena) -> None:
    world.match_state.score_limit = world.tuning.match.capture_limit
    for team in range(TEAMS):
        advance_flag(world, arena, team, arena.bases[team].stand)
        if world.match_state.phase != Phase.OVER:
            _check_touches(world, arena, team)
