"""The batch interface, beside the same connections' single datagrams."""

import ctypes
import random

import pytest

from jetfall.shared.net.packet_protection.batch import (
    NetworkPath,
    PacketBatch,
    open_packet,
    packets_left,
    seal_packet,
    slot_named_by,
)
from jetfall.shared.net.packet_protection.channel import REPLAY_WINDOW, contents_of
from tests.unit.shared.net.helpers import SERVER, STRANGER, Harness

SLOT = 5


def path_of(address):
    path = NetworkPath(socket=3, address_bytes=16)
    path.address[0] = address[1]
    return path


class Batched:
    def __init__(self, **options):
        self.harness = Harness(**options)
        self.table = self.harness.listener.slot_table
        self.table.path_of = path_of
        self.player, self.end = self.harness.join()
        self.table.add(self.end, SLOT)
        self.send = self.player.dialer.connection.send_game
        self.batch = PacketBatch(count=1)

    def open(self, data, address=None):
        """The payload, or None if the batch leaves the datagram."""
        packet, self.batch.left_count = self.batch.packets[0], 0
        packet.path, packet.arrived_at = path_of(address or self.player.address), self.harness.now
        packet.buffer.size = len(data)
        ctypes.memmove(packet.buffer.data, data, len(data))
        slot = slot_named_by(self.table.slots, packet)
        is_open = open_packet(self.table.slots, slot, self.batch, 0)
        left = [contents_of(each.buffer) for each in packets_left(self.batch)]
        assert (slot, left) == (SLOT, []) if is_open else left == [data]
        return None if left else contents_of(self.table.slots.payload)

    def open_alone(self, data):
        games = self.harness.host.games
        games.clear()
        self.harness.listener.receive(data, self.player.address, self.harness.now)
        return games[0] if games else None

    def seal(self, payload):
        self.table.outgoing.count = self.table.outgoing.left_count = 0
        seal_packet(self.table.slots, SLOT, payload, self.table.outgoing)
        return self.table.unsent()


@pytest.mark.parametrize("first", [0, 2**16 - 100, 2**32 - 100])
def test_both_ways_share_one_replay_window(first):
    link, rng = Batched(first=first), random.Random(first)
    sent = [link.send(b"%d" % number) for number in range(3000)]
    seen, newest = set(), -1
    while newest < 2500:
        number = max(
            0, newest + rng.choice([1, 1, 2, 0, -1, -5, -255, -256, -257] * 8 + [255, 300])
        )
        is_fresh = number not in seen and newest - number < REPLAY_WINDOW
        opened = rng.choice([link.open, link.open_alone])(sent[number])
        assert opened == (b"%d" % number if is_fresh else None)
        if is_fresh:
            seen.add(number)
            newest = max(newest, number)
    assert (link.end.game_received, link.end.game_expected) == (len(seen), newest + 1)


def test_both_ways_share_the_outgoing_nonces_even_after_the_slot_is_left():
    link = Batched()
    _, other = link.harness.join()
    sent = [link.end.send_game(b"a"), link.seal(b"b")[0][0], link.end.send_game(b"c")]
    link.end.close("done")
    assert link.seal(b"never") == []
    link.table.add(other, SLOT)
    for data in [*sent, link.end.send_game(b"d")]:
        link.player.dialer.receive(data, SERVER, link.harness.now)
    assert link.player.games == [b"a", b"b", b"c", b"d"]


def test_fuzz_of_a_batch_opens_nothing_damaged_and_leaves_it_whole():
    link, rng = Batched(), random.Random(1)
    data = link.send(bytes(40))
    for size in range(len(data)):
        assert link.open(data[:size]) is None
    for place in range(len(data)):
        damaged = bytearray(data)
        damaged[place] ^= 1 << rng.randrange(8)
        assert link.open(bytes(damaged)) is None
    for size in (1, 1200 - len(data), 1280 - len(data)):
        assert link.open(data + rng.randbytes(size)) is None
    assert link.open(data) == bytes(40)
    assert link.open(link.send(bytes(1177))) == bytes(1177)


def test_a_batch_leaves_control_datagrams_and_those_of_a_closed_connection():
    link = Batched()
    assert link.open(link.player.dialer.connection.seal(b"\0")[0]) is None
    link.end.close("done")
    assert link.open(link.send(b"late")) is None


def test_a_new_address_is_batched_only_once_it_is_proved():
    link = Batched()
    old = link.player.address
    link.player.address = STRANGER
    assert link.open(link.send(b"moved")) is None
    link.harness.play(link.player, link.end, 0.5)
    assert link.open(link.send(b"proved")) == b"proved"
    assert link.open(link.send(b"stale"), old) is None
    assert link.seal(b"down")[0][1] == STRANGER
    assert bytes(link.table.outgoing.packets[0].path) == bytes(path_of(STRANGER))


def test_batched_inputs_alone_keep_a_connection_alive():
    link = Batched()
    link.player.frozen = True
    for _ in range(12):
        link.harness.run(1)
        link.open(link.send(b""))
    assert link.end.close_reason is None
