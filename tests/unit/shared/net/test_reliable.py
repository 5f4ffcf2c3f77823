"""The reliable stream: order, speed, restraint and limits."""

import pytest

from jetfall.shared.net import limits
from jetfall.shared.net.packets import SEGMENT_HEADER, FrameType
from jetfall.shared.net.reliable import LENGTH
from tests.unit.shared.net.helpers import SERVER, TICK_S, Harness


@pytest.mark.parametrize("seed", range(4))
def test_messages_arrive_once_and_in_order_on_a_terrible_link(seed):
    harness = Harness(seed, rtt=1.0, jitter=0.3, loss=0.25, doubles=0.25, first=0xFFE0)
    player, end = harness.join()
    sizes = [harness.random.choice([0, 5, 40, 1167, 4000]) for _ in range(100)]
    values = [{"n": n, n: harness.random.randbytes(size)} for n, size in enumerate(sizes)]
    for value in values:
        end.send_message(value)
        player.dialer.connection.send_message(value)
        harness.step()
    harness.run_until(lambda: not end.backlog_bytes + player.dialer.connection.backlog_bytes, 90)
    assert player.messages == harness.host.messages == values


@pytest.mark.parametrize("seed", range(20))
def test_a_100_kb_map_takes_under_one_and_a_half_game_seconds(seed):
    harness = Harness(seed, rtt=0.1, jitter=0.02, loss=0.02)
    harness.host.admit = lambda connection, *_: connection.send_message(bytes(100_000))
    player = harness.dial()
    harness.run_until(lambda: player.dialer.connection, 3)
    harness.run_until(lambda: player.messages, 1.5)
    assert player.messages == [bytes(100_000)]


def test_a_2_mb_map_arrives_in_small_steps_with_progress():
    harness = Harness(rtt=0.1, jitter=0.02, loss=0.02)
    player, end = harness.join()
    terrain = harness.random.randbytes(2_000_000)
    end.send_message(terrain)
    progress = []
    for _ in range(round(8 / TICK_S)):
        harness.log.clear()
        harness.step()
        assert sum(len(data) > 100 for data, _, _ in harness.log) <= 12
        progress.append(player.dialer.connection.incoming_progress)
    partial = [done for done, total in progress if total == len(terrain) + 5]
    assert len(partial) > 100
    assert partial == sorted(partial)
    assert (player.messages, progress[-1], end.backlog_bytes) == ([terrain], (0, 0), 0)


@pytest.mark.parametrize("buffer_s", [0.1, 60])
@pytest.mark.parametrize("bytes_per_s", [16_000, 64_000])
def test_a_slow_link_is_used_but_not_flooded(bytes_per_s, buffer_s):
    harness = Harness(rtt=0.1)
    player, end = harness.join()
    free_at, waits = [0.0], []

    def bottleneck(data, source, target):
        wait = max(0.0, free_at[0] - harness.now) if source == SERVER else 0.0
        if source != SERVER or wait > buffer_s:
            return [0.05] * (source != SERVER)
        waits.append(wait)
        free_at[0] = harness.now + wait + len(data) / bytes_per_s
        return [free_at[0] - harness.now + 0.05]

    harness.delays = bottleneck
    end.send_message(bytes(20 * bytes_per_s))
    harness.run_until(lambda: player.messages, 30)
    assert sorted(waits)[len(waits) // 2] < 0.25
    assert max(waits) < 1
    assert end.sent_bytes < 1.3 * 20 * bytes_per_s


@pytest.mark.parametrize("seed", range(2, 5))
def test_jitter_on_a_long_path_is_not_taken_for_a_queue(seed):
    harness = Harness(seed, rtt=0.4, jitter=0.1, loss=0.02)
    player, end = harness.join()
    end.send_message(bytes(1_000_000))
    harness.run_until(lambda: player.messages, 10)


def test_a_transfer_recovers_when_the_path_gets_longer():
    harness = Harness(rtt=0.05)
    player, end = harness.join()
    end.send_message("first")
    harness.run(2)
    harness.rtt = 0.3
    end.send_message(bytes(200_000))
    harness.run_until(lambda: len(player.messages) == 2, 6)


def test_small_messages_share_a_datagram():
    harness = Harness()
    player, end = harness.join()
    for number in range(50):
        end.send_message(["kill", number])
    [(data, _)] = [sent for sent in harness.listener.poll(harness.now) if len(sent[0]) > 20]
    player.dialer.receive(data, SERVER, harness.now)
    assert player.messages == [["kill", number] for number in range(50)]


def test_the_largest_upstream_message_passes_and_one_byte_more_closes():
    harness = Harness()
    player, _ = harness.join()
    player.dialer.connection.send_message(bytes(4093))
    harness.run(0.5)
    player.dialer.connection.send_message(bytes(4094))
    harness.run(0.5)
    assert harness.host.messages == [bytes(4093)]
    assert "over the limit of 4,096" in harness.host.closes[0][1]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (LENGTH.pack(4097), "over the limit"),
        (LENGTH.pack(1) + b"\xc1", "could not be read"),
        (LENGTH.pack(5) + b"\xdd\xff\xff\xff\xff", "could not be read"),
        (LENGTH.pack(1100) + b"\x91" * 1100, "could not be read"),
        (LENGTH.pack(3) + b"\x81\x90\x00", "could not be read"),
    ],
    ids=["huge", "reserved byte", "huge array", "deep", "list as key"],
)
def test_a_bad_message_closes_the_connection_with_a_reason(body, reason):
    harness = Harness()
    player, _ = harness.join()
    frame = SEGMENT_HEADER.pack(FrameType.SEGMENT, 0, 0) + body
    harness.send([player.dialer.connection.seal(frame)], player.address)
    harness.run(0.5)
    assert reason in player.dialer.disconnect.reason


@pytest.mark.parametrize(("value", "per_tick"), [(0, 50), (bytes(4000), 1)], ids=["many", "large"])
def test_a_flood_of_messages_closes_the_connection(value, per_tick):
    harness = Harness()
    player, _ = harness.join()
    for _ in range(200):
        for _ in range(per_tick):
            player.dialer.connection.send_message(value)
        harness.step()
    assert "too fast" in player.dialer.disconnect.reason


def test_a_full_backlog_closes_the_connection_and_is_freed():
    harness = Harness()
    _, end = harness.join()
    for _ in range(limits.DOWNSTREAM.backlog_bytes // 4_000_000 + 1):
        end.send_message(bytes(4_000_000))
    harness.step()
    assert "too slow" in harness.host.closes[0][1]
    assert end.backlog_bytes == 0
