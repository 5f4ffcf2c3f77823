"""A client's own recording: what it holds and lacks, and how its files begin and end."""

import math

import numpy as np
import pytest

from jetfall.client.sources.playback import MARK_LEAD_S, Playback
from jetfall.client.sources.replay import ReplaySource
from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.server.core.replication.interest_management import LINGER_TICKS
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import BlockKind, pack_body
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import KINDS
from jetfall.shared.recording.tables import rows_where, vectors
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.messages import SPECTATORS, ChooseSide, Say
from tests.support.hosted import Hosted
from tests.support.own_recordings import OwnRecording
from tests.support.recordings import Recorded
from tests.support.scenarios import enter, network, place

PASSWORD, TOKEN = "correct-horse-battery", b"the-players-tokn"


def table(recording, name):
    parts = [getattr(chunk, name) for chunk in recording.chunks()]
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}


def sightings(peer, fps):
    """What the screen showed of the player's own state, by the tick at which it drew the others."""
    seen = []
    peer.draw_frames(fps, lambda _, scene: seen.append((scene.tick, scene.own.clone())))
    return seen


@pytest.fixture(scope="module", params=[144, 14])
def fight(request, tmp_path_factory):
    tuning = {"match.warm_up": 0, "strider.health": 0.3, "ranger.health": 0.3}
    net = Recorded(tmp_path_factory.mktemp("server"), bots=8, modes=(1,), tuning=tuning)
    peer = net.enter("Ada", Link.of(100, 10, 1), Fighter(1))
    own = OwnRecording(peer, tmp_path_factory.mktemp("own"), request.param)
    seen = sightings(peer, request.param)
    net.run(20)
    return peer.seat, seen, own.finish()[0], Recording(net.finish()[0])


def test_the_others_are_where_the_server_had_them_at_any_frame_rate(fight):
    seat, _, own, truth = fight
    assert own.defect is None and len(own.segments()) == 1
    ours, theirs = table(own, "players"), table(truth, "players")
    ours = rows_where(ours, (ours["status"] & 1 == 1) & (ours["seat"] != seat))
    true_at = dict(
        zip(zip(theirs["tick"], theirs["seat"], strict=True), vectors(theirs), strict=True)
    )
    keys = zip(ours["tick"], ours["seat"], strict=True)
    errors_m = [math.dist(true_at[key], at) for key, at in zip(keys, vectors(ours), strict=True)]
    assert len(errors_m) > 2000
    assert np.median(errors_m) < 0.15 and np.percentile(errors_m, 95) < 0.6


