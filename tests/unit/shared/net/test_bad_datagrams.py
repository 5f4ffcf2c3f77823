"""Junk, truncation, replay, floods and fuzz. `JETFALL_FUZZ_RUNS` sets the size of the fuzz."""

import pytest

from jetfall.shared.net import limits, packets
from jetfall.shared.net.dialer import DisconnectKind
from jetfall.shared.net.status import parse_status_reply, status_request
from tests.unit.shared.net.helpers import FUZZ_RUNS, SERVER, STRANGER, VERSION, Harness, mutate


def half_handshake(harness, address):
    ticket = harness.random.randbytes(8)
    request = packets.CONNECT_REQUEST_LAYOUT.pack(
        packets.CONNECT_REQUEST, packets.MAGIC, ticket, VERSION.encode()
    )
    [(cookie, _)] = harness.listener.receive(request, address, harness.now)
    return packets.OFFER_LAYOUT.pack(
        packets.OFFER, ticket, cookie[9:], harness.random.randbytes(32)
    )


def test_every_truncation_of_every_datagram_is_dropped_in_silence():
    harness = Harness()
    player = harness.dial()
    send = harness.send
    kinds = set()

    def truncate_first(datagrams, source):
        for data, target in datagrams:
            kinds.add(data[0])
            receiver = harness.listener if target == SERVER else player.dialer
            before = receiver.dropped.total()
            assert not any(
                receiver.receive(data[:n], source, harness.now) for n in range(len(data))
            )
            assert receiver.dropped.total() == before + len(data)
        send(datagrams, source)

    harness.send = truncate_first
    harness.run_until(lambda: player.dialer.connection, 1)
    harness.host.connections[0].send_message("hello")
    harness.play(player, harness.host.connections[0], 0.2)
    harness.send([(status_request(harness.random.randbytes), SERVER)], STRANGER)
    assert len(kinds) == 7
    assert (player.messages, set(player.games)) == (["hello"], {b"down"})


@pytest.mark.parametrize("from_stranger", [False, True])
def test_replayed_and_reflected_datagrams_get_at_most_a_reset_and_have_no_effect(from_stranger):
    harness = Harness(rtt=0)
    player, end = harness.join()
    player.dialer.connection.send_message("once")
    harness.play(player, end, 10)
    harness.run(0.1)
    before = (len(harness.host.games), len(player.games), end.received_bytes)
    for data, _, _ in harness.log[2:]:
        source = STRANGER if from_stranger else player.address
        replies = harness.listener.receive(data, source, harness.now)
        assert all(reply == bytes([packets.RESET]) + data[1:5] for reply, _ in replies)
        assert not player.dialer.receive(data, SERVER, harness.now)
    assert (len(harness.host.games), len(player.games), end.received_bytes) == before
    assert (harness.host.messages, end.address) == (["once"], player.address)


def test_a_whole_replayed_join_admits_nobody():
    harness = Harness()
    player, _ = harness.join()
    harness.send(player.dialer.close("bye"), player.address)
    recorded = [(data, target) for data, _, target in harness.log if target == SERVER]
    for _ in range(20):
        harness.run(2)
        harness.send(recorded, player.address)
    assert len(harness.host.connections) == len(harness.host.closes) == 1


def test_a_cookie_is_good_only_for_its_address_and_time():
    harness = Harness()
    offer = half_handshake(harness, STRANGER)
    assert not harness.listener.receive(offer, (STRANGER[0], 1), harness.now)
    assert not harness.listener.receive(offer, STRANGER, harness.now + 31)
    assert harness.listener.guest_count == 0
    [(answer, _)] = harness.listener.receive(offer, STRANGER, harness.now + 14)
    assert len(answer) <= len(offer)


def test_a_weak_key_is_dropped():
    harness = Harness()
    offer = half_handshake(harness, STRANGER)[:25].ljust(113, b"\0")
    assert not harness.listener.receive(offer, STRANGER, harness.now)
    assert (harness.listener.dropped["forged"], harness.listener.guest_count) == (1, 0)


def test_status_answers_only_its_own_request():
    harness = Harness()
    request = status_request(harness.random.randbytes)
    [(reply, _)] = harness.listener.receive(request, STRANGER, harness.now)
    assert parse_status_reply(request, reply) == {"name": "Test", "humans": 0}
    assert parse_status_reply(status_request(harness.random.randbytes), reply) is None
    assert not any(parse_status_reply(request, reply[:n]) for n in range(len(reply)))


@pytest.mark.parametrize("status", [lambda: {"name": "x" * 1020}, lambda: 1 / 0])
def test_a_status_that_is_too_large_or_fails_is_not_sent(status):
    harness = Harness()
    harness.host.status = status
    assert not harness.listener.receive(status_request(bytes), STRANGER, harness.now)


def test_a_status_flood_asks_the_handler_once_a_tick_and_is_capped():
    harness = Harness()
    calls = []
    harness.host.status = lambda: calls.append(1) or {}
    replies = sum(
        len(harness.listener.receive(status_request(bytes), STRANGER, 0)) for _ in range(999)
    )
    assert (len(calls), replies) == (1, limits.STATUS_REPLIES.burst)


