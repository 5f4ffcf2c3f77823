"""Which connection has which slot of the batch interface, and the batch that is to be sent."""

from collections.abc import Callable

from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.packet_protection.batch import (
    NetworkPath,
    PacketBatch,
    Slots,
    list_quiet_slots,
    packets_left,
)
from jetfall.shared.net.packet_protection.channel import contents_of


class SlotTable:
    def __init__(self) -> None:
        self.slots = Slots()
        self.outgoing = PacketBatch()
        # A driver that moves batches sets this. An empty path means one datagram at a time.
        self.path_of: Callable[[Address], NetworkPath] = lambda address: NetworkPath()
        self._connections: dict[int, Connection] = {}

    def add(self, connection: Connection, index: int) -> None:
        """The slot must be free. It is free again once the connection closes."""
        if connection.close_reason is None:
            self._connections[index] = connection
            self.slots.limit = max(self.slots.limit, index + 1)
            self.slots.connection_ids[index] = connection.id
            connection.enter_slot(self.slots.items[index])
            self.update_path(connection)

    def update_path(self, connection: Connection) -> None:
        if connection.slot is not None:
            connection.slot.path = self.path_of(connection.address)

    def update_paths(self) -> None:
        """For a driver whose sockets have changed."""
        for connection in self._connections.values():
            self.update_path(connection)

    def quiet_connections(self, since: float, now: float) -> tuple[list[Connection], int]:
        """Those that have not both sent and received since then, and how many have a slot."""
        count, used = list_quiet_slots(self.slots, since, now)
        return [self._connections[self.slots.quiet[place]] for place in range(count)], used

    def unsent(self) -> list[Datagram]:
        """The packets of `outgoing` that no driver has sent, as plain datagrams."""
        return [
            (contents_of(packet.buffer), self._connections[packet.slot].address)
            for packet in packets_left(self.outgoing)
        ]
