"""A live connection: game datagrams, moving, timing out, closing and handler errors."""

import pytest

from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES
from jetfall.shared.net.dialer import DisconnectKind
from jetfall.shared.net.limits import MAX_SERVED_PER_POLL
from tests.unit.shared.net.helpers import SERVER, STRANGER, Harness


def test_game_overhead_is_19_bytes_down_and_23_up():
    player, end = Harness().join()
    assert len(end.send_game(b"")) == 19
    assert len(player.dialer.connection.send_game(bytes(MAX_GAME_PAYLOAD_BYTES))) == 1200
    with pytest.raises(ValueError, match="at most"):
        end.send_game(bytes(MAX_GAME_PAYLOAD_BYTES + 1))


@pytest.mark.parametrize("first", [0, 0xFFF0, 0xFFFF_FFF0])
def test_counters_count_true_across_their_wrap(first):
    harness = Harness(rtt=0.1, jitter=0.05, doubles=0.5, first=first)
    player, end = harness.join()
    client = player.dialer.connection
    for number in range(200):
        data = end.send_game(bytes([number]))
        client.send_message(number)
        harness.send([(data, end.address)] * (number % 4 > 0), SERVER)
        harness.step()
    harness.run(1)
    assert sorted(player.games) == [bytes([number]) for number in range(200) if number % 4]
    assert (client.game_received, client.game_expected) == (150, 200)
    assert harness.host.messages == list(range(200))


def test_in_a_crowd_connections_take_turns_and_all_are_told_of_a_close_at_once():
    harness = Harness(rtt=0)
    players, ends = zip(*(harness.join() for _ in range(2 * MAX_SERVED_PER_POLL + 1)), strict=True)
    for end in ends:
        end.send_message("news")
    harness.run_until(lambda: any(player.messages for player in players), 1)
    assert sum(len(player.messages) for player in players) == MAX_SERVED_PER_POLL
    harness.step()
    harness.step()
    assert all(player.messages == ["news"] for player in players)
    received = {address for _, address in harness.listener.close_all("over", harness.now)}
    assert received == {player.address for player in players}


def test_byte_counts_agree_with_the_wire():
    harness = Harness(rtt=0)
    player, end = harness.join()
    harness.play(player, end, 1)
    sealed = [data for data, source, _ in harness.log if source == SERVER][2:]
    assert end.sent_bytes == player.dialer.connection.received_bytes == sum(map(len, sealed))


def test_a_datagram_from_one_wrap_ago_is_not_taken_again():
    harness = Harness()
    player, end = harness.join()
    old = end.send_game(b"old")
    player.dialer.receive(old, SERVER, harness.now)
    for _ in range(0xFFFF):
        player.dialer.receive(end.send_game(b""), SERVER, harness.now)
    player.dialer.receive(old, SERVER, harness.now)
    assert (player.games.count(b"old"), len(player.games)) == (1, 0x10000)


@pytest.mark.parametrize("new", [("198.51.100.7", 7), ("2001:db8::7", 7, 0, 0)])
def test_play_goes_on_after_a_change_of_address(new):
    harness = Harness(loss=0.1)
    player, end = harness.join()
    player.address = new
    harness.play(player, end, 1)
    player.games.clear()
    harness.play(player, end, 1)
    assert end.address == new
    assert len(player.games) > 20


def test_a_stolen_datagram_cannot_redirect_the_stream():
    harness = Harness()
    player, end = harness.join()
    stolen = player.dialer.connection.send_game(b"input")
    [(challenge, target)] = harness.listener.receive(stolen, STRANGER, harness.now)
    assert target == STRANGER
    assert len(challenge) <= len(stolen)
    harness.send([(challenge, player.address)], SERVER)  # even passed on to the client
    harness.play(player, end, 1)
    assert end.address == player.address


def test_keepalives_flow_only_when_idle():
    harness = Harness()
    player, end = harness.join()
    harness.run(30)
    harness.log.clear()
    harness.play(player, end, 3.2)
    assert (player.dialer.disconnect, harness.host.closes, len(harness.log)) == (None, [], 200)


