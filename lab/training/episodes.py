"""Episodes cut from whole matches: the seconds in which an escorted leader meets the enemy.

A match is too long and too noisy to learn from, so these moments are saved and replayed.
"""

import math
from collections.abc import Callable, Iterator
from itertools import count

from jetfall.bots.manager import Crew
from jetfall.bots.orders import follow
from jetfall.bots.state import BotState, bot_at
from jetfall.lab.gauntlets.loop import play_script
from jetfall.lab.gauntlets.script import LEADER, NEVER, SUBJECT, GauntletStats, Script
from jetfall.lab.matches.run import MatchJob, stage_for
from jetfall.shared.sim.state import Inputs, Player
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.world import new_world, seat_player
from jetfall.shared.squad import Side

_WINGMEN = (SUBJECT, 2)
_MATCH_TICKS = 7500
_EPISODE_TICKS = 320
_LOOK_TICKS = 16
_APART_TICKS = 160  # between two episodes of one match
_ESCORTED_M = 70.0
_MEETING_M = 130.0
_INVOLVED_M = 260.0  # anybody farther from the leader is left out, to save time
_STATION_REWARD = 0.6
_DAMAGE_REWARD = 0.3
_LEADER_DEATH_COST = 0.7
_WINGMAN_DEATH_COST = 0.2
_POINT_REWARD = 0.03


class MatchEpisode:
    """A match that can be wound back to the moment that was last cut."""

    def __init__(self, seed: int) -> None:
        self.stage = stage_for(MatchJob.map)
        self.world = new_world(self.stage.arena, make_tuning(), seed)
        crew, self.inputs, self.stats = Crew(self.stage.nav, seed), Inputs(), GauntletStats()
        self.state, self.ticks = crew.state, _EPISODE_TICKS
        self.seats: tuple[int, ...] = _WINGMEN
        self._script, self._start = (
            Script(ticks=NEVER, call_tick=NEVER, flag_tick=NEVER),
            list[bytes](),
        )
        for seat in range(MatchJob.bots):
            seat_player(self.world, seat, 2 * seat // MatchJob.bots)
            crew.add(seat)
        bot_at(self.state, LEADER).profile.autopilot = True
        for seat, side in zip(_WINGMEN, Side, strict=False):
            follow(bot_at(self.state, seat), LEADER, side)
            self.world.players[seat].has_leader, self.world.players[seat].leader = True, LEADER
        crew.think(self.world, self.inputs)  # deals the roles, and so the first loadouts

    def snapshot(self) -> list[bytes]:
        return [bytes(part) for part in (self.world, self.state, self.inputs)]

    def restore(self, snapshot: list[bytes]) -> None:
        for part, saved in zip((self.world, self.state, self.inputs), snapshot, strict=True):
            part.load(saved)

    def cut(self) -> None:
        carriers = [flag.carrier for flag in self.world.match_state.flags]
        for seat in range(MatchJob.bots):
            player = self.world.players[seat]
            player.tally = type(player.tally)()
            if self._gap_m(player) > _INVOLVED_M and seat not in carriers:
                player.seated = player.pawn.alive = False
        self._start = self.snapshot()

    def reset(self) -> None:
        self.restore(self._start)
        self.stats = GauntletStats(events_read=self.world.events.count)

    def play(self, ticks: int) -> None:
        world, flow_fields, arena = self.world, self.stage.nav.flow_fields, self.stage.arena
        end = world.tick + ticks
        while world.tick < end:
            for seat in range(MatchJob.bots):
                world.players[seat].loadout = self.state.decisions.seats[seat].loadout
            until = min(end, world.tick + 4 * _LOOK_TICKS)  # sooner than anybody respawns
            play_script(
                self._script, self.stats, self.state, flow_fields, world, arena, self.inputs, until
            )

    def fitness(self) -> float:
        leader = self.world.players[LEADER].tally
        wingmen = [self.world.players[seat].tally for seat in _WINGMEN]
        return (
            _STATION_REWARD * self.stats.station_ticks / self.ticks
            + sum(
                _DAMAGE_REWARD * each.damage - _WINGMAN_DEATH_COST * each.deaths for each in wingmen
            )
            - self.stats.leader_damage
            - _LEADER_DEATH_COST * leader.deaths
            + _POINT_REWARD * leader.score
        )

    def is_meeting(self) -> bool:
        players = self.world.players
        escorted = self._gap_m(players[SUBJECT]) < _ESCORTED_M and players[SUBJECT].pawn.alive
        enemies = (players[seat] for seat in range(MatchJob.bots // 2, MatchJob.bots))
        met = any(each.pawn.alive and self._gap_m(each) < _MEETING_M for each in enemies)
        return players[LEADER].pawn.alive and escorted and met

    def _gap_m(self, player: Player) -> float:
        return math.dist(player.pawn.body.position, self.world.players[LEADER].pawn.body.position)


def episodes(
    first_seed: int, apply: Callable[[BotState, tuple[int, ...]], None]
) -> Iterator[MatchEpisode]:
    """Each is good until the next is asked for."""
    for seed in count(first_seed):
        episode = MatchEpisode(seed)
        apply(episode.state, episode.seats)
        while episode.world.tick < _MATCH_TICKS:
            episode.play(_LOOK_TICKS)
            if episode.is_meeting():
                whole = episode.snapshot()
                episode.cut()
                yield episode
                episode.restore(whole)
                episode.play(_APART_TICKS)
