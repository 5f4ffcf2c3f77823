"""Joining: faults in the handshake, refusals and several addresses."""

from collections import Counter

import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.net import packets
from jetfall.shared.net.dialer import Dialer, DisconnectKind
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.listener import Listener
from tests.unit.shared.net.helpers import PASSWORD, SERVER, SERVER_KEY, VERSION, Harness, Host

STEPS = ["knock", "cookie", "offer", "answer", "login", "welcome"]
FAULTS = {
    "lost": [],
    "doubled": [0.02, 0.02],
    "doubled much later": [0.02, 3.0],
    "late": [0.6],
    "later than the timeout": [12.0],
}
OTHER = ("2001:db8::1", 28000, 0, 0)


def ending_of(harness, player, limit_s=15):
    harness.run_until(lambda: player.dialer.disconnect, limit_s)
    return player.dialer.disconnect


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", STEPS)
def test_a_fault_in_any_handshake_packet_still_gives_one_connection(step, fault):
    harness = Harness()
    harness.delays = lambda *_: (
        FAULTS[fault] if len(harness.log) == STEPS.index(step) + 1 else [0.02]
    )
    player, end = harness.join()
    harness.run(13)
    end.send_message("hi")
    harness.run(0.2)
    assert harness.host.hellos == [{"name": "Ada"}]
    assert (player.messages, player.dialer.disconnect, harness.host.closes) == (["hi"], None, [])


@pytest.mark.parametrize("step", STEPS)
def test_a_bit_flipped_anywhere_in_a_handshake_packet_only_delays_the_join(step):
    for place in range(0, 113, 4):
        harness = Harness(place)
        send = harness.send

        def damage(datagrams, source, harness=harness, send=send, place=place):
            for data, target in datagrams:
                changed = bytearray(data)
                changed[place % len(data)] ^= len(harness.log) == STEPS.index(step)
                send([(bytes(changed), target)], source)

        harness.send = damage
        harness.join()
        assert len(harness.host.connections) == 1


@pytest.mark.parametrize("seed", range(20))
def test_a_join_works_on_a_terrible_link(seed):
    harness = Harness(seed, rtt=2.0, jitter=0.2, loss=0.25, doubles=0.25)
    player, _ = harness.join()
    harness.run(30)
    assert (len(harness.host.connections), player.dialer.disconnect, harness.host.closes) == (
        1,
        None,
        [],
    )


def test_128_players_behind_one_address_join_within_two_seconds():
    harness = Harness(rtt=0.1, jitter=0.02)
    players = [harness.dial() for _ in range(128)]
    harness.run_until(lambda: all(player.dialer.connection for player in players), 2)
    assert len({end.id for end in harness.host.connections}) == 128


def test_a_join_survives_a_change_of_port_after_any_step():
    for sent in range(1, 7):
        harness = Harness(rtt=0.2)
        player = harness.dial()
        harness.run_until(lambda harness=harness, sent=sent: len(harness.log) >= sent, 1)
        player.address = ("198.51.100.7", 5)
        harness.run(4)
        assert player.dialer.connection
        assert [end.address for end in harness.host.connections] == [player.address]


def test_a_wrong_password_is_named_and_never_reaches_the_handler():
    harness = Harness(loss=0.25)
    assert ending_of(harness, harness.dial(password="guess")).kind is DisconnectKind.WRONG_PASSWORD
    assert harness.host.hellos == harness.host.closes == []


def test_a_password_matches_however_its_accents_were_typed():
    harness = Harness()
    harness.listeners[SERVER] = Listener(
        SERVER_KEY, "caf\xe9", VERSION, harness.host, harness.random.randbytes
    )
    assert harness.join(password="cafe\u0301")


def test_an_open_server_ignores_the_password():
    harness = Harness()
    harness.listeners[SERVER] = Listener(
        SERVER_KEY, "", VERSION, harness.host, harness.random.randbytes
    )
    assert harness.join(password="from an old invite")


