"""The UDP drivers on real loopback sockets, under uvloop and under the stock event loop."""

import asyncio
import os
import socket
import threading
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from jetfall.client.status_query import query_status
from jetfall.client.transport import Transport
from jetfall.netbench.emulation.junk_traffic import send_junk
from jetfall.netbench.emulation.proxy import Proxy
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.links import PERFECT
from jetfall.server import udp
from jetfall.server.core.core import ServerCore
from jetfall.server.core.settings import Settings
from jetfall.server.invites import make_invite
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net import limits, packets
from jetfall.shared.net.invite import Invite
from jetfall.shared.util import event_loop
from jetfall.shared.util.sockets import bind
from jetfall.shared.util.udp_port import UdpPort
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


@pytest.fixture(scope="module", autouse=True)
def compiled():
    """So that no connection times out while a kernel compiles."""
    enter(network())


@pytest.fixture(params=["usual loop", "stock loop"])
def either_loop(request, monkeypatch):
    if request.param == "stock loop":
        monkeypatch.setattr(event_loop, "new_loop", asyncio.SelectorEventLoop)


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
def test_everyone_else_plays_on_when_the_socket_reports_resets():
    with serving() as (server, invite), UdpNetwork(invite) as net:
        stays = net.join()
        with UdpNetwork(invite) as other:
            other.enter(gone := other.join("Bo"))
            gone.vanish()
        # Only Windows reports the closed port to a socket that is not connected, so do it here.
        [stream] = server._streams.values()
        for _ in range(3):
            stream._excq.put_nowait(ConnectionResetError())
            play_on(net, stays, 2)
        assert server.socket_errors >= 3
        assert query_status(invite, PATIENCE_S)["humans"] == 2


@pytest.mark.usefixtures("either_loop")
def test_in_a_flood_the_socket_is_read_in_batches_and_a_newcomer_joins_and_plays(monkeypatch):
    batches = []

    read = UdpPort.read

    def note_batch(port):
        batches.append(read(port))
        return batches[-1]

    monkeypatch.setattr(UdpPort, "read", note_batch)
    with serving() as (server, invite), UdpNetwork(invite) as net:
        address = ("127.0.0.1", invite.port)
        with closing(Transport([address])) as stranger:
            send_junk(net.scheduler, 4000, 1, lambda data: stranger.send([(data, address)]))
            play_on(net, net.join(), 10)
    assert any(data[0] == packets.GAME for batch in batches for data, _ in batch)
    assert max(map(len, batches)) > 10
    assert server.core.listener.dropped["malformed"] > udp.BATCHING_FROM_DATAGRAMS


@pytest.mark.usefixtures("either_loop")
def test_datagrams_that_find_the_send_buffer_full_go_out_later():
    class Full:
        def sendto(self, data, address):
            raise BlockingIOError

    with serving() as (server, invite), UdpNetwork(invite) as net:
        play_on(net, peer := net.join())
        server._port.socket_for = lambda _: Full()
        play_on(net, peer)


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
