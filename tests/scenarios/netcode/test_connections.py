from dataclasses import replace
from random import Random

import pytest

from jetfall.netbench.links import Link
from jetfall.netbench.virtual import SERVER_ADDRESS, STRANGER_ADDRESS
from jetfall.server.core import core as server_core
from jetfall.shared.maps.formats.packing import map_hash
from jetfall.shared.net.dialer import DisconnectKind
from jetfall.shared.net.handshake.client import ClientHandshake
from jetfall.shared.net.packets import encode_version
from jetfall.shared.net.status import status_request
from jetfall.shared.sim.enums import FlagState, Phase
from jetfall.shared.wire import messages
from tests.support.scenarios import Corrections, Wanderer, enter, network, place, stage


def team_sizes(net):
    teams = [player.team for player in net.world.players if player.seated]
    return teams.count(0), teams.count(1)


def take_the_flag(net, seat):
    theirs = 1 - net.world.players[seat].team
    net.world.players[seat].pawn.body.position = net.world.match_state.flags[theirs].position
    net.run_until(lambda: net.world.match_state.flags[theirs].carrier == seat)
    return net.world.match_state.flags[theirs]


@pytest.mark.parametrize("fate", ["lost", "doubled", "late"])
def test_a_join_gives_one_body_whatever_befalls_each_packet(fate):
    for unlucky in range(12):
        net, passed = network(), []

        def meddle(datagram, net=net, passed=passed, unlucky=unlucky):
            passed.append(datagram)
            if len(passed) != unlucky + 1:
                return True
            if fate != "lost":
                net.scheduler.after(0.01 if fate == "doubled" else 0.9, deliver, net, datagram)
            return fate == "doubled"

        net.taps.append(meddle)
        peer = enter(net, link=Link.of(40))
        net.run(1.5)
        assert peer.is_playing
        assert team_sizes(net) == (1, 0)


def deliver(net, datagram):
    if datagram.is_up:
        net.inject(datagram.data, datagram.peer.address)
    else:
        datagram.peer.receive(datagram.data, datagram.peer.join_options.addresses[0])


def test_play_goes_on_when_the_clients_address_changes():
    net = network()
    peer = enter(net, link=Link.of(60), player=Wanderer())
    peer.change_address()
    net.run(1)
    corrections = Corrections(peer)
    net.run(2)
    assert peer.session.connection.address == peer.address
    assert len(corrections) > 55
    assert max(corrections) == 0


def test_a_carrier_who_crashes_and_rejoins_has_one_body_and_the_same_team_and_score():
    net = network(bots=4)
    enter(net, "Bo")
    first = enter(net, token=b"t" * 16)
    flag = take_the_flag(net, first.seat)
    team, score = first.on_server.team, first.on_server.tally.score
    first.vanish()
    again = enter(net, token=b"t" * 16)
    assert flag.carrier != again.seat
    assert flag.state != FlagState.CARRIED or net.server.game.roster.members[flag.carrier].is_bot
    assert (again.on_server.team, again.on_server.tally.score) == (team, score)
    assert score > 0
    assert len(net.server.game.roster.people) == 2
    assert team_sizes(net) == (2, 2)


def test_a_vanished_client_times_out_and_the_rest_play_on():
    net = network()
    gone, stays = enter(net), enter(net, "Bo", player=Wanderer())
    corrections = Corrections(stays)
    gone.vanish()
    net.run(9)
    assert len(stays.core.roster) == 2
    net.run(2)
    assert list(stays.core.roster) == [stays.seat]
    assert max(corrections) == 0


