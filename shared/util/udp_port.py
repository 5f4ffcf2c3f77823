"""A UDP port whose replies leave from the address that was dialled.

A socket that listens on every interface answers from whichever address the routing table prefers,
and the caller's NAT or firewall drops that. So each local address that is dialled gets a socket of
its own, to which the system delivers from then on. Every address that comes out of here ends with
the local address that it dialled, and so names the socket for the reply.
"""

import ipaddress
import math
import selectors
import socket
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import psutil

from jetfall.shared.net.address import MAX_DATAGRAM_BYTES, Address, Datagram
from jetfall.shared.util.sockets import MAX_READS, open_udp, read_waiting, send_or_drop

MAX_LOCAL_ADDRESSES = 64  # past it the oldest socket is closed, until its address is dialled again
# Python on Windows cannot ask where a datagram was sent, so there each interface gets a socket.
_TELLS_DESTINATION = sys.platform != "win32"
_RESCAN_S = 1.0
_IP_PKTINFO = 26 if sys.platform == "darwin" else 8  # `socket` has it from Python 3.12
_IN_PKTINFO = struct.Struct("I4s4s")  # interface, local address, destination
_IN6_PKTINFO = struct.Struct("16sI")  # destination, interface
_ANCILLARY_BYTES = 128
_READ = selectors.EVENT_READ

LocalAddress = str  # an IP address, with its scope if it is link-local


class UdpPort:
    def __init__(self, bound: socket.socket, max_bytes: int = MAX_DATAGRAM_BYTES) -> None:
        """Takes over a socket from `bind`. Call `open` once the two hooks are set."""
        self.sockets: dict[LocalAddress, socket.socket] = {}  # each on one address
        self.on_open: Callable[[LocalAddress], object] = lambda local: None
        self.on_close: Callable[[LocalAddress], object] = lambda local: None  # just before closing
        self._bound, self._max_bytes = bound, max_bytes
        self._host, self._number = bound.getsockname()[:2]
        self.wildcard = bound if ipaddress.ip_address(self._host).is_unspecified else None
        self._scanned_at = -math.inf

    def open(self) -> None:
        if self.wildcard is None:
            self.sockets[self._host] = self._bound
            self.on_open(self._host)
        elif not _TELLS_DESTINATION:
            self._scan_interfaces()
        elif self._bound.family == socket.AF_INET6:
            self._bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
        else:
            self._bound.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)

    def open_with(self, selector: selectors.BaseSelector) -> None:
        """Opens, and keeps the sockets registered. A key's data is its local address, or None."""
        self.on_open = lambda local: selector.register(self.sockets[local], _READ, local)
        self.on_close = lambda local: selector.unregister(self.sockets[local])
        self.open()
        if self.wildcard:
            selector.register(self.wildcard, _READ)

    def close(self) -> None:
        for local in list(self.sockets):
            self._close(local)
        self._bound.close()

    def read(self) -> list[Datagram]:
        """What waits in any of the sockets."""
        datagrams = self.read_wildcard()
        for local, opened in self.sockets.items():
            datagrams += self._read(opened, local)
        return datagrams

    def read_local(self, local: LocalAddress) -> list[Datagram]:
        """What waits in one socket, unless that has just been closed."""
        return self._read(self.sockets[local], local) if local in self.sockets else []

    def read_wildcard(self) -> list[Datagram]:
        """What came to addresses that have no socket yet."""
        if self.wildcard is None:
            return []
        if _TELLS_DESTINATION:
            datagrams = list(self._read_with_destinations())
            for local in {address[-1] for _, address in datagrams}:
                self._open(local)
            return datagrams
        datagrams = self._read(self._bound, "")
        if datagrams and time.monotonic() - self._scanned_at > _RESCAN_S:
            self._scan_interfaces()  # in time for the caller's next try
        return datagrams

    def socket_for(self, address: Address) -> socket.socket:
        """It is to send to `address[:-1]`."""
        return self.sockets.get(address[-1], self._bound)

    def send_or_drop(self, data: bytes, address: Address) -> None:
        send_or_drop(self.socket_for(address), data, address[:-1])

    def _read(self, opened: socket.socket, local: LocalAddress) -> list[Datagram]:
        waiting = read_waiting(opened, self._max_bytes)
        return [(data, (*address, local)) for data, address in waiting]

    def _read_with_destinations(self) -> Iterator[Datagram]:
        for _ in range(MAX_READS):
            try:
                data, notes, _, address = self._bound.recvmsg(self._max_bytes + 1, _ANCILLARY_BYTES)
            except OSError:
                return
            yield data, (*address, self._destination(notes[0][2]) if notes else "")

    def _destination(self, pktinfo: bytes) -> LocalAddress:
        if self._bound.family == socket.AF_INET:
            return socket.inet_ntoa(_IN_PKTINFO.unpack(pktinfo)[2])
        packed, interface = _IN6_PKTINFO.unpack(pktinfo)
        host = socket.inet_ntop(socket.AF_INET6, packed)
        return f"{host}%{interface}" if host.startswith("fe80:") else host

    def _scan_interfaces(self) -> None:
        self._scanned_at = time.monotonic()
        is_dual = self._bound.family == socket.AF_INET6
        for entries in psutil.net_if_addrs().values():
            for entry in entries:
                if entry.family == self._bound.family:
                    self._open(entry.address)
                elif entry.family == socket.AF_INET and is_dual:
                    self._open(f"::ffff:{entry.address}")

    def _open(self, local: LocalAddress) -> None:
        if not local or local in self.sockets:
            return
        with suppress(OSError):  # the address has just gone; the wildcard answers as best it can
            self.sockets[local] = self._bind_beside(local)
            if len(self.sockets) > MAX_LOCAL_ADDRESSES:
                self._close(next(iter(self.sockets)))
            self.on_open(local)  # last, so that it sees both changes

    def _bind_beside(self, local: LocalAddress) -> socket.socket:
        """The port is shared only for this moment, so that another program still finds it taken."""
        address = socket.getaddrinfo(local, self._number, flags=socket.AI_NUMERICHOST)[0][4]
        opened = open_udp(self._bound.family)
        try:
            _share(True, self._bound, opened)
            opened.bind(address)
            _share(False, opened)
        except OSError:
            opened.close()
            raise
        finally:
            _share(False, self._bound)
        return opened

    def _close(self, local: LocalAddress) -> None:
        self.on_close(local)
        self.sockets.pop(local).close()


def _share(is_shared: bool, *sockets: socket.socket) -> None:
    for each in sockets:
        each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, is_shared)
