from math import dist

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.net.dialer import DisconnectKind
from jetfall.shared.sim.enums import Button, EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.fields import GROUPS
from jetfall.shared.wire.messages import SpectatorCamera
from jetfall.shared.wire.records import SNAPSHOT_RING, LocalState
from tests.support.doc_decoder import SnapshotDecoder, decode_inputs
from tests.support.scenarios import Wanderer, enter, network, place, queue_over, true_player_state


def eavesdrop(peer, on_decoded):
    """Decode what this client receives, as a wall hack would: from the payloads alone."""
    decoder, on_game = SnapshotDecoder(), peer.core.on_game

    def listen(payload, now):
        on_game(payload, now)
        on_decoded(*decoder.decode(payload))

    peer.core.on_game = listen


def lookup(record, path):
    for name in path.split("."):
        record = record[int(name)] if name.isdigit() else getattr(record, name)
    return record


def test_a_decoder_written_from_the_protocol_page_reads_a_real_match():
    net = network("highland", bots=16)
    net.run(25)
    peer = net.join("Ada", Link.of(150, 30, 5), Wanderer(2, [Weapon.IMPULSE, Weapon.LANCE]))
    paths = [
        field.path for record, fields in GROUPS.values() if record is LocalState for field in fields
    ]
    kinds, seats, inputs = set(), set(), {}

    def compare(tick, view, events, player_states):
        truth = peer.session.client.sent[tick % SNAPSHOT_RING].local_state
        assert truth.tick == tick
        assert tuple(view["position", axis] for axis in range(3)) == truth.pawn.body.position
        for path in paths:
            if isinstance(value := lookup(truth, path), int | float):
                assert view[path] == value
        for seat, seen in player_states.items():
            if seen["shown"]:
                true = true_player_state(net, seat, tick)
                assert tuple(seen["position", axis] for axis in range(3)) == true.position
                assert (seen["yaw"], seen["weapon"]) == (true.yaw, true.weapon)
                seats.add(seat)
        kinds.update(event["kind"] for event in events)

    def read_inputs(connection, payload, now, on_game=net.server.on_game):
        inputs.update(decode_inputs(payload, net.world.tick)[1])
        on_game(connection, payload, now)

    eavesdrop(peer, compare)
    net.server.on_game = read_inputs
    net.run(30)
    assert len(seats) >= 10
    assert {EventKind.SHOT, EventKind.HIT} <= kinds
    sent = peer.core.match_client.replica.inputs
    for tick in sorted(inputs)[-50:]:
        input = sent[tick % len(sent)]
        assert (inputs[tick]["yaw"], inputs[tick]["buttons"]) == (input.yaw, input.buttons)
        assert inputs[tick]["view_lag"] == input.view_lag


@pytest.fixture
def across_a_ridge():
    net = network("ridge", allow_spectators=True)
    ada, bo, shown = net.join("Ada", Link.of(100), phase_s=0), net.join("Bo", phase_s=0.5), []
    eavesdrop(ada, lambda tick, view, events, seen: shown.extend(s["shown"] for s in seen.values()))
    net.run_until(lambda: bo.is_playing)
    place(net, ada, 330, 500)
    place(net, bo, 700, 500)
    net.run(2)
    shown.clear()
    return net, ada, bo, shown


def test_an_enemy_behind_a_ridge_is_absent_from_the_snapshots(across_a_ridge):
    net, ada, bo, shown = across_a_ridge
    bo.controls.forward, bo.controls.yaw = 1, 16384
    bo.controls.buttons, bo.controls.pitch = Button.FIRE, 2000
    events_before = ada.scene.events.count
    net.run(3)
    assert not any(shown)
    assert not ada.scene.figures[bo.seat].shown
    assert events_since(ada.scene.events, events_before) == []


def test_a_hidden_enemy_is_shown_once_marked(across_a_ridge):
    net, ada, bo, _ = across_a_ridge
    bo.on_server.marked_until = net.world.tick + 100
    net.run(0.5)
    assert ada.scene.figures[bo.seat].marked


def test_a_hidden_enemy_is_drawn_before_it_clears_the_ridge(across_a_ridge):
    net, ada, bo, _ = across_a_ridge
    place(net, bo, 560, 500, 45)
    net.run(1)
    assert not ada.scene.figures[bo.seat].shown
    bo.on_server.pawn.body.velocity, bo.controls.buttons = Vec3(0, 0, 50), Button.JET
    net.run_until(lambda: ada.scene.figures[bo.seat].shown)
    line_over_the_ridge_m = 2 + 88 * (560 - 330) / (512 - 330)
    assert ada.scene.figures[bo.seat].position.z + 2.3 < line_over_the_ridge_m


