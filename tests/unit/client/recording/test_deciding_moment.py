import math

import pytest

from jetfall.client.recording.clip import clip_of
from jetfall.client.recording.deciding_moment import LEAD_S, TAIL_S
from jetfall.client.sources.timeline import Timeline
from jetfall.shared.sim.enums import NOBODY, EventKind, Mode, Phase
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import AddTeamScore, StartPhase, Teleport
from tests.support.hosted import Hosted
from tests.support.own_recordings import OwnRecording


class Match(Hosted):
    """Ada watches, from her own base, what her enemy Eve does."""

    def __init__(self, folder, mode=Mode.CTF, bots=0, **tuning):
        tuning = {"match.warm_up": 0} | {f"match.{name}": each for name, each in tuning.items()}
        super().__init__(bots=bots, modes=(mode,), fixed_duration=False, tuning=tuning)
        self.ada, self.eve = self.enter("Ada"), self.enter("Eve")
        self.own = OwnRecording(self.ada, folder)

    def put(self, peer, place):
        self.game.match.apply(Teleport(peer.seat, tuple(place)))

    def capture(self, peer, carry_s=5):
        team, bases = peer.on_server.team, self.game.stage.game_map.bases
        self.put(peer, bases[1 - team].stand)
        self.run(carry_s)
        self.put(peer, bases[team].stand)
        self.run(0.3)

    def end(self):
        self.run_until(lambda: self.world.match_state.phase == Phase.OVER, 60)
        self.run(TAIL_S + 1)
        return self.own.moments.moment


def played_events(playback):
    while not playback.has_ended:
        playback.advance(0.1)
    return [(event.kind, event.actor) for event in events_since(playback.scene.events, 0)]


def test_the_capture_that_ends_the_match_is_replayed_behind_its_carrier(tmp_path):
    net = Match(tmp_path, capture_limit=2)
    for peer in (net.eve, net.ada, net.eve):
        net.capture(peer)
    playback = clip_of(net.end(), EventKind.FLAG_CAPTURED)
    assert playback.seat == net.eve.seat and playback.advance(0).seat == NOBODY
    assert len(Timeline(playback.recording).captures_by(net.eve.on_server.team)) == 1
    assert not len(Timeline(playback.recording).captures_by(net.ada.on_server.team))
    assert playback.length_s == pytest.approx(LEAD_S + TAIL_S, abs=0.15)
    assert list(playback.scene.standing.scores) == [1, 1]
    assert played_events(playback).count((EventKind.FLAG_CAPTURED, net.eve.seat)) == 1
    stand = net.game.stage.game_map.bases[net.eve.on_server.team].stand
    assert math.dist(playback.scene.figures[net.eve.seat].position, stand) < 3


def test_when_time_runs_out_it_is_the_winners_last_capture_and_not_the_losers(tmp_path):
    net = Match(tmp_path, time_limit=20)
    for peer in (net.eve, net.eve, net.ada):
        net.capture(peer, 2)
    playback = clip_of(net.end(), EventKind.FLAG_CAPTURED)
    assert (EventKind.FLAG_CAPTURED, net.eve.seat) in played_events(playback)
    assert playback.seat == net.eve.seat and sorted(playback.scene.standing.scores) == [0, 2]


def test_a_draw_has_none_and_neither_has_the_next_match(tmp_path):
    net = Match(tmp_path, time_limit=8, overtime=0)
    for peer in (net.eve, net.ada):
        net.capture(peer, 2)
    assert net.end() is None
    net.admin.restart()
    net.run(1)
    net.capture(net.eve, 2)
    net.run(2)
    assert net.own.moments.moment.is_complete
    net.admin.restart()
    net.run(1)
    assert net.own.moments.moment is None


def test_a_plugins_point_is_seen_from_behind_the_player(tmp_path):
    net = Match(tmp_path, Mode.CUSTOM, time_limit=5)
    net.run(3)
    net.game.match.apply(AddTeamScore(0, 1))
    assert clip_of(net.end(), None).seat == net.ada.seat


def test_in_rabbit_it_is_the_winners_run(tmp_path):
    net = Match(tmp_path, Mode.RABBIT, time_limit=8)
    net.put(net.eve, next(f.position for f in net.world.match_state.flags if f.state == 0))
    playback = clip_of(net.end(), None)
    assert playback.seat == net.eve.seat
    assert net.eve.seat in [flag.carrier for flag in playback.scene.standing.flags]


def test_in_deathmatch_it_follows_the_killer_or_the_victim(tmp_path):
    net = Match(tmp_path, Mode.DEATHMATCH, bots=8, time_limit=600)
    net.run_until(lambda: net.own.moments.moment, 120)
    net.game.match.apply(StartPhase(Phase.OVER))
    moment = net.end()
    playback = clip_of(moment, EventKind.KILL)
    played_events(playback)
    kills = [e for e in events_since(playback.scene.events, 0) if e.kind == EventKind.KILL]
    scored = [kill for kill in kills if kill.tick == int(moment.scored.tick)]
    assert any(playback.seat in (kill.actor, kill.target) for kill in scored)
    assert playback.scene.standing.scores[moment.side] == max(net.world.match_state.scores)
