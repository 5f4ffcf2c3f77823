"""A server core, its clients and their links on one virtual clock. A seed decides everything.

net = VirtualNetwork(Settings((load_stage("highland"),), fixed_duration=True), seed=1)
peer = net.join("Ada", link=Link.of(100, 20, 2))
net.run_until(lambda: peer.is_playing)
peer.controls.forward = 1
net.run(5)
"""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import count
from random import Random

from jetfall.client.core.core import JoinOptions
from jetfall.client.core.match_client import NetcodeFeatures
from jetfall.netbench.clients.linked_client import ClientEnvironment, Destination, LinkedClient, Tap
from jetfall.netbench.clients.peer import TOKEN_BYTES, MemoryMaps, Peer, PlayerCallback
from jetfall.netbench.harness.scheduler import Scheduler, round_up_to_timer
from jetfall.netbench.links import PERFECT, Link
from jetfall.server.core.core import ServerCore
from jetfall.server.core.sessions.session import Session
from jetfall.server.core.settings import Settings
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import DEFAULT_PORT, Address, Datagram
from jetfall.shared.net.handshake.noise import KEY_BYTES
from jetfall.shared.net.routes import Routes
from jetfall.shared.sim.state import Player as SimPlayer
from jetfall.shared.sim.state import World
from jetfall.shared.wire.messages import Hello

# No socket is ever opened for these. They are from the range kept for documentation.
SERVER_ADDRESS = ("192.0.2.1", DEFAULT_PORT)
STRANGER_ADDRESS = ("192.0.2.2", 40000)
_KEPT_STRAYS = 4096


class VirtualPeer(Peer):
    network: "VirtualNetwork"

    @property
    def session(self) -> Session:
        """The server's side of this connection."""
        mine = self.core.dialer.connection
        for connection, session in self.network.server.session_manager.sessions.items():
            if mine and connection.id == mine.id:
                return session
        raise LookupError(f"the server has no session for {self.name}")

    @property
    def on_server(self) -> SimPlayer:
        """This player in the server's world."""
        return self.network.world.players[self.session.seat]

    def change_address(self) -> None:
        """As when a router forgets its mapping: what goes to the old address is lost."""
        self.network.assign_address(self)