def test_one_who_is_no_longer_culled_is_drawn_as_soon_as_a_snapshot_tells_of_it(across_a_ridge):
    net, ada, bo, shown = across_a_ridge
    bo.on_server.marked_until = net.world.tick + 100
    net.run_until(lambda: any(shown))
    drawn = ada.scene.figures[bo.seat]
    assert drawn.shown
    assert dist(drawn.position, bo.on_server.pawn.body.position) < 0.1


def test_one_who_respawns_is_not_drawn_before_being_there_to_be_hit():
    net = network()
    ada, bo = enter(net, "Ada"), enter(net, "Bo")
    pawn = bo.on_server.pawn
    pawn.alive, pawn.respawn_tick = False, net.world.tick + 30
    net.run_until(lambda: not ada.scene.figures[bo.seat].shown)
    net.run_until(lambda: pawn.alive)
    spawned_tick = net.world.tick - 1
    net.run_until(lambda: ada.scene.figures[bo.seat].shown)
    assert ada.scene.tick >= spawned_tick


def test_a_low_rise_hides_an_enemy_unless_an_impulse_jump_could_show_it():
    net = network("rise")
    ada, bo = enter(net, "Ada", Link.of(150)), enter(net, "Bo")
    place(net, ada, 400, 500)
    place(net, bo, 620, 500)
    for weapon, is_sent in ((Weapon.CANNON, False), (Weapon.IMPULSE, True)):
        ada.controls.weapon = weapon
        net.run(4)
        assert ada.scene.own.arms.weapon == weapon
        assert ada.scene.figures[bo.seat].shown == is_sent


def test_a_spectator_sees_everybody(across_a_ridge):
    net, ada, bo, _ = across_a_ridge
    spectator = enter(net, "Cy", spectate=True)
    net.run(1)
    for peer in (ada, bo):
        drawn = spectator.scene.figures[peer.seat]
        assert drawn.shown
        assert dist(drawn.position, peer.on_server.pawn.body.position) < 0.1


def test_spectators_need_the_hosts_permission():
    net = network()
    peer = net.join(spectate=True)
    net.run(1)
    assert peer.core.disconnect.kind == DisconnectKind.REFUSED
    assert "spectators" in peer.core.disconnect.reason


def test_on_a_slow_link_the_server_sends_less_instead_of_building_a_queue():
    net = network("highland", bots=80)
    net.run(20)
    peer = enter(net, link=Link.of(60), player=Wanderer())
    net.run(3)
    connection = peer.core.dialer.connection
    before = connection.received_bytes
    net.run(3)
    assert connection.received_bytes - before > 3 * 3000
    slow = Link.of(60, rate_kbit=28)
    peer.set_link(Link(Link.of(60).up, slow.down))
    net.run(10)
    trips = []
    for _ in range(20):
        assert queue_over(net, peer, 1)[1] == 0
        trips.append(peer.core.match_client.round_trip_s)
    assert sum(trips) / len(trips) < 0.25
    assert peer.scene.seat_limit == 80


def test_jitter_is_not_taken_for_a_queue():
    net = network()
    peer = enter(net, link=Link.of(200, 60, 10))
    net.run(5)
    rates = set()
    for _ in range(400):
        net.run(0.5)
        rates.add(peer.session.client.rate_bytes)
    assert min(rates) > 1000


def test_no_datagram_is_too_large_with_128_players_long_names_and_heavy_fire():
    net = network(bots=128, tuning={"impulse.cycle": 0.1, "strider.ammo_impulse": 999})
    sizes = []
    net.taps.append(lambda datagram: sizes.append(len(datagram.data)))
    peers = [
        net.join("鷹" * 24, Link.of(200), Wanderer(seed, [Weapon.IMPULSE])) for seed in range(12)
    ]
    net.run(2)
    for seat in range(128):
        net.world.players[seat].pawn.body.position = Vec3(480 + seat % 11 * 6, 480 + seat // 2, 1)
    net.run(3)
    assert 1000 < max(sizes) <= 1200
    for peer in peers:
        assert peer.is_playing
        assert not peer.core.dialer.dropped["malformed_snapshot"]
        assert len(peer.core.roster) == 128


def test_a_spectator_is_sent_detail_near_its_camera():
    net = network(allow_spectators=True)
    player, watcher = enter(net, player=Wanderer()), enter(net, "Bo", spectate=True)
    sent = []
    for position in [(9000, 9000, 0), tuple(player.on_server.pawn.body.position)]:
        watcher.core.send(SpectatorCamera(position))
        net.run(1)
        before = watcher.down.bytes
        net.run(10)
        sent.append(watcher.down.bytes - before)
    assert sent[1] > 1.03 * sent[0]
