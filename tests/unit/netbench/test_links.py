from itertools import groupby, pairwise
from random import Random
from statistics import mean

import pytest

from jetfall.cli.options.link import LinkOptions, make_link
from jetfall.netbench.emulation.link_emulator import HEADER_BYTES, LinkEmulator
from jetfall.netbench.emulation.traces import Trace, load_trace
from jetfall.netbench.links import PROFILES, Link, Path, parse_link
from jetfall.shared.errors import BadInputError

EVERY_S = 0.01


def fates(path, packets=20_000, size=100, seed=1):
    emulator = LinkEmulator(path, Random(seed), 0.0)
    return [emulator.arrivals(size, number * EVERY_S) for number in range(packets)]


def arrivals(path, **options):
    return [time for fate in fates(path, **options) for time in fate]


def test_delay_is_half_the_round_trip_with_uniform_jitter_to_either_side():
    times = arrivals(Link.of(100, 20).up)
    delays_ms = sorted(1000 * (time - number * EVERY_S) for number, time in enumerate(times))
    quartiles = [delays_ms[(len(delays_ms) - 1) * part // 4] for part in range(5)]
    assert quartiles == pytest.approx([30, 40, 50, 60, 70], abs=0.6)


def test_jitter_reorders_unless_it_bunches():
    reordered, bunched = (arrivals(Path(50, 20, bunching)) for bunching in (False, True))
    assert any(later < earlier for earlier, later in pairwise(reordered))
    assert bunched == sorted(bunched)


def test_nothing_arrives_before_it_was_sent():
    assert all(time >= n * EVERY_S for n, time in enumerate(arrivals(Path(1, 30))))


@pytest.mark.parametrize(("burst", "mean_run"), [(1, 1 / 0.9), (4, 4)])
def test_losses_have_the_stated_share_and_come_in_runs_of_the_stated_length(burst, mean_run):
    lost = [not fate for fate in fates(Path(loss_percent=10, burst_packets=burst), 100_000)]
    assert mean(lost) == pytest.approx(0.1, abs=0.008)
    runs = [len(list(run)) for is_lost, run in groupby(lost) if is_lost]
    assert mean(runs) == pytest.approx(mean_run, rel=0.06)


def test_a_share_arrives_twice():
    assert len(arrivals(Path(duplicate_percent=25))) == pytest.approx(25_000, rel=0.01)


def test_a_rate_limit_passes_its_rate_and_drops_what_the_buffer_cannot_hold():
    path = Path(rate_kbit=40, buffer_bytes=5000)
    times = arrivals(path, packets=2000)
    assert len(times) * (100 + HEADER_BYTES) * 8 / times[-1] == pytest.approx(40_000, rel=0.01)
    assert times[-1] - 2000 * EVERY_S == pytest.approx(1.0, abs=0.05)


def test_stalls_hold_everything_and_lose_nothing():
    emulator = LinkEmulator(Path(stall_ms=300, stall_every_s=5), Random(1), 0.0)
    waits = [emulator.arrivals(50, n * EVERY_S)[0] - n * EVERY_S for n in range(5000)]
    assert max(waits) == pytest.approx(0.3, abs=EVERY_S)
    assert mean(wait > 0 for wait in waits) == pytest.approx(0.06, abs=0.005)
    assert len(emulator.outages) in (10, 11)


def test_the_seed_decides_every_fate():
    path = PROFILES["awful"].up
    assert fates(path, 500, seed=1) == fates(path, 500, seed=1) != fates(path, 500, seed=2)


def test_small_datagrams_share_an_opportunity_of_a_trace_and_the_trace_repeats():
    emulator = LinkEmulator(Path(trace=Trace("t", (10, 20, 500))), Random(1), 0.0)
    size = 600 - HEADER_BYTES
    assert [emulator.arrivals(size, 0.0)[0] for _ in range(6)] == [
        0.01,
        0.01,
        0.02,
        0.02,
        0.02,
        0.5,
    ]
    assert emulator.arrivals(size, 0.515) == (0.52,)
    assert list(emulator.outages) == [(0.02, 0.5)]


def test_a_trace_as_windows_saves_it_reads_the_same(tmp_path):
    (tmp_path / "t").write_bytes(b"\xef\xbb\xbf0\r\n5\r\n5\r\n\r\n")
    assert load_trace(tmp_path / "t").times_ms == (0, 5, 5)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "at least 1 ms"), (b"0\n0", "at least 1 ms"), (b"5\n4", "line 2"), (b"1\n-2", "line 2")],
)
def test_a_bad_trace_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(BadInputError, match=cause):
        load_trace(tmp_path / "t")


def test_options_change_a_profile_in_each_direction():
    link = make_link(LinkOptions(profile="wifi", loss="3,0", rtt=80))
    assert (link.up.loss_percent, link.down.loss_percent, link.down.delay_ms) == (3, 0, 40)
    assert link.up.stall_ms == PROFILES["wifi"].up.stall_ms
    assert parse_link("100/20/2") == make_link(LinkOptions(rtt=100, jitter="20", loss="2"))


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "101"},
        {"loss": "nan"},
        {"loss": "1,2,3"},
        {"rtt": -1},
        {"rtt": 10, "delay": "5"},
        {"profile": "pigeon"},
        {"stall": "30000"},
        {"loss": "100", "burst": "2"},
        {"skew": float("inf")},
    ],
)
def test_an_impossible_link_is_refused(options):
    with pytest.raises(BadInputError):
        make_link(LinkOptions(**options))
