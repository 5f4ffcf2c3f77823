"""Linux's `recvmmsg` and `sendmmsg`, called from kernels: a system call moves a whole batch.

The records here are the C structures of 64-bit little-endian Linux. Where C has a 32-bit field
and then padding, they have one `int`.
"""

import socket
import struct
import time

from jetfall.server.ticker import clock
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.native import CInt, address_in_libc, address_of, c_function
from jetfall.shared.compiled.record import SLOT_BYTES, Array, Record, array
from jetfall.shared.net.address import Address
from jetfall.shared.net.packet_protection.batch import (
    MAX_BATCH_PACKETS,
    NetworkPath,
    Packet,
    PacketBatch,
    leave_packet,
)
from jetfall.shared.net.relay.packets import MAX_FORWARD_BYTES

_SO_TIMESTAMP = 29  # `socket` does not name it
_STAMP_BYTES = 4 * SLOT_BYTES
_STAMP_KIND = socket.SOL_SOCKET | _SO_TIMESTAMP << 32
_MAX_AGE_S = 0.5  # any older, and more likely the wall clock has been set
_SOCKADDR_IN = struct.Struct("!2sH4s8x")  # family, port, host
_SOCKADDR_IN6 = struct.Struct("!2sHI16s4s")  # family, port, flow, host, scope
_SOCKADDR_BYTES = _SOCKADDR_IN6.size


class IoVector(Record):
    base: int
    size: int


class ArrivalStamp(Record):
    """A `cmsghdr` with a `timeval`, by the wall clock."""

    size: int
    kind: int
    seconds: int
    microseconds: int


class MessageHeader(Record):
    """An `mmsghdr`."""

    name: int
    name_bytes: int
    vectors: int
    vector_count: int
    control: int
    control_bytes: int
    flags: int
    moved_bytes: int


class Messages(Record):
    """What the system is told of each packet of a batch."""

    ready: int  # how many headers at the end the last `recvmmsg` left as they were
    headers: Array[MessageHeader] = array(MAX_BATCH_PACKETS)
    vectors: Array[IoVector] = array(MAX_BATCH_PACKETS)
    stamps: Array[ArrivalStamp] = array(MAX_BATCH_PACKETS)


@c_function(address_in_libc)
def recvmmsg(descriptor: CInt, headers: int, count: CInt, flags: CInt, timeout: int) -> CInt:
    raise NotImplementedError


@c_function(address_in_libc)
def sendmmsg(descriptor: CInt, headers: int, count: CInt, flags: CInt) -> CInt:
    raise NotImplementedError


@kernel
def _describe(messages: Messages, place: int, packet: Packet, size: int) -> MessageHeader:
    header, vector = messages.headers[place], messages.vectors[place]
    vector.base, vector.size = address_of(packet.buffer), size
    header.name, header.name_bytes = address_of(packet.path), packet.path.address_bytes
    header.vectors, header.vector_count = address_of(vector), 1
    return header


@kernel
def _age_s(header: MessageHeader, stamp: ArrivalStamp, wall_now: float) -> float:
    if header.control_bytes < _STAMP_BYTES or stamp.kind != _STAMP_KIND:
        return 0.0
    age_s = wall_now - stamp.seconds - stamp.microseconds / 1e6
    return age_s if 0.0 < age_s < _MAX_AGE_S else 0.0


@entry
def _receive(
    descriptor: int, messages: Messages, batch: PacketBatch, now: float, wall_now: float
) -> int:
    for place in range(MAX_BATCH_PACKETS - messages.ready):
        clear(batch.packets[place].path)
        header = _describe(messages, place, batch.packets[place], MAX_FORWARD_BYTES + 1)
        header.name_bytes = _SOCKADDR_BYTES
        header.control, header.control_bytes = address_of(messages.stamps[place]), _STAMP_BYTES
    headers = address_of(messages.headers[0])
    batch.count = max(0, recvmmsg(descriptor, headers, MAX_BATCH_PACKETS, 0, 0))
    messages.ready = MAX_BATCH_PACKETS - batch.count
    for place in range(batch.count):
        packet, header = batch.packets[place], messages.headers[place]
        packet.path.socket, packet.path.address_bytes = descriptor, header.name_bytes
        packet.buffer.size = header.moved_bytes
        packet.arrived_at = now - _age_s(header, messages.stamps[place], wall_now)
    return batch.count


@kernel
def _describe_run(messages: Messages, batch: PacketBatch, first: int) -> int:
    """Of the packets from `first` on that leave by the same socket. Returns where they end."""
    descriptor = batch.packets[first].path.socket
    for place in range(first, batch.count):
        packet = batch.packets[place]
        if packet.path.address_bytes == 0 or packet.path.socket != descriptor:
            return place
        _describe(messages, place, packet, packet.buffer.size)
    return batch.count


@entry
def _send(messages: Messages, batch: PacketBatch) -> int:
    first = batch.left_count = 0
    while first < batch.count:
        end = _describe_run(messages, batch, first)
        descriptor, headers = batch.packets[first].path.socket, address_of(messages.headers[first])
        sent = max(0, sendmmsg(descriptor, headers, end - first, 0)) if end > first else 0
        if sent == 0:  # the rest go on without it
            leave_packet(batch, first)
        first += max(1, sent)
    return batch.left_count


class BatchedIo:
    """Its buffers hold nothing between two calls, so one thread's sockets can all share them."""

    def __init__(self) -> None:
        self.incoming = PacketBatch()
        self._receiving, self._sending = Messages(), Messages()

    def receive(self, opened: socket.socket) -> int:
        """Fills `incoming` with what waits, with its times of arrival. Returns how many."""
        return _receive(opened.fileno(), self._receiving, self.incoming, clock(), time.time())

    def send(self, batch: PacketBatch) -> int:
        """Returns how many packets are left, since they have no path or met an error."""
        return _send(self._sending, batch)


def stamp_arrivals(opened: socket.socket) -> None:
    opened.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)


def path_to(opened: socket.socket, address: Address) -> NetworkPath:
    """The same, bit for bit, as that of a packet that comes from there."""
    family, host = struct.pack("H", opened.family), address[0].partition("%")[0]
    if opened.family == socket.AF_INET:
        name = _SOCKADDR_IN.pack(family, address[1], socket.inet_pton(socket.AF_INET, host))
    else:
        packed, scope = socket.inet_pton(socket.AF_INET6, host), struct.pack("I", address[3])
        name = _SOCKADDR_IN6.pack(family, address[1], 0, packed, scope)
    path = NetworkPath(address_bytes=len(name), socket=opened.fileno())
    memoryview(path).cast("B")[: len(name)] = name
    return path


def address_in(path: NetworkPath) -> Address:
    """As `recvfrom` would give it."""
    if path.address_bytes == _SOCKADDR_IN.size:
        _, port, host = _SOCKADDR_IN.unpack_from(path)
        return socket.inet_ntop(socket.AF_INET, host), port
    _, port, flow, host, scope = _SOCKADDR_IN6.unpack_from(path)
    return socket.inet_ntop(socket.AF_INET6, host), port, flow, struct.unpack("I", scope)[0]
