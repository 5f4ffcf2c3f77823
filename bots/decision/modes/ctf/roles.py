"""Assigns each bot a role for its next life, from what its team lacks."""

import math

from jetfall.bots.decision.state import Decisions
from jetfall.bots.enums import Role
from jetfall.bots.nav.reachability import flat_distance
from jetfall.bots.profiles import Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import World

_HOME_M = 150.0
_PLAYERS_PER_DEFENDER = 4
_PLAYERS_PER_CHASER = 8
_PLAYERS_PER_SWEEPER = 3.5  # beyond the usual team
_USUAL_TEAM = 8  # above this size, the guards of a stand grow only with the square root
_RAID_SHARE = 0.5  # of a small team's attackers
_NO_RAIDS_SWEEPERS = 7  # the share falls to nothing in a team with so many
_RNG_OFFSET = 60  # keeps this file's random numbers apart from others'


@kernel
def role_of(decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int) -> int:
    """A person who stays near the stand in a heavier frame is taken to be defending."""
    if profiles.seats[seat].active:
        return decisions.seats[seat].role
    player = world.players[seat]
    at_home = flat_distance(player.pawn.body.position, arena.bases[player.team].stand) < _HOME_M
    heavy = player.pawn.body.frame != Frame.STRIDER
    return Role.DEFENDER if at_home and heavy and player.pawn.alive else Role.ATTACKER


@kernel
def _wanted_roles(size: int) -> tuple[int, int, int]:
    """Defenders, chasers and sweepers. A large team defends in depth, not all at its stand."""
    guarded = min(size, int(math.sqrt(size * _USUAL_TEAM)) + 1)
    return (
        (guarded + 1) // _PLAYERS_PER_DEFENDER,
        min((size + 3) // _PLAYERS_PER_CHASER, max(1, guarded // _PLAYERS_PER_CHASER)),
        int(max(0, size - _USUAL_TEAM) / _PLAYERS_PER_SWEEPER),
    )


@kernel
def assign_ctf_role(
    decisions: Decisions, profiles: Profiles, world: World, arena: Arena, seat: int
) -> int:
    """Returns the usual frame for the role."""
    size, defenders, chasers, sweepers, bulwarks = 0, 0, 0, 0, 0
    for other in range(world.seat_limit):
        mate, theirs, is_bot = (
            world.players[other],
            decisions.seats[other],
            profiles.seats[other].active,
        )
        if not mate.seated or mate.team != world.players[seat].team:
            continue
        size += 1
        if other != seat and (theirs.has_role or not is_bot):
            role = role_of(decisions, profiles, world, arena, other)
            frame = theirs.loadout.frame if is_bot else mate.pawn.body.frame
            defenders += role == Role.DEFENDER
            chasers += role == Role.CHASER
            sweepers += role == Role.SWEEPER
            bulwarks += frame == Frame.BULWARK
    decision = decisions.seats[seat]
    decision.has_role, decision.role, decision.raids = True, Role.ATTACKER, False
    wanted_defenders, wanted_chasers, wanted_sweepers = _wanted_roles(size)
    if defenders < wanted_defenders:
        decision.role = Role.DEFENDER
        return Frame.BULWARK if bulwarks < wanted_defenders // 2 else Frame.RANGER
    if chasers < wanted_chasers:
        decision.role = Role.CHASER
    elif sweepers < wanted_sweepers:
        decision.role = Role.SWEEPER
    else:
        # A raid draws the guards into the way home, which a large team's waves cannot afford.
        draw = hash_random(profiles.seats[seat].rng_seed, world.tick, _RNG_OFFSET)
        decision.raids = draw < _RAID_SHARE * (1.0 - wanted_sweepers / _NO_RAIDS_SWEEPERS)
    return Frame.STRIDER
