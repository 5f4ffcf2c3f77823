"""Attack waves: where they gather, when they go, and who runs for the flag."""

from jetfall.bots.decision.modes.ctf.roles import role_of
from jetfall.bots.decision.state import Decisions, TeamPlan
from jetfall.bots.enums import Intention, Role
from jetfall.bots.nav.flow_fields import RALLIES, FlowFields
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.perception.state import Perceptions
from jetfall.bots.profiles import Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.tuning import ticks_in

_WAVE_SIZE = 4
_FRONT_M = 90.0  # whoever is this far outside the rally's range of the stand has left the wave
_AT_RALLY_M = 60.0
_NEAR_RALLY_M = 160.0
_PATIENCE_S = 2.0
_WAVE_S = 25.0
_WOUNDED_M = 300.0  # what a runner's lost health counts as
_RUNNER_HYSTERESIS = 0.7  # or the parts would swap at every stride
_ENCOUNTERS_KEPT = 0.6  # from one wave to the next
_RALLY_NOISE = 15.0  # keeps the choice of rally from being foreseen
_FAR = 1e30


@kernel
def health_share(world: World, pawn: Pawn) -> float:
    return pawn.health / world.tuning.frames[pawn.body.frame].health


@kernel
def _count_attackers(
    decisions: Decisions,
    profiles: Profiles,
    perceptions: Perceptions,
    fields: FlowFields,
    world: World,
    arena: Arena,
    side: int,
) -> tuple[int, int, int]:
    """Count the attackers: all of them, those near the rally or past it, and those past it."""
    team, stand = decisions.teams[side], arena.bases[1 - side].stand
    rally = fields.rallies[side * RALLIES + team.rally]
    attackers, coming, staged = 0, 0, 0
    for seat in range(world.seat_limit):
        player, decision = world.players[seat], decisions.seats[seat]
        here = player.pawn.body.position
        if not player.pawn.alive or player.team != side:
            continue
        if role_of(decisions, profiles, world, arena, seat) != Role.ATTACKER:
            decision.staged = False
            continue
        if flat_distance(here, stand) > flat_distance(rally, stand) + _FRONT_M:
            decision.staged = False
        elif flat_distance(here, rally) < _AT_RALLY_M or not profiles.seats[seat].active:
            decision.staged = True
        team.encounters[team.rally] += (
            decision.intention == Intention.RALLY and perceptions.seats[seat].fighting
        )
        attackers += 1
        coming += decision.staged or flat_distance(here, rally) < _NEAR_RALLY_M
        staged += decision.staged
    return attackers, coming, staged


@kernel
def _assign_wave_parts(decisions: Decisions, world: World, arena: Arena, side: int) -> None:
    """The best placed of the wave runs for the flag, and the next breaks the defence."""
    team, nearest, second = decisions.teams[side], _FAR, _FAR
    team.runner = team.breaker = NOBODY
    for seat in range(world.seat_limit):
        pawn, decision = world.players[seat].pawn, decisions.seats[seat]
        if not (pawn.alive and world.players[seat].team == side and decision.staged):
            continue
        distance = flat_distance(pawn.body.position, arena.bases[1 - side].stand)
        distance += _WOUNDED_M * (1.0 - health_share(world, pawn))
        if decision.intention == Intention.GRAB:
            distance *= _RUNNER_HYSTERESIS
        if distance < nearest:
            team.runner, team.breaker, nearest, second = seat, team.runner, distance, nearest
        elif distance < second:
            team.breaker, second = seat, distance


@kernel
def _choose_rally(team: TeamPlan, rng_seed: int) -> None:
    """The one on the way to which the team has lately met the fewest enemies."""
    least = _FAR
    for rally in range(RALLIES):
        team.encounters[rally] *= _ENCOUNTERS_KEPT
        cost = team.encounters[rally] + _RALLY_NOISE * hash_random(rng_seed, team.waves, rally)
        if cost < least:
            team.rally, least = rally, cost


@kernel
def run_waves(
    decisions: Decisions,
    profiles: Profiles,
    perceptions: Perceptions,
    fields: FlowFields,
    world: World,
    arena: Arena,
    side: int,
    seed: int,
) -> None:
    team, tick = decisions.teams[side], world.tick
    attackers, coming, staged = _count_attackers(
        decisions, profiles, perceptions, fields, world, arena, side
    )
    _assign_wave_parts(decisions, world, arena, side)
    if staged == 0:
        if team.wave_until and coming == 0:
            _choose_rally(team, seed + side)
        team.wave_until = team.waiting_since = 0
    elif tick >= team.wave_until:
        team.waiting_since = team.waiting_since or tick
        impatient = tick - team.waiting_since > ticks_in(_PATIENCE_S)
        if coming >= min(attackers, _WAVE_SIZE) or impatient:
            team.wave_until, team.waiting_since = tick + ticks_in(_WAVE_S), 0
            team.waves += 1
