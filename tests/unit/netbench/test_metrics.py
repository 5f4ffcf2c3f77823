"""Each measure is shown to be right on a known link, and to notice the fault that it is for."""

from functools import cache
from random import Random

import numpy as np
import pytest

from jetfall.netbench.ablations import ABLATIONS, run_ablations
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import Swarm, metric_names, run_one
from jetfall.netbench.links import Link
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.ground_truth import GroundTruth, GroundTruthRecorder
from jetfall.netbench.metrics.histogram import Histogram, add_sample, percentile
from jetfall.netbench.metrics.summary import client_metrics
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.shared.limits import TICK_S
from tests.support.scenarios import network, place

TIMINGS = ("tick_ms_mean", "tick_ms_p99", "realtime_factor", "realtime_factor_cpu")


@cache
def fight():
    return run_one(RunConfig(16, 80, 3, Link.of(100, 20, 2)))


def measured(net):
    truth = GroundTruth()
    GroundTruthRecorder(net.server, truth)
    return MetricsCollector(net.scheduler, truth)


def standing_apart(link, distance_m=100, map_name="flat"):
    net = network(map_name)
    collector, peers = measured(net), [net.join(name, link) for name in "AB"]
    for peer in peers:
        collector.follow(peer)
    net.run_until(lambda: all(peer.is_playing for peer in peers))
    middle_m = (net.server.game.stage.arena.columns - 1) * 4
    for side, peer in zip((-0.5, 0.5), peers, strict=True):
        place(net, peer, middle_m + side * distance_m, middle_m)
    net.run(2)
    return net, collector, peers


def test_percentiles_are_within_one_percent_and_zero_is_exact():
    rng, histogram = Random(1), Histogram()
    values = [0.0] * 1000 + [rng.lognormvariate(0, 2) for _ in range(5000)]
    assert percentile(histogram, 0.5) is None
    for value in values:
        add_sample(histogram, value)
    assert percentile(histogram, 0.1) == 0
    for share in (0.5, 0.95, 0.99):
        exact = np.quantile(values, share, method="inverted_cdf")
        assert exact <= percentile(histogram, share) <= exact * 1.01


def test_headless_clients_really_play():
    metrics = fight()
    assert metrics["connected"] == 16
    assert metrics["client_speed_mean"] >= 15
    assert metrics["input_changes_per_s"] >= 2
    assert metrics["client_turning_share"] > 0.98
    assert min(metrics["client_gliding_share"], metrics["client_jetting_share"]) > 0.1
    assert metrics["client_impulse_jumps"] > 16
    assert metrics["kills"] > 10


def test_clients_use_every_weapon_and_none_takes_most_shots():
    metrics = fight()
    shots = metrics["client_shots_by_weapon"].values()
    assert 0 < min(shots) <= max(shots) < 0.45 * sum(shots)
    for name in ("impulse", "cannon", "grenade", "mortar"):
        assert metrics[f"projectile_samples_{name}"] > 0


def test_hits_are_sampled_near_and_far_and_on_fast_targets():
    metrics = fight()
    assert 70 < metrics["hit_samples"] > metrics["hit_samples_far"] > 30
    assert metrics["hit_samples_shock"] > 0
    assert metrics["hit_target_speed_max"] > 50


def test_input_delay_is_the_uplink_and_the_queue():
    metrics = fight()
    waited_ms = metrics["queue_ticks_mean"] * TICK_S * 1000
    assert metrics["input_delay_ms_mean"] == pytest.approx(50 + waited_ms, abs=2)


def test_every_metric_can_have_a_threshold():
    plain = {key for key, value in fight().items() if not isinstance(value, dict | list)}
    assert plain == {*metric_names(), "seed"}


def test_a_seed_repeats_a_run_exactly():
    def untimed(seed):
        return run_one(RunConfig(4, 6, seed, Link.of(100, 20, 5))) | dict.fromkeys(TIMINGS)

    assert untimed(1) == untimed(1)
    assert untimed(1)["down_kb_per_s"] != untimed(2)["down_kb_per_s"]


def test_what_was_not_measured_is_none():
    metrics = run_one(RunConfig(2, 11, 1, Link.of(loss_percent=100)))
    assert (metrics["connected"], metrics["failed_joins"], metrics["disconnects"]) == (0, 2, 0)
    for key in ("rubberbands_per_min", "hit_agreement", "down_kb_per_s", "pop_ins", "late_ticks"):
        assert metrics[key] is None
    for key in ("projectile_agreement", "phantom_hit_share", "dodged_hit_share", "picture_age_ms"):
        assert metrics[key] is None


def test_traffic_is_what_a_tap_sees():
    config = RunConfig(2, 20, 1, Link.of(50, 0, 10))
    net, passages = VirtualNetwork(config.settings()), []
    net.taps.append(passages.append)
    collector = measured(net)
    Swarm(config, net, collector).fill()
    net.run(20)
    metrics = client_metrics(collector)
    for key, is_up in (("up_kb_per_s", True), ("down_kb_per_s", False)):
        sizes = [len(each.data) for each in passages if each.is_up == is_up and each.time > 2]
        assert metrics[key] == pytest.approx(sum(sizes) / 2 / 18 / 1000, rel=0.03)
    assert metrics["datagram_max"] == max(len(each.data) for each in passages)


@pytest.mark.parametrize("name", ABLATIONS)
def test_switching_a_mechanism_off_shows_in_its_metric(name):
    [outcome], _ = run_ablations([name], RunConfig(duration_s=20, seed=2))
    assert outcome["helps"]
    if ABLATIONS[name].more_is_better:
        assert outcome["off"] < 0.8 < 0.95 < outcome["on"]
    else:
        least = 0.005 if outcome["figure"].endswith("_share") else 1
        assert outcome["off"] > 2 * outcome["on"] + least


def test_an_enemy_in_plain_sight_who_is_not_drawn_is_one_pop_in_and_150_m_of_error():
    net, collector, (viewer, other) = standing_apart(Link.of(40))
    collector.totals.near_error_m.load(Histogram())  # which held the teleport that placed them
    net.run(1)
    before = client_metrics(collector)

    def blind(peer, scene):
        scene.figures[other.seat].shown = False

    viewer.watchers.insert(0, blind)
    net.run(2)
    after = client_metrics(collector)
    assert before["remote_error_p99_m"] < 0.1
    assert (after["pop_ins"] - before["pop_ins"], after["remote_error_p99_m"]) == (1, 150)


def test_an_enemy_behind_a_ridge_counts_as_culled():
    net, collector, _ = standing_apart(Link.of(40), 400, "ridge")
    net.run(10)
    assert client_metrics(collector)["withheld_share_long_hidden"] > 0.95


def test_an_outage_is_timed_until_the_inputs_run_again():
    net, collector, (brief, lasting) = standing_apart(Link.of(40))
    brief.stall(1.0)
    net.run(13)
    quick = client_metrics(collector)
    lasting.stall(1.0)
    net.run(1)
    lasting.set_link(Link.of(400))
    net.run(4)
    lasting.set_link(Link.of(40))
    net.run(8)
    assert (quick["outages"], quick["starved_per_min"] > 0) == (1, True)
    assert quick["recovery_s_max"] < 3 < 4 < client_metrics(collector)["recovery_s_max"]


def test_a_lost_connection_is_a_disconnect_and_leaving_is_not():
    net, collector, (cut, leaver) = standing_apart(Link.of(40))
    cut.down.is_cut = True
    leaver.leave()
    net.run(12)
    metrics = client_metrics(collector)
    assert (metrics["connected"], metrics["disconnects"]) == (0, 1)
