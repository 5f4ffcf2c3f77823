"""Players reach a server by the best route that works, and keep it through faults."""

from itertools import pairwise, product

import pytest

from jetfall.shared.net.relay.packets import RETRY, RelayRefusal, RelayState
from jetfall.shared.net.relay.server_link import VIA_RELAY
from tests.unit.shared.net.helpers import PASSWORD
from tests.unit.shared.net.relay.internet import INSIDE, NAT_KINDS, Internet, Server

NEEDS_RELAY = [("random", "random"), ("random", "ordinary"), ("ordinary", "random")]


def forwarded_in(net, seconds):
    before = net.relay.forwarded
    net.run(seconds)
    return net.relay.forwarded - before


@pytest.mark.parametrize(("server_nat", "client_nat"), list(product(NAT_KINDS, repeat=2)))
def test_the_ends_go_direct_if_their_nats_allow_it(server_nat, client_nat):
    net = Internet(server_nat)
    client, end = net.join(client_nat)
    needs_relay = (server_nat, client_nat) in NEEDS_RELAY
    assert (end.address[-1] == VIA_RELAY, bool(forwarded_in(net, 1))) == (needs_relay, needs_relay)
    assert end.address[0] == client.nat.host
    assert client.heard_at[0] < 1001.5 and net.now - client.heard_at[-1] < 0.1


def restart_relay(net, client):
    net.relay = None
    net.run(1)
    net.start_relay()


FAULTS = {
    "relay restart": restart_relay,
    "server's mapping": lambda net, client: net.server.nat.forget(),
    "client's mapping": lambda net, client: client.nat.forget(),
    "both mappings": lambda net, client: (client.nat.forget(), net.server.nat.forget()),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("nat", ["ordinary", "random"])
@pytest.mark.parametrize("fault", FAULTS)
def test_play_resumes_on_the_same_connection(fault, nat, seed):
    net = Internet(nat, seed, loss=0.05)
    client, end = net.join(nat)
    FAULTS[fault](net, client)
    net.run(4)
    net.server.host.games.clear()
    net.run(3)
    assert max(b - a for a, b in pairwise([*client.heard_at, net.now])) < 3.5
    assert net.server.host.connections == [end] and len(net.server.host.games) > 70
    assert (end.address[-1] == VIA_RELAY) == (nat == "random")


def test_a_direct_player_does_not_notice_that_the_relay_is_gone():
    net = Internet("ordinary")
    client, _ = net.join("ordinary")
    net.relay = None
    net.run(40)
    assert max(b - a for a, b in pairwise([*client.heard_at, net.now])) < 0.2


def test_a_forwarded_port_is_preferred_and_the_relay_takes_over_when_it_closes():
    net = Internet("open")
    client, end = net.join(direct=[INSIDE, (net.server.nat.host, net.server.nat.port)])
    assert net.relay.forwarded == 0
    net.server.nat.kind = "random"
    net.server.nat.forget()
    net.run(3)
    assert end.address[-1] == VIA_RELAY and net.now - client.heard_at[-1] < 0.1


def test_a_forwarded_player_goes_direct_once_that_becomes_possible():
    net = Internet("ordinary")
    client, end = net.join("random")
    client.nat.kind = "ordinary"
    client.nat.forget()
    net.run(30)
    assert end.address[-1] != VIA_RELAY


def test_the_same_invite_finds_a_server_that_has_restarted():
    net = Internet()
    net.join()
    net.server = Server(net, net.nat("198.51.100.2", "random"))
    assert net.join()[1].address[-1] == VIA_RELAY


def test_a_server_that_was_told_a_wrong_relay_key_soon_asks_again():
    net = Internet()
    deliver = net._deliver
    net._deliver = lambda data, *ends: deliver(
        data[:25] + b"\x09" * 32 if data[0] == RETRY else data, *ends
    )
    net.run(1)
    del net._deliver
    net.run(4)
    assert net.server.link.state is RelayState.READY


def test_the_relay_sees_neither_password_nor_game():
    net = Internet()
    net.join()
    assert net.relay.forwarded > 100
    assert not any(b"downdown" in data or PASSWORD.encode() in data for data, _, _ in net.log)


def test_one_players_wrong_passwords_are_counted_against_its_own_address():
    net = Internet()
    guesser = net.dial(password="wrong")
    net.run(2)
    assert guesser.dialer.disconnect.kind.value == "wrong_password"
    assert list(net.server.listener._admission._wrong_passwords._buckets) == [guesser.nat.host]


@pytest.mark.parametrize(
    ("trouble", "server_state", "advice"),
    [
        ("no relay", RelayState.SILENT, "The relay did not answer"),
        ("not allowed", RelayRefusal.NOT_ALLOWED, "not registered there"),
    ],
)
def test_each_end_is_told_what_is_wrong(trouble, server_state, advice):
    net = Internet(is_allowed=False)
    if trouble == "no relay":
        net.relay = None
    states = []
    net.server.link.on_change = states.append
    client = net.dial()
    net.run(10.1)
    assert client.dialer.disconnect and states == [server_state]
    said = client.routes.explain_silence(client.link.state(net.now))
    assert "192.168.1.2:28000 (local network); the relay 192.0.2.1:28100" in said
    assert advice in said
    net.allowed = [net.server.pin]
    net.start_relay()
    assert net.join() and states == [server_state, RelayState.READY]
