"""The listener's record of each connection, and its bounded table of them."""

import math
from collections import OrderedDict
from dataclasses import dataclass

from jetfall.shared.net import limits
from jetfall.shared.net.address import DOWN_OVERHEAD_BYTES, Address, Datagram, Entropy
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.packets import CHALLENGE_BYTES, FrameType

_CHALLENGE_DATAGRAM_BYTES = DOWN_OVERHEAD_BYTES + 1 + CHALLENGE_BYTES


@dataclass(slots=True, eq=False)
class ConnectionEntry:
    connection: Connection
    connection_id: bytes
    offer: bytes
    answer: bytes | None  # kept for a repeated offer, until the client shows that it has the keys
    version: bytes = b""  # that the client named, which decides who serves it
    is_admitted: bool = False
    close_sent_at: float | None = None
    _new_address: Address | None = None
    _challenge: bytes = b""
    _challenged_at: float = -math.inf

    def challenge_path(
        self, address: Address, received_bytes: int, entropy: Entropy, now: float
    ) -> list[Datagram]:
        """Asks a new address to prove that it is the client's, before anything else goes there."""
        if now - self._challenged_at < limits.RETRY_S or received_bytes < _CHALLENGE_DATAGRAM_BYTES:
            return []
        if address != self._new_address:
            self._new_address, self._challenge = address, entropy(CHALLENGE_BYTES)
        self._challenged_at = now
        return [
            (self.connection.control.seal(bytes([FrameType.CHALLENGE]) + self._challenge), address)
        ]

    def confirm_path(self, response: bytes, address: Address) -> None:
        if address == self._new_address and response == self._challenge:
            self.connection.address, self._new_address = address, None


class ConnectionTable:
    """Admitted peers stay until they end. Guests expire, and the oldest gives way to a new one."""

    def __init__(self) -> None:
        self.by_id: dict[bytes, ConnectionEntry] = {}
        self.by_offer: dict[bytes, ConnectionEntry] = {}
        self.admitted: dict[bytes, ConnectionEntry] = {}
        self._guests_since: OrderedDict[ConnectionEntry, float] = OrderedDict()

    def add_guest(self, peer: ConnectionEntry, now: float) -> None:
        """Adds a new peer, or makes a guest of an admitted one."""
        peer.is_admitted = False
        self.admitted.pop(peer.connection_id, None)
        self.by_id[peer.connection_id] = self.by_offer[peer.offer] = peer
        self._guests_since.setdefault(peer, now)
        if len(self._guests_since) > limits.MAX_GUESTS:
            self._forget_oldest_guest()

    def admit(self, peer: ConnectionEntry) -> None:
        peer.is_admitted = True
        self.admitted[peer.connection_id] = peer
        del self._guests_since[peer]

    def expire_guests(self, now: float) -> None:
        expired = now - limits.GUEST_LIFETIME_S
        while next(iter(self._guests_since.values()), now) < expired:
            self._forget_oldest_guest()

    def _forget_oldest_guest(self) -> None:
        peer, _ = self._guests_since.popitem(last=False)
        del self.by_id[peer.connection_id], self.by_offer[peer.offer]
        peer.connection.wake = lambda: None  # breaks the cycle, so the memory is freed at once
