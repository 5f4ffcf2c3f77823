"""The relay's guards. The requests are written from docs/protocol-relay.md, not from the code."""

import hashlib
import ipaddress
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from jetfall.shared.net.relay import limits
from jetfall.shared.net.relay.core import RelayCore
from tests.unit.shared.net.relay.internet import Internet

KEY, OTHER_KEY = (X25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (8, 16))
PUBLIC = KEY.public_key().public_bytes_raw()
PIN = hashlib.sha256(PUBLIC).digest()[:16]
SERVER, PLAYER, BYSTANDER = ("198.51.100.1", 1), ("203.0.113.1", 2), ("203.0.113.99", 3)
NONCE, GAME = b"12345678", b"\xa8sealed"


def u16(number):
    return number.to_bytes(2, "little")


def endpoint(address):
    return ipaddress.IPv6Address("::ffff:" + address[0]).packed + u16(address[1])


def register_request(cookie=bytes(16), proof=bytes(16), port=28000, public=PUBLIC):
    return b"\xb1\x01" + NONCE + cookie + public + u16(port) + proof


def bind_request(cookie=bytes(16), introduce=False):
    return b"\xb3\x01" + NONCE + cookie + PIN + u16(28000) + bytes([introduce]) + bytes(12)


def register(relay, address=SERVER, key=KEY, public=PUBLIC, port=28000):
    [(retry, _)] = relay.receive(register_request(), address, 0)
    assert (retry[:9], len(retry)) == (b"\xb5" + NONCE, 57)
    cookie, secret = retry[9:25], key.exchange(X25519PublicKey.from_public_bytes(retry[25:]))
    proof = hashlib.blake2s(cookie + u16(port), key=secret, digest_size=16, person=b"register")
    request = register_request(cookie, proof.digest(), port, public)
    return request, [data for data, _ in relay.receive(request, address, 0)]


def bind(relay, address=PLAYER, introduce=False, now=0):
    [(retry, _)] = relay.receive(bind_request(), address, now)
    return relay.receive(bind_request(retry[9:25], introduce), address, now)


def refusal(code):
    return b"\xb6" + NONCE + bytes([code])


@pytest.fixture
def relay():
    return RelayCore([PIN], random.Random(0).randbytes)


@pytest.fixture
def token(relay):
    _, [registered] = register(relay)
    assert (registered[:9], len(registered)) == (b"\xb2" + NONCE, 33)
    return registered[25:]


def test_it_introduces_and_forwards_as_documented(relay, token):
    [(bound, to), introduction] = bind(relay, introduce=True)
    assert (bound[:9], bound[25:], to) == (b"\xb4" + NONCE, endpoint(SERVER), PLAYER)
    assert introduction == (b"\xb7" + token + endpoint(PLAYER) + NONCE, SERVER)
    wrapped = b"\xb0" + token + endpoint(PLAYER) + GAME
    assert list(relay.receive(GAME, PLAYER, 0)) == [(wrapped, SERVER)]
    assert list(relay.receive(wrapped, SERVER, 0)) == [(GAME, PLAYER)]


def test_a_server_answers_a_documented_probe_and_no_other():
    server = Internet().server
    server_id = server.pin + u16(28000)

    def probe(kind, key):
        return kind + NONCE + hashlib.blake2s(kind + NONCE, key=key, digest_size=8).digest()

    [(reply, to)] = server.receive(probe(b"\xb9", server_id), PLAYER, 0)
    assert (reply, to[:2]) == (probe(b"\xba", server_id), PLAYER)
    assert not server.receive(probe(b"\xb9", PIN + u16(28000)), PLAYER, 0)
    assert not server.receive(b"\xb7" + bytes(8) + endpoint(BYSTANDER) + NONCE, PLAYER, 0)


def test_only_the_holder_of_an_allowed_key_registers(relay):
    other = OTHER_KEY.public_key().public_bytes_raw()
    assert register(relay, key=OTHER_KEY, public=other)[1] == [refusal(1)]
    assert register(relay, key=OTHER_KEY)[1] == []
    assert list(bind(relay)) == [(refusal(2), PLAYER)]


