"""Servers, players and probes that the netcode's scenarios share."""

from functools import cache
from random import Random

import numpy as np

from jetfall.client.core.replica import SnapshotResult
from jetfall.netbench.links import PERFECT
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.observer import Observer
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import load_stage, prepare_stage
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Teleport
from jetfall.shared.sim.math.angles import pitch_of, yaw_of
from jetfall.shared.wire.bit_stream import BitStream, payload_of, start_writing
from jetfall.shared.wire.inputs import serialise_input_packet
from jetfall.shared.wire.player_state import player_state_at
from jetfall.shared.wire.records import InputPacket
from tests.support.arenas import MIDDLE_M, made_up_map

UNPROTECTED = {"match.protection": 0}
_MADE_UP = {
    "flat": lambda x, y: 0.0,
    "rise": lambda x, y: np.maximum(0.0, 8.0 - abs(x - MIDDLE_M) / 4),
    "ridge": lambda x, y: np.maximum(0.0, 90.0 - abs(x - MIDDLE_M)),
}


@cache
def stage(name):
    return prepare_stage(made_up_map(_MADE_UP[name])) if name in _MADE_UP else load_stage(name)


def network(*maps, seed=0, timer_resolution_s=0.0, **settings):
    stages = tuple(map(stage, maps or ["flat"]))
    settings = {"fixed_duration": True, "seed": seed, **settings}
    return VirtualNetwork(Settings(stages, **settings), seed, timer_resolution_s)


def enter(net, name="Ada", link=PERFECT, player=None, **options):
    peer = net.join(name, link, player, **options)
    net.run_until(lambda: peer.is_playing, 30)
    return peer


def place(net, peer, x, y, z=0.0):
    net.server.game.match.apply(Teleport(peer.seat, (x, y, z)))


def aim_at(peer, scene, point):
    eye = scene.own.body.position + Vec3(0, 0, 0.9 * scene.tuning.frames[0].height)
    peer.controls.yaw, peer.controls.pitch = yaw_of(point - eye), pitch_of(point - eye)


class Wanderer:
    """Turns every tick and changes keys often. Armed, it also fires, often at its own feet."""

    def __init__(self, seed=0, weapons=()):
        self.rng, self.weapons = Random(seed), weapons

    def __call__(self, peer, scene):
        rng, controls = self.rng, peer.controls
        controls.yaw = (controls.yaw + rng.randint(-500, 700)) % 65536
        if rng.random() < 0.15:
            controls.forward, controls.right = rng.choice([1, 1, 0, -1]), rng.randint(-1, 1)
            controls.buttons = rng.choice([0, Button.JET, Button.JUMP, Button.JET | Button.JUMP])
            if self.weapons:
                controls.buttons |= Button.FIRE * (rng.random() < 0.85)
                controls.pitch = rng.choice([-16000, -12000, -3000, 2000])
        if self.weapons and rng.random() < 0.015:
            controls.weapon = rng.choice(self.weapons)


class Corrections(list):
    """Every correction of one client from now on, in metres."""

    def __init__(self, peer):
        self.pushes = 0
        self._core = peer.core
        peer.core.on_snapshot = self._note

    def _note(self, result):
        self.pushes += result == SnapshotResult.PUSHED
        if result == SnapshotResult.RECONCILED:
            self.append(self._core.match_client.replica.correction_m)


class ServerLog(Observer):
    """The server's events, and the inputs that it ran, from now on."""

    def __init__(self, net):
        self._net, self._seen = net, net.world.events.count
        self.events, self.inputs = [], []
        net.server.game.observers.append(self)
        net.server.game.observe_ticks(self)

    def on_tick(self, commands):
        events = self._net.world.events
        self.events += [event.clone() for event in events_since(events, self._seen)]
        self._seen = events.count
        self.inputs.append(
            [input.clone() for input in self._net.server.game.match.inputs.seats[:2]]
        )

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]


def queue_over(net, peer, seconds):
    """The mean wait in ticks, and the number of starved ticks, while this time passes."""
    counts = peer.session.client.queue.counts
    before = counts.clone()
    net.run(seconds)
    waited = (counts.waited_ticks - before.waited_ticks) / max(1, counts.run - before.run)
    return waited, counts.starved - before.starved


def true_player_state(net, seat, tick):
    return player_state_at.py_func(net.server.replication.delta_cache.player_states, seat, tick)


def forge(peer, tick, *inputs):
    """Send a well-encrypted packet of any inputs, the last one for `tick`."""
    packet = InputPacket(snapshot_tick=peer.core.match_client.replica.newest_tick, newest_tick=tick)
    packet.count, packet.inputs[: len(inputs)] = len(inputs), inputs
    bits, connection = BitStream(), peer.core.dialer.connection
    start_writing(bits)
    serialise_input_packet(bits, packet, tick)
    peer.send([(connection.send_game(payload_of(bits)), connection.address)])
