import socket
import sys
import time
from contextlib import ExitStack
from random import Random

import pytest

from jetfall.netbench.emulation.proxy import Proxy
from jetfall.netbench.links import Link, Path


@pytest.fixture
def sockets():
    with ExitStack() as held:
        opened = [held.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(3)]
        for each in opened:
            each.bind(("127.0.0.1", 0))
            each.settimeout(10)
        yield opened


def test_each_client_gets_its_own_answers_after_the_round_trip(sockets):
    server, *clients = sockets
    with Proxy(server.getsockname(), Link.of(80)) as proxy:
        assert proxy.address[0] == "127.0.0.1"
        for number, client in enumerate(clients):
            began = time.perf_counter()
            client.sendto(bytes([number]), proxy.address)
            server.sendto(*server.recvfrom(10))
            assert client.recv(10) == bytes([number])
            assert time.perf_counter() - began >= 0.08
    assert proxy.counts == {"clients": 2, "relayed": 4, "dropped": 0}


@pytest.mark.parametrize("size", [0, 1200, 1201, 1202, 9000, 65_507])
def test_a_datagram_of_any_size_passes_whole_both_ways(sockets, size):
    server, client, _ = sockets
    data = Random(size).randbytes(size)
    with Proxy(server.getsockname(), Link.of(10)) as proxy:
        client.sendto(data, proxy.address)
        arrived, source = server.recvfrom(70_000)
        assert arrived == data
        server.sendto(data[::-1], source)
        assert client.recv(70_000) == data[::-1]
    assert proxy.counts == {"clients": 1, "relayed": 2, "dropped": 0}


def test_a_datagram_that_the_proxy_has_no_room_for_is_counted(sockets, monkeypatch):
    server, *clients = sockets
    monkeypatch.setattr("jetfall.netbench.emulation.proxy.MAX_CLIENTS", 1)
    with Proxy(server.getsockname(), Link()) as proxy:
        for client in (*clients, clients[0]):
            client.sendto(b"hello", proxy.address)
        assert server.recv(10) == server.recv(10) == b"hello"
    assert proxy.counts == {"clients": 1, "relayed": 2, "dropped": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_on_every_interface_it_answers_from_the_address_that_was_dialled(sockets):
    server, client, _ = sockets
    with Proxy(server.getsockname(), Link(), host="0.0.0.0") as proxy:
        dialled = ("127.0.0.2", proxy.address[1])
        client.sendto(b"hello", dialled)
        server.sendto(*server.recvfrom(10))
        assert client.recvfrom(10) == (b"hello", dialled)


def test_what_is_still_in_the_link_is_delivered_when_the_proxy_stops(sockets):
    server, client, _ = sockets
    with Proxy(server.getsockname(), Link(up=Path(delay_ms=9000))) as proxy:
        client.sendto(b"goodbye", proxy.address)
        while not proxy.counts["relayed"]:
            time.sleep(0.01)
    server.settimeout(2)
    assert server.recv(10) == b"goodbye"