def test_it_opens_through_the_players_eyes_and_shows_what_they_saw(fight):
    seat, seen, own, _ = fight
    playback = ReplaySource(own).playback
    errors_m, energies = [], []
    for tick, pawn in seen[20 : -20 : len(seen) // 60]:
        playback.seek(tick)
        scene = playback.scene
        assert scene.seat == seat
        if pawn.alive and scene.own.alive:
            errors_m.append(math.dist(scene.own.body.position, pawn.body.position))
            energies.append(abs(scene.own.body.energy - pawn.body.energy))
            assert scene.own.arms.carried == pawn.arms.carried
    assert len(errors_m) > 20 and np.median(errors_m) < 0.05 and np.median(energies) < 1


def test_the_timeline_has_the_servers_kills(fight):
    own, truth = fight[2:]
    events = table(truth, "events")
    is_seen = (events["tick"] > own.first_tick + 8) & (events["tick"] < own.end_tick - 8)
    kills = rows_where(events, (events["kind"] == KINDS.index("kill")) & is_seen)
    source = ReplaySource(own)
    assert len(kills["tick"]) >= 3
    for tick, killer, victim in zip(kills["tick"], kills["actor"], kills["target"], strict=True):
        assert np.abs(source.timeline.deaths_of(victim) - tick).min() <= 6
        assert killer == victim or np.abs(source.timeline.kills_by(killer) - tick).min() <= 6


def test_each_kill_and_death_of_the_followed_player_can_be_gone_to(fight):
    source, events = ReplaySource(fight[3]), table(fight[3], "events")
    playback, lead_ticks, visited = source.playback, MARK_LEAD_S / TICK_S, []
    is_later = events["tick"] > playback.tick + lead_ticks + 1
    kills = rows_where(events, (events["kind"] == KINDS.index("kill")) & is_later)
    playback.seat = seat = int(kills["target"][0])
    expected = sorted(set(kills["tick"][(kills["actor"] == seat) | (kills["target"] == seat)]))
    for _ in range(len(expected) + 1):
        playback.next_mark(source.timeline, 1)
        visited.append(round(playback.tick + lead_ticks))
    assert visited == [*expected, expected[-1]]
    playback.skip(MARK_LEAD_S + 0.01)
    playback.next_mark(source.timeline, -1)
    assert round(playback.tick + lead_ticks) == expected[-1]


def test_another_player_is_watched_as_a_spectator_would(fight):
    """The client was never sent their energy or ammunition, so no gauge may claim to show it."""
    playback = ReplaySource(fight[2], start_s=5).playback
    playback.follow_next(1)
    assert playback.advance(0).seat == NOBODY and playback.scene.figures[playback.seat].shown


def test_verify_and_report_say_that_they_need_the_servers_recording(fight):
    own = fight[2]
    assert "lacks the players' inputs" in verify(own).fault
    with pytest.raises(BadInputError, match=r"player's own recording.*use the server's recording"):
        ReportData().add(own.path)


def test_it_holds_nothing_that_the_client_was_not_sent(tmp_path):
    net = network("ridge", password=PASSWORD)
    ada, enemy = enter(net, "Ada", token=TOKEN), enter(net, "Eve")
    own = OwnRecording(ada, tmp_path)
    assert ada.on_server.team != enemy.on_server.team
    place(net, ada, 330, 500)
    place(net, enemy, 340, 500)
    net.run(1)
    place(net, enemy, 700, 500)  # behind the ridge
    left_at = net.world.tick
    for peer, text, team_only in (
        (enemy, "go left", True),
        (enemy, "hi", False),
        (ada, "up", True),
    ):
        peer.core.send(Say(text, team_only))
    net.run(4)
    [recording] = own.finish()

    rows = table(recording, "players")
    eve = rows_where(rows, rows["seat"] == enemy.seat)
    places = vectors(eve)
    assert np.linalg.norm(places[:, :2] - (340, 500), axis=1).min() < 1
    hidden = rows_where(eve, eve["tick"] > left_at + 2 * LINGER_TICKS)
    assert len(hidden["tick"]) > 60 and enemy.on_server.pawn.alive
    assert {name for name, values in hidden.items() if values.any()} <= {"tick", "seat", "team"}
    assert not eve["energy"].any() and not eve["ammo_impulse"].any()
    assert sorted(line.text for line in recording.notes_of(notes.ChatLine)) == ["hi", "up"]

    blocks = [recording.block(location) for location in recording.locations]
    assert {block.kind for block in blocks} == {b"HEAD", b"NOTE", b"STAT", b"DONE"}
    stored = b"".join(map(pack_body, blocks)) + recording.path.name.encode()
    key, host = ada.core.dialer.server_key, ada.join_options.addresses[0][0]
    secrets = PASSWORD.encode(), TOKEN, key, key.hex().encode(), host.encode(), b"go left"
    assert b"Eve" in stored and not any(secret in stored for secret in secrets)


def test_a_match_is_one_file_through_a_freeze_a_change_of_side_and_a_rejoin(tmp_path):
    net = Hosted(bots=2, allow_spectators=True)
    own = OwnRecording(ada := net.enter("Ada"), tmp_path)
    net.run(1)
    ada.freeze(1.5)
    net.run(2.5)
    ada.core.send(ChooseSide(SPECTATORS))
    net.run(1)
    ada.leave()
    net.enter("Bo")
    own.follow(again := net.enter("Ada"))
    net.run(1)
    seat = again.seat
    net.admin.restart()
    net.run(1)
    first, second = own.finish()
    assert len(first.segments()) >= 3 and first.end_tick <= second.first_tick
    playback = Playback(first)
    assert playback.roster[playback.scene.seat].name == "Ada" and playback.seat != seat
    playback.seek(first.end_tick)
    assert playback.scene.seat == seat


def test_a_crash_loses_only_the_last_block(tmp_path):
    net = Hosted(bots=2)
    own = OwnRecording(net.enter("Ada"), tmp_path)
    net.run(5)
    own.recorder.writer.close()  # what was handed over, but no end
    recording = Recording(next(tmp_path.glob("*.jfr")))
    assert "cut short" in recording.defect
    assert (net.world.tick - recording.end_tick) * TICK_S < 1.7
    assert Playback(recording).length_s > 3


def test_at_the_limit_recording_stops_and_nothing_is_deleted(tmp_path):
    (old := tmp_path / "2020-01-01_00-00-00_old.jfr").write_bytes(bytes(100_000))
    net = Hosted(bots=8)
    own = OwnRecording(net.enter("Ada"), tmp_path)
    own.recorder.writer.max_bytes = 100_001
    net.run(5)
    net.admin.restart()
    net.run(2)
    own.recorder.close()
    [new] = set(tmp_path.iterdir()) - {old}
    recording = Recording(new)
    assert old.stat().st_size == 100_000
    assert recording.locations[-1].kind == BlockKind.END and len(recording.state_blocks) == 2
    assert own.recorder.take_warning().startswith("recording has stopped")
    assert not own.recorder.take_warning()
