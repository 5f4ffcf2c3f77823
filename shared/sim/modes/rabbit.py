"""Rabbit: one flag, whose carrier scores by time while all others chase.

The rabbit is alone on one team and the chasers make up the other, and a player changes team with
the flag. So damage, colours, interest management and the bots' sight need no rules of their own.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import MAX_REWIND_TICKS, TICK_S
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.enums import NOBODY, Button, FlagState, Mode, Phase
from jetfall.shared.sim.flags import advance_flag, reset_flag, seat_in_turn, take_flag, touches_flag
from jetfall.shared.sim.math.vectors import ZERO, horizontal, length
from jetfall.shared.sim.modes.field_spawns import choose_field_spawn
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.spawning import spawn
from jetfall.shared.sim.state import Flag, MatchState, Pawn, Player, World
from jetfall.shared.sim.tuning import RabbitTuning, ticks_in
from jetfall.shared.sim.weapons.damage import heal, set_health

CHASER_TEAM = 0  # the flag is theirs, so the rabbit carries an enemy's flag, as in CTF
RABBIT_TEAM = 1
_SPAWN_LEAD_S = 3.0  # chasers come back around where the rabbit is going


@kernel
def is_rabbit(match_state: MatchState, seat: int) -> bool:
    return match_state.mode == Mode.RABBIT and match_state.flags[CHASER_TEAM].carrier == seat


@kernel
def rabbit_team(match_state: MatchState, seat: int) -> int:
    return RABBIT_TEAM if is_rabbit(match_state, seat) else CHASER_TEAM


@kernel
def begin_rabbit(world: World) -> None:
    reset_flag(world.match_state.flags[CHASER_TEAM], world.centre)


@kernel
def choose_chaser_spawn(world: World, arena: Arena, seat: int) -> None:
    flag = world.match_state.flags[CHASER_TEAM]
    lead = ZERO
    if flag.carrier != NOBODY:
        lead = horizontal(world.players[flag.carrier].pawn.body.velocity) * _SPAWN_LEAD_S
    ahead, distance_m = flag.position + lead, world.tuning.match.spawn_distance
    choose_field_spawn(world, arena, seat, ahead, flag.position + lead * 2.0, distance_m)


@kernel
def may_redeploy(pawn: Pawn, flag: Flag, rules: RabbitTuning, tick: int) -> bool:
    is_far = length(horizontal(flag.position - pawn.body.position)) > rules.redeploy_distance
    return pawn.alive and is_far and tick >= pawn.respawn_tick + ticks_in(rules.redeploy_wait)


@kernel
def _redeploy_chasers(world: World, arena: Arena) -> None:
    """Nobody catches a rabbit from behind, so the throw key spawns a chaser near it again."""
    flag = world.match_state.flags[CHASER_TEAM]
    for seat in range(world.seat_limit):
        player = world.players[seat]
        asks = player.buttons & Button.THROW != 0
        if asks and may_redeploy(player.pawn, flag, world.tuning.rabbit, world.tick):
            choose_chaser_spawn(world, arena, seat)
            if player.has_next_spawn:
                commit(player)
                spawn(world, arena, seat)
                player.pawn.respawn_tick = world.tick


@kernel
def _follow_flag(world: World, arena: Arena) -> None:
    """Carried out of the area, it goes back to the centre, or play would stay at the edge."""
    flag = world.match_state.flags[CHASER_TEAM]
    carrier = flag.carrier
    advance_flag(world, arena, CHASER_TEAM, world.centre)
    if carrier != NOBODY and flag.carrier == NOBODY and world.players[carrier].pawn.alive:
        flag.return_tick = world.tick
        advance_flag(world, arena, CHASER_TEAM, world.centre)


@kernel
def _give_head_start(world: World, seat: int) -> None:
    """The flag is mostly taken in a crowd, where a rabbit without one would die at once."""
    player, rules = world.players[seat], world.tuning.rabbit
    heal(world, player, world.tuning.frames[player.pawn.body.frame].health * rules.grab_heal)
    player.pawn.protected_until = world.tick + ticks_in(rules.head_start)


@kernel
def _check_touches(world: World, arena: Arena) -> None:
    flag = world.match_state.flags[CHASER_TEAM]
    for turn in range(world.seat_limit):
        seat = seat_in_turn(world, turn)
        if flag.state == FlagState.CARRIED:
            return
        if world.players[seat].pawn.alive and touches_flag(world, arena, seat, flag):
            is_own_throw = flag.state == FlagState.DROPPED and flag.dropper == seat
            is_own_throw &= world.players[seat].pawn.life == flag.dropper_life
            take_flag(world, arena, seat, CHASER_TEAM)
            if flag.carrier == seat and not is_own_throw:
                _give_head_start(world, seat)


@kernel
def _drain(world: World, player: Player) -> None:
    """A fast rabbit is seldom hit, so after a long run one hit must be enough."""
    rules, health = world.tuning.rabbit, player.pawn.health
    full = world.tuning.frames[player.pawn.body.frame].health
    set_health(player, min(health, max(health - full * rules.drain, full * rules.drain_floor)))


@kernel
def _score_carrier(world: World) -> None:
    carrier = world.match_state.flags[CHASER_TEAM].carrier
    if carrier != NOBODY:
        tally = world.players[carrier].tally
        seconds = int(tally.carry_ticks * TICK_S)
        tally.carry_ticks += 1
        if int(tally.carry_ticks * TICK_S) > seconds:
            tally.score += world.tuning.points.rabbit_second
            _drain(world, world.players[carrier])


@kernel
def _has_shots_to_settle(world: World, player: Player) -> bool:
    """A dead rabbit keeps its team meanwhile, or its last shots would pass through the chasers."""
    may_still_fire = world.tick - player.died_tick < MAX_REWIND_TICKS
    return not player.pawn.alive and (may_still_fire or player.projectiles.count > 0)


@kernel
def step_rabbit(world: World, arena: Arena) -> None:
    world.match_state.score_limit = world.tuning.rabbit.score_limit
    _follow_flag(world, arena)
    if world.match_state.phase != Phase.OVER:
        _score_carrier(world)
        _check_touches(world, arena)
        _redeploy_chasers(world, arena)
    for seat in range(world.seat_limit):
        if not _has_shots_to_settle(world, world.players[seat]):
            world.players[seat].team = rabbit_team(world.match_state, seat)


@kernel
def best_player_score(world: World) -> int:
    best = 0
    for seat in range(world.seat_limit):
        best = max(best, world.players[seat].tally.score)
    return best
