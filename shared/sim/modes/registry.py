"""The one place where the simulation asks which mode it plays. Kernels need static dispatch."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import EVENT_RING, TEAMS
from jetfall.shared.sim.enums import EventKind, FlagState, Mode
from jetfall.shared.sim.flags import reset_flag
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.modes.ctf import begin_ctf, step_ctf
from jetfall.shared.sim.modes.deathmatch import deathmatch_kill, step_deathmatch
from jetfall.shared.sim.modes.field_spawns import (
    choose_battle_spawn,
    choose_flank_spawn,
    field_centre,
)
from jetfall.shared.sim.modes.rabbit import (
    CHASER_TEAM,
    begin_rabbit,
    best_player_score,
    choose_chaser_spawn,
    rabbit_team,
    step_rabbit,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.spawning import use_stations
from jetfall.shared.sim.state import MatchState, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import WEAPONS


@kernel
def begin_mode(world: World, arena: Arena) -> None:
    match_state = world.match_state
    world.centre, world.most_players = field_centre(arena), 0
    for team in range(TEAMS):
        match_state.scores[team] = match_state.captures[team] = 0
        reset_flag(match_state.flags[team], ZERO)
        match_state.flags[team].state = FlagState.ABSENT
    if match_state.mode == Mode.CTF:
        begin_ctf(world, arena)
    elif match_state.mode == Mode.RABBIT:
        begin_rabbit(world)


@kernel
def step_mode(world: World, arena: Arena, first_event: int) -> None:
    """The last stage of a tick, whose events are numbered from `first_event`."""
    mode = world.match_state.mode
    if mode == Mode.CTF:
        step_ctf(world, arena)
    elif mode == Mode.RABBIT:
        step_rabbit(world, arena)
    elif mode == Mode.DEATHMATCH:
        step_deathmatch(world)
        for number in range(first_event, world.events.count):
            event = world.events.ring[number % EVENT_RING]
            if event.kind == EventKind.KILL:
                deathmatch_kill(world, event.actor, event.target)
    if not world.score_limit_applies:
        world.match_state.score_limit = 0


@kernel
def is_won(world: World) -> bool:
    match_state = world.match_state
    best = max(match_state.scores[0], match_state.scores[1])
    if match_state.mode == Mode.RABBIT:
        best = best_player_score(world)
    return 0 < match_state.score_limit <= best


@kernel
def is_tied(world: World) -> bool:
    """Whether two rivals share the lead, so that more play could decide the match."""
    match_state = world.match_state
    if match_state.mode == Mode.RABBIT:
        best, leaders = best_player_score(world), 0
        for seat in range(world.seat_limit):
            leaders += world.players[seat].seated and world.players[seat].tally.score == best
        return leaders > 1
    teams_present = 0  # one bit for each
    for seat in range(world.seat_limit):
        teams_present |= int(world.players[seat].seated) << world.players[seat].team
    # A plugin's mode may not use the teams' scores at all.
    has_scores = match_state.mode != Mode.CUSTOM or match_state.scores[0] > 0
    is_level = match_state.scores[0] == match_state.scores[1]
    return is_level and has_scores and teams_present == 2**TEAMS - 1


@kernel
def team_in_play(match_state: MatchState, seat: int, roster_team: int) -> int:
    """The team that a player fights for now."""
    return rabbit_team(match_state, seat) if match_state.mode == Mode.RABBIT else roster_team


@kernel
def choose_spawn(world: World, arena: Arena, seat: int) -> None:
    mode = world.match_state.mode
    if mode == Mode.RABBIT:
        choose_chaser_spawn(world, arena, seat)
    elif mode == Mode.CTF:
        choose_flank_spawn(world, arena, seat)
    else:
        choose_battle_spawn(world, arena, seat)


@kernel
def visit_stations(world: World, arena: Arena, seat: int) -> None:
    """Chasers have both bases. The rabbit has neither, or it could sit on a station."""
    team = world.players[seat].team
    if world.match_state.mode != Mode.RABBIT:
        use_stations(world, arena, seat, team)
    elif team == CHASER_TEAM:
        for base in range(TEAMS):
            use_stations(world, arena, seat, base)


@kernel
def resupply(world: World, seat: int, tick: int) -> None:
    """Far from the stations, ammunition comes by the clock. Clients predict this."""
    if world.match_state.mode == Mode.CTF:
        return
    pawn, period = world.players[seat].pawn, ticks_in(world.tuning.match.resupply)
    if period > 0 and tick % period == 0:
        for weapon in range(WEAPONS):
            pawn.arms.ammo[weapon] = world.tuning.frames[pawn.body.frame].ammo[weapon]
