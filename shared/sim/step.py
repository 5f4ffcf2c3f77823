"""One tick of the whole world, and of the one seat that a client predicts."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import REWIND_TICKS, SUBTICKS, TEAMS
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import IMPACT, Button, Phase
from jetfall.shared.sim.damage import harm
from jetfall.shared.sim.flags import advance_flags, send_home, throw_flag
from jetfall.shared.sim.hitboxes import remember_poses
from jetfall.shared.sim.jets import burn
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.outfitting import spawn, use_stations
from jetfall.shared.sim.shots import advance_shots
from jetfall.shared.sim.spotting import spot
from jetfall.shared.sim.state import Input, Inputs, Player, World
from jetfall.shared.sim.tuning import MatchTuning, ticks_in
from jetfall.shared.sim.vectors import ZERO
from jetfall.shared.sim.weapons import use_weapon


@kernel
def phase_seconds(rules: MatchTuning, phase: int) -> float:
    return (rules.warm_up, rules.time_limit, rules.intermission)[phase]


@kernel
def begin_phase(world: World, arena: Arena, phase: int) -> None:
    """Warm-up and play both start afresh; the end of a match leaves everything standing."""
    standing = world.standing
    standing.phase = phase
    standing.phase_end_tick = world.tick + ticks_in(phase_seconds(world.tuning.match, phase))
    if phase == Phase.OVER:
        return
    for team in range(TEAMS):
        standing.captures[team] = 0
        send_home(world, arena, team)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        clear(player.tally)
        player.pawn.alive, player.pawn.respawn_tick = False, world.tick
        player.salvo.count = 0


@kernel
def _advance_phase(world: World, arena: Arena) -> None:
    standing = world.standing
    best = max(standing.captures[0], standing.captures[1])
    won = world.capture_limit_applies and best >= world.tuning.match.capture_limit
    timed_out = world.tick >= standing.phase_end_tick
    if standing.phase == Phase.WARM_UP and timed_out:
        begin_phase(world, arena, Phase.PLAYING)
    elif standing.phase == Phase.PLAYING and (won or timed_out):
        begin_phase(world, arena, Phase.OVER)


@kernel
def _move(world: World, arena: Arena, seat: int, order: Input) -> None:
    player = world.players[seat]
    player.yaw, player.pitch = order.yaw, order.pitch
    damage = move_body(player.pawn.body, order, world.tuning, arena)
    if damage > 0.0:
        harm(world, seat, seat, IMPACT, damage, player.pawn.body.position)


@kernel
def _saw_itself_alive(world: World, player: Player, order: Input) -> bool:
    dead_ticks = world.tick - player.died_tick
    return dead_ticks < REWIND_TICKS and dead_ticks * SUBTICKS < order.view_lag


@kernel
def _act(world: World, arena: Arena, seat: int, order: Input) -> None:
    player = world.players[seat]
    pressed = order.buttons & ~player.buttons
    player.buttons = order.buttons
    if player.pawn.alive:
        use_weapon(world, arena, seat, order)
        if pressed & Button.THROW:
            throw_flag(world, arena, seat, order)
        if pressed & Button.SPOT:
            spot(world, arena, seat)
        use_stations(world, arena, seat)
    elif player.seated and order.has_muzzle and _saw_itself_alive(world, player, order):
        use_weapon(world, arena, seat, order)


@kernel
def step_world(world: World, arena: Arena, inputs: Inputs) -> None:
    _advance_phase(world, arena)
    for seat in range(world.seat_limit):
        player = world.players[seat]
        if player.pawn.alive:
            _move(world, arena, seat, inputs.seats[seat])
        elif player.seated and world.tick >= player.pawn.respawn_tick:
            spawn(world, arena, seat)
        elif player.seated and world.tick - player.died_tick <= REWIND_TICKS:
            # Its client is still recharging, and may be about to fire a parting shot.
            burn(player.pawn.body, world.tuning, False, ZERO)
    remember_poses(world)
    for seat in range(world.seat_limit):
        _act(world, arena, seat, inputs.seats[seat])
    for seat in range(world.seat_limit):
        advance_shots(world, arena, seat)
    advance_flags(world, arena)
    world.tick += 1


@kernel
def step_seat(world: World, arena: Arena, seat: int, order: Input) -> None:
    """The stages of `step_world` that a client can foresee, in the same order."""
    if world.players[seat].pawn.alive:
        _move(world, arena, seat, order)
        use_weapon(world, arena, seat, order)
    advance_shots(world, arena, seat)
    world.tick += 1
