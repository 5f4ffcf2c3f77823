"""The UDP drivers on real loopback sockets, under uvloop and under the stock event loop."""

import asyncio
import os
import socket
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from jetfall.client.status_query import query_status
from jetfall.client.transport import Transport
from jetfall.netbench.emulation.junk_traffic import send_junk
from jetfall.netbench.emulation.proxy import Proxy
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.links import PERFECT
from jetfall.server import ticker, udp
from jetfall.server.core.core import ServerCore
from jetfall.server.core.settings import Settings
from jetfall.server.invites import make_invite
from jetfall.server.ticker import GROUPS, Ticker
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net import limits
from jetfall.shared.net.invite import Invite
from jetfall.shared.net.packet_protection.batch import PacketBatch, packets_left
from jetfall.shared.net.relay.packets import MAX_FORWARD_BYTES
from jetfall.shared.util import event_loop
from jetfall.shared.util.sockets import bind, read_waiting
from tests.support.scenarios import enter, network, stage

KEY = bytes(range(32))
PATIENCE_S = 30


def has_ipv6():
    try:
        bind("::1", 0).close()
    except BadInputError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6 loopback")
needs_batched_io = pytest.mark.skipif(not udp.HAS_BATCHED_IO, reason="only Linux has it")


@pytest.fixture(scope="module", autouse=True)
def compiled():
    """So that no connection times out while a kernel compiles."""
    enter(network())


@pytest.fixture(params=["usual loop", "stock loop"])
def either_loop(request, monkeypatch):
    if request.param == "stock loop":
        monkeypatch.setattr(event_loop, "new_loop", asyncio.SelectorEventLoop)


@pytest.fixture(params=["batched", "one at a time"])
def either_io(request, monkeypatch):
    """The second is what Windows and macOS do."""
    if request.param != "batched":
        monkeypatch.setattr(udp, "HAS_BATCHED_IO", False)
        monkeypatch.setattr(ticker, "_Timer", ticker._LoopTimer)


@contextmanager
def serving(host="127.0.0.1", port=0):
    bound = bind(host, port)
    settings = Settings((stage("flat"),), password="secret", fixed_duration=True)
    server = UdpServer(ServerCore(settings, KEY, os.urandom, clock()), bound)
    invite = make_invite(bound.getsockname(), None, server.core.listener.public_key, "secret")
    thread = threading.Thread(target=event_loop.run_loop, args=(server.run(),))
    thread.start()
    try:
        yield server, invite
    finally:
        server.stop("the test is over")
        thread.join()


def is_polled(server):
    return server._polled_ticks_left and not server._streams._streams


def play_on(net, peer, ticks=5):
    """Until the server has run this many more of the client's inputs, and told it so."""
    net.enter(peer)
    replica = peer.core.match_client.replica
    goal = replica.world.tick + ticks
    net.run(PATIENCE_S, lambda: replica.newest_tick >= goal and replica.header.has_timing)
    assert replica.newest_tick >= goal
    assert peer.is_playing


@pytest.mark.usefixtures("either_loop")
@pytest.mark.parametrize(
    ("listens_on", "dials"),
    [
        ("127.0.0.1", ("127.0.0.1",)),
        ("localhost", ("localhost",)),
        ("127.0.0.1", ("::1", "127.0.0.1")),
        pytest.param("::1", ("::1",), marks=needs_ipv6),
        pytest.param("::1", ("127.0.0.1", "::1"), marks=needs_ipv6),
    ],
)
def test_the_client_tries_each_address_and_joins_once(listens_on, dials):
    with serving(listens_on) as (_, invite), UdpNetwork(replace(invite, hosts=dials)) as net:
        play_on(net, net.join())
        assert query_status(replace(invite, hosts=dials), PATIENCE_S)["humans"] == 1


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no dual stack")
def test_by_default_one_socket_takes_both_families(monkeypatch):
    asked = []
    monkeypatch.setattr(socket.socket, "bind", lambda _, address: asked.append(address[0]))
    with bind(None, 0) as unbound:  # a test may not listen beyond loopback
        assert unbound.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY) == 0
    assert asked[-1] == "::"


@pytest.mark.usefixtures("either_loop")
def test_everyone_else_plays_on_when_the_socket_reports_resets(monkeypatch):
    monkeypatch.setitem(udp._POLLED_FROM_DATAGRAMS, True, 1000)
    with serving() as (server, invite), UdpNetwork(invite) as net:
        stays = net.join()
        with UdpNetwork(invite) as other:
            other.enter(gone := other.join("Bo"))
            gone.vanish()
        # Only Windows reports the closed port to a socket that is not connected, so do it here.
        [stream] = server._streams._streams.values()
        for _ in range(3):
            stream._excq.put_nowait(ConnectionResetError())
            play_on(net, stays, 2)
        assert server.socket_errors >= 3
        assert query_status(invite, PATIENCE_S)["humans"] == 2


