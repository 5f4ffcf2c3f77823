"""What a wingman does next: keep station, cover, take something, obey, or come back."""

from jetfall.bots.codes import Intention, Role
from jetfall.bots.mind import Bot, Team
from jetfall.bots.senses import is_known, nearest_enemy
from jetfall.bots.wing_mind import Task, Wing
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import NOBODY, FlagState, Weapon
from jetfall.shared.sim.state import Flag, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import dot, length, level, unit
from jetfall.shared.squad import Call, Stance

TASK_HOLD_S = 3.0
_REGROUPED_SHARE = 0.5  # of the leash
_PINGED_M = 25.0  # a flag or an enemy this near a ping is what was meant
_TAKEN_M = 15.0  # a pinged place with nothing in it is taken from this near
_CLAIMING_SPEED = 5.0  # a leader who closes on a flag this fast wants it
_LINGERING_SPEED = 10.0  # from any faster leader, a wingman that stops is left behind
_FIGHT_M = 90.0
_HURT_SHARE = 0.5
_MENDED_SHARE = 0.95


@kernel
def deal_squad_role(bot: Bot, world: World) -> None:
    """A wingman takes its leader's frame, to keep up. An autopilot attacks."""
    bot.dealt, bot.role = True, Role.WINGMAN if bot.wing.following else Role.ATTACKER
    if bot.wing.following:
        bot.loadout.frame = world.players[bot.wing.leader].loadout.frame
        bot.loadout.weapons = 1 << Weapon.IMPULSE | 1 << Weapon.CANNON | 1 << Weapon.GRENADE


@kernel
def _is_free(flag: Flag, ours: bool) -> bool:
    return flag.state == FlagState.DROPPED or (flag.state == FlagState.HOME and not ours)


@kernel
def _flag_near(world: World, side: int, point: Vec3, range_m: float) -> int:
    """The team whose flag is nearest, of those that this side could take or return."""
    nearest = NOBODY
    for owner in range(TEAMS):
        flag = world.standing.flags[owner]
        if _is_free(flag, owner == side) and length(flag.position - point) < range_m:
            nearest, range_m = owner, length(flag.position - point)
    return nearest


@kernel
def _wanted_flag(wing: Wing, world: World, player: Player) -> int:
    """One within its greed and its leash, that the leader is not making for."""
    prize = _flag_near(world, player.team, player.pawn.body.position, wing.weights.greed_m)
    leader = world.players[wing.leader].pawn
    if prize == NOBODY or not leader.alive:
        return prize
    offset = world.standing.flags[prize].position - leader.body.position
    claimed = prize != player.team and dot(leader.body.velocity, unit(offset)) > _CLAIMING_SPEED
    return NOBODY if claimed or length(offset) > wing.weights.leash_m else prize


@kernel
def _threat(wing: Wing, team: Team, world: World) -> int:
    """The enemy nearest to the leader, or else to where the leader is going."""
    leader, weights = world.players[wing.leader].pawn.body, wing.weights
    threat = nearest_enemy(team, world, leader.position, weights.threat_m)
    if threat != NOBODY:
        return threat
    ahead = leader.position + level(leader.velocity) * weights.ahead_s
    return nearest_enemy(team, world, ahead, weights.threat_m)


@kernel
def _needs_station(wing: Wing, world: World, arena: Arena, player: Player) -> bool:
    pawn, base = player.pawn, arena.bases[player.team]
    share = _MENDED_SHARE if wing.task == Task.REFIT else _HURT_SHARE
    hurt = pawn.health < world.tuning.frames[pawn.body.frame].health * share
    if hurt or pawn.arms.ammo[Weapon.IMPULSE] + pawn.arms.ammo[Weapon.CANNON] == 0:
        for index in range(base.station_count):
            if length(base.stations[index] - pawn.body.position) < wing.weights.greed_m:
                return True
    return False


@kernel
def _take_that(wing: Wing, team: Team, world: World, player: Player) -> tuple[int, int]:
    """The enemy or the flag that a ping meant. The call ends when nothing is left to take."""
    if wing.call_target != NOBODY:
        if is_known(team.contacts[wing.call_target], world.tick):
            wing.call_point = team.contacts[wing.call_target].position
            return wing.call_target, NOBODY
        if not world.players[wing.call_target].pawn.alive:
            wing.call = Call.FORM_UP
    prize = _flag_near(world, player.team, wing.call_point, _PINGED_M)
    if prize != NOBODY:
        return NOBODY, prize
    enemy = nearest_enemy(team, world, wing.call_point, _PINGED_M)
    if enemy != NOBODY:
        wing.call_target = enemy
    elif length(wing.call_point - player.pawn.body.position) < _TAKEN_M:
        wing.call = Call.FORM_UP
    return enemy, NOBODY


