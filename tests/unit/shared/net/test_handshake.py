"""Joining: faults in the handshake, refusals and several addresses."""

from collections import Counter

import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.net import packets
from jetfall.shared.net.dialer import Dialer, DisconnectKind
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.listener import Listener
from tests.unit.shared.net.rig import PASSWORD, SERVER, SERVER_KEY, VERSION, Host, Rig

STEPS = ["knock", "cookie", "offer", "answer", "login", "welcome"]
FAULTS = {
    "lost": [],
    "doubled": [0.02, 0.02],
    "doubled much later": [0.02, 3.0],
    "late": [0.6],
    "later than the timeout": [12.0],
}
OTHER = ("2001:db8::1", 28000, 0, 0)


def ending_of(rig, player, limit_s=15):
    rig.run_until(lambda: player.dialer.disconnect, limit_s)
    return player.dialer.disconnect


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", STEPS)
def test_a_fault_in_any_handshake_packet_still_gives_one_connection(step, fault):
    rig = Rig()
    rig.delays = lambda *_: FAULTS[fault] if len(rig.log) == STEPS.index(step) + 1 else [0.02]
    player, end = rig.join()
    rig.run(13)
    end.send_message("hi")
    rig.run(0.2)
    assert rig.host.hellos == [{"name": "Ada"}]
    assert (player.messages, player.dialer.disconnect, rig.host.closes) == (["hi"], None, [])


@pytest.mark.parametrize("step", STEPS)
def test_a_bit_flipped_anywhere_in_a_handshake_packet_only_delays_the_join(step):
    for place in range(0, 113, 4):
        rig = Rig(place)
        send = rig.send

        def damage(datagrams, source, rig=rig, send=send, place=place):
            for data, target in datagrams:
                changed = bytearray(data)
                changed[place % len(data)] ^= len(rig.log) == STEPS.index(step)
                send([(bytes(changed), target)], source)

        rig.send = damage
        rig.join()
        assert len(rig.host.connections) == 1


@pytest.mark.parametrize("seed", range(20))
def test_a_join_works_on_a_terrible_link(seed):
    rig = Rig(seed, rtt=2.0, jitter=0.2, loss=0.25, doubles=0.25)
    player, _ = rig.join()
    rig.run(30)
    assert (len(rig.host.connections), player.dialer.disconnect, rig.host.closes) == (1, None, [])


def test_128_players_behind_one_address_join_within_two_seconds():
    rig = Rig(rtt=0.1, jitter=0.02)
    players = [rig.dial() for _ in range(128)]
    rig.run_until(lambda: all(player.dialer.connection for player in players), 2)
    assert len({end.id for end in rig.host.connections}) == 128


def test_a_join_survives_a_change_of_port_after_any_step():
    for sent in range(1, 7):
        rig = Rig(rtt=0.2)
        player = rig.dial()
        rig.run_until(lambda rig=rig, sent=sent: len(rig.log) >= sent, 1)
        player.address = ("198.51.100.7", 5)
        rig.run(4)
        assert player.dialer.connection
        assert [end.address for end in rig.host.connections] == [player.address]


def test_a_wrong_password_is_named_and_never_reaches_the_handler():
    rig = Rig(loss=0.25)
    assert ending_of(rig, rig.dial(password="guess")).kind is DisconnectKind.WRONG_PASSWORD
    assert rig.host.hellos == rig.host.closes == []


def test_a_password_matches_however_its_accents_were_typed():
    rig = Rig()
    rig.listeners[SERVER] = Listener(SERVER_KEY, "caf\xe9", VERSION, rig.host, rig.random.randbytes)
    assert rig.join(password="cafe\u0301")


def test_an_open_server_ignores_the_password():
    rig = Rig()
    rig.listeners[SERVER] = Listener(SERVER_KEY, "", VERSION, rig.host, rig.random.randbytes)
    assert rig.join(password="from an old invite")


