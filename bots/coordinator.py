"""One team's plan: when a wave goes, and what each bot is to do about the two flags."""

from jetfall.bots.chart import RALLIES, Chart
from jetfall.bots.codes import Intention, Role
from jetfall.bots.mind import Bot, Minds, Team
from jetfall.bots.roles import role_of
from jetfall.bots.senses import enemies_near
from jetfall.bots.ways import flat_distance
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.chance import draw
from jetfall.shared.sim.codes import NOBODY, FlagState, Weapon
from jetfall.shared.sim.state import Player, World
from jetfall.shared.sim.tuning import ticks_in

_WAVE_SIZE = 4
_GATHERED_M = 280.0  # from the enemy's stand
_AT_RALLY_M = 65.0
_NEAR_RALLY_M = 160.0
_RUNNER_LOYALTY = 0.7  # or the parts would swap at every stride
_PATIENCE_S = 4.0
_WAVE_S = 25.0
_RALLY_CLEAR_M = 100.0
_ESCORTS = 2
_ESCORT_FROM_M = 250.0
_HOLD_M = 120.0
_CUT_OFF_M = 200.0  # an attacker this near the enemy's carrier turns on it
_SALLY_M = 250.0  # how far from home a heavy frame follows the flag
_FETCHERS = 2
_REFIT_M = 200.0
_REFIT_HEALTH_SHARE = 0.5
_REFIT_DONE_SHARE = 0.95
_QUIET_M = 120.0


@kernel
def _rank(minds: Minds, world: World, seat: int, point: Vec3, any_role: bool) -> int:
    """How many free teammates are nearer to a point: attackers and people, or everyone."""
    player, nearer = world.players[seat], 0
    distance = flat_distance(player.pawn.body.position, point)
    carrier = world.standing.flags[1 - player.team].carrier
    for other in range(world.seat_limit):
        mate, mind = world.players[other], minds.bots[other]
        if mate.pawn.alive and mate.team == player.team and other != carrier:
            counts = any_role or not mind.active or mind.role == Role.ATTACKER
            nearer += counts and flat_distance(mate.pawn.body.position, point) < distance
    return nearer


@kernel
def _muster(
    minds: Minds, chart: Chart, world: World, arena: Arena, side: int
) -> tuple[int, int, int]:
    """Count the attackers: all of them, those near the rally or past it, and those past it."""
    stand = arena.bases[1 - side].stand
    rally = chart.rallies[side * RALLIES + minds.teams[side].rally]
    attackers, coming, staged = 0, 0, 0
    for seat in range(world.seat_limit):
        player, bot = world.players[seat], minds.bots[seat]
        if not player.pawn.alive or player.team != side:
            continue
        if role_of(minds, world, arena, seat) == Role.ATTACKER:
            here = player.pawn.body.position
            if flat_distance(here, stand) > _GATHERED_M:
                bot.staged = False
            elif flat_distance(here, rally) < bot.persona.x[18] or not bot.active:
                bot.staged = True
            attackers += 1
            coming += bot.staged or flat_distance(here, rally) < _NEAR_RALLY_M
            staged += bot.staged
    return attackers, coming, staged


@kernel
def _deal_parts(minds: Minds, world: World, arena: Arena, side: int) -> None:
    """The best placed of the wave runs for the flag, and the next breaks the defence."""
    team, nearest, second = minds.teams[side], 1e30, 1e30
    team.runner = team.breaker = NOBODY
    for seat in range(world.seat_limit):
        player, bot = world.players[seat], minds.bots[seat]
        if player.pawn.alive and player.team == side and bot.staged:
            distance = flat_distance(player.pawn.body.position, arena.bases[1 - side].stand)
            distance += bot.persona.x[11] * (
                1.0 - player.pawn.health / world.tuning.frames[player.pawn.body.frame].health
            )
            if bot.intention == Intention.GRAB:
                distance *= _RUNNER_LOYALTY
            if distance < nearest:
                team.runner, team.breaker, nearest, second = seat, team.runner, distance, nearest
            elif distance < second:
                team.breaker, second = seat, distance


@kernel
def _choose_rally(minds: Minds, chart: Chart, world: World, side: int) -> None:
    team, least = minds.teams[side], 1e30
    for rally in range(RALLIES):
        point = chart.rallies[side * RALLIES + rally]
        danger = enemies_near(team, world, point, _RALLY_CLEAR_M)
        doubt = danger + draw(minds.seed + side, team.waves, rally)
        if doubt < least:
            team.rally, least = rally, doubt


@kernel
def _run_waves(minds: Minds, chart: Chart, world: World, arena: Arena, side: int) -> None:
    team, tick = minds.teams[side], world.tick
    attackers, coming, staged = _muster(minds, chart, world, arena, side)
    _deal_parts(minds, world, arena, side)
    if staged == 0:
        if team.wave_until and coming == 0:
            _choose_rally(minds, chart, world, side)
        team.wave_until = team.waiting_since = 0
    elif tick >= team.wave_until:
        team.waiting_since = team.waiting_since or tick
        impatient = tick - team.waiting_since > ticks_in(minds.bots[side].persona.x[16])
        if coming >= min(attackers, minds.bots[side].persona.x[17]) or impatient:
            team.wave_until, team.waiting_since = tick + ticks_in(_WAVE_S), 0
            team.waves += 1


