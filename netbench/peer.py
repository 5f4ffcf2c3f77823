"""A client without a window, behind its link. The virtual network and real sockets both run it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from jetfall.client.core.core import ClientCore, Joining
from jetfall.client.core.scene import Scene
from jetfall.netbench.channel import Channel
from jetfall.netbench.links import Link
from jetfall.netbench.timeline import Timeline, on_grain
from jetfall.shared.maps.packing import map_hash
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.messages import encode

TOKEN_BYTES = 16
_SOCKET_BUFFER_DATAGRAMS = 256  # what the system keeps for a frozen program

Player = Callable[["Peer", Scene], None]
"""Called before each tick with what the screen would show. It sets `peer.controls`."""


class Passage(NamedTuple):
    """A datagram as it enters a link."""

    time: float
    peer: "Peer"
    is_up: bool
    data: bytes


Tap = Callable[[Passage], object]
"""Sees every datagram, and drops it by returning False."""


class MemoryMaps(dict[str, bytes]):
    def put(self, packed: bytes) -> None:
        self[map_hash(packed)] = packed


class OverheardCore(ClientCore):
    """A client core that can tell a packet log of its reliable messages."""

    on_reliable: Callable[[bool, Any], None] | None = None  # whether it goes up, and its value

    def send(self, message: tuple[Any, ...]) -> None:
        if self.on_reliable:
            self.on_reliable(True, encode(message))
        super().send(message)

    def on_message(self, value: Any, now: float) -> None:
        if self.on_reliable:
            self.on_reliable(False, value)
        super().on_message(value, now)


@dataclass(frozen=True)
class Surroundings:
    """What a network provides to each of its peers."""

    timeline: Timeline
    taps: list[Tap]
    entropy: Entropy
    put_out: Callable[["Peer", bytes, Address], None]  # takes what has come through the uplink


class Peer:
    def __init__(
        self, around: Surroundings, joining: Joining, maps: MemoryMaps, link: Link, seed: int
    ) -> None:
        self._around, self._timeline = around, around.timeline
        self._zero_at, self._rate = self._timeline.now, 1 + link.skew_ppm / 1e6
        self.joining = joining
        self.name = joining.hello.name
        self.core = OverheardCore(joining, maps, around.entropy, self.local_time)
        self.controls = Input()  # held, unless a player changes them
        self.player: Player | None = None
        self.watchers: list[Player] = []  # see the same scene as the player, before it acts
        self.on_update: Callable[[], None] | None = None  # after each pass of the loop
        self.up = Channel(link.up, Random(f"{seed} up"), self._timeline.now)
        self.down = Channel(link.down, Random(f"{seed} down"), self._timeline.now)
        self.timer_grain_s = 0.0
        self.is_running = True
        self._frozen_until = 0.0
        self._unread: list[Datagram] = []

    @property
    def local_time(self) -> float:
        """By this client's own clock, which is the time that its core must be given."""
        return self._zero_at + (self._timeline.now - self._zero_at) * self._rate

    @property
    def scene(self) -> Scene | None:
        return self.core.scene(self.local_time)

    @property
    def seat(self) -> int:
        return self.core.start.seat if self.core.start else NOBODY

    @property
    def is_playing(self) -> bool:
        """Connected, in the present match, and with its controls in effect."""
        playing = self.core.playing
        return self.is_running and not self.core.ending and bool(playing and playing.is_in_control)

    def set_link(self, link: Link) -> None:
        """For datagrams from now on. The clock keeps its skew."""
        self.up.path, self.down.path = link.up, link.down

    def stall(self, seconds: float, up: bool = True, down: bool = True) -> None:
        for channel in [self.up] * up + [self.down] * down:
            channel.stall(self._timeline.now, seconds)

    def freeze(self, seconds: float) -> None:
        """The program stops, while datagrams pile up in its socket."""
        self._frozen_until = self._timeline.now + seconds

    def leave(self) -> None:
        self.send(self.core.close())
        self.is_running = False

    def vanish(self) -> None:
        """Crash, without a word to the server."""
        self.is_running = False

    def send(self, datagrams: Iterable[Datagram]) -> None:
        """Into the uplink."""
        timeline, around = self._timeline, self._around
        for data, address in datagrams:
            if not around.taps or self._passes_taps(True, data):
                for time in self.up.arrivals(len(data), timeline.now):
                    timeline.at(time, around.put_out, self, data, address)

    def take(self, data: bytes, source: Address) -> None:
        """Into the downlink."""
        timeline = self._timeline
        if not self._around.taps or self._passes_taps(False, data):
            for time in self.down.arrivals(len(data), timeline.now):
                timeline.at(time, self.receive, data, source)

    def receive(self, data: bytes, source: Address) -> None:
        """Straight into the client's socket."""
        if not self.is_running:
            return
        if self._frozen_until:
            if len(self._unread) < _SOCKET_BUFFER_DATAGRAMS:
                self._unread.append((data, source))
        elif replies := self.core.receive(data, source, self.local_time):
            self.send(replies)

    def wake(self) -> None:
        """One pass of the client's loop, which sets the time of the next."""
        if self._frozen_until and not self._thaw():
            return
        core, now = self.core, self.local_time
        if not self.is_running or core.dialer.ending:
            self.is_running = False
            return
        if (self.player or self.watchers) and (scene := core.scene(now)) is not None:
            for watcher in self.watchers:
                watcher(self, scene)
            if self.player:
                self.player(self, scene)
        self.send(core.update(self.controls, now))
        if self.on_update:
            self.on_update()
        wake_at = self._zero_at + (core.wake_at - self._zero_at) / self._rate
        self._timeline.at(on_grain(wake_at, self.timer_grain_s), self.wake)

    def _thaw(self) -> bool:
        if self._timeline.now < self._frozen_until:
            self._timeline.at(self._frozen_until, self.wake)
            return False
        unread, self._unread, self._frozen_until = self._unread, [], 0.0
        for datagram in unread:
            self.receive(*datagram)
        return True

    def _passes_taps(self, is_up: bool, data: bytes) -> bool:
        passage = Passage(self._timeline.now, self, is_up, data)
        return False not in [tap(passage) is not False for tap in self._around.taps]
