"""Servers on every interface. test_hosting.py runs this file in a new network namespace."""

import socket
import subprocess
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from jetfall.client import transport
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.errors import BadInputError
from jetfall.shared.net import packets
from jetfall.shared.util.sockets import bind, family_of, read_waiting
from tests.e2e.server.test_sockets import compiled, either_loop, has_ipv6, play_on, serving  # noqa: F401

pytestmark = pytest.mark.skipif(list(psutil.net_if_stats()) != ["lo"], reason="a real network")
KNOCK = packets.CONNECT_REQUEST_LAYOUT.pack(packets.CONNECT_REQUEST, packets.MAGIC, b"", b"")
EVERYWHERE = [None, "0.0.0.0"]


def change_address(verb, host):
    subprocess.run(["ip", "address", verb, host, "dev", "lo"], check=True)


def answers(host, port, tries=1):
    """A connected socket hears only the address that it dialled, like a stateful firewall."""
    with socket.socket(family_of((host,)), socket.SOCK_DGRAM) as caller:
        caller.bind(("::1" if ":" in host else "127.0.0.1", 0))
        caller.connect((host, port))
        caller.settimeout(5 / tries)
        for _ in range(tries):
            caller.send(KNOCK)
            with suppress(TimeoutError):
                return bool(caller.recv(2000))
    return False


@pytest.mark.usefixtures("either_loop")
@pytest.mark.parametrize("host", EVERYWHERE)
def test_a_player_at_a_second_address_hears_only_that_one(host, monkeypatch):
    senders = set()

    def note_senders(opened, *limits):
        for data, address in read_waiting(opened, *limits):
            senders.add(address[0])
            yield data, address

    monkeypatch.setattr(transport, "read_waiting", note_senders)
    with serving(host) as (_, invite), UdpNetwork(replace(invite, hosts=("127.0.0.2",))) as net:
        play_on(net, net.join())
        assert answers("127.0.0.3", invite.port)
        with pytest.raises(BadInputError):
            bind(host, invite.port)
        with socket.socket(type=socket.SOCK_DGRAM) as sharer, pytest.raises(OSError, match="use"):
            sharer.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            sharer.bind(("127.0.0.2", invite.port))
    assert senders == {"127.0.0.2"}
    bind(host, invite.port).close()


def test_addresses_may_come_and_go():
    with serving(None) as (_, invite):
        for host in ["10.1.2.3", *["fd00::2", "fd00::3"] * has_ipv6()] * 2:
            change_address("add", host)
            assert answers(host, invite.port, tries=5)
            change_address("del", host + ("/128" if ":" in host else "/32"))
        assert answers("127.0.0.1", invite.port)


def test_more_addresses_than_the_limit_are_all_answered():
    with serving(None) as (_, invite):
        before = psutil.Process().num_fds()
        assert all(answers(f"127.0.1.{last}", invite.port, 5) for last in [*range(1, 200), 1])
        assert psutil.Process().num_fds() - before < 150


def test_without_packet_information_as_on_windows_each_interface_is_served(monkeypatch):
    monkeypatch.setattr("jetfall.shared.util.udp_port._TELLS_DESTINATION", False)
    change_address("add", "10.1.2.4")
    with serving(None) as (_, invite):
        assert answers("10.1.2.4", invite.port, tries=5)
        change_address("add", "10.1.2.5")
        assert answers("10.1.2.5", invite.port, tries=10)
