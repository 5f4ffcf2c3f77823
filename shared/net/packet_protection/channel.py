"""Seals and opens one kind of datagram of one connection: AEAD, nonces and the replay window.

The state is a record and the logic is compiled, so that a batch can use it without Python.
"""

from collections import Counter

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.native import address_of
from jetfall.shared.compiled.record import U8, Array, Record, array
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.handshake.noise import KEY_BYTES, TAG_BYTES, SessionKeys
from jetfall.shared.net.packet_protection import aead
from jetfall.shared.net.packets import CONTROL, ID_BYTES, wrapped_difference

REPLAY_WINDOW = 256
BUFFER_BYTES = 1280  # more than a datagram, even with a relay's header
_SEQUENCE_BYTES = 2
# Game and control datagrams use one key, so their nonces lie in separate halves of the 64 bits.
_CONTROL_NONCE_BIT = -(1 << 63)
_wrapped_difference = kernel(wrapped_difference)


class DropCause(KernelEnum):
    """Negative, so that it can stand in place of a size."""

    MALFORMED = -1
    REPLAYED = -2
    FORGED = -3


class DatagramBuffer(Record):
    data: Array[U8] = array(BUFFER_BYTES)  # first, so that the record's first bytes are these
    size: int


def contents_of(buffer: DatagramBuffer) -> bytes:
    return bytes(buffer)[: buffer.size]


class Nonce(Record):
    """The cipher takes the last 12 bytes."""

    zeros: int
    counter: int


class Channel(Record):
    kind: int
    connection_id: int
    is_server: bool  # only datagrams to the server carry the id
    nonce: Nonce
    first_sequence: int
    next_sequence: int  # to send
    newest_sequence: int  # received
    unseen: Array[int] = array(REPLAY_WINDOW // 64)  # a ring of bits, set for those yet to come
    outgoing_key: Array[U8] = array(KEY_BYTES)
    incoming_key: Array[U8] = array(KEY_BYTES)
    opened: int
    opened_at: float
    opened_bytes: int
    sealed_bytes: int
    noticed_bytes: int  # of those, by `last_sealed_at`
    noticed_at: float


@kernel
def _header_bytes(is_to_server: bool) -> int:
    return 1 + (ID_BYTES if is_to_server else 0) + _SEQUENCE_BYTES


@kernel
def _nonce_address(channel: Channel, sequence: int) -> int:
    channel.nonce.counter = sequence | (_CONTROL_NONCE_BIT if channel.kind == CONTROL else 0)
    return address_of(channel.nonce) + 4


@entry
def seal_datagram(channel: Channel, payload: bytes, out: DatagramBuffer) -> int:
    """Returns the datagram's size, or 0 if the payload is too long."""
    start, sequence = _header_bytes(not channel.is_server), channel.next_sequence
    out.size = start + len(payload) + TAG_BYTES
    if out.size > MAX_DATAGRAM_BYTES:
        out.size = 0
        return 0
    out.data[0] = channel.kind
    for place in range(start - 1 - _SEQUENCE_BYTES):
        out.data[1 + place] = channel.connection_id >> 8 * place & 0xFF
    out.data[start - 2], out.data[start - 1] = sequence & 0xFF, sequence >> 8 & 0xFF
    header, nonce = address_of(out), _nonce_address(channel, sequence)
    key = address_of(channel.outgoing_key)
    aead.crypto_aead_chacha20poly1305_ietf_encrypt(
        header + start, 0, address_of(payload), len(payload), header, start, 0, nonce, key
    )
    channel.next_sequence += 1
    channel.sealed_bytes += out.size
    return out.size


@kernel
def _is_fresh(channel: Channel, sequence: int) -> bool:
    behind, place = channel.newest_sequence - sequence, sequence & (REPLAY_WINDOW - 1)
    is_unseen = channel.unseen[place >> 6] >> (place & 63) & 1 == 1
    return behind < 0 or (behind < REPLAY_WINDOW and is_unseen)


@kernel
def _mark_seen(channel: Channel, sequence: int) -> None:
    for skipped in range(max(channel.newest_sequence + 1, sequence - REPLAY_WINDOW), sequence):
        channel.unseen[(skipped & (REPLAY_WINDOW - 1)) >> 6] |= 1 << (skipped & 63)
    channel.unseen[(sequence & (REPLAY_WINDOW - 1)) >> 6] &= ~(1 << (sequence & 63))
    channel.newest_sequence = max(channel.newest_sequence, sequence)


@entry
def open_datagram(channel: Channel, data: bytes, out: DatagramBuffer, now: float) -> int:
    """Returns the payload's size, or a `DropCause`. A dropped datagram changes nothing."""
    start, newest = _header_bytes(channel.is_server), channel.newest_sequence
    if not start + TAG_BYTES <= len(data) <= MAX_DATAGRAM_BYTES:
        return DropCause.MALFORMED
    low_bits = data[start - 2] + 256 * data[start - 1]
    sequence = newest + _wrapped_difference(low_bits, newest)
    if not _is_fresh(channel, sequence):
        return DropCause.REPLAYED
    header, nonce = address_of(data), _nonce_address(channel, sequence)
    key = address_of(channel.incoming_key)
    if aead.crypto_aead_chacha20poly1305_ietf_decrypt(
        address_of(out), 0, 0, header + start, len(data) - start, header, start, nonce, key
    ):
        return DropCause.FORGED
    _mark_seen(channel, sequence)
    channel.opened += 1
    channel.opened_at = now
    channel.opened_bytes += len(data)
    out.size = len(data) - start - TAG_BYTES
    return out.size


@entry
def last_sealed_at(channel: Channel, now: float) -> float:
    """Sealing has no clock, so this is when the first call after it noticed."""
    if channel.sealed_bytes != channel.noticed_bytes:
        channel.noticed_bytes, channel.noticed_at = channel.sealed_bytes, now
    return channel.noticed_at


def new_channel(
    kind: int, connection_id: int, keys: SessionKeys, first: int, now: float, *, is_server: bool
) -> Channel:
    channel = Channel(kind=kind, connection_id=connection_id, is_server=is_server)
    channel.opened_at = channel.noticed_at = now
    channel.first_sequence, channel.next_sequence, channel.newest_sequence = first, first, first - 1
    outgoing, incoming = (keys.down, keys.up) if is_server else (keys.up, keys.down)
    for place in range(KEY_BYTES):
        channel.outgoing_key[place], channel.incoming_key[place] = outgoing[place], incoming[place]
    return channel


class PacketProtection:
    """A channel for Python, one datagram at a time."""

    __slots__ = ("_buffer", "_dropped", "channel")

    def __init__(self, channel: Channel, dropped: Counter[str]) -> None:
        self.channel = channel
        self._dropped = dropped
        self._buffer = DatagramBuffer()

    def seal(self, payload: bytes) -> bytes:
        if not seal_datagram(self.channel, payload, self._buffer):
            raise ValueError(f"a datagram has at most {MAX_DATAGRAM_BYTES} bytes")
        return contents_of(self._buffer)

    def open(self, data: bytes, now: float) -> bytes | None:
        """The payload, or None for a datagram that is dropped and counted."""
        if (size := open_datagram(self.channel, data, self._buffer, now)) < 0:
            self._dropped[DropCause(size).name.lower()] += 1
            return None
        return contents_of(self._buffer)
