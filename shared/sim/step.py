"""One tick of the whole world, and of the one seat that a client predicts."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS, TEAMS
from jetfall.shared.sim.enums import Button, Phase
from jetfall.shared.sim.flags import advance_flags, reset_flag, throw_flag
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.jets import update_jets
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.spawning import spawn, use_stations
from jetfall.shared.sim.spotting import spot
from jetfall.shared.sim.state import Input, Inputs, Player, World
from jetfall.shared.sim.tuning import MatchTuning, ticks_in
from jetfall.shared.sim.weapons.damage import apply_damage
from jetfall.shared.sim.weapons.definitions import IMPACT
from jetfall.shared.sim.weapons.firing import use_weapon
from jetfall.shared.sim.weapons.hitboxes import record_hitboxes
from jetfall.shared.sim.weapons.projectiles import advance_projectiles


@kernel
def phase_seconds(rules: MatchTuning, phase: int) -> float:
    return (rules.warm_up, rules.time_limit, rules.intermission)[phase]


@kernel
def begin_phase(world: World, arena: Arena, phase: int) -> None:
    """Warm-up and play both start afresh; the end of a match leaves everything standing."""
    match_state = world.match_state
    match_state.phase = phase
    match_state.phase_end_tick = world.tick + ticks_in(phase_seconds(world.tuning.match, phase))
    if phase == Phase.OVER:
        return
    for team in range(TEAMS):
        match_state.captures[team] = 0
        reset_flag(world, arena, team)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        clear(player.tally)
        player.pawn.alive, player.pawn.respawn_tick = False, world.tick
        player.projectiles.count = 0


@kernel
def _advance_phase(world: World, arena: Arena) -> None:
    match_state = world.match_state
    best = max(match_state.captures[0], match_state.captures[1])
    won = world.capture_limit_applies and best >= world.tuning.match.capture_limit
    timed_out = world.tick >= match_state.phase_end_tick
    if match_state.phase == Phase.WARM_UP and timed_out:
        begin_phase(world, arena, Phase.PLAYING)
    elif match_state.phase == Phase.PLAYING and (won or timed_out):
        begin_phase(world, arena, Phase.OVER)


@kernel
def _move(world: World, arena: Arena, seat: int, input: Input) -> None:
    player = world.players[seat]
    player.yaw, player.pitch = input.yaw, input.pitch
    damage = move_body(player.pawn.body, input, world.tuning, arena)
    if damage > 0.0:
        apply_damage(world, seat, seat, IMPACT, damage, player.pawn.body.position)


@kernel
def _saw_itself_alive(world: World, player: Player, input: Input) -> bool:
    dead_ticks = world.tick - player.died_tick
    return dead_ticks < MAX_REWIND_TICKS and dead_ticks * SUBTICKS < input.view_lag


@kernel
def _apply_buttons(world: World, arena: Arena, seat: int, input: Input) -> None:
    player = world.players[seat]
    pressed = input.buttons & ~player.buttons
    player.buttons = input.buttons
    if player.pawn.alive:
        use_weapon(world, arena, seat, input)
        if pressed & Button.THROW:
            throw_flag(world, arena, seat, input)
        if pressed & Button.SPOT:
            spot(world, arena, seat)
        use_stations(world, arena, seat)
    elif player.seated and input.has_muzzle and _saw_itself_alive(world, player, input):
        use_weapon(world, arena, seat, input)


@kernel
def step_world(world: World, arena: Arena, inputs: Inputs) -> None:
    _advance_phase(world, arena)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive:
            _move(world, arena, seat, inputs.seats[seat])
        elif player.seated and world.tick >= player.pawn.respawn_tick:
            spawn(world, arena, seat)
        elif player.seated and world.tick - player.died_tick <= MAX_REWIND_TICKS:
            # Its client is still recharging, and may be about to fire a parting shot.
            update_jets(player.pawn.body, world.tuning, False, ZERO)
    record_hitboxes(world)
    for seat in range(world.seat_limit):
        _apply_buttons(world, arena, seat, inputs.seats[seat])
    for seat in range(world.seat_limit):
        advance_projectiles(world, arena, seat)
    advance_flags(world, arena)
    world.tick += 1


@kernel
def predict_seat(world: World, arena: Arena, seat: int, input: Input) -> None:
    """The stages of `step_world` that a client can predict, in the same order."""
    if world.players[seat].pawn.alive:
        _move(world, arena, seat, input)
        use_weapon(world, arena, seat, input)
    advance_projectiles(world, arena, seat)
    world.tick += 1
