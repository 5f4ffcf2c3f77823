"""Deathmatch: two teams and no flags. With two players it is a duel."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.state import World
from jetfall.shared.sim.weapons.damage import heal


@kernel
def deathmatch_kill(world: World, killer: int, victim: int) -> None:
    """Any death scores, so that nobody can deny a point by dying of their own blast."""
    world.match_state.scores[1 - world.players[victim].team] += world.tuning.points.enemy_death
    player = world.players[killer]
    if player.team != world.players[victim].team:
        full = world.tuning.frames[player.pawn.body.frame].health
        heal(world, player, full * world.tuning.deathmatch.kill_heal)


@kernel
def step_deathmatch(world: World) -> None:
    """The limit grows as players come. It stays when they go, or leaving could end the match."""
    seated = 0
    for seat in range(world.seat_limit):
        seated += world.players[seat].seated
    world.most_players = max(world.most_players, max(seated, TEAMS))
    world.match_state.score_limit = world.most_players * world.tuning.deathmatch.limit_per_player