def test_a_refusal_arrives_with_its_text_made_safe_and_no_close_event():
    harness = Harness()
    calls = []
    harness.host.admit = lambda *_: calls.append(1) or "\x1b[31mfull\nup"
    harness.delays = lambda data, source, _: [] if len(harness.log) == 6 else [0.02]
    player = harness.dial()
    ending = ending_of(harness, player)
    assert ending.kind is DisconnectKind.REFUSED
    assert ending.reason.endswith(": full up")
    assert (calls, harness.host.closes, player.dialer.connection) == ([1], [], None)


def test_a_version_refusal_names_both_versions_and_the_remedy():
    harness = Harness()
    ending = ending_of(harness, harness.dial(version="2.0+def"), 0.2)
    assert ending.kind is DisconnectKind.WRONG_VERSION
    assert all(part in ending.reason for part in (VERSION, "2.0+def", "install"))
    assert harness.listener.guest_count == 0


def test_longer_connect_requests_and_refusals_of_a_later_release_stay_readable():
    harness = Harness()
    player = harness.dial(version="9.0")
    [(request, _)] = player.dialer.poll(harness.now)
    [(refusal, _)] = harness.listener.receive(request + b"more fields", player.address, harness.now)
    player.dialer.receive(refusal + b"more fields", SERVER, harness.now)
    assert VERSION in player.dialer.disconnect.reason


def test_the_password_is_not_sent_to_a_server_with_another_key():
    harness = Harness()
    player = harness.dial(pin=pin_of(b"another key"))
    assert ending_of(harness, player, 0.5).kind is DisconnectKind.KEY_CHANGED
    assert player.dialer.server_key == harness.listener.public_key
    assert player.dialer.close("bye") == ()
    assert {data[0] for data, _, target in harness.log if target == SERVER} == {
        packets.CONNECT_REQUEST,
        packets.OFFER,
    }


@pytest.mark.parametrize("order", [(OTHER, SERVER), (SERVER, OTHER)])
@pytest.mark.parametrize("other", ["silent", "same server", "other key", "other version"])
def test_each_address_is_tried_and_only_one_is_joined(other, order):
    harness = Harness(rtt=0.3)
    if other == "same server":
        harness.listeners[OTHER] = harness.listener
    elif other != "silent":
        version = "0.1" if other == "other version" else VERSION
        harness.listeners[OTHER] = Listener(
            bytes(32), PASSWORD, version, Host(), harness.random.randbytes
        )
    harness.join(to=order, pin=pin_of(harness.listener.public_key))
    harness.run(2)
    assert len(harness.host.connections) == 1


def test_a_refusal_from_one_address_outranks_silence_from_another():
    harness = Harness()
    ending = ending_of(harness, harness.dial(to=(OTHER, SERVER), version="2"), 4)
    assert ending.kind is DisconnectKind.WRONG_VERSION


def test_a_join_works_through_a_remapped_port():
    harness = Harness()
    published = ("192.0.2.200", 5555)
    send = harness.send
    harness.send = lambda datagrams, source: send(
        [(data, SERVER if target == published else target) for data, target in datagrams], source
    )
    player, _ = harness.join(to=[published])
    assert player.dialer.connection.address == published


def test_silence_names_the_address_and_udp():
    harness = Harness()
    ending = ending_of(harness, harness.dial(to=[OTHER]), 10.1)
    assert ending.kind is DisconnectKind.UNREACHABLE
    assert "[2001:db8::1]:28000" in ending.reason
    assert "UDP" in ending.reason


def test_a_restart_with_the_same_key_never_repeats_a_keystream():
    streams = Counter()
    for restart in range(5):
        harness = Harness()  # the client repeats itself exactly: the worst case
        entropy = Harness(100 + restart).random.randbytes
        harness.listeners[SERVER] = Listener(SERVER_KEY, PASSWORD, VERSION, harness.host, entropy)
        player, end = harness.join()
        for side in (end, player.dialer.connection):
            streams.update(side.send_game(bytes(16))[-32:-16] for _ in range(3))
    assert len(streams) == 30


def test_an_oversized_hello_is_bad_input():
    with pytest.raises(BadInputError, match="1024"):
        Dialer([SERVER], "", None, VERSION, lambda _: {"name": "x" * 2000}, None, bytes, 0.0)
