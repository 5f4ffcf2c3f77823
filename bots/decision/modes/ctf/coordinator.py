"""Team tactics: chooses each bot's intention from the state of the two flags."""

from jetfall.bots.decision.loadout import OUT_OF_AMMO_SHARE, ammo_share
from jetfall.bots.decision.modes.ctf.waves import health_share
from jetfall.bots.decision.state import Decision, Decisions, TeamPlan
from jetfall.bots.enums import Intention, Role, WaveStage
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.perception.state import TeamMemory
from jetfall.bots.perception.targets import enemies_near
from jetfall.bots.profiles import Profile, Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import dot, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Flag, Player, World

_ESCORTS = 2
_ESCORT_FROM_M = 250.0
_LEFT_BEHIND_M = 120.0
_OUTBOUND_SPEED = 20.0  # any faster, and turning back would cost it half a minute
_AMBUSH_M = 350.0  # from its stand, the enemy's carrier is met
_PASSING_M = 120.0
_PUSH_SIZE = 3  # a wave of so many stays to fight once the flag is taken
_HUNTERS = 2  # of the attackers; the rest make ready the next wave
_HOLD_M = 120.0
_AT_HAND_M = 40.0
_GUARDED_M = 100.0
_NEXT_WAVE = -1  # in place of an intention
_STAY_M = 150.0
_NEXT_WAVE_M = 230.0
_PURSUIT_M = 250.0  # how far from home a heavy frame follows the flag
_FETCHERS = 2
_REFIT_M = 200.0
_REFIT_HEALTH_SHARE = 0.5
_REFIT_DONE_SHARE = 0.95
_LOW_AMMO_SHARE = 0.4
_QUIET_M = 120.0


@kernel
def _rank(
    decisions: Decisions, profiles: Profiles, world: World, seat: int, point: Vec3, any_role: bool
) -> int:
    """How many free teammates are nearer to a point: attackers and people, or everyone."""
    player, nearer = world.players[seat], 0
    distance = flat_distance(player.pawn.body.position, point)
    carrier = world.match_state.flags[1 - player.team].carrier
    for other in range(world.seat_limit):
        mate, role = world.players[other], decisions.seats[other].role
        if mate.pawn.alive and mate.team == player.team and other != carrier:
            counts = any_role or not profiles.seats[other].active or role == Role.ATTACKER
            nearer += counts and flat_distance(mate.pawn.body.position, point) < distance
    return nearer


@kernel
def _wants_refit(
    decision: Decision, team: TeamMemory, world: World, arena: Arena, player: Player
) -> bool:
    pawn, base = player.pawn, arena.bases[player.team]
    if base.station_count == 0:
        return False
    ammo = ammo_share(pawn, world.tuning)
    if ammo < OUT_OF_AMMO_SHARE:
        return True
    if flat_distance(pawn.body.position, base.stand) > _REFIT_M:
        return False
    share = _REFIT_DONE_SHARE if decision.intention == Intention.REFIT else _REFIT_HEALTH_SHARE
    hurt = health_share(world, pawn) < share
    wanting = hurt or ammo < _LOW_AMMO_SHARE or pawn.body.frame != decision.loadout.frame
    return wanting and enemies_near(team, world, pawn.body.position, _QUIET_M) == 0


@kernel
def _defend(decision: Decision, world: World, arena: Arena, seat: int) -> int:
    player = world.players[seat]
    ours, home = world.match_state.flags[player.team], arena.bases[player.team].stand
    if ours.state == FlagState.HOME or decision.role == Role.SWEEPER:
        return Intention.GUARD
    if decision.role == Role.DEFENDER and flat_distance(ours.position, home) > _PURSUIT_M:
        return Intention.GUARD
    return Intention.CHASE if ours.state == FlagState.CARRIED else Intention.RETURN