@pytest.mark.usefixtures("either_loop", "either_io")
def test_in_a_flood_the_port_is_polled_and_a_newcomer_joins_and_plays():
    with serving() as (server, invite), UdpNetwork(invite) as net:
        address = ("127.0.0.1", invite.port)
        with closing(Transport([address])) as stranger:
            send_junk(net.scheduler, 4000, 1, lambda data: stranger.send([(data, address)]))
            net.run(PATIENCE_S, lambda: is_polled(server))
            play_on(net, net.join(), 10)
            assert is_polled(server)
    assert server.core.listener.dropped["malformed"] > 100


@needs_batched_io
@pytest.mark.parametrize(
    ("listens_on", "dials"),
    [
        ("127.0.0.1", "127.0.0.1"),
        pytest.param("::1", "::1", marks=needs_ipv6),
        pytest.param("::ffff:127.0.0.1", "127.0.0.1", marks=needs_ipv6),  # as a dual stack has it
    ],
)
def test_a_few_players_are_served_in_batches_until_they_leave(listens_on, dials):
    with serving(listens_on) as (server, invite):
        invite = replace(invite, hosts=(dials,))
        with UdpNetwork(invite) as net:
            peers = [net.join(f"Player {number}") for number in range(4)]
            for peer in peers:
                net.enter(peer)
            net.run(PATIENCE_S, lambda: is_polled(server))
            alone, sent_alone = [], []
            server.core.on_game = lambda *heard: alone.append(heard)
            server.core.slot_table.unsent = lambda: sent_alone.append(1) or []
            play_on(net, peers[0], 10)
            assert (alone, sent_alone, dict(server.core.listener.dropped)) == ([], [], {})
        while server._polled_ticks_left:
            assert query_status(invite, PATIENCE_S)
        assert query_status(invite, PATIENCE_S)["humans"] == 0


def test_after_a_burst_the_port_is_read_between_ticks_for_a_while():
    polls = Counter()
    with serving() as (server, invite), bind("127.0.0.1", 0) as stranger:
        poll = server._poll
        server._poll = lambda: (polls.update([server.core.ticks_run]), poll())
        for _ in range(400):
            stranger.sendto(b"junk", ("127.0.0.1", invite.port))
        while server.core.ticks_run < 16:
            time.sleep(TICK_S)
    assert max(polls[tick] for tick in range(6, 16)) > 1


@needs_batched_io
def test_a_batch_has_the_times_at_which_its_datagrams_arrived():
    io = udp.batched_io.BatchedIo()
    with bind("127.0.0.1", 0) as bound, bind("127.0.0.1", 0) as sender:
        udp.batched_io.stamp_arrivals(bound)
        times = []
        for data in (b"first", b"", bytes(3000)):
            time.sleep(0.02)  # the system takes a moment to start stamping
            before = clock()
            sender.sendto(data, bound.getsockname())
            times.append((before - 0.005, clock() + 0.005))
        assert io.receive(bound) == 3
        for packet, (earliest, latest) in zip(io.incoming.packets, times, strict=False):
            assert earliest < packet.arrived_at < latest
            assert udp.batched_io.address_in(packet.path) == sender.getsockname()
        sizes = [io.incoming.packets[place].buffer.size for place in range(3)]
        assert sizes == [5, 0, MAX_FORWARD_BYTES + 1]
        assert io.receive(bound) == 0


@needs_batched_io
def test_a_packet_that_cannot_be_sent_holds_up_no_other():
    with bind("127.0.0.1", 0) as one, bind("127.0.0.1", 0) as two, bind("127.0.0.1", 0) as peer:
        there, nowhere = peer.getsockname(), ("127.0.0.1", 0)
        ways = [(one, nowhere), (one, there), (one, nowhere), None, (two, there), (one, there)]
        batch = PacketBatch(count=len(ways))
        for place, way in enumerate(ways):
            packet = batch.packets[place]
            packet.buffer.size, packet.buffer.data[0] = 1, place
            if way:
                packet.path = udp.batched_io.path_to(*way)
        assert udp.batched_io.BatchedIo().send(batch) == 3
        assert [packet.buffer.data[0] for packet in packets_left(batch)] == [0, 2, 3]
        sources = [each.getsockname() for each in (one, two, one)]
        assert list(read_waiting(peer)) == list(zip((b"\1", b"\4", b"\5"), sources, strict=True))


