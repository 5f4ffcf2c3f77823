from dataclasses import replace
from itertools import pairwise

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.limits import MAX_REPAIR_TICKS, TICK_S
from jetfall.shared.sim.enums import Button, EventKind
from tests.support.scenarios import Corrections, ServerLog, Wanderer, enter, network, queue_over


def settled(link, **options):
    net = network(**options)
    peer = enter(net, link=link, player=Wanderer())
    net.run(4)
    return net, peer


def assert_in_full_control(net, peer, seconds=2):
    corrections = Corrections(peer)
    waited, starved = queue_over(net, peer, seconds)
    assert (starved, max(corrections)) == (0, 0.0)
    return waited


@pytest.mark.parametrize("skew_ppm", [100, -100, 10_000, -10_000])
def test_a_skewed_clock_keeps_the_queue_at_its_target(skew_ppm):
    net, peer = settled(replace(Link.of(60, 3), skew_ppm=skew_ppm))
    # A 1% error would reach 37 ticks in this time. Each window shows that none builds up.
    for _ in range(4):
        assert 0.1 < assert_in_full_control(net, peer, 30) < 1.3
    assert peer.core.match_client.input_clock.jumps == 1


def test_input_delay_is_normal_three_seconds_after_a_stall():
    net, peer = settled(Link.of(60, 3))
    usual = assert_in_full_control(net, peer)
    peer.stall(0.3, down=False)
    net.run(3)
    assert assert_in_full_control(net, peer, 0.5) == pytest.approx(usual, abs=0.25)


@pytest.mark.parametrize(("before", "after"), [(40, 240), (240, 40), (40, 440), (440, 40)])
def test_control_is_back_a_second_after_the_delay_steps(before, after):
    net, peer = settled(Link.of(before, 3))
    peer.set_link(Link.of(after, 3))
    net.run(1)
    # News of earlier repeated inputs is on its way.
    assert queue_over(net, peer, after / 1000)[1] == 0
    assert assert_in_full_control(net, peer) < 4.5
    assert assert_in_full_control(net, peer) < 2
    net.run(10)
    assert peer.session.client.rate_bytes > 500


@pytest.mark.parametrize("phase", range(8))
def test_no_latency_starves_at_no_phase(phase):
    net = network()
    peer = enter(net, player=Wanderer(), phase_s=phase * TICK_S / 8)
    assert assert_in_full_control(net, peer, 5) <= 1.5
    assert peer.session.client.queue.counts.starved == 0


@pytest.mark.parametrize("seconds", [0.5, 3, 8])
def test_a_frozen_client_resynchronises_without_a_burst_of_old_inputs(seconds):
    net, peer = settled(Link.of(80, 5))
    peer.freeze(seconds)
    net.run(seconds - 0.01)
    sent = []
    net.taps.append(lambda datagram: sent.append(datagram) if datagram.is_up else None)
    net.run(0.2)
    assert len(sent) <= 0.2 / TICK_S + 5
    net.run(0.8)
    assert assert_in_full_control(net, peer) < 3.5


def test_a_dead_uplink_repeats_briefly_and_then_goes_neutral():
    net = network()
    peer = enter(net)
    log = ServerLog(net)
    peer.controls.forward, peer.controls.buttons = 1, Button.FIRE | Button.SPOT
    net.run(0.5)
    net.taps.append(lambda datagram: not datagram.is_up)
    cut_at = len(log.inputs)
    net.run(4)
    forward = [inputs[0].forward for inputs in log.inputs[cut_at:]]
    assert MAX_REPAIR_TICKS <= sum(forward) <= MAX_REPAIR_TICKS + 2
    assert forward == sorted(forward, reverse=True)
    assert len(log.of(EventKind.SHOT)) == 1
    spotting = [bool(inputs[0].buttons & Button.SPOT) for inputs in log.inputs]
    assert sum(now and not before for before, now in pairwise(spotting)) == 1


def test_a_press_that_comes_late_fires_once_with_its_own_aim():
    net = network()
    peer = enter(net, link=Link.of(60))
    net.run(1)
    log = ServerLog(net)
    peer.stall(0.15, down=False)
    peer.controls.yaw, peer.controls.buttons = 16384, Button.FIRE
    net.run_until(lambda: peer.scene.own.arms.loaded_tick[0])
    peer.controls.yaw, peer.controls.buttons = 0, 0
    net.run(3)
    (shot,) = log.of(EventKind.SHOT)
    assert shot.vector.y == pytest.approx(95)
    assert shot.tick > shot.shot_tick


@pytest.mark.parametrize("limit", [2**16, 2**31, 2**32])
def test_nothing_shows_when_counters_wrap(limit):
    net, peer = settled(Link.of(80, 5), first_tick=limit - 200, first_sequence=limit - 200)
    assert_in_full_control(net, peer, 6)
    assert net.world.tick > limit


def test_coarse_timers_keep_the_tick_rate():
    net = network(timer_resolution_s=0.0156)
    peer = enter(net, link=Link.of(40), player=Wanderer(), timer_resolution_s=0.0156)
    net.run(2)
    first_tick = net.world.tick
    assert_in_full_control(net, peer, 32)
    assert net.world.tick - first_tick == pytest.approx(1000, abs=1)


def test_a_server_that_is_far_behind_gives_up_the_lost_time():
    net = network()
    server, ticks = net.server, 0
    while server.next_tick_at <= 5:
        server.tick(5)
        ticks += 1
    assert ticks <= 10


def test_clients_follow_a_server_that_lost_two_seconds():
    net, peer = settled(Link.of(60))
    net.server.next_tick_at += 2
    net.run(3)
    assert assert_in_full_control(net, peer) < 3