@kernel
def _joins_escort(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> bool:
    """Those nearest a carrier screen it, if they can keep up, until it is among the defenders."""
    player, decision = world.players[seat], decisions.seats[seat]
    flag, home = world.match_state.flags[1 - player.team], arena.bases[player.team].stand
    body, homeward_m = player.pawn.body, flat_distance(flag.position, home)
    if flat_distance(body.position, flag.position) > _ESCORT_FROM_M or homeward_m < _HOLD_M:
        return False
    is_outbound = dot(body.velocity, normalise(flag.position - home)) > _OUTBOUND_SPEED
    if is_outbound or flat_distance(body.position, home) > homeward_m + _LEFT_BEHIND_M:
        return False
    rank = _rank(decisions, profiles, world, seat, flag.position, False)
    if rank >= _ESCORTS:
        return False
    decision.escortee, decision.side = flag.carrier, 1 if rank == 0 else -1
    return True


@kernel
def _joins_hunt(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> bool:
    """Those nearest the enemy's stand meet its carrier there. Any behind it would be late."""
    player = world.players[seat]
    flag, stand = world.match_state.flags[player.team], arena.bases[1 - player.team].stand
    is_passing = flat_distance(player.pawn.body.position, flag.position) < _PASSING_M
    is_due = is_passing or flat_distance(flag.position, stand) < _AMBUSH_M
    if flag.state != FlagState.CARRIED or not is_due:
        return False
    return _rank(decisions, profiles, world, seat, stand, False) < _HUNTERS


@kernel
def _is_fit(profile: Profile, world: World, seat: int) -> bool:
    return health_share(world, world.players[seat].pawn) >= profile.persona.fit_share


@kernel
def _part_in_wave(
    decision: Decision,
    team_plan: TeamPlan,
    profile: Profile,
    team: TeamMemory,
    world: World,
    seat: int,
    flag: Flag,
) -> int:
    """The wounded would not get past any guards with the flag, so they draw their fire instead."""
    is_fit = _is_fit(profile, world, seat)
    if seat == team_plan.runner and (
        is_fit or not enemies_near(team, world, flag.position, _GUARDED_M)
    ):
        return Intention.GRAB
    if seat == team_plan.breaker or not is_fit:
        return Intention.BREAK
    decision.escortee = NOBODY  # it follows the runner in
    return Intention.ESCORT


@kernel
def _has_chance(decision: Decision, profile: Profile, world: World, seat: int, flag: Flag) -> bool:
    """A fit attacker who finds itself near the flag does not go back to the rally first."""
    distance = flat_distance(world.players[seat].pawn.body.position, flag.position)
    at_hand = flag.state == FlagState.HOME and distance < profile.persona.solo_grab_m
    return at_hand and decision.wave == WaveStage.COMING and _is_fit(profile, world, seat)


@kernel
def _support_carrier(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> int:
    """What an attacker does while a teammate has the enemy's flag, or _NEXT_WAVE."""
    side, flags = world.players[seat].team, world.match_state.flags
    decision, profile = decisions.seats[seat], profiles.seats[seat]
    ours, theirs, here = flags[side], flags[1 - side], world.players[seat].pawn.body.position
    if _joins_escort(decisions, profiles, world, arena, seat):
        return Intention.ESCORT
    # With both flags out, neither team can capture until a carrier falls.
    if _joins_hunt(decisions, profiles, world, arena, seat):
        return Intention.CHASE
    if ours.state == FlagState.HOME and flat_distance(here, ours.position) < _STAY_M:
        return Intention.GUARD  # the capture needs our flag to stay where it is
    is_push = decisions.teams[side].wave_size >= _PUSH_SIZE
    if decision.wave == WaveStage.LAUNCHED and (is_push or not _is_fit(profile, world, seat)):
        return Intention.BREAK
    # The next wave waits, so as to reach the stand just as the flag comes back to it.
    homing = flat_distance(theirs.position, arena.bases[side].stand) < _NEXT_WAVE_M
    return _NEXT_WAVE if homing and ours.state == FlagState.HOME else Intention.RALLY


@kernel
def _attack(
    decisions: Decisions,
    profiles: Profiles,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
) -> int:
    side, decision, profile = world.players[seat].team, decisions.seats[seat], profiles.seats[seat]
    team_plan, theirs = decisions.teams[side], world.match_state.flags[1 - side]
    if theirs.state == FlagState.CARRIED:
        support = _support_carrier(decisions, profiles, world, arena, seat)
        if support != _NEXT_WAVE:
            return support
    if decision.raids and theirs.state == FlagState.HOME:
        return Intention.GRAB if _is_fit(profile, world, seat) else Intention.BREAK
    if _has_chance(decision, profile, world, seat, theirs):
        return Intention.GRAB
    if decision.wave != WaveStage.LAUNCHED:
        return Intention.RALLY
    if theirs.state == FlagState.DROPPED:
        return Intention.BREAK
    return _part_in_wave(decision, team_plan, profile, team, world, seat, theirs)


@kernel
def _bring_home(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> int:
    """A carrier goes after its own flag only if that lies near, and nobody else is nearer."""
    player = world.players[seat]
    ours, here = world.match_state.flags[player.team], player.pawn.body.position
    at_hand = ours.state == FlagState.DROPPED and flat_distance(here, ours.position) < _AT_HAND_M
    if at_hand and _rank(decisions, profiles, world, seat, ours.position, True) == 0:
        return Intention.RETURN
    at_home = flat_distance(here, arena.bases[player.team].stand) < _HOLD_M
    return Intention.HOLD if at_home and ours.state != FlagState.HOME else Intention.CARRY


@kernel
def _is_fetcher(
    decisions: Decisions, profiles: Profiles, world: World, seat: int, flag: Flag
) -> bool:
    if flag.state != FlagState.DROPPED:
        return False
    return _rank(decisions, profiles, world, seat, flag.position, True) < _FETCHERS


@kernel
def choose_ctf_intention(
    decisions: Decisions,
    profiles: Profiles,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
) -> int:
    player, decision = world.players[seat], decisions.seats[seat]
    ours, theirs = world.match_state.flags[player.team], world.match_state.flags[1 - player.team]
    here = player.pawn.body.position
    if theirs.carrier == seat:
        return _bring_home(decisions, profiles, world, arena, seat)
    if _is_fetcher(decisions, profiles, world, seat, theirs):
        nearer = flat_distance(here, theirs.position) < flat_distance(here, ours.position)
        if nearer or ours.state != FlagState.DROPPED:
            return Intention.FETCH
    if _is_fetcher(decisions, profiles, world, seat, ours):
        return Intention.RETURN
    attacks = decision.role == Role.ATTACKER
    intention = (
        _attack(decisions, profiles, team, world, arena, seat)
        if attacks
        else _defend(decision, world, arena, seat)
    )
    is_unhurried = intention == Intention.GUARD or intention == Intention.RALLY
    if is_unhurried and _wants_refit(decision, team, world, arena, player):
        return Intention.REFIT
    return intention
