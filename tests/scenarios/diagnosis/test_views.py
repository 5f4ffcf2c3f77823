"""A bookmark's view: from the client, through the server, into a recording and a replay."""

import math
from contextlib import suppress
from random import Random

import msgpack
import numpy as np
import pytest
import zstandard

from jetfall.client.sources.player_view import PlayerView, PlayerViews
from jetfall.client.sources.replay import ReplaySource
from jetfall.netbench.links import Link
from jetfall.shared.diagnosis import view_log
from jetfall.shared.diagnosis.bookmarks import diagnose_bookmark, view_of
from jetfall.shared.diagnosis.view_log import MAX_VIEW_BYTES, VIEW_RATE, pack_view, unpack_view
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.notes import BookmarkNote, LinkSample
from jetfall.shared.recording.reader import Recording
from jetfall.shared.wire.messages import VIEW_PART_BYTES, Bookmark, ViewPart
from tests.support.hosted import strafe_jets
from tests.support.recordings import VERSION_1, Recorded
from tests.support.scenarios import Corrections, queue_over


def press(peer):
    peer.core.send(mark := Bookmark(int(peer.scene.tick), "", {}))
    return mark


def view_now(peer):
    return peer.core.match_client.view_recorder.cut(peer.local_time, 1)


def upload(peer, tick, packed):
    for start in range(0, len(packed), VIEW_PART_BYTES):
        end = start + VIEW_PART_BYTES
        peer.core.send(ViewPart(tick, end >= len(packed), packed[start:end]))


def causes(net):
    with Recording(net.finish()[0]) as recording:
        found = [diagnose_bookmark(recording, mark) for mark in recording.bookmarks()]
    return [each and each.cause for each in found]


def test_a_replay_has_everybody_where_the_authors_screen_had_them(tmp_path):
    net, screens = Recorded(tmp_path, bots=6), {}
    peer = net.enter("Ada", Link.of(150, 10), strafe_jets)

    def look(peer, scene):
        players = enumerate(scene.figures[: scene.seat_limit])
        screens[scene.own_tick] = {seat: each.position for seat, each in players if each.shown}

    peer.draw_frames(60, look)
    net.run(12)
    mark = press(peer)
    peer.core.send(mark._replace(note="odd"))
    net.run(6)
    with Recording(net.finish()[0]) as recording:
        seen = PlayerViews(recording, recording.bookmarks()).at(peer.seat, mark.tick - 100)
        assert ReplaySource(recording, 0, seat=2).playback.seat == 2
        with pytest.raises(BadInputError, match="nobody had seat 77"):
            ReplaySource(recording, 0, seat=77)
    assert seen.mark.text == "odd"
    assert seen.log.pictures["time"][0] <= -10_000
    errors_m = [
        math.dist(at, screen[seat])
        for tick, screen in screens.items()
        if (time := seen.time_at(tick)) is not None
        for seat, at in seen.players_at(time).items()
        if seat in screen
    ]
    assert len(errors_m) > 1500
    assert np.median(errors_m) < 0.05


def test_a_view_delays_no_input_on_a_narrow_uplink(tmp_path):
    net = Recorded(tmp_path, bots=16)
    peer = net.enter("Ada", Link(Link.of(80, rate_kbit=256).up, Link.of(80).down), strafe_jets)
    net.run(10)
    corrections = Corrections(peer)
    press(peer)
    assert queue_over(net, peer, 6)[1] == 0
    assert max(corrections) == 0
    assert causes(net) != [None]


def test_a_bookmark_made_during_an_outage_is_judged_when_it_ends(tmp_path):
    net, link = Recorded(tmp_path), Link.of(60)
    peer = net.enter("Ada", link, strafe_jets)
    net.run(3)
    peer.set_link(link.changed(loss_percent=100))
    net.run(1)
    press(peer)
    net.run(2)
    peer.set_link(link)
    net.run(5)
    assert causes(net) == ["loss"]