@kernel
def _own_choice(
    wing: Wing, team: Team, world: World, arena: Arena, player: Player
) -> tuple[int, int, int]:
    """The highest task on offer, with its quarry and its prize."""
    leader, here = world.players[wing.leader].pawn, player.pawn.body.position
    prize = _wanted_flag(wing, world, player)
    if prize != NOBODY:
        return Task.FLAG, NOBODY, prize
    threat = _threat(wing, team, world) if leader.alive else NOBODY
    slack_m = wing.weights.leash_m * (_REGROUPED_SHARE if wing.task == Task.REGROUP else 1.0)
    if not leader.alive or length(leader.body.position - here) > slack_m:
        return Task.REGROUP, threat, NOBODY
    if threat != NOBODY:
        return Task.COVER, threat, NOBODY
    if length(leader.body.velocity) > _LINGERING_SPEED:
        return Task.STATION, NOBODY, NOBODY
    if _needs_station(wing, world, arena, player):
        return Task.REFIT, NOBODY, NOBODY
    enemy = nearest_enemy(team, world, here, wing.weights.greed_m)
    return Task.STATION if enemy == NOBODY else Task.HUNT, enemy, NOBODY


@kernel
def _best_task(
    wing: Wing, team: Team, world: World, arena: Arena, seat: int
) -> tuple[int, int, int]:
    player = world.players[seat]
    if world.standing.flags[1 - player.team].carrier == seat:
        if wing.call == Call.TAKE_THAT:
            wing.call = Call.FORM_UP
        return Task.CARRY, NOBODY, NOBODY
    if wing.call == Call.TAKE_THAT:
        quarry, prize = _take_that(wing, team, world, player)
        if wing.call == Call.TAKE_THAT:
            return Task.OBEY, quarry, prize
    if wing.call == Call.HOLD_HERE or wing.call == Call.GO_HOME:
        return Task.OBEY, NOBODY, NOBODY
    return _own_choice(wing, team, world, arena, player)


@kernel
def _is_finished(wing: Wing, team: Team, world: World, side: int) -> bool:
    """There is nothing left of the task to hold on to."""
    if wing.task == Task.FLAG:
        return not _is_free(world.standing.flags[wing.prize], wing.prize == side)
    if wing.task == Task.COVER or wing.task == Task.HUNT:
        return not is_known(team.contacts[wing.quarry], world.tick)
    return wing.task >= Task.OBEY


@kernel
def choose_task(bot: Bot, team: Team, world: World, arena: Arena, seat: int) -> None:
    wing = bot.wing
    task, quarry, prize = _best_task(wing, team, world, arena, seat)
    held = world.tick < wing.task_tick and bot.intention != Intention.RESPAWN
    if task < wing.task and held and not _is_finished(wing, team, world, world.players[seat].team):
        return
    if task != wing.task:
        wing.task_tick, bot.route_tick = world.tick + ticks_in(TASK_HOLD_S), 0
    wing.task, wing.quarry, wing.prize = task, quarry, prize


@kernel
def wing_intention(
    bot: Bot, team: Team, world: World, arena: Arena, seat: int, teams_wish: int
) -> int:
    """Tasks that any bot might have are handed to the ordinary tactics."""
    wing, side = bot.wing, world.players[seat].team
    choose_task(bot, team, world, arena, seat)
    if wing.task == Task.CARRY:
        return teams_wish
    if wing.prize == side:
        return Intention.RETURN
    if wing.prize != NOBODY:
        dropped = world.standing.flags[wing.prize].state == FlagState.DROPPED
        return Intention.FETCH if dropped else Intention.GRAB
    if wing.task == Task.REFIT:
        return Intention.REFIT
    if wing.quarry != NOBODY and (wing.task == Task.HUNT or wing.task == Task.OBEY):
        offset = team.contacts[wing.quarry].position - world.players[seat].pawn.body.position
        return Intention.DUEL if length(offset) < _FIGHT_M else Intention.WING
    if wing.call == Call.GO_HOME:
        return Intention.REFIT if teams_wish == Intention.REFIT else Intention.GUARD
    roams = wing.stance == Stance.FREE and wing.call == Call.FORM_UP and wing.task == Task.STATION
    return teams_wish if roams else Intention.WING