@pytest.mark.parametrize("delay_s", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_a_join_during_a_map_change_ends_on_the_new_map(delay_s):
    net = network("highland", seed=int(delay_s * 10))
    peer = net.join("Ada", Link.of(100, 40, 10), Wanderer(), has_maps=False)
    net.run(delay_s)
    net.server.game.start_match(stage("tallow"))
    net.run(8)
    corrections = Corrections(peer)
    net.run(1)
    assert peer.core.game_map.name == "tallow"
    assert sorted(corrections)[len(corrections) // 2] == 0


def test_joining_an_unseen_map_on_a_bad_link_takes_under_five_seconds():
    net = network("tallow")
    peer = net.join("Ada", Link.of(100, 20, 2), has_maps=False)
    assert net.run_until(lambda: peer.is_playing) < 5


def test_a_damaged_map_from_a_server_is_refused_with_its_cause():
    net = network()
    packed = stage("flat").packed[:-20]
    net.server.game.start_match(replace(stage("flat"), packed=packed, hash=map_hash(packed)))
    peer = net.join()
    net.run(2)
    assert "the server sent something unusable" in peer.core.disconnect.reason
    assert "map" in peer.core.disconnect.reason


def test_a_bot_but_never_the_carrier_gives_up_its_seat_and_later_returns():
    net = network(bots=4, max_players=4)
    net.run(0.2)
    flag = take_the_flag(net, 2)
    peer = enter(net)
    assert (flag.carrier, peer.seat) == (2, 0)
    assert team_sizes(net) == (2, 2)
    peer.leave()
    net.run(1)
    assert team_sizes(net) == (2, 2)
    assert len(net.server.game.roster.bots) == 4


def test_a_full_server_says_so():
    net = network(max_players=1)
    enter(net)
    late = net.join("Bo")
    net.run(1)
    assert "full" in late.core.disconnect.reason


def test_a_wrong_password_is_refused():
    net = network(password="right")
    peer = net.join(password="wrong")
    net.run(1)
    assert peer.core.disconnect.kind == DisconnectKind.WRONG_PASSWORD
    assert team_sizes(net) == (0, 0)


def test_other_physics_are_refused_with_both_versions(monkeypatch):
    monkeypatch.setattr(server_core, "protocol_version", lambda: "0.1.0+00000000")
    net = network()
    peer = net.join()
    net.run(1)
    assert "0.1.0+00000000" in peer.core.disconnect.reason
    assert messages.protocol_version() in peer.core.disconnect.reason


def test_junk_and_replays_get_no_reply_and_have_no_effect():
    net, rng, genuine = network(), Random(1), []
    peer = enter(net, player=Wanderer())
    net.taps.append(lambda datagram: genuine.append(datagram.data) if datagram.is_up else None)
    corrections = Corrections(peer)
    net.run(0.3)
    for _ in range(50):
        net.run(0.05)
        real = rng.choice(genuine)
        for junk in (real, real[: rng.randrange(len(real))], rng.randbytes(60)):
            assert net.inject(junk) == net.inject(junk, peer.address) == []
    assert net.server.listener.dropped.total() == 300
    assert max(corrections) == 0


def test_an_exception_in_the_bots_or_one_connection_does_not_end_the_match():
    net = network(bots=4)
    unlucky, other = enter(net), enter(net, "Bo")
    net.server.game.crew.think = lambda *_: 1 / 0
    net.server.session_manager.handlers[messages.Say] = lambda *_: 1 / 0
    unlucky.core.send(messages.Say("hello", False))
    net.run(1)
    assert unlucky.core.disconnect.kind == DisconnectKind.CLOSED_BY_SERVER
    assert other.is_playing
    assert net.server.game.bot_errors > 20


def test_a_match_runs_from_warm_up_to_the_next_map():
    tuning = {"match.warm_up": 2, "match.capture_limit": 1, "match.intermission": 2}
    net = network("flat", "ridge", fixed_duration=False, tuning=tuning)
    peer = enter(net)
    assert peer.scene.standing.phase == Phase.WARM_UP
    net.run(2)
    take_the_flag(net, peer.seat)
    place(net, peer, *net.world.match_state.flags[0].position)
    net.run(0.5)
    assert (peer.scene.standing.phase, peer.scene.standing.captures[0]) == (Phase.OVER, 1)
    net.run(3)
    assert peer.core.start.map_hash == stage("ridge").hash
    assert (peer.scene.standing.phase, peer.scene.own.alive) == (Phase.WARM_UP, True)


def test_team_chat_reaches_only_the_team_and_floods_are_slowed():
    net = network()
    ada, bo, cy = (enter(net, name) for name in ("Ada", "Bo", "Cy"))
    ada.core.send(messages.Say("go left", True))
    for _ in range(20):
        bo.core.send(messages.Say("\x1b[2Jspam", False))
    net.run(1)
    assert "go left" in [chat.text for chat in cy.core.inbox]
    assert "go left" not in [chat.text for chat in bo.core.inbox]
    assert len(cy.core.inbox) == 1 + 5
    assert all("\x1b" not in chat.text for chat in cy.core.inbox)


def test_a_change_of_side_keeps_the_teams_even():
    net = network()
    ada, bo = enter(net), enter(net, "Bo")
    bo.core.send(messages.ChooseSide(0))
    net.run(1)
    assert team_sizes(net) == (1, 1)
    net.server.game.set_bots(4)
    bo.core.send(messages.ChooseSide(0))
    net.run(1)
    assert ada.core.roster[bo.seat].team == 0
    assert team_sizes(net) == (2, 2)


def test_play_stays_exact_in_a_flood_of_queries_half_handshakes_and_wrong_passwords(caplog):
    net, rng = network(password="right"), Random(1)
    peer = enter(net, player=Wanderer())
    corrections, version = Corrections(peer), encode_version(messages.protocol_version())
    for tick in range(60):
        net.join("Guesser", password=f"guess {tick}")
        for port in range(1024, 1044):
            source = (STRANGER_ADDRESS[0], port + 20 * tick)
            attempt = ClientHandshake(SERVER_ADDRESS, version, rng.randbytes, net.now)
            for request in (status_request(rng.randbytes), attempt.poll(net.now)[0][0]):
                replies = net.inject(request, source)
                assert sum(len(reply) for reply, _ in replies) <= len(request)
            net.inject(attempt.take_cookie(replies[0][0], net.now)[0][0], source)
        net.run(0.032)
    assert net.server.listener.dropped["handshake_rate"] > 0
    assert net.server.listener.dropped["wrong_password"] > 0
    assert (len(net.server.session_manager.sessions), max(corrections), caplog.records) == (
        1,
        0,
        [],
    )