@kernel
def _wants_refit(bot: Bot, team: Team, world: World, arena: Arena, player: Player) -> bool:
    pawn, base = player.pawn, arena.bases[player.team]
    if base.station_count == 0:
        return False
    if pawn.arms.ammo[Weapon.IMPULSE] == 0 and pawn.arms.ammo[Weapon.CANNON] == 0:
        frame = world.tuning.frames[pawn.body.frame]
        return frame.ammo[Weapon.IMPULSE] + frame.ammo[Weapon.CANNON] > 0
    if flat_distance(pawn.body.position, base.stand) > _REFIT_M:
        return False
    share = _REFIT_DONE_SHARE if bot.intention == Intention.REFIT else _REFIT_HEALTH_SHARE
    hurt = pawn.health < world.tuning.frames[pawn.body.frame].health * share
    full_load = world.tuning.frames[pawn.body.frame].ammo[Weapon.IMPULSE]
    low = pawn.arms.ammo[Weapon.IMPULSE] < full_load // 4
    wanting = hurt or low or pawn.body.frame != bot.loadout.frame
    return wanting and enemies_near(team, world, pawn.body.position, _QUIET_M) == 0


@kernel
def _defend(minds: Minds, world: World, arena: Arena, seat: int) -> int:
    player = world.players[seat]
    ours, home = world.standing.flags[player.team], arena.bases[player.team].stand
    if ours.state == FlagState.HOME:
        return Intention.GUARD
    if minds.bots[seat].role == Role.DEFENDER and flat_distance(ours.position, home) > _SALLY_M:
        return Intention.GUARD
    return Intention.CHASE if ours.state == FlagState.CARRIED else Intention.RETURN


@kernel
def _attack(minds: Minds, world: World, arena: Arena, seat: int) -> int:
    player, bot = world.players[seat], minds.bots[seat]
    team, here = minds.teams[player.team], player.pawn.body.position
    ours, theirs = world.standing.flags[player.team], world.standing.flags[1 - player.team]
    if theirs.state == FlagState.CARRIED:
        rank = _rank(minds, world, seat, theirs.position, False)
        if rank < _ESCORTS and flat_distance(here, theirs.position) < _ESCORT_FROM_M:
            bot.ward, bot.side = theirs.carrier, 1 if rank == 0 else -1
            if flat_distance(theirs.position, arena.bases[player.team].stand) > _HOLD_M:
                return Intention.ESCORT
        if ours.state == FlagState.CARRIED:
            return Intention.CHASE
    if not (team.wave_until and bot.staged):
        return Intention.RALLY
    if (seat == team.breaker and bot.persona.x[22] <= 0) or theirs.state != FlagState.HOME:
        return Intention.BREAK
    if seat == team.runner:
        return Intention.GRAB
    bot.ward = team.runner
    return Intention.ESCORT


@kernel
def _intention_for(minds: Minds, world: World, arena: Arena, seat: int) -> int:
    player, bot = world.players[seat], minds.bots[seat]
    ours, theirs = world.standing.flags[player.team], world.standing.flags[1 - player.team]
    here, home = player.pawn.body.position, arena.bases[player.team].stand
    if (
        ours.state == FlagState.DROPPED
        and _rank(minds, world, seat, ours.position, True) < _FETCHERS
    ):
        if theirs.carrier != seat or flat_distance(here, ours.position) < _HOLD_M:
            return Intention.RETURN
    if theirs.carrier == seat:
        must_wait = ours.state != FlagState.HOME and flat_distance(here, home) < _HOLD_M
        return Intention.HOLD if must_wait else Intention.CARRY
    if theirs.state == FlagState.DROPPED:
        if _rank(minds, world, seat, theirs.position, True) < _FETCHERS:
            return Intention.FETCH
    if bot.role == Role.ATTACKER:
        intention = _attack(minds, world, arena, seat)
    else:
        intention = _defend(minds, world, arena, seat)
    at_leisure = intention == Intention.GUARD or intention == Intention.RALLY
    if at_leisure and _wants_refit(bot, minds.teams[player.team], world, arena, player):
        return Intention.REFIT
    return intention


@kernel
def coordinate(minds: Minds, chart: Chart, world: World, arena: Arena, side: int) -> None:
    _run_waves(minds, chart, world, arena, side)
    for seat in range(world.seat_limit):
        player, bot = world.players[seat], minds.bots[seat]
        if bot.active and player.pawn.alive and player.team == side:
            intention = Intention.OBEY if bot.ordered else _intention_for(minds, world, arena, seat)
            if intention != bot.intention:
                bot.intention, bot.route_tick, bot.lane_tick = intention, 0, 0