def test_a_request_copied_to_another_address_gets_only_a_shorter_reply(relay):
    registration, _ = register(relay)
    [(bound, _)] = bind(relay)
    for request in (registration, bind_request(bound[9:25], introduce=True)):
        [(reply, to)] = relay.receive(request, BYSTANDER, 0)
        assert (reply[0], to) == (0xB5, BYSTANDER) and len(reply) <= len(request)
    assert relay.receive(GAME, PLAYER, 0)[0][1] == SERVER
    assert not relay.receive(GAME, BYSTANDER, 0)


def test_a_server_reaches_only_the_players_that_still_ask_for_it(relay, token):
    bind(relay)
    _, [other] = register(relay, ("198.51.100.2", 1), port=28001)
    to_player = endpoint(PLAYER) + GAME
    assert not relay.receive(b"\xb0" + token + endpoint(BYSTANDER) + GAME, SERVER, 0)
    assert not relay.receive(b"\xb0" + other[25:] + to_player, ("198.51.100.2", 1), 0)
    assert not relay.receive(b"\xb0" + token + to_player, BYSTANDER, 0)
    relay.expire(9)
    assert relay.receive(b"\xb0" + token + to_player, SERVER, 9)
    next(iter(relay.servers.values())).refreshed_at = 10
    relay.expire(11)
    assert not relay.receive(b"\xb0" + token + to_player, SERVER, 11)
    relay.expire(21)
    assert not (relay.servers or relay.bindings)


def test_one_players_excess_costs_another_nothing(relay, token):
    bind(relay), bind(relay, BYSTANDER)
    down = b"\xb0" + token + endpoint(PLAYER) + GAME
    assert sum(len(relay.receive(GAME, PLAYER, 0)) for _ in range(2000)) == 400
    assert sum(len(relay.receive(down, SERVER, 0)) for _ in range(2000)) == 1200
    assert relay.receive(GAME, BYSTANDER, 0) and relay.receive(GAME, PLAYER, 0.01)


def test_requests_without_a_cookie_are_limited_and_stop_nobody_who_has_one(relay, token):
    [(bound, _)] = bind(relay)
    assert sum(len(relay.receive(bind_request(), PLAYER, 0)) for _ in range(6000)) < 5000
    assert relay.receive(bind_request(bound[9:25]), PLAYER, 0)[0][0][0] == 0xB4


def test_its_tables_are_bounded(relay, token):
    def is_bound(host, port):
        return bind(relay, (host, port))[0][0] != refusal(3)

    assert sum(is_bound("203.0.113.1", port) for port in range(300)) == 256
    assert sum(is_bound(f"2001:db8::{port:x}", 1) for port in range(300)) == 256
    assert not is_bound("203.0.113.2", 1)
    for port in range(1, limits.MAX_SERVERS_PER_KEY):
        assert register(relay, port=port)[1] != [refusal(3)]
    assert register(relay, port=99)[1] == [refusal(3)]


def test_another_version_is_told_so(relay):
    assert list(relay.receive(b"\xb3\x02" + NONCE + bytes(40), PLAYER, 0)) == [(refusal(0), PLAYER)]


def test_damaged_datagrams_harm_nobody():
    net = Internet("ordinary")
    client, end = net.join("random")
    samples = list({data[0]: data for data, _, _ in net.log}.values())
    for _ in range(4000):
        data = bytearray(net.random.choice(samples))
        data[net.random.randrange(len(data))] ^= 1 << net.random.randrange(8)
        data = bytes(data[: net.random.choice([len(data), net.random.randrange(len(data))])])
        replies = net.relay.receive(data, BYSTANDER, net.now)
        assert all(to == BYSTANDER and len(reply) <= len(data) for reply, to in replies)
        # Without the secrets, which only somebody on the path could copy.
        data = data[:1] + net.entropy(len(data[1:9])) + data[9:]
        assert all(to[:2] == BYSTANDER for _, to in net.server.receive(data, BYSTANDER, net.now))
        assert not client.link.receive(data, BYSTANDER, net.now)
    net.run(1)
    assert net.now - client.heard_at[-1] < 0.1 and end.close_reason is None