def test_a_flood_of_half_handshakes_is_bounded_in_work_and_state():
    harness = Harness()
    player, _ = harness.join()
    answers = 0
    for tick in range(200):
        for number in range(40):
            address = (f"10.0.{tick}.{number}", 1)
            answers += len(
                harness.listener.receive(half_handshake(harness, address), address, harness.now)
            )
        harness.step()
    assert limits.MAX_GUESTS < answers <= limits.HANDSHAKES.burst + 6.4 * limits.HANDSHAKES.per_s
    assert harness.listener.guest_count == limits.MAX_GUESTS
    harness.run(26)
    assert (harness.listener.guest_count, player.dialer.disconnect) == (0, None)


@pytest.mark.parametrize(
    "flooder",
    [lambda n: ("198.51.100.7", 1), lambda n: ("10.0.0.1", n), lambda n: (f"2001:db8::{n:x}", 1)],
    ids=["one port of the player's host", "every port of a host", "an IPv6 network"],
)
def test_a_flood_of_half_handshakes_from_one_source_keeps_nobody_out(flooder):
    harness = Harness(rtt=0.2)
    player = harness.dial()
    for tick in range(25):
        for address in map(flooder, range(tick * 100, tick * 100 + 100)):
            harness.listener.receive(half_handshake(harness, address), address, harness.now)
        harness.step()
    assert player.dialer.connection


def test_wrong_passwords_are_slowed_without_keeping_others_out():
    harness = Harness()
    guessers = [harness.dial(password=f"guess {number}") for number in range(150)]
    harness.run(1)
    elsewhere, neighbour = harness.dial(address=STRANGER), harness.dial()
    harness.run(0.5)
    rate = limits.WRONG_PASSWORDS_PER_HOST
    assert harness.listener.dropped["wrong_password"] <= rate.burst + 1.5 * rate.per_s
    assert elsewhere.dialer.connection
    harness.run(7)
    assert neighbour.dialer.connection
    assert {guesser.dialer.disconnect.kind for guesser in guessers} == {
        DisconnectKind.WRONG_PASSWORD
    }


def test_one_handshake_allows_one_guess_and_nothing_before_it():
    harness = Harness()
    player = harness.dial(password="guess")
    harness.delays = lambda data, *_: [] if data[0] == packets.CONTROL else [0.02]
    harness.run(0.2)
    link = player.dialer._keyed_connection
    link.send_message("early")
    early = [link.send_game(b"early"), *(data for data, _ in link.poll(harness.now))]
    wrong = player.dialer.poll(harness.now + 1)[0][0]
    player.dialer._password = "open sesame"
    for data in [*early, wrong, player.dialer.poll(harness.now + 2)[0][0]]:
        harness.listener.receive(data, player.address, harness.now)
    assert harness.host.connections == harness.host.games == harness.host.messages == []


@pytest.mark.parametrize("seed", range(FUZZ_RUNS))
def test_mutated_copies_of_all_traffic_change_nothing(seed):
    harness = Harness(seed, loss=0.1)
    player = harness.dial()
    send = harness.send

    def with_mutants(datagrams, source):
        for data, target in datagrams:
            receiver = harness.listener if target == SERVER else player.dialer
            for mutant in (mutate(harness.random, data) for _ in range(20)):
                if mutant != data and mutant[:1] != bytes([packets.WRONG_VERSION]):
                    replies = receiver.receive(mutant, STRANGER, harness.now)
                    assert target != SERVER or sum(len(r) for r, _ in replies) <= len(mutant)
                    assert parse_status_reply(status_request(bytes), mutant) is None
        send(datagrams, source)

    harness.send = with_mutants
    harness.run_until(lambda: player.dialer.connection, 10)
    [end] = harness.host.connections
    end.send_message(bytes(5000))
    player.dialer.connection.send_message("up")
    harness.play(player, end, 2)
    harness.run_until(lambda: player.messages and harness.host.messages, 10)
    assert (player.messages, set(player.games)) == ([bytes(5000)], {b"down"})
    assert (harness.host.messages, set(harness.host.games), harness.host.closes) == (
        ["up"],
        {b"up"},
        [],
    )


@pytest.mark.parametrize("seed", range(FUZZ_RUNS))
def test_random_frames_from_a_peer_with_keys_damage_only_that_peer(seed):
    harness = Harness(seed)
    bystander, _ = harness.join()
    for number in range(20):
        player, end = harness.join()
        sender, source = (end, SERVER) if number % 2 else (player.dialer.connection, player.address)
        for side in (end, player.dialer.connection):
            side.send_message([bytes(2000)])
        for _ in range(10):
            body = harness.random.randbytes(harness.random.choice([0, 1, 4, 12, 900]))
            segment = packets.SEGMENT_HEADER.pack(1, harness.random.randrange(3), 0)
            frame = harness.random.choice(
                [
                    bytes([harness.random.randrange(8)]) + body,
                    bytes([packets.FrameType.ACK]) + body.ljust(4),
                    segment + len(body).to_bytes(4, "little") + body,
                    body,
                ]
            )
            harness.send([sender.seal(frame)], source)
            harness.step()
    harness.listener.close_all("done", harness.now)
    assert (bystander.dialer.disconnect, harness.listener.dropped["handler_error"]) == (None, 0)
    assert sorted(end.id for end, _ in harness.host.closes) == sorted(
        end.id for end in harness.host.connections
    )
