"""Junk, truncation, replay, floods and fuzz. `JETFALL_FUZZ_RUNS` sets the size of the fuzz."""

import os

import pytest

from jetfall.shared.net import limits, packets
from jetfall.shared.net.dialer import DisconnectKind
from jetfall.shared.net.status import parse_status_reply, status_request
from tests.unit.shared.net.rig import SERVER, STRANGER, VERSION, Rig

FUZZ_RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "20"))


def mutate(random, data):
    place = random.randrange(len(data))
    junk = random.randbytes(random.choice([1, 2, 8, 100, 1500]))
    return random.choice(
        [
            data[:place],
            data[:place] + junk,
            data[:place] + bytes([data[place] ^ 1 << random.randrange(8)]) + data[place + 1 :],
            bytes([random.randrange(packets.CONNECT_REQUEST, packets.CONTROL + 1)]) + data[1:],
            data + junk,
            junk,
        ]
    )


def half_handshake(rig, address):
    ticket = rig.random.randbytes(8)
    request = packets.CONNECT_REQUEST_LAYOUT.pack(
        packets.CONNECT_REQUEST, packets.MAGIC, ticket, VERSION.encode()
    )
    [(cookie, _)] = rig.listener.receive(request, address, rig.now)
    return packets.OFFER_LAYOUT.pack(packets.OFFER, ticket, cookie[9:], rig.random.randbytes(32))


def test_every_truncation_of_every_datagram_is_dropped_in_silence():
    rig = Rig()
    player = rig.dial()
    send = rig.send
    kinds = set()

    def truncate_first(datagrams, source):
        for data, target in datagrams:
            kinds.add(data[0])
            receiver = rig.listener if target == SERVER else player.dialer
            before = receiver.dropped.total()
            assert not any(receiver.receive(data[:n], source, rig.now) for n in range(len(data)))
            assert receiver.dropped.total() == before + len(data)
        send(datagrams, source)

    rig.send = truncate_first
    rig.run_until(lambda: player.dialer.connection, 1)
    rig.host.connections[0].send_message("hello")
    rig.play(player, rig.host.connections[0], 0.2)
    rig.send([(status_request(rig.random.randbytes), SERVER)], STRANGER)
    assert len(kinds) == 7
    assert (player.messages, set(player.games)) == (["hello"], {b"down"})


@pytest.mark.parametrize("from_stranger", [False, True])
def test_replayed_and_reflected_datagrams_get_at_most_a_reset_and_have_no_effect(from_stranger):
    rig = Rig(rtt=0)
    player, end = rig.join()
    player.dialer.connection.send_message("once")
    rig.play(player, end, 10)
    rig.run(0.1)
    before = (len(rig.host.games), len(player.games), end.received_bytes)
    for data, _, _ in rig.log[2:]:
        source = STRANGER if from_stranger else player.address
        replies = rig.listener.receive(data, source, rig.now)
        assert all(reply == bytes([packets.RESET]) + data[1:5] for reply, _ in replies)
        assert not player.dialer.receive(data, SERVER, rig.now)
    assert (len(rig.host.games), len(player.games), end.received_bytes) == before
    assert (rig.host.messages, end.address) == (["once"], player.address)


def test_a_whole_replayed_join_admits_nobody():
    rig = Rig()
    player, _ = rig.join()
    rig.send(player.dialer.close("bye"), player.address)
    recorded = [(data, target) for data, _, target in rig.log if target == SERVER]
    for _ in range(20):
        rig.run(2)
        rig.send(recorded, player.address)
    assert len(rig.host.connections) == len(rig.host.closes) == 1


def test_a_cookie_is_good_only_for_its_address_and_time():
    rig = Rig()
    offer = half_handshake(rig, STRANGER)
    assert not rig.listener.receive(offer, (STRANGER[0], 1), rig.now)
    assert not rig.listener.receive(offer, STRANGER, rig.now + 31)
    assert rig.listener.guest_count == 0
    [(answer, _)] = rig.listener.receive(offer, STRANGER, rig.now + 14)
    assert len(answer) <= len(offer)


def test_a_weak_key_is_dropped():
    rig = Rig()
    offer = half_handshake(rig, STRANGER)[:25].ljust(113, b"\0")
    assert not rig.listener.receive(offer, STRANGER, rig.now)
    assert (rig.listener.dropped["forged"], rig.listener.guest_count) == (1, 0)


def test_status_answers_only_its_own_request():
    rig = Rig()
    request = status_request(rig.random.randbytes)
    [(reply, _)] = rig.listener.receive(request, STRANGER, rig.now)
    assert parse_status_reply(request, reply) == {"name": "Test", "humans": 0}
    assert parse_status_reply(status_request(rig.random.randbytes), reply) is None
    assert not any(parse_status_reply(request, reply[:n]) for n in range(len(reply)))


@pytest.mark.parametrize("status", [lambda: {"name": "x" * 1020}, lambda: 1 / 0])
def test_a_status_that_is_too_large_or_fails_is_not_sent(status):
    rig = Rig()
    rig.host.status = status
    assert not rig.listener.receive(status_request(bytes), STRANGER, rig.now)


def test_a_status_flood_asks_the_handler_once_a_tick_and_is_capped():
    rig = Rig()
    calls = []
    rig.host.status = lambda: calls.append(1) or {}
    replies = sum(len(rig.listener.receive(status_request(bytes), STRANGER, 0)) for _ in range(999))
    assert (len(calls), replies) == (1, limits.STATUS_REPLIES.burst)


