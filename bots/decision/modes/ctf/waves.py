"""Attack waves: when they leave the rally, and who runs for the flag."""

from jetfall.bots.decision.modes.ctf.roles import role_of
from jetfall.bots.decision.state import Decisions
from jetfall.bots.enums import Intention, Role, WaveStage
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.profiles import Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Pawn, World
from jetfall.shared.sim.tuning import ticks_in

_ATTACKERS_PER_PLACE = 3  # a wave waits for a third of the attackers, so in a small team for nobody
_FRONT_M = 90.0  # whoever is this far outside the rally's range of the stand has left the wave
_AT_RALLY_M = 60.0
_PATIENCE_S = 8.0
_WOUNDED_M = 300.0  # what a runner's lost health counts as
_RUNNER_HYSTERESIS = 0.7  # or the parts would swap at every stride
_FAR = 1e30


@kernel
def health_share(world: World, pawn: Pawn) -> float:
    return pawn.health / world.tuning.frames[pawn.body.frame].health


@kernel
def _count_attackers(
    decisions: Decisions,
    profiles: Profiles,
    fields: FlowFields,
    world: World,
    arena: Arena,
    side: int,
) -> tuple[int, int]:
    """All of them, and those that wait at the rally. A person near the stand is in the wave."""
    rally, stand = fields.rallies[side], arena.bases[1 - side].stand
    attackers, waiting = 0, 0
    for seat in range(world.seat_limit):
        player, decision = world.players[seat], decisions.seats[seat]
        here = player.pawn.body.position
        if not player.pawn.alive or player.team != side:
            continue
        attacks = role_of(decisions, profiles, world, arena, seat) == Role.ATTACKER
        if not attacks or flat_distance(here, stand) > flat_distance(rally, stand) + _FRONT_M:
            decision.wave = WaveStage.COMING
        elif not profiles.seats[seat].active:
            decision.wave = WaveStage.LAUNCHED
        elif decision.wave == WaveStage.COMING and flat_distance(here, rally) < _AT_RALLY_M:
            decision.wave, decision.raids = WaveStage.WAITING, False
        attackers += attacks
        waiting += decision.wave == WaveStage.WAITING
    return attackers, waiting


@kernel
def _launch(decisions: Decisions, world: World, side: int) -> None:
    for seat in range(world.seat_limit):
        decision = decisions.seats[seat]
        if world.players[seat].team == side and decision.wave == WaveStage.WAITING:
            decision.wave = WaveStage.LAUNCHED


@kernel
def _assign_wave_parts(decisions: Decisions, world: World, arena: Arena, side: int) -> None:
    """The best placed of the wave runs for the flag, and the next breaks the defence."""
    team, nearest, second = decisions.teams[side], _FAR, _FAR
    team.runner = team.breaker = NOBODY
    for seat in range(world.seat_limit):
        pawn, decision = world.players[seat].pawn, decisions.seats[seat]
        is_in_wave = world.players[seat].team == side and decision.wave == WaveStage.LAUNCHED
        if not (pawn.alive and is_in_wave):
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
def run_waves(
    decisions: Decisions,
    profiles: Profiles,
    fields: FlowFields,
    world: World,
    arena: Arena,
    side: int,
) -> None:
    team, tick = decisions.teams[side], world.tick
    attackers, waiting = _count_attackers(decisions, profiles, fields, world, arena, side)
    team.wave_size = attackers // _ATTACKERS_PER_PLACE
    if waiting == 0:
        team.waiting_since = tick
    elif waiting >= team.wave_size or tick - team.waiting_since > ticks_in(_PATIENCE_S):
        _launch(decisions, world, side)
        team.waiting_since = tick
    _assign_wave_parts(decisions, world, arena, side)