def test_a_refusal_arrives_with_its_text_made_safe_and_no_close_event():
    rig = Rig()
    calls = []
    rig.host.admit = lambda *_: calls.append(1) or "\x1b[31mfull\nup"
    rig.delays = lambda data, source, _: [] if len(rig.log) == 6 else [0.02]
    player = rig.dial()
    ending = ending_of(rig, player)
    assert ending.kind is DisconnectKind.REFUSED
    assert ending.reason.endswith(": full up")
    assert (calls, rig.host.closes, player.dialer.connection) == ([1], [], None)


def test_a_version_refusal_names_both_versions_and_the_remedy():
    rig = Rig()
    ending = ending_of(rig, rig.dial(version="2.0+def"), 0.2)
    assert ending.kind is DisconnectKind.WRONG_VERSION
    assert all(part in ending.reason for part in (VERSION, "2.0+def", "install"))
    assert rig.listener.guest_count == 0


def test_longer_connect_requests_and_refusals_of_a_later_release_stay_readable():
    rig = Rig()
    player = rig.dial(version="9.0")
    [(request, _)] = player.dialer.poll(rig.now)
    [(refusal, _)] = rig.listener.receive(request + b"more fields", player.address, rig.now)
    player.dialer.receive(refusal + b"more fields", SERVER, rig.now)
    assert VERSION in player.dialer.disconnect.reason


def test_the_password_is_not_sent_to_a_server_with_another_key():
    rig = Rig()
    player = rig.dial(pin=pin_of(b"another key"))
    assert ending_of(rig, player, 0.5).kind is DisconnectKind.KEY_CHANGED
    assert player.dialer.server_key == rig.listener.public_key
    assert player.dialer.close("bye") == ()
    assert {data[0] for data, _, target in rig.log if target == SERVER} == {
        packets.CONNECT_REQUEST,
        packets.OFFER,
    }


@pytest.mark.parametrize("order", [(OTHER, SERVER), (SERVER, OTHER)])
@pytest.mark.parametrize("other", ["silent", "same server", "other key", "other version"])
def test_each_address_is_tried_and_only_one_is_joined(other, order):
    rig = Rig(rtt=0.3)
    if other == "same server":
        rig.listeners[OTHER] = rig.listener
    elif other != "silent":
        version = "0.1" if other == "other version" else VERSION
        rig.listeners[OTHER] = Listener(bytes(32), PASSWORD, version, Host(), rig.random.randbytes)
    rig.join(to=order, pin=pin_of(rig.listener.public_key))
    rig.run(2)
    assert len(rig.host.connections) == 1


def test_a_refusal_from_one_address_outranks_silence_from_another():
    rig = Rig()
    ending = ending_of(rig, rig.dial(to=(OTHER, SERVER), version="2"), 4)
    assert ending.kind is DisconnectKind.WRONG_VERSION


def test_a_join_works_through_a_remapped_port():
    rig = Rig()
    published = ("192.0.2.200", 5555)
    send = rig.send
    rig.send = lambda datagrams, source: send(
        [(data, SERVER if target == published else target) for data, target in datagrams], source
    )
    player, _ = rig.join(to=[published])
    assert player.dialer.connection.address == published


def test_silence_names_the_address_and_udp():
    rig = Rig()
    ending = ending_of(rig, rig.dial(to=[OTHER]), 10.1)
    assert ending.kind is DisconnectKind.UNREACHABLE
    assert "[2001:db8::1]:28000" in ending.reason
    assert "UDP" in ending.reason


def test_a_restart_with_the_same_key_never_repeats_a_keystream():
    streams = Counter()
    for restart in range(5):
        rig = Rig()  # the client repeats itself exactly: the worst case
        entropy = Rig(100 + restart).random.randbytes
        rig.listeners[SERVER] = Listener(SERVER_KEY, PASSWORD, VERSION, rig.host, entropy)
        player, end = rig.join()
        for side in (end, player.dialer.connection):
            streams.update(side.send_game(bytes(16))[-32:-16] for _ in range(3))
    assert len(streams) == 30


def test_an_oversized_hello_is_bad_input():
    with pytest.raises(BadInputError, match="1024"):
        Dialer([SERVER], "", None, VERSION, lambda _: {"name": "x" * 2000}, None, bytes, 0.0)
