"""A client's UDP sockets. They never block, so a window's loop can drive them."""

import os
import select
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.disconnect import Disconnect, DisconnectKind
from jetfall.shared.net.relay.client_link import ClientRelayLink
from jetfall.shared.net.relay.packets import FIRST_KIND
from jetfall.shared.net.routes import Routes
from jetfall.shared.util.sockets import family_of, read_waiting, send_or_drop


class Transport:
    def __init__(self, addresses: Sequence[Address], routes: Routes | None = None) -> None:
        """One socket for each family that the addresses need and this machine has.

        With `routes` that have a relay, it also keeps the link to that, and chooses the route.
        """
        self._routes = routes = routes or Routes(addresses)
        self.relay_link: ClientRelayLink | None = None
        if routes.relay:
            link = ClientRelayLink(routes.relay, routes.direct, routes.server_id, os.urandom)
            self.relay_link = link
        self.sockets: dict[socket.AddressFamily, socket.socket] = {}
        for family in {family_of(address) for address in addresses}:
            with suppress(OSError):
                opened = self.sockets[family] = socket.socket(family, socket.SOCK_DGRAM)
                opened.setblocking(False)

    def send(self, datagrams: Iterable[Datagram]) -> None:
        if link := self.relay_link:
            now = time.perf_counter()
            datagrams = [each for datagram in datagrams for each in link.route(*datagram, now)]
        self._send_as_addressed(datagrams)

    def receive(self) -> Iterator[Datagram]:
        link = self.relay_link
        for opened in self.sockets.values():
            for data, address in read_waiting(opened):
                if link and data and data[0] >= FIRST_KIND:
                    self._send_as_addressed(link.receive(data, address, time.perf_counter()))
                else:
                    yield data, address

    def explain_silence(self) -> str:
        """For a server that has not answered: the routes tried, and what its host should do."""
        if self.relay_link:
            return self._routes.explain_silence(self.relay_link.state(time.perf_counter()))
        return self._routes.explain_silence()

    def explain(self, disconnect: Disconnect) -> str:
        """The core's reason, with what only the transport knows."""
        is_silence = disconnect.kind is DisconnectKind.UNREACHABLE
        return self.explain_silence() if is_silence else disconnect.reason

    def wait(self, timeout_s: float) -> None:
        """Until a datagram comes, or the time is up."""
        if self.sockets:
            select.select(list(self.sockets.values()), [], [], max(0.0, timeout_s))
        else:  # Windows refuses to wait on nothing
            time.sleep(max(0.0, timeout_s))

    def close(self) -> None:
        for opened in self.sockets.values():
            opened.close()

    def _send_as_addressed(self, datagrams: Iterable[Datagram]) -> None:
        for data, address in datagrams:
            if opened := self.sockets.get(family_of(address)):
                send_or_drop(opened, data, address)
