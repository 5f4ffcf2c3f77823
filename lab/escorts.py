"""A whole match with a leader on autopilot and two wingmen, judged by how the leader fares."""

from collections.abc import Callable
from functools import partial

from jetfall.bots.orders import follow
from jetfall.bots.state import BotState, bot_at
from jetfall.lab.matches.run import MatchJob, Metrics, new_game, play
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.match import SetLeader
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.squad import MAX_WINGMEN, STATION_M, USUAL_SIDES


class EscortStats(Record):
    leader: int
    wingmen: Array[int] = array(MAX_WINGMEN)
    ticks: int  # in which the leader and a wingman both lived, for each wingman
    station_ticks: int


@entry
def _count_station_ticks(stats: EscortStats, world: World) -> None:
    leader = world.players[stats.leader].pawn
    for seat in stats.wingmen:
        pawn = world.players[seat].pawn
        if leader.alive and pawn.alive:
            stats.ticks += 1
            stats.station_ticks += length(pawn.body.position - leader.body.position) <= STATION_M


def run_escort_match(
    job: MatchJob, prepare: Callable[[BotState, int], None] = lambda state, seat: None
) -> Metrics:
    """`prepare` may give each wingman another brain, or other weights. Seeds alternate teams."""
    game = new_game(job)
    team = [bot.seat for bot in game.roster.bots if bot.team == job.seed % 2]
    if len(team) <= MAX_WINGMEN:
        raise BadInputError(f"an escort match needs {2 * (MAX_WINGMEN + 1)} players or more")
    state, world, stats = game.crew.state, game.match.world, EscortStats(leader=team[0])
    bot_at(state, stats.leader).profile.autopilot = True
    for index, (seat, side) in enumerate(zip(team[1:], USUAL_SIDES, strict=False)):
        follow(bot_at(state, seat), stats.leader, side)
        game.match.apply(SetLeader(seat, stats.leader))
        prepare(state, seat)
        stats.wingmen[index] = seat
    tally = world.players[stats.leader].tally
    return play(job, game, partial(_count_station_ticks, stats, world)) | {
        "station_share": stats.station_ticks / stats.ticks if stats.ticks else None,
        "leader_deaths": tally.deaths,
        "leader_score": tally.score,
    }
