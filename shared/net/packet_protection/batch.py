"""Game datagrams of many connections at once, for a server whose tick is compiled.

A connection that is given a slot keeps its game channel there, where kernels can reach it. A batch
takes only the usual case: an intact game datagram of an open connection, from its known address.
Every other datagram is left for `Listener.receive`.
"""

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.native import first_bytes
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.net.packet_protection.channel import (
    Channel,
    DatagramBuffer,
    last_sealed_at,
    open_datagram,
    seal_datagram,
)
from jetfall.shared.net.packets import GAME, ID_BYTES

MAX_SLOTS = 256
MAX_BATCH_PACKETS = 512
NO_SLOT = -1
_ADDRESS_WORDS = 4


class NetworkPath(Record):
    """A socket and a peer's address, in the driver's own form. The transport only compares them."""

    address: Array[int] = array(_ADDRESS_WORDS)  # first, so that these are the first bytes
    address_bytes: int  # 0 if the driver takes this peer's datagrams one at a time
    socket: int


class Packet(Record):
    path: NetworkPath
    arrived_at: float
    slot: int  # of one that is to be sent
    buffer: DatagramBuffer


class PacketBatch(Record):
    count: int
    left_count: int
    left: Array[int] = array(MAX_BATCH_PACKETS)  # the places of those not opened, or not sent
    packets: Array[Packet] = array(MAX_BATCH_PACKETS)


def packets_left(batch: PacketBatch) -> list[Packet]:
    packets, places = batch.packets, batch.left
    return [packets[places[number]] for number in range(batch.left_count)]


@kernel
def leave_packet(batch: PacketBatch, place: int) -> None:
    batch.left[batch.left_count] = place
    batch.left_count += 1


class Slot(Record):
    is_used: bool
    path: NetworkPath
    channel: Channel


class Slots(Record):
    limit: int  # above every one in use
    connection_ids: Array[int] = array(MAX_SLOTS)  # side by side, to be searched quickly
    payload: DatagramBuffer  # of the packet that was opened last
    quiet: Array[int] = array(MAX_SLOTS)
    items: Array[Slot] = array(MAX_SLOTS)


@entry
def list_quiet_slots(slots: Slots, since: float, now: float) -> tuple[int, int]:
    """Lists in `quiet` those that have not both sent and received since then.

    Returns how many those are, and how many slots are in use.
    """
    count = used = 0
    for index in range(slots.limit):
        slot = slots.items[index]
        is_quiet = min(slot.channel.opened_at, last_sealed_at(slot.channel, now)) <= since
        slots.quiet[count] = index
        count, used = count + (slot.is_used & is_quiet), used + slot.is_used
    return count, used


@kernel
def _is_same_path(one: NetworkPath, other: NetworkPath) -> bool:
    is_same = one.socket == other.socket and one.address_bytes == other.address_bytes
    for word in range(_ADDRESS_WORDS):
        is_same &= one.address[word] == other.address[word]
    return is_same


@kernel
def slot_named_by(slots: Slots, packet: Packet) -> int:
    """Only its header says so, until it is opened."""
    data = packet.buffer.data
    if packet.buffer.size <= ID_BYTES or data[0] != GAME:
        return NO_SLOT
    connection_id = 0
    for place in range(ID_BYTES):
        connection_id |= (data[1 + place] + 0) << 8 * place
    found = NO_SLOT
    for index in range(slots.limit):  # to the end, so that it can be vectorised
        found = max(found, index if slots.connection_ids[index] == connection_id else NO_SLOT)
    return found if found != NO_SLOT and slots.items[found].is_used else NO_SLOT


@kernel
def open_packet(slots: Slots, index: int, batch: PacketBatch, place: int) -> bool:
    """With the slot that it names, into `slots.payload`. A packet that fails is left."""
    packet = batch.packets[place]
    data = first_bytes(packet.buffer, packet.buffer.size)
    if (
        index != NO_SLOT
        and _is_same_path(packet.path, slots.items[index].path)
        and open_datagram(slots.items[index].channel, data, slots.payload, packet.arrived_at) >= 0
    ):
        return True
    leave_packet(batch, place)
    return False


@kernel
def seal_packet(slots: Slots, index: int, payload: bytes, batch: PacketBatch) -> None:
    """Adds a game datagram to the batch, unless the slot's connection has closed."""
    slot = slots.items[index]
    if slot.is_used and batch.count < MAX_BATCH_PACKETS:
        packet = batch.packets[batch.count]
        packet.slot = index
        copy_into(packet.path, slot.path)
        if seal_datagram(slot.channel, payload, packet.buffer):
            leave_packet(batch, batch.count)
            batch.count += 1
