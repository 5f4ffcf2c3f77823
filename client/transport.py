"""A client's UDP sockets. They never block, so a window's loop can drive them."""

import select
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.util.sockets import family_of, read_waiting, send_or_drop


class Transport:
    def __init__(self, addresses: Sequence[Address]) -> None:
        """One socket for each family that the addresses need and this machine has."""
        self.sockets: dict[socket.AddressFamily, socket.socket] = {}
        for family in {family_of(address) for address in addresses}:
            with suppress(OSError):
                opened = self.sockets[family] = socket.socket(family, socket.SOCK_DGRAM)
                opened.setblocking(False)

    def send(self, datagrams: Iterable[Datagram]) -> None:
        for data, address in datagrams:
            if opened := self.sockets.get(family_of(address)):
                send_or_drop(opened, data, address)

    def receive(self) -> Iterator[Datagram]:
        for opened in self.sockets.values():
            yield from read_waiting(opened)

    def wait(self, timeout_s: float) -> None:
        """Until a datagram comes, or the time is up."""
        if self.sockets:
            select.select(list(self.sockets.values()), [], [], max(0.0, timeout_s))
        else:  # Windows refuses to wait on nothing
            time.sleep(max(0.0, timeout_s))

    def close(self) -> None:
        for opened in self.sockets.values():
            opened.close()