def test_a_flood_of_half_handshakes_is_bounded_in_work_and_state():
    rig = Rig()
    player, _ = rig.join()
    answers = 0
    for tick in range(200):
        for number in range(40):
            address = (f"10.0.{tick}.{number}", 1)
            answers += len(rig.listener.receive(half_handshake(rig, address), address, rig.now))
        rig.step()
    assert limits.MAX_GUESTS < answers <= limits.HANDSHAKES.burst + 6.4 * limits.HANDSHAKES.per_s
    assert rig.listener.guest_count == limits.MAX_GUESTS
    rig.run(26)
    assert (rig.listener.guest_count, player.dialer.disconnect) == (0, None)


@pytest.mark.parametrize(
    "flooder",
    [lambda n: ("198.51.100.7", 1), lambda n: ("10.0.0.1", n), lambda n: (f"2001:db8::{n:x}", 1)],
    ids=["one port of the player's host", "every port of a host", "an IPv6 network"],
)
def test_a_flood_of_half_handshakes_from_one_source_keeps_nobody_out(flooder):
    rig = Rig(rtt=0.2)
    player = rig.dial()
    for tick in range(25):
        for address in map(flooder, range(tick * 100, tick * 100 + 100)):
            rig.listener.receive(half_handshake(rig, address), address, rig.now)
        rig.step()
    assert player.dialer.connection


def test_wrong_passwords_are_slowed_without_keeping_others_out():
    rig = Rig()
    guessers = [rig.dial(password=f"guess {number}") for number in range(150)]
    rig.run(1)
    elsewhere, neighbour = rig.dial(address=STRANGER), rig.dial()
    rig.run(0.5)
    rate = limits.WRONG_PASSWORDS_PER_HOST
    assert rig.listener.dropped["wrong_password"] <= rate.burst + 1.5 * rate.per_s
    assert elsewhere.dialer.connection
    rig.run(7)
    assert neighbour.dialer.connection
    assert {guesser.dialer.disconnect.kind for guesser in guessers} == {
        DisconnectKind.WRONG_PASSWORD
    }


def test_one_handshake_allows_one_guess_and_nothing_before_it():
    rig = Rig()
    player = rig.dial(password="guess")
    rig.delays = lambda data, *_: [] if data[0] == packets.CONTROL else [0.02]
    rig.run(0.2)
    link = player.dialer._keyed_connection
    link.send_message("early")
    early = [link.send_game(b"early"), *(data for data, _ in link.poll(rig.now))]
    wrong = player.dialer.poll(rig.now + 1)[0][0]
    player.dialer._password = "open sesame"
    for data in [*early, wrong, player.dialer.poll(rig.now + 2)[0][0]]:
        rig.listener.receive(data, player.address, rig.now)
    assert rig.host.connections == rig.host.games == rig.host.messages == []


@pytest.mark.parametrize("seed", range(FUZZ_RUNS))
def test_mutated_copies_of_all_traffic_change_nothing(seed):
    rig = Rig(seed, loss=0.1)
    player = rig.dial()
    send = rig.send

    def with_mutants(datagrams, source):
        for data, target in datagrams:
            receiver = rig.listener if target == SERVER else player.dialer
            for mutant in (mutate(rig.random, data) for _ in range(20)):
                if mutant != data and mutant[:1] != bytes([packets.WRONG_VERSION]):
                    replies = receiver.receive(mutant, STRANGER, rig.now)
                    assert target != SERVER or sum(len(r) for r, _ in replies) <= len(mutant)
                    assert parse_status_reply(status_request(bytes), mutant) is None
        send(datagrams, source)

    rig.send = with_mutants
    rig.run_until(lambda: player.dialer.connection, 10)
    [end] = rig.host.connections
    end.send_message(bytes(5000))
    player.dialer.connection.send_message("up")
    rig.play(player, end, 2)
    rig.run_until(lambda: player.messages and rig.host.messages, 10)
    assert (player.messages, set(player.games)) == ([bytes(5000)], {b"down"})
    assert (rig.host.messages, set(rig.host.games), rig.host.closes) == (["up"], {b"up"}, [])


@pytest.mark.parametrize("seed", range(FUZZ_RUNS))
def test_random_frames_from_a_peer_with_keys_damage_only_that_peer(seed):
    rig = Rig(seed)
    bystander, _ = rig.join()
    for number in range(20):
        player, end = rig.join()
        sender, source = (end, SERVER) if number % 2 else (player.dialer.connection, player.address)
        for side in (end, player.dialer.connection):
            side.send_message([bytes(2000)])
        for _ in range(10):
            body = rig.random.randbytes(rig.random.choice([0, 1, 4, 12, 900]))
            segment = packets.SEGMENT_HEADER.pack(1, rig.random.randrange(3), 0)
            frame = rig.random.choice(
                [
                    bytes([rig.random.randrange(8)]) + body,
                    bytes([packets.FrameType.ACK]) + body.ljust(4),
                    segment + len(body).to_bytes(4, "little") + body,
                    body,
                ]
            )
            rig.send([sender.seal(frame)], source)
            rig.step()
    rig.listener.close_all("done", rig.now)
    assert (bystander.dialer.disconnect, rig.listener.dropped["handler_error"]) == (None, 0)
    assert sorted(end.id for end, _ in rig.host.closes) == sorted(
        end.id for end in rig.host.connections
    )
