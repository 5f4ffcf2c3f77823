"""A client without a window, behind its link. The virtual network and real sockets both run it."""

from collections.abc import Callable, Sequence
from typing import Any

from jetfall.client.core.core import ClientCore, JoinOptions
from jetfall.client.core.scene import Scene
from jetfall.netbench.clients.linked_client import ClientEnvironment, Destination, LinkedClient
from jetfall.netbench.harness.scheduler import round_up_to_timer
from jetfall.netbench.links import Link
from jetfall.shared.maps.formats.packing import map_hash
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.messages import encode

TOKEN_BYTES = 16
_SOCKET_BUFFER_DATAGRAMS = 256  # what the system keeps for a frozen program

PlayerCallback = Callable[["Peer", Scene], None]
"""Called before each tick with what the screen would show. It sets `peer.controls`."""


class MemoryMaps(dict[str, bytes]):
    def put(self, packed: bytes) -> None:
        self[map_hash(packed)] = packed


class LoggingClientCore(ClientCore):
    """A client core that can tell a packet log of its reliable messages."""

    reports_frame_times = False  # it has no window
    on_reliable: Callable[[bool, Any], None] | None = None  # whether it goes up, and its value

    def send(self, message: tuple[Any, ...]) -> None:
        if self.on_reliable:
            self.on_reliable(True, encode(message))
        super().send(message)

    def on_message(self, value: Any, now: float) -> None:
        if self.on_reliable:
            self.on_reliable(False, value)
        super().on_message(value, now)


class Peer(LinkedClient):
    def __init__(
        self,
        environment: ClientEnvironment,
        destination: Destination,
        join_options: JoinOptions,
        maps: MemoryMaps,
        link: Link,
        seed: int,
    ) -> None:
        super().__init__(environment, destination, link, seed)
        self.join_options = join_options
        self.name = join_options.hello.name
        self.core = LoggingClientCore(join_options, maps, environment.entropy, self.local_time)
        self.controls = Input()  # held, unless a player changes them
        self.player: PlayerCallback | None = None
        self.watchers: list[PlayerCallback] = []  # see the same scene as the player, before it acts
        self.on_update: Callable[[], None] | None = None  # after each pass of the loop
        self.timer_resolution_s = 0.0
        self._frozen_until = 0.0
        self._unread: list[Datagram] = []

    @property
    def scene(self) -> Scene | None:
        return self.core.scene(self.local_time)

    @property
    def seat(self) -> int:
        return self.core.start.seat if self.core.start else NOBODY

    @property
    def is_playing(self) -> bool:
        """Connected, in the present match, and with its controls in effect."""
        match_client = self.core.match_client
        return (
            self.is_running
            and not self.core.disconnect
            and bool(match_client and match_client.is_in_control)
        )

    def freeze(self, seconds: float) -> None:
        """The program stops, while datagrams pile up in its socket."""
        self._frozen_until = self._scheduler.now + seconds

    def goodbye(self) -> Sequence[Datagram]:
        return self.core.close()

    def _take(self, data: bytes, source: Address) -> None:
        if self._frozen_until:
            if len(self._unread) < _SOCKET_BUFFER_DATAGRAMS:
                self._unread.append((data, source))
        elif replies := self.core.receive(data, source, self.local_time):
            self.send(replies)

    def wake(self) -> None:
        if self._frozen_until and not self._thaw():
            return
        core, now = self.core, self.local_time
        if not self.is_running or core.dialer.disconnect:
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
        self._scheduler.at(round_up_to_timer(wake_at, self.timer_resolution_s), self.wake)

    def draw_frames(self, fps: int, viewer: PlayerCallback) -> None:
        """Show `viewer` the scene at a steady rate, between the ticks, as a window does."""
        if self.is_running:
            self._scheduler.after(1 / fps, self.draw_frames, fps, viewer)
            if not self._frozen_until and (scene := self.scene) is not None:
                viewer(self, scene)

    def _thaw(self) -> bool:
        if self._scheduler.now < self._frozen_until:
            self._scheduler.at(self._frozen_until, self.wake)
            return False
        unread, self._unread, self._frozen_until = self._unread, [], 0.0
        for datagram in unread:
            self.receive(*datagram)
        return True
