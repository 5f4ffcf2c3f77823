"""Assigns each bot a role and a loadout for its next life, from what its team lacks."""

from jetfall.bots.enums import Role
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.state import BotState
from jetfall.bots.wingman.tasks import assign_squad_role
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.codes import Frame, Weapon
from jetfall.shared.sim.state import World

_HOME_M = 150.0
_PLAYERS_PER_DEFENDER = 4
_PLAYERS_PER_CHASER = 8
_SIDEARMS = 1 << Weapon.IMPULSE | 1 << Weapon.CANNON
_ATTACK_WEAPONS = _SIDEARMS | 1 << Weapon.SHOCK
_CHASE_WEAPONS = _SIDEARMS | 1 << Weapon.LANCE


@kernel
def role_of(state: BotState, world: World, arena: Arena, seat: int) -> int:
    """A person who stays near the stand in a heavier frame is taken to be defending."""
    if state.bots[seat].active:
        return state.bots[seat].role
    player = world.players[seat]
    at_home = flat_distance(player.pawn.body.position, arena.bases[player.team].stand) < _HOME_M
    heavy = player.pawn.body.frame != Frame.STRIDER
    return Role.DEFENDER if at_home and heavy and player.pawn.alive else Role.ATTACKER


@kernel
def assign_role(state: BotState, world: World, arena: Arena, seat: int) -> None:
    if state.bots[seat].wingman.following or state.bots[seat].wingman.autopilot:
        assign_squad_role(state.bots[seat], world)
        return
    size, defenders, chasers, bulwarks = 0, 0, 0, 0
    for other in range(world.seat_limit):
        mate, other_bot = world.players[other], state.bots[other]
        if not mate.seated or mate.team != world.players[seat].team:
            continue
        size += 1
        if other != seat and (other_bot.has_role or not other_bot.active):
            role = role_of(state, world, arena, other)
            frame = other_bot.loadout.frame if other_bot.active else mate.pawn.body.frame
            defenders += role == Role.DEFENDER
            chasers += role == Role.CHASER
            bulwarks += frame == Frame.BULWARK
    bot, loadout = state.bots[seat], state.bots[seat].loadout
    bot.has_role, bot.role = True, Role.ATTACKER
    loadout.frame, loadout.weapons = Frame.STRIDER, _ATTACK_WEAPONS
    wanted_defenders = (size + 1) // _PLAYERS_PER_DEFENDER
    if defenders < wanted_defenders:
        bot.role, loadout.weapons = Role.DEFENDER, 0
        loadout.frame = Frame.BULWARK if bulwarks < wanted_defenders // 2 else Frame.RANGER
    elif chasers < (size + 3) // _PLAYERS_PER_CHASER:
        bot.role, loadout.weapons = Role.CHASER, _CHASE_WEAPONS
