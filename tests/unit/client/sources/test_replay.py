from dataclasses import replace

import numpy as np
import pytest

from jetfall.client.sources.playback import BOOKMARK_LEAD_S, Playback
from jetfall.client.sources.replay import ReplaySource
from jetfall.server.core.observer import Observer
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.blocks import BlockKind
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.math.angles import signed_angle
from tests.support.recordings import FORMULA_CHAT, MARKUP_NAME, VERSION_1, Recorded, rewrite

TICKS = 900


class Truth(Observer):
    def __init__(self, net):
        self.world, self.players = net.world, []

    def on_tick(self, commands):
        self.players.append([self.world.players[seat].clone() for seat in range(8)])


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    net = Recorded(tmp_path_factory.mktemp("replay"), bots=8)
    net.game.observers.append(truth := Truth(net))
    net.game.observe_ticks(truth)
    net.run_ticks(TICKS)
    return Recording(net.finish()[0]), truth


def test_seeking_in_any_order_shows_what_the_server_had(played):
    recording, truth = played
    playback, shots = Playback(recording), 0
    for tick in np.random.default_rng(1).integers(1, TICKS, 60).tolist():
        playback.seat = tick % 8
        playback.seek(tick)
        scene, own = playback.scene, truth.players[tick][tick % 8].pawn
        for figure, player in zip(scene.figures[:8], truth.players[tick], strict=True):
            body = player.pawn.body
            assert (figure.shown, figure.frame) == (player.pawn.alive, body.frame)
            assert figure.position == pytest.approx(body.position, abs=1 / 127)
            assert abs(signed_angle.py_func(figure.yaw - player.yaw)) < 8
        assert (list(scene.own.arms.ammo), scene.own.arms.carried) == (
            list(own.arms.ammo),
            own.arms.carried,
        )
        assert scene.own.body.energy == pytest.approx(own.body.energy, abs=0.5)
        coming = truth.players[min(tick + 1, TICKS - 1)]
        assert scene.missile_count == sum(player.projectiles.count for player in coming)
        shots += scene.missile_count
    assert shots


def test_between_ticks_a_player_is_between_places(played):
    recording, truth = played
    playback = Playback(recording)
    playback.seek(47.25)  # the last tick of a block
    before, after = (truth.players[tick][0].pawn.body.position for tick in (47, 48))
    expected = before + (after - before) * 0.25
    assert before != after
    assert playback.scene.figures[0].position == pytest.approx(expected, abs=1 / 127)


@pytest.mark.parametrize("speed", [0.5, 8.0])
def test_every_event_is_shown_once_at_any_speed(played, speed):
    recording, truth = played
    playback = Playback(recording)
    playback.speed = speed
    while not playback.has_ended:
        playback.advance(0.1)

    def listed(events):
        received = (e for e in events_since(events, 0) if e.tick > 1)
        return sorted((e.tick, e.kind, e.actor, e.target, e.detail, e.shot_tick) for e in received)

    assert listed(playback.scene.events) == listed(truth.world.events) != []


def test_pause_and_speed_set_how_time_passes(played):
    playback = Playback(played[0])
    playback.change_speed(1)
    playback.advance(0.1)
    playback.is_paused = True
    playback.advance(0.1)
    assert playback.time_s == pytest.approx(0.2)


def test_the_view_goes_round_every_player(played):
    playback, seen = Playback(played[0]), []
    assert playback.scene.seat == NOBODY
    for step in [1] * 9 + [-1] * 2:
        playback.follow_next(step)
        seen.append(playback.advance(0).seat)
    assert seen == [*range(8), 0, 7, 6]


def test_a_gap_is_stepped_over_both_ways(played, tmp_path):
    def cut(block):
        return None if block.kind == BlockKind.STATE and 96 <= block.tick < 480 else block

    playback = Playback(Recording(rewrite(played[0].path, tmp_path / "gap.jfr", cut)))
    playback.seek(94)
    playback.advance(3 * TICK_S)
    assert playback.tick == 480
    playback.skip(-5)
    assert playback.tick == 95


def test_a_bookmark_is_seen_from_before_it_through_its_authors_eyes():
    playback = Playback(Recording(VERSION_1))
    playback.jump_to_bookmark(0)
    assert playback.time_of(playback.bookmarks[0].tick) - playback.time_s == pytest.approx(
        BOOKMARK_LEAD_S
    )
    assert playback.roster[playback.advance(0.25).seat].name == MARKUP_NAME
    assert playback.variant == "A"
    while not playback.has_ended:
        playback.advance(0.25)
    assert [chat.text for chat in playback.inbox] == [FORMULA_CHAT]
    assert (playback.variant, playback.scene.tuning.frames[0].lateral_jet_control) == ("B", 1.0)


def test_bookmarks_close_together_are_each_visited():
    playback = Playback(Recording(VERSION_1))
    first = playback.bookmarks[0]
    playback.bookmarks = [first, replace(first, tick=first.tick + 9), replace(first, tick=300)]
    visited = []
    for step in (1, 1, 1, 1, -1):
        playback.next_bookmark(step)
        visited.append(round(playback.tick + BOOKMARK_LEAD_S / TICK_S))
    assert visited == [playback.bookmarks[index].tick for index in (0, 1, 2, 0, 2)]


def test_a_servers_file_opens_on_the_viewer_or_else_the_first_person_before_they_spawn(tmp_path):
    net = Recorded(tmp_path, always=False, bots=8)
    seats = {name: net.enter(name).seat for name in ("Ada", "Bo")}
    net.run(1)
    with Recording(net.finish()[0]) as recording:
        for viewer, subject in (("Bo", "Bo"), ("Cy", "Ada")):
            assert ReplaySource(recording, own_name=viewer).playback.seat == seats[subject] != 0
