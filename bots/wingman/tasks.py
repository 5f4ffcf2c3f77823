"""Chooses a wingman's task by priority: keep station, cover, take a flag, obey or regroup."""

from jetfall.bots.decision.loadout import OUT_OF_AMMO_SHARE, ammo_share, choose_loadout
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Intention, Role
from jetfall.bots.nav.reachability import on_ground
from jetfall.bots.perception.state import TeamMemory
from jetfall.bots.perception.targets import is_known, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.bots.wingman.state import Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Flag, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.squad import OrderKind, Stance

TASK_HOLD_S = 3.0
_REGROUPED_SHARE = 0.5  # of the leash
_PINGED_M = 25.0  # a flag or an enemy this near a ping is what was meant
_TAKEN_M = 15.0  # a pinged place with nothing in it is taken from this near
_LEAVING_SPEED = 5.0  # a leader who moves away from the enemy's flag this fast does not want it
_LINGERING_SPEED = 10.0  # from any faster leader, a wingman that stops is left behind
_FIGHT_M = 90.0
_HURT_SHARE = 0.5
_REPAIRED_SHARE = 0.95


@kernel
def assign_wingman_role(
    wingman: WingmanState, decision: Decision, profile: Profile, world: World, life: int
) -> None:
    """A wingman takes its leader's frame, to keep up."""
    decision.has_role, decision.role = True, Role.WINGMAN
    frame = world.players[wingman.leader].loadout.frame
    choose_loadout(decision, profile, world.tuning, frame, life)


@kernel
def _is_free(flag: Flag, ours: bool) -> bool:
    return flag.state == FlagState.DROPPED or (flag.state == FlagState.HOME and not ours)


@kernel
def _flag_near(world: World, side: int, point: Vec3, range_m: float) -> int:
    """The team whose flag is nearest, of those that this side could take or return."""
    nearest = NOBODY
    for owner in range(TEAMS):
        flag = world.match_state.flags[owner]
        if _is_free(flag, owner == side) and length(flag.position - point) < range_m:
            nearest, range_m = owner, length(flag.position - point)
    return nearest


@kernel
def _wanted_flag(wingman: WingmanState, world: World, player: Player) -> int:
    """One within its greed and its leash, and the enemy's only if the leader is leaving it."""
    target_flag = _flag_near(world, player.team, player.pawn.body.position, wingman.weights.greed_m)
    leader = world.players[wingman.leader].pawn
    if target_flag == NOBODY or not leader.alive:
        return target_flag
    offset = world.match_state.flags[target_flag].position - leader.body.position
    is_left = dot(leader.body.velocity, normalise(offset)) < -_LEAVING_SPEED
    claimed = target_flag != player.team and not is_left
    return NOBODY if claimed or length(offset) > wingman.weights.leash_m else target_flag


@kernel
def _threat(wingman: WingmanState, team: TeamMemory, world: World) -> int:
    """The enemy nearest to the leader, or else to where the leader is going."""
    leader, weights = world.players[wingman.leader].pawn.body, wingman.weights
    threat = nearest_enemy(team, world, leader.position, weights.threat_m)
    if threat != NOBODY:
        return threat
    ahead = leader.position + horizontal(leader.velocity) * weights.ahead_s
    return nearest_enemy(team, world, ahead, weights.threat_m)


@kernel
def _needs_station(wingman: WingmanState, world: World, arena: Arena, player: Player) -> bool:
    pawn, base = player.pawn, arena.bases[player.team]
    share = _REPAIRED_SHARE if wingman.task == Task.REFIT else _HURT_SHARE
    hurt = pawn.health < world.tuning.frames[pawn.body.frame].health * share
    if hurt or ammo_share(pawn, world.tuning) < OUT_OF_AMMO_SHARE:
        for index in range(base.station_count):
            if length(base.stations[index] - pawn.body.position) < wingman.weights.greed_m:
                return True
    return False


@kernel
def _take_that(
    wingman: WingmanState, team: TeamMemory, world: World, arena: Arena, player: Player
) -> tuple[int, int]:
    """The enemy or the flag that a ping meant. The call ends when nothing is left to take."""
    if wingman.call_target != NOBODY:
        if is_known(team.enemies[wingman.call_target], world.tick):
            wingman.call_point = team.enemies[wingman.call_target].position
            return wingman.call_target, NOBODY
        if not world.players[wingman.call_target].pawn.alive:
            wingman.call = OrderKind.FORM_UP
    target_flag = _flag_near(world, player.team, wingman.call_point, _PINGED_M)
    if target_flag == NOBODY:  # a ping on a building means a flag that is inside it
        below = on_ground(arena, wingman.call_point)
        target_flag = _flag_near(world, player.team, below, _PINGED_M)
    if target_flag != NOBODY:
        return NOBODY, target_flag
    enemy = nearest_enemy(team, world, wingman.call_point, _PINGED_M)
    if enemy != NOBODY:
        wingman.call_target = enemy
    elif length(wingman.call_point - player.pawn.body.position) < _TAKEN_M:
        wingman.call = OrderKind.FORM_UP
    return enemy, NOBODY