def test_a_client_frozen_for_8_seconds_survives():
    harness = Harness(rtt=0.2)
    player, end = harness.join()
    player.frozen = True
    end.send_message(bytes(50_000))
    harness.run(8)
    player.frozen = False
    harness.run(4)
    assert (player.dialer.disconnect, harness.host.closes, player.messages) == (
        None,
        [],
        [bytes(50_000)],
    )


def test_a_vanished_client_times_out_alone():
    harness = Harness()
    gone, gone_end = harness.join()
    other, _ = harness.join()
    gone.frozen = True
    assert harness.run_until(lambda: harness.host.closes, 10.5) > 9.5
    harness.run(30)
    assert (harness.host.closes, other.dialer.disconnect) == ([(gone_end, "timed out")], None)
    assert harness.listener.guest_count == 0


def test_a_vanished_server_is_named_with_udp():
    harness = Harness()
    player, _ = harness.join()
    harness.listeners.clear()
    harness.run_until(lambda: player.dialer.disconnect, 10.1)
    assert player.dialer.disconnect.kind is DisconnectKind.TIMED_OUT
    assert "UDP packets from 192.0.2.1:28000" in player.dialer.disconnect.reason


def test_a_crashed_client_rejoins_at_once_from_the_same_port():
    harness = Harness()
    crashed, old_end = harness.join()
    crashed.frozen = True
    player, end = harness.join(address=crashed.address)
    old_end.close("replaced")
    harness.play(player, end, 1)
    assert (player.dialer.disconnect, harness.host.closes) == (None, [(old_end, "replaced")])


def test_a_kick_is_reported_once_later_and_survives_loss():
    harness = Harness()
    player, end = harness.join()
    end.close("kicked")
    end.close("again")
    assert harness.host.closes == []
    harness.loss = 1
    harness.step()
    harness.loss = 0
    harness.play(player, end, 1)
    assert (harness.host.closes, harness.host.games) == ([(end, "kicked")], [])
    assert player.dialer.disconnect.kind is DisconnectKind.CLOSED_BY_SERVER
    assert player.dialer.disconnect.reason.endswith("kicked")


def test_leaving_delivers_the_last_message_and_a_safe_reason():
    harness = Harness()
    player, end = harness.join()
    player.dialer.connection.send_message("gg")
    harness.send(player.dialer.close("bye\x1b[2J"), player.address)
    harness.run(1)
    assert (harness.host.messages, harness.host.closes) == (["gg"], [(end, "bye")])
    assert player.dialer.disconnect.kind is DisconnectKind.LEFT


def test_a_shutdown_tells_everyone_with_the_longest_reason():
    harness = Harness()
    players = [harness.join()[0] for _ in range(3)]
    harness.send(harness.listener.close_all("\U0001f680" * 1000, harness.now), SERVER)
    harness.listeners.clear()
    harness.run(0.1)
    assert [player.dialer.disconnect.kind for player in players] == [DisconnectKind.INTERRUPTED] * 3
    assert len(harness.host.closes) == 3


def test_closing_inside_a_handler_stops_later_messages():
    harness = Harness()
    player, end = harness.join()
    seen = []
    harness.host.on_message = lambda connection, value, now: (
        seen.append(value),
        connection.close("x"),
    )
    player.dialer.connection.send_message(1)
    player.dialer.connection.send_message(2)
    harness.run(0.5)
    assert (seen, harness.host.closes) == ([1], [(end, "x")])


@pytest.mark.parametrize("hook", ["admit", "on_game", "on_message", "on_close"])
def test_a_handler_error_ends_only_that_connection_and_the_log_is_bounded(hook, caplog):
    harness = Harness()
    bystander, _ = harness.join()
    setattr(harness.host, hook, lambda *_: 1 / 0)
    players = [harness.dial() for _ in range(20)]
    harness.run(1)
    for player in players:
        if connection := player.dialer.connection:
            connection.send_message("hi")
            harness.send([(connection.send_game(b""), SERVER)], player.address)
            if hook == "on_close":
                connection.close("bye")
    harness.run(1)
    assert all(player.dialer.disconnect for player in players)
    assert bystander.dialer.disconnect is None
    assert (harness.listener.dropped["handler_error"], len(caplog.records)) == (20, 5)
    assert len(harness.host.closes) == (20 if hook in ("on_game", "on_message") else 0)
