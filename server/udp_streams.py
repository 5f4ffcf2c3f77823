"""An asyncio-dgram stream on each socket of a port, which hands over datagrams as they come."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import asyncio_dgram

from jetfall.shared.net.address import Datagram
from jetfall.shared.util.udp_port import LocalAddress


class UdpStreams:
    def __init__(
        self, on_datagram: Callable[[Datagram], None], on_error: Callable[[Exception], None]
    ) -> None:
        self.socket_errors = 0
        self._on_datagram, self._on_error = on_datagram, on_error
        self._streams: dict[LocalAddress, Any] = {}
        self._readers: dict[LocalAddress, asyncio.Task[None]] = {}

    def open(self, local: LocalAddress, opened: socket.socket) -> None:
        if local not in self._readers:
            self._readers[local] = asyncio.create_task(self._read(local, opened))

    def close(self, local: LocalAddress) -> None:
        """It stops reading at once. The socket stays open."""
        if stream := self._streams.pop(local, None):
            stream.close()
        if reader := self._readers.pop(local, None):
            reader.cancel()

    def close_all(self) -> None:
        for local in list(self._readers):
            self.close(local)

    async def wait_until_all_closed(self) -> None:
        readers = list(self._readers.values())
        self.close_all()
        await asyncio.gather(*readers, return_exceptions=True)

    async def _read(self, local: LocalAddress, opened: socket.socket) -> None:
        try:
            # The stream closes what it is given, in its own time.
            stream = self._streams[local] = await asyncio_dgram.from_socket(opened.dup())
        except OSError as error:
            self._on_error(error)
            return
        with closing(stream), suppress(asyncio_dgram.TransportClosed):
            # The stream's queue is unbounded, but this empties it in each pass of the loop.
            while True:
                try:
                    data, address = await stream.recv()
                except OSError:  # one peer's port is closed, which is nothing to the rest
                    self.socket_errors += 1
                else:
                    self._on_datagram((data, (*address, local)))