class VirtualNetwork:
    def __init__(self, settings: Settings, seed: int = 0, timer_resolution_s: float = 0.0) -> None:
        """`timer_resolution_s` is the step of the server's timer."""
        self.settings = settings
        self.scheduler = Scheduler()
        self.taps: list[Tap] = []
        self.strays: deque[Datagram] = deque(maxlen=_KEPT_STRAYS)  # sent to no peer's address
        self._rng = Random(seed)
        self._key = self._rng.randbytes(KEY_BYTES)
        self.server = ServerCore(settings, self._key, self._rng.randbytes, 0.0)
        self._timer_resolution_s = timer_resolution_s
        self._is_serving = True
        self._frozen_until = 0.0
        self._by_address: dict[Address, LinkedClient] = {}
        self._address_numbers = count(1)
        self.environment = ClientEnvironment(
            self.scheduler, self.taps, self._rng.randbytes, self._deliver_up
        )
        self.scheduler.at(0.0, self._tick)

    @property
    def now(self) -> float:
        return self.scheduler.now

    @property
    def world(self) -> World:
        return self.server.game.match.world

    @property
    def peers(self) -> list[VirtualPeer]:
        running = (client for client in self._by_address.values() if client.is_running)
        return [client for client in running if isinstance(client, VirtualPeer)]

    def destination(self, name: str) -> Destination:
        """Of the client with this name."""
        return Destination(Routes([SERVER_ADDRESS]), self.settings.password)

    def join(
        self,
        name: str = "Player",
        link: Link = PERFECT,
        player: PlayerCallback | None = None,
        *,
        spectate: bool = False,
        token: bytes | None = None,
        password: str | None = None,
        features: NetcodeFeatures | None = None,
        reconnect_for_s: float = 0.0,
        has_maps: bool = True,
        phase_s: float | None = None,
        timer_resolution_s: float = 0.0,
    ) -> VirtualPeer:
        """The client starts after `phase_s`, or at a random point of the next tick."""
        rng, stages = self._rng, self.settings.stages if has_maps else ()
        hello = Hello(name, token or rng.randbytes(TOKEN_BYTES), spectate)
        to = self.destination(name)
        login = to.password if password is None else password, to.key_pin
        features = features or NetcodeFeatures()
        join_options = JoinOptions(to.addresses, hello, *login, features, reconnect_for_s)
        maps = MemoryMaps({stage.hash: stage.packed for stage in stages})
        peer = VirtualPeer(self.environment, to, join_options, maps, link, rng.getrandbits(64))
        peer.network, peer.player, peer.timer_resolution_s = self, player, timer_resolution_s
        self.attach(peer, phase_s)
        return peer

    def attach(self, client: LinkedClient, phase_s: float | None = None) -> None:
        self.assign_address(client)
        phase_s = self._rng.random() * TICK_S if phase_s is None else phase_s
        self.scheduler.after(phase_s, client.wake)

    def assign_address(self, peer: LinkedClient) -> None:
        """Give a peer a new address, and forget those that have stopped."""
        known = self._by_address.items()
        self._by_address = {at: one for at, one in known if one.is_running and one is not peer}
        number = next(self._address_numbers)
        peer.address = (f"198.51.100.{number % 250 + 1}", 1024 + number % 60000)
        self._by_address[peer.address] = peer

    def run(self, seconds: float) -> None:
        self.scheduler.jump_to(self.now + seconds)

    def run_until(self, is_done: Callable[[], object], timeout_s: float = 10.0) -> float:
        """Asks once a tick, and returns the seconds that it took. Raises `TimeoutError`."""
        began = self.now
        while not is_done():
            if self.now - began >= timeout_s:
                raise TimeoutError(f"it did not happen within {timeout_s:g} virtual seconds")
            self.run(TICK_S)
        return self.now - began

    def inject(self, data: bytes, source: Address = STRANGER_ADDRESS) -> list[Datagram]:
        """Hand the server a datagram now. Returns its replies, which are also sent."""
        replies = list(self.serve_datagram(data, source))
        self.route(replies)
        return replies

    def stop_server(self, crashes: bool = False) -> None:
        """One that crashes tells nobody."""
        if not crashes:
            self.route(self.server.close("the host stopped the server", self.now))
        self._is_serving = False

    def start_server(self) -> None:
        """A new process with the same key."""
        self.server = ServerCore(self.settings, self._key, self._rng.randbytes, self.now)
        self._is_serving = True

    def freeze_server(self, seconds: float) -> None:
        """The program stops, while datagrams pile up in its socket."""
        self._frozen_until = self.now + seconds

    def route(self, datagrams: Iterable[Datagram]) -> None:
        """Send datagrams from the server, such as those that its `close` returns."""
        for data, address in datagrams:
            if peer := self._by_address.get(address):
                peer.send_down(data, SERVER_ADDRESS)
            else:
                self.strays.append((data, address))

    def serve_tick(self) -> list[Datagram]:
        return self.server.tick(self.scheduler.now)

    def serve_datagram(self, data: bytes, source: Address) -> Iterable[Datagram]:
        return self.server.receive(data, source, self.scheduler.now)

    def _tick(self) -> None:
        next_at = self.now + TICK_S
        if self._is_serving and self.now >= self._frozen_until:
            self.route(self.serve_tick())
            next_at = max(self.now, self.server.next_tick_at)
        self.scheduler.at(round_up_to_timer(next_at, self._timer_resolution_s), self._tick)

    def _deliver_up(self, peer: LinkedClient, data: bytes, address: Address) -> None:
        if self.scheduler.now < self._frozen_until:
            self.scheduler.at(self._frozen_until, self._deliver_up, peer, data, address)
        else:
            self._arrive(data, peer.address)

    def _arrive(self, data: bytes, source: Address) -> None:
        if self._is_serving and (replies := self.serve_datagram(data, source)):
            self.route(replies)
