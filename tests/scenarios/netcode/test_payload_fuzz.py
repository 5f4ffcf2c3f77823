"""Damaged payloads inside genuine datagrams, as a hostile client or server could send."""

import math
import os
from random import Random

from jetfall.client.core.prediction import predict_tick
from jetfall.client.core.reconciliation import receive_snapshot
from jetfall.client.core.replica import SnapshotResult
from jetfall.client.core.scene_builder import build_scene
from jetfall.netbench.links import Link
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.scenarios import Wanderer, enter, network

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "20000"))
PER_TICK = 100


def damaged(rng, payload):
    if rng.random() < 0.1:
        return rng.randbytes(rng.choice([0, 1, 9, 40, 1177]))
    data = bytearray(payload)
    for _ in range(rng.choice([1, 1, 2, 8])):
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    return bytes(data[: rng.choice([len(data)] * 9 + [rng.randrange(len(data))])])


def test_fuzz_of_inputs_leaves_the_server_finite():
    net, rng, genuine = network(), Random(1), []
    peer = enter(net, link=Link.of(100), player=Wanderer(1, list(Weapon)))
    on_game = net.server.on_game
    net.server.on_game = lambda *heard: (genuine.append(heard[1]), on_game(*heard))
    for _ in range(RUNS // PER_TICK):
        net.run(0.05)
        for _ in range(PER_TICK):
            on_game(peer.session.connection, damaged(rng, (genuine or [b"x"])[-1]), net.now)
        body = peer.on_server.pawn.body
        assert all(map(math.isfinite, [*body.position, *body.velocity, body.energy]))
    assert 0.1 < net.server.listener.dropped["malformed_input"] / RUNS < 0.95
    assert not net.server.listener.dropped["handler_error"]


def test_fuzz_of_snapshots_leaves_the_client_finite():
    net, rng, genuine, results = network("highland", bots=16), Random(2), [], set()
    net.run(15)
    peer = enter(net, player=Wanderer(1, list(Weapon)))
    match_client, on_game = peer.core.match_client, peer.core.on_game
    replica, clean = match_client.replica, match_client.replica.clone()

    def fuzz_first(payload, now):
        clean.load(replica)
        for run in range(PER_TICK):
            results.add(receive_snapshot(replica, match_client.arena, damaged(rng, payload)))
            tick = replica.world.tick
            predict_tick(replica, match_client.arena, Input(buttons=run % 8), tick, tick - 6.5, 0)
            build_scene(replica, match_client.arena, replica.newest_tick - 0.5, tick, 0.01)
            assert all(map(math.isfinite, replica.scene.own.body.position))
            if run % 10 == 9:
                replica.load(clean)
        genuine.append(payload)
        on_game(payload, now)

    peer.core.on_game = fuzz_first
    net.run_until(lambda: len(genuine) >= RUNS // PER_TICK, RUNS)
    assert {
        SnapshotResult.MALFORMED,
        SnapshotResult.RECONCILED,
        SnapshotResult.OUT_OF_ORDER,
    } <= results
