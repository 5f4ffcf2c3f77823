"""Measures the parts of each agent's reward, from the true state before and after a step."""

import numpy as np

from jetfall.bots.state import BotState
from jetfall.lab.env.state import AgentProgress, EpisodeState, RewardPart
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.squad import STATION_M

Table = np.ndarray[tuple[int, int], np.dtype[np.float32]]


@kernel
def _progress_m(before: AgentProgress, bots: BotState, world: World, seat: int) -> float:
    """The way made toward the waypoint that it had before the step."""
    pawn, path = world.players[seat].pawn, bots.paths[seat]
    here, was_routed = pawn.body.position, before.is_routed
    before.is_routed = pawn.alive and bots.schedules[seat].life == pawn.life and path.count > 0
    if not before.is_routed:
        return 0.0
    progress_m = length(before.waypoint - before.position) - length(before.waypoint - here)
    before.position, before.waypoint = here, path.waypoints[path.leg].position
    return progress_m if was_routed else 0.0


@kernel
def measure_rewards(episode: EpisodeState, seat: int, parts: Table, row: int) -> None:
    world, before, wingman = episode.world, episode.progress[seat], episode.bots.wingmen[seat]
    player, seconds = world.players[seat], (world.tick - episode.scored_tick) * TICK_S
    pawn, tally, scores = player.pawn, player.tally, world.match_state.scores
    team_lead = scores[player.team] - scores[1 - player.team]
    parts[row, RewardPart.TIME] = seconds
    parts[row, RewardPart.PROGRESS] = _progress_m(before, episode.bots, world, seat)
    parts[row, RewardPart.DAMAGE_DEALT] = tally.damage - before.tally.damage
    parts[row, RewardPart.DAMAGE_TAKEN] = max(0.0, before.health - pawn.health)
    parts[row, RewardPart.KILLS] = tally.kills - before.tally.kills
    parts[row, RewardPart.DEATHS] = tally.deaths - before.tally.deaths
    parts[row, RewardPart.GRABS] = tally.grabs - before.tally.grabs
    parts[row, RewardPart.RETURNS] = tally.returns - before.tally.returns
    parts[row, RewardPart.CAPTURES] = tally.captures - before.tally.captures
    parts[row, RewardPart.TEAM_LEAD] = team_lead - before.team_lead
    parts[row, RewardPart.STATION] = parts[row, RewardPart.LEADER_DAMAGE] = 0.0
    if wingman.following:
        leader = world.players[wingman.leader].pawn
        is_near = length(leader.body.position - pawn.body.position) <= STATION_M
        parts[row, RewardPart.STATION] = seconds * (is_near and pawn.alive and leader.alive)
        parts[row, RewardPart.LEADER_DAMAGE] = max(0.0, before.leader_health - leader.health)
        before.leader_health = leader.health
    copy_into(before.tally, tally)
    before.health, before.team_lead = pawn.health, team_lead
