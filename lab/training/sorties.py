"""Sorties: the seconds of a whole match in which a leader, with its wingmen, meets the enemy.

A match is too long and too noisy to learn from, so these moments are cut out and replayed.
"""

import math
from collections.abc import Callable, Iterator
from itertools import count

from jetfall.bots.crew import Crew
from jetfall.bots.mind import Minds
from jetfall.bots.wings import follow
from jetfall.lab.gauntlets.playing import play_script
from jetfall.lab.gauntlets.script import LEADER, NEVER, SUBJECT, Score, Script
from jetfall.lab.matches import MatchJob, stage_for
from jetfall.shared.sim.knobs import make_tuning
from jetfall.shared.sim.state import Inputs, Player
from jetfall.shared.sim.worlds import new_world, seat_player
from jetfall.shared.squad import Side

_WINGMEN = (SUBJECT, 2)
_MATCH_TICKS = 7500
_SORTIE_TICKS = 320
_LOOK_TICKS = 16
_APART_TICKS = 160  # between two sorties of one match
_ESCORTED_M = 70.0
_MEETING_M = 130.0
_INVOLVED_M = 260.0  # anybody farther from the leader is left out, to save time
_STATION_WORTH = 0.6
_HARM_WORTH = 0.3
_LEADER_DEATH_PRICE = 0.7
_WINGMAN_DEATH_PRICE = 0.2
_POINT_WORTH = 0.03


class Sortie:
    """A match that can be wound back to the moment that was last cut."""

    def __init__(self, seed: int) -> None:
        self.stage = stage_for(MatchJob.map)
        self.world = new_world(self.stage.arena, make_tuning(), seed)
        crew, self.inputs, self.score = Crew(self.stage.atlas, seed), Inputs(), Score()
        self.minds, self.ticks = crew.minds, _SORTIE_TICKS
        self.seats: tuple[int, ...] = _WINGMEN
        self._script, self._start = Script(ticks=NEVER, call_tick=NEVER), list[bytes]()
        for seat in range(MatchJob.bots):
            seat_player(self.world, seat, 2 * seat // MatchJob.bots)
            crew.add(seat)
        self.minds.bots[LEADER].wing.autopilot = True
        for seat, side in zip(_WINGMEN, Side, strict=False):
            follow(self.minds.bots[seat], LEADER, side)
        crew.think(self.world, self.inputs)  # deals the roles, and so the first loadouts

    def state(self) -> list[bytes]:
        return [bytes(part) for part in (self.world, self.minds, self.inputs)]

    def restore(self, state: list[bytes]) -> None:
        for part, saved in zip((self.world, self.minds, self.inputs), state, strict=True):
            part.load(saved)

    def cut(self) -> None:
        carriers = [flag.carrier for flag in self.world.standing.flags]
        for seat in range(MatchJob.bots):
            player = self.world.players[seat]
            player.tally = type(player.tally)()
            if self._gap_m(player) > _INVOLVED_M and seat not in carriers:
                player.seated = player.pawn.alive = False
        self._start = self.state()

    def rewind(self) -> None:
        self.restore(self._start)
        self.score = Score(events_read=self.world.events.count)

    def play(self, ticks: int) -> None:
        world, chart, arena = self.world, self.stage.atlas.chart, self.stage.arena
        end = world.tick + ticks
        while world.tick < end:
            for seat in range(MatchJob.bots):
                world.players[seat].loadout = self.minds.bots[seat].loadout
            until = min(end, world.tick + 4 * _LOOK_TICKS)  # sooner than anybody respawns
            play_script(
                self._script, self.score, self.minds, chart, world, arena, self.inputs, until
            )

    def fitness(self) -> float:
        leader = self.world.players[LEADER].tally
        wingmen = [self.world.players[seat].tally for seat in _WINGMEN]
        return (
            _STATION_WORTH * self.score.station_ticks / self.ticks
            + sum(
                _HARM_WORTH * each.damage - _WINGMAN_DEATH_PRICE * each.deaths for each in wingmen
            )
            - self.score.leader_damage
            - _LEADER_DEATH_PRICE * leader.deaths
            + _POINT_WORTH * leader.score
        )

    def is_meeting(self) -> bool:
        players = self.world.players
        escorted = self._gap_m(players[SUBJECT]) < _ESCORTED_M and players[SUBJECT].pawn.alive
        enemies = (players[seat] for seat in range(MatchJob.bots // 2, MatchJob.bots))
        met = any(each.pawn.alive and self._gap_m(each) < _MEETING_M for each in enemies)
        return players[LEADER].pawn.alive and escorted and met

    def _gap_m(self, player: Player) -> float:
        return math.dist(player.pawn.body.position, self.world.players[LEADER].pawn.body.position)


def sorties(first_seed: int, equip: Callable[[Minds, tuple[int, ...]], None]) -> Iterator[Sortie]:
    """Each is good until the next is asked for."""
    for seed in count(first_seed):
        sortie = Sortie(seed)
        equip(sortie.minds, sortie.seats)
        while sortie.world.tick < _MATCH_TICKS:
            sortie.play(_LOOK_TICKS)
            if sortie.is_meeting():
                whole = sortie.state()
                sortie.cut()
                yield sortie
                sortie.restore(whole)
                sortie.play(_APART_TICKS)