@kernel
def _own_choice(
    wingman: WingmanState, team: TeamMemory, world: World, arena: Arena, player: Player
) -> tuple[int, int, int]:
    """The highest task on offer, with its target enemy and its target flag."""
    leader, here = world.players[wingman.leader].pawn, player.pawn.body.position
    target_flag = _wanted_flag(wingman, world, player)
    if target_flag != NOBODY:
        return Task.FLAG, NOBODY, target_flag
    threat = _threat(wingman, team, world) if leader.alive else NOBODY
    slack_m = wingman.weights.leash_m * (_REGROUPED_SHARE if wingman.task == Task.REGROUP else 1.0)
    if not leader.alive or length(leader.body.position - here) > slack_m:
        return Task.REGROUP, threat, NOBODY
    if threat != NOBODY:
        return Task.COVER, threat, NOBODY
    if length(leader.body.velocity) > _LINGERING_SPEED:
        return Task.STATION, NOBODY, NOBODY
    if _needs_station(wingman, world, arena, player):
        return Task.REFIT, NOBODY, NOBODY
    enemy = nearest_enemy(team, world, here, wingman.weights.greed_m)
    return Task.STATION if enemy == NOBODY else Task.HUNT, enemy, NOBODY


@kernel
def _best_task(
    wingman: WingmanState, team: TeamMemory, world: World, arena: Arena, seat: int
) -> tuple[int, int, int]:
    player = world.players[seat]
    if world.match_state.flags[1 - player.team].carrier == seat:
        if wingman.call == OrderKind.TAKE_THAT:
            wingman.call = OrderKind.FORM_UP
        return Task.CARRY, NOBODY, NOBODY
    if wingman.call == OrderKind.TAKE_THAT:
        target_enemy, target_flag = _take_that(wingman, team, world, arena, player)
        if wingman.call == OrderKind.TAKE_THAT:
            return Task.OBEY, target_enemy, target_flag
    if wingman.call == OrderKind.HOLD_HERE or wingman.call == OrderKind.GO_HOME:
        return Task.OBEY, NOBODY, NOBODY
    return _own_choice(wingman, team, world, arena, player)


@kernel
def _is_finished(wingman: WingmanState, team: TeamMemory, world: World, side: int) -> bool:
    """There is nothing left of the task to hold on to."""
    if wingman.task == Task.FLAG:
        return not _is_free(
            world.match_state.flags[wingman.target_flag], wingman.target_flag == side
        )
    if wingman.task == Task.COVER or wingman.task == Task.HUNT:
        return not is_known(team.enemies[wingman.target_enemy], world.tick)
    return wingman.task >= Task.OBEY


@kernel
def choose_task(
    wingman: WingmanState,
    decision: Decision,
    team: TeamMemory,
    world: World,
    arena: Arena,
    seat: int,
) -> bool:
    """Returns whether the task changed."""
    task, target_enemy, target_flag = _best_task(wingman, team, world, arena, seat)
    held = world.tick < wingman.task_tick and decision.intention != Intention.RESPAWN
    if (
        task < wingman.task
        and held
        and not _is_finished(wingman, team, world, world.players[seat].team)
    ):
        return False
    is_new = task != wingman.task
    if is_new:
        wingman.task_tick = world.tick + ticks_in(TASK_HOLD_S)
    wingman.task, wingman.target_enemy, wingman.target_flag = task, target_enemy, target_flag
    return is_new


@kernel
def wingman_intention(
    wingman: WingmanState, team: TeamMemory, world: World, seat: int, team_intention: int
) -> int:
    """Tasks that any bot might have are handed to the ordinary tactics."""
    side = world.players[seat].team
    if wingman.task == Task.CARRY:
        return team_intention
    if wingman.target_flag == side:
        return Intention.RETURN
    if wingman.target_flag != NOBODY:
        dropped = world.match_state.flags[wingman.target_flag].state == FlagState.DROPPED
        return Intention.FETCH if dropped else Intention.GRAB
    if wingman.task == Task.REFIT:
        return Intention.REFIT
    if wingman.target_enemy != NOBODY and (wingman.task == Task.HUNT or wingman.task == Task.OBEY):
        offset = (
            team.enemies[wingman.target_enemy].position - world.players[seat].pawn.body.position
        )
        return Intention.DUEL if length(offset) < _FIGHT_M else Intention.WING
    if wingman.call == OrderKind.GO_HOME:
        return Intention.REFIT if team_intention == Intention.REFIT else Intention.GUARD
    roams = (
        wingman.stance == Stance.FREE
        and wingman.call == OrderKind.FORM_UP
        and wingman.task == Task.STATION
    )
    return team_intention if roams else Intention.WING