def test_a_pause_is_no_stall_but_a_frozen_server_is(tmp_path):
    net = Recorded(tmp_path)
    peer = net.enter("Ada", Link.of(60), strafe_jets)
    net.run(3)
    net.server.set_paused(True)
    net.run(2)
    net.server.set_paused(False)
    net.run(1)
    press(peer)
    net.run(6)
    net.freeze_server(1)
    net.run(2)
    press(peer)
    net.run(4)
    assert causes(net) == ["none", "stall"]


def test_a_slow_computer_is_recorded_as_frame_time_and_not_as_round_trip(tmp_path):
    net = Recorded(tmp_path)
    peer = net.enter("Ada", Link.of(2), strafe_jets)
    peer.core.reports_frame_times, peer.on_update = True, lambda: peer.freeze(0.3)
    net.run(25)
    assert peer.core.match_client.round_trip_s < 0.04
    with Recording(net.finish()[0]) as recording:
        figures = recording.notes_of(LinkSample)[-1].figures
    assert figures["frame_ms"] == figures["frame_ms_max"] == pytest.approx(300, abs=1)
    assert figures["rtt_ms"] < 40


def test_the_server_keeps_only_whole_views_of_bookmarks_at_a_limited_rate(tmp_path):
    net = Recorded(tmp_path)
    peer = net.enter("Ada", player=strafe_jets)
    net.run(2)
    packed = pack_view(view_now(peer))
    peer.core.view_sender.on_bookmark = lambda *_: None
    upload(peer, 10, packed)  # before its bookmark
    for tick in range(10, 20):
        peer.core.send(Bookmark(tick, "", {}))
    upload(peer, 11, packed[:-9])
    for tick in range(12, 20):
        upload(peer, tick, packed)
    net.run(2)
    assert any("could not be read" in getattr(each, "text", "") for each in peer.core.inbox)
    upload(peer, 19, bytes(MAX_VIEW_BYTES + 1))
    net.run(2)
    assert "over the limit" in peer.core.disconnect.reason
    assert causes(net) == [None] * 2 + ["none"] * VIEW_RATE.burst + [None] * 3


def test_fuzz_a_view_that_is_accepted_can_be_judged_and_shown(tmp_path):
    net, rng = Recorded(tmp_path, bots=3), Random(1)
    peer = net.enter("Ada", Link.of(50, 10, 20), strafe_jets)
    net.run(3)
    net.finish()
    whole, accepted = view_now(peer), 0
    for _ in range(300):
        tables = {name: dict(columns) for name, columns in vars(whole).items()}
        for name in rng.sample(list(tables), 2):
            rows = rng.choice([0, 1, 2, 10**6, 10**6])
            columns = tables[name] = {key: each[:rows].copy() for key, each in tables[name].items()}
            if len(values := rng.choice(list(columns.values()))):
                values[rng.randrange(len(values)) :] = rng.choice(
                    [0, -1, 99, 2**47, -(2**47), 2**62]
                )
        with suppress(BadInputError):
            seen = PlayerView(
                BookmarkNote(0, 0, "", "", {}), unpack_view(pack_view(view_log.ViewLog(**tables)))
            )
            accepted += 1
            if (time := seen.time_at(60)) is not None:
                seen.players_at(time), seen.rays_at(time)
    assert 50 < accepted < 300


@pytest.mark.parametrize(
    "body", [bytes(2**20), msgpack.packb((2, {})), msgpack.packb((1, {})), b""], ids=len
)
def test_a_view_that_is_too_large_too_new_or_not_whole_is_refused(body):
    with pytest.raises(BadInputError, match="a player's view"):
        unpack_view(zstandard.compress(body))


def test_a_bookmark_of_the_first_release_has_no_view():
    with Recording(VERSION_1) as recording:
        assert {view_of(recording, mark) for mark in recording.bookmarks()} == {None}