@pytest.mark.usefixtures("either_loop", "either_io")
def test_matches_share_wake_ups_and_an_error_ends_only_its_own():
    def fail():
        raise RuntimeError("a fault")

    async def run_all():
        shared, settings = Ticker(), Settings((stage("flat"),))
        cores = [ServerCore(settings, KEY, os.urandom, 0.0) for _ in range(GROUPS + 2)]
        servers = [UdpServer(core, bind("127.0.0.1", 0), shared) for core in cores]
        cores[0].before_tick.append(fail)
        ends = await asyncio.gather(*(each.run(4) for each in servers), return_exceptions=True)
        return cores, ends

    cores, ends = event_loop.run_loop(run_all())
    assert (str(ends[0]), ends[1:]) == ("a fault", [None] * (GROUPS + 1))
    assert [core.ticks_run for core in cores[1:]] == [4] * (GROUPS + 1)
    steps = [(core.next_tick_at - cores[0].next_tick_at) / TICK_S * GROUPS for core in cores]
    assert [round(step, 3) % GROUPS for step in steps] == [*range(GROUPS), 0, 1]


@pytest.mark.usefixtures("either_loop")
def test_datagrams_that_find_the_send_buffer_full_go_out_later(monkeypatch):
    class FullAtFirst:
        def __init__(self, opened):
            self.opened, self.refused = opened, set()

        def sendto(self, data, address):
            if data not in self.refused:
                self.refused.add(data)
                raise BlockingIOError
            self.opened.sendto(data, address)

    monkeypatch.setattr(udp, "HAS_BATCHED_IO", False)
    with serving() as (server, invite), UdpNetwork(invite) as net:
        play_on(net, peer := net.join())
        full = FullAtFirst(*server._port.sockets.values())
        server._port.socket_for = lambda _: full
        play_on(net, peer)
        server.stop("the end")
        net.run(PATIENCE_S, lambda: peer.core.disconnect)
        assert "the end" in str(peer.core.disconnect)


@pytest.mark.usefixtures("either_loop")
def test_a_join_works_through_a_remapped_port():
    with serving() as (_, invite), Proxy(("127.0.0.1", invite.port), PERFECT) as proxy:
        with UdpNetwork(replace(invite, port=proxy.address[1])) as net:
            play_on(net, net.join())
        assert proxy.counts["clients"] == 1


def test_a_timeout_names_the_address_and_udp(monkeypatch):
    monkeypatch.setattr(limits, "TIMEOUT_S", 0.3)
    with bind("127.0.0.1", 0) as silent:
        invite = Invite(("127.0.0.1",), silent.getsockname()[1])
        named = rf"127\.0\.0\.1:{invite.port}.*UDP"
        with pytest.raises(RunFailedError, match=named):
            query_status(invite, 0.1)
        with pytest.raises(RunFailedError, match=named), UdpNetwork(invite) as net:
            net.enter(net.join())


@pytest.mark.usefixtures("either_loop")
def test_after_a_restart_the_invite_still_works_and_old_datagrams_do_not():
    sent = []
    with serving() as (_, invite), UdpNetwork(invite) as net:
        net.taps.append(lambda datagram: sent.append(datagram.data) if datagram.is_up else None)
        play_on(net, before := net.join())
    address = ("127.0.0.1", invite.port)
    with serving(port=invite.port) as (server, _), UdpNetwork(invite) as net:
        with closing(Transport([address])) as replayer:
            replayer.send((data, address) for data in sent)
        play_on(net, after := net.join())
        assert query_status(invite, PATIENCE_S)["humans"] == 1
    assert server.core.listener.dropped["unknown_connection"] > 0
    hashes = {peer.core.dialer.connection.handshake_hash for peer in (before, after)}
    assert len(hashes) == 2


def test_a_taken_port_gets_one_line():
    with bind("127.0.0.1", 0) as taken, pytest.raises(BadInputError, match=r"UDP 127.*--port"):
        bind(*taken.getsockname())


def test_a_machine_without_the_address_family_waits_without_an_error(monkeypatch):
    def select_as_on_windows(*_):
        raise OSError("there is nothing to wait on")

    monkeypatch.setattr("select.select", select_as_on_windows)
    with closing(Transport([])) as transport:
        transport.wait(0.001)
        assert not list(transport.receive())
