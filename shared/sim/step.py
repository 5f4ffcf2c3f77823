"""One tick of the whole world."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import MAX_REWIND_TICKS
from jetfall.shared.sim.checkpoints import commit, end_tick
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.input_repair import repair_inputs
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.modes.registry import (
    begin_mode,
    choose_spawn,
    is_tied,
    is_won,
    step_mode,
    team_in_play,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.jets import update_jets
from jetfall.shared.sim.player_step import apply_buttons, move_player
from jetfall.shared.sim.spawning import spawn
from jetfall.shared.sim.state import Inputs, MatchState, World
from jetfall.shared.sim.tuning import MatchTuning, ticks_in
from jetfall.shared.sim.weapons.hitboxes import record_hitboxes
from jetfall.shared.sim.weapons.projectiles import advance_projectiles

# A spawn is chosen this early, so that its player is sent whoever can be seen from there.
_SPAWN_NOTICE_TICKS = 24


@kernel
def phase_seconds(rules: MatchTuning, match_state: MatchState) -> float:
    """Overtime is a part of the phase of play."""
    play_s = rules.time_limit * (1.0 + rules.overtime * match_state.overtime)
    return (rules.warm_up, play_s, rules.intermission)[match_state.phase]


@kernel
def begin_phase(world: World, arena: Arena, phase: int) -> None:
    """Warm-up and play both start afresh; the end of a match leaves everything standing."""
    match_state = world.match_state
    match_state.phase = phase
    match_state.overtime = match_state.overtime and phase == Phase.OVER
    seconds = phase_seconds(world.tuning.match, match_state)
    match_state.phase_end_tick = world.tick + ticks_in(seconds)
    if phase == Phase.OVER:
        return
    begin_mode(world, arena)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        clear(player.tally)
        commit(player)
        player.pawn.alive, player.pawn.respawn_tick = False, world.tick
        player.projectiles.count, player.has_next_spawn = 0, False
        player.team = team_in_play(match_state, seat, player.team)


@kernel
def _try_overtime(world: World) -> bool:
    """Returns whether it began. A run of fixed length, which has no score limit, has none."""
    match_state, rules = world.match_state, world.tuning.match
    ticks = ticks_in(rules.time_limit * rules.overtime)
    if match_state.overtime or ticks == 0 or not world.score_limit_applies or not is_tied(world):
        return False
    match_state.overtime, match_state.phase_end_tick = True, world.tick + ticks
    return True


@kernel
def _advance_phase(world: World, arena: Arena) -> None:
    match_state = world.match_state
    timed_out = world.tick >= match_state.phase_end_tick
    if match_state.phase == Phase.WARM_UP and timed_out:
        begin_phase(world, arena, Phase.PLAYING)
    elif match_state.phase == Phase.PLAYING:
        is_decided = is_won(world) or (match_state.overtime and not is_tied(world))
        if is_decided or (timed_out and not _try_overtime(world)):
            begin_phase(world, arena, Phase.OVER)


@kernel
def _wait_to_spawn(world: World, arena: Arena, seat: int) -> None:
    player = world.players[seat]
    if not player.has_next_spawn and player.pawn.respawn_tick - world.tick <= _SPAWN_NOTICE_TICKS:
        choose_spawn(world, arena, seat)
    if world.tick >= player.pawn.respawn_tick:
        spawn(world, arena, seat)
    elif world.tick - player.died_tick <= MAX_REWIND_TICKS:
        # Its client is still recharging, and may be about to fire a parting shot.
        update_jets(player.pawn.body, world.tuning, False, ZERO)


@kernel
def step_world(world: World, arena: Arena, inputs: Inputs) -> None:
    _advance_phase(world, arena)
    first_event = world.events.count
    repair_inputs(world, arena, inputs)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive:
            move_player(world, arena, seat, inputs.seats[seat])
        elif player.seated:
            _wait_to_spawn(world, arena, seat)
    record_hitboxes(world)
    for seat in range(world.seat_limit):
        apply_buttons(world, arena, seat, inputs.seats[seat])
    for seat in range(world.seat_limit):
        advance_projectiles(world, arena, seat, world.tick)
        end_tick(world.players[seat], inputs.seats[seat])
    step_mode(world, arena, first_event)
    world.tick += 1
