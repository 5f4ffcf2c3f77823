"""A whole match with a leader on autopilot and two wingmen, judged by how the leader fares."""

import math
from collections.abc import Callable

from jetfall.bots.orders import follow
from jetfall.bots.state import BotState, bot_at
from jetfall.lab.matches.run import MatchJob, Metrics, new_game, play
from jetfall.shared.errors import BadInputError
from jetfall.shared.squad import MAX_WINGMEN, STATION_M, USUAL_SIDES


def run_escort_match(
    job: MatchJob, prepare: Callable[[BotState, int], None] = lambda state, seat: None
) -> Metrics:
    """`prepare` may give each wingman another brain, or other weights. Seeds alternate teams."""
    game = new_game(job)
    team = [bot.seat for bot in game.roster.bots if bot.team == job.seed % 2]
    if len(team) <= MAX_WINGMEN:
        raise BadInputError(f"an escort match needs {2 * (MAX_WINGMEN + 1)} players or more")
    state, players = game.crew.state, game.match.world.players
    bot_at(state, team[0]).profile.autopilot = True
    for seat, side in zip(team[1:], USUAL_SIDES, strict=False):
        follow(bot_at(state, seat), team[0], side)
        prepare(state, seat)
    leader, wingmen = players[team[0]], [players[seat].pawn for seat in team[1 : 1 + MAX_WINGMEN]]
    on_station: list[bool] = []

    def look() -> None:
        if leader.pawn.alive:
            here = leader.pawn.body.position
            gaps_m = (math.dist(here, pawn.body.position) for pawn in wingmen if pawn.alive)
            on_station.extend(gap_m <= STATION_M for gap_m in gaps_m)

    return play(job, game, look) | {
        "station_share": sum(on_station) / len(on_station) if on_station else None,
        "leader_deaths": leader.tally.deaths,
        "leader_score": leader.tally.score,
    }
