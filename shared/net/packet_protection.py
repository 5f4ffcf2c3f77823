"""Packet protection for one kind of datagram: AEAD, nonces and the replay window. The hot path."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from struct import Struct
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from jetfall.shared.net.handshake.noise import NONCE, TAG_BYTES
from jetfall.shared.net.packets import wrapped_difference

REPLAY_WINDOW = 256
_WINDOW_MASK = (1 << REPLAY_WINDOW) - 1
_pack_nonce = NONCE.pack


@cache
def _header_packer(prefix_bytes: int) -> Callable[[bytes, int], bytes]:
    return Struct(f"<{prefix_bytes}sH").pack


class Direction(NamedTuple):
    """A direction's cipher, and what follows the kind byte: the id upward, nothing downward."""

    cipher: ChaCha20Poly1305
    connection_id: bytes


class PacketProtection:
    __slots__ = (
        "_decrypt",
        "_dropped",
        "_encrypt",
        "_first",
        "_header_bytes",
        "_newest",
        "_next",
        "_pack_header",
        "_prefix",
        "_unseen",
        "opened",
        "opened_bytes",
        "sealed_bytes",
    )

    def __init__(
        self, kind: int, first: int, outgoing: Direction, incoming: Direction, dropped: Counter[str]
    ) -> None:
        self._prefix = bytes([kind]) + outgoing.connection_id
        self._pack_header = _header_packer(len(self._prefix))
        self._header_bytes = Struct(f"<B{len(incoming.connection_id)}sH").size
        self._encrypt = outgoing.cipher.encrypt
        self._decrypt = incoming.cipher.decrypt
        self._dropped = dropped
        self._first = self._next = first
        self._newest = first - 1
        self._unseen = 0  # bit n: the nonce n before the newest is yet to come
        self.opened = self.opened_bytes = self.sealed_bytes = 0

    @property
    def expected(self) -> int:
        """How many datagrams the peer has evidently sent."""
        return self._newest + 1 - self._first

    def seal(self, payload: bytes) -> bytes:
        nonce = self._next
        self._next = nonce + 1
        header = self._pack_header(self._prefix, nonce & 0xFFFF)
        data = header + self._encrypt(_pack_nonce(nonce), payload, header)
        self.sealed_bytes += len(data)
        return data

    def open(self, data: bytes) -> bytes | None:
        """The payload, or None for a datagram that is dropped and counted."""
        start = self._header_bytes
        if len(data) < start + TAG_BYTES:
            self._dropped["malformed"] += 1
            return None
        ahead = wrapped_difference(data[start - 2] | data[start - 1] << 8, self._newest)
        if ahead <= 0 and (ahead <= -REPLAY_WINDOW or not self._unseen >> -ahead & 1):
            self._dropped["replayed"] += 1
            return None
        try:
            payload = self._decrypt(_pack_nonce(self._newest + ahead), data[start:], data[:start])
        except InvalidTag:
            self._dropped["forged"] += 1
            return None
        if ahead > 0:
            self._newest += ahead
            self._unseen = (self._unseen << ahead | (1 << ahead) - 2) & _WINDOW_MASK
        else:
            self._unseen ^= 1 << -ahead
        self.opened += 1
        self.opened_bytes += len(data)
        return payload
