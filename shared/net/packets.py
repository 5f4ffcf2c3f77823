"""The byte layouts of docs/protocol-connection.md, and the check on msgpack from a peer."""

from enum import IntEnum
from struct import Struct
from typing import Any

import msgpack

from jetfall.shared.net.limits import MAX_VERSION_BYTES
from jetfall.shared.util.msgpack_reader import unpack_msgpack

# The first byte of a datagram. Plain integers, because every datagram is compared with them.
CONNECT_REQUEST = 0xA1
WRONG_VERSION = 0xA2
STATUS_REQUEST = 0xA3
STATUS_REPLY = 0xA4
COOKIE = 0xA5
OFFER = 0xA6
ANSWER = 0xA7
GAME = 0xA8
CONTROL = 0xA9
RESET = 0xAA

MAGIC = b"JETFALL"
TICKET_BYTES = 8
COOKIE_BYTES = 16
ID_BYTES = 4
PROOF_BYTES = 32
CHALLENGE_BYTES = 4

# These four never change, so that any two releases can tell each other their versions.
CONNECT_REQUEST_LAYOUT = Struct(f"<B7s8s{MAX_VERSION_BYTES + 1}p")  # kind, magic, ticket, version
WRONG_VERSION_LAYOUT = Struct(f"<B8s{MAX_VERSION_BYTES + 1}p")  # kind, ticket, version
STATUS_REQUEST_LAYOUT = Struct("<B7s8s1008x")  # kind, magic, ticket, room for the reply
REPLY_HEADER = Struct("<B8s")  # kind, ticket

COOKIE_LAYOUT = Struct("<B8s16s")  # kind, ticket, cookie
OFFER_LAYOUT = Struct("<B8s16s32s56x")  # kind, ticket, cookie, Noise message 1, room for the reply
ANSWER_LAYOUT = Struct("<B8s104s")  # kind, ticket, Noise message 2
ANSWER_PAYLOAD = Struct("<4sI")  # connection id, first sequence number
SEGMENT_HEADER = Struct("<BHH")  # frame, segment number, time stamp
ACK_HEADER = Struct("<BHH")  # frame, first missing segment, echoed time stamp


class FrameType(IntEnum):
    """The first byte inside a control datagram."""

    PING = 0
    SEGMENT = 1
    ACK = 2
    CLOSE = 3
    LOGIN = 4
    CHALLENGE = 5
    RESPONSE = 6


class CloseCode(IntEnum):
    CLOSED = 0
    REFUSED = 1
    WRONG_PASSWORD = 2
    INTERRUPTED = 3  # the client is welcome to dial again


PING_FRAME = bytes([FrameType.PING])


class ProtocolError(Exception):
    """An authenticated peer broke a rule or a limit. The text is the reason for closing."""


def encode_version(version: str) -> bytes:
    encoded = version.encode()
    if len(encoded) > MAX_VERSION_BYTES:
        raise ValueError(f"a version has at most {MAX_VERSION_BYTES} bytes")
    return encoded


def pack_value(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value, unicode_errors="replace")
    return packed


def unpack_value(packed: bytes | bytearray) -> Any:
    try:
        return unpack_msgpack(packed, strict_map_key=False, max_ext_len=0)
    except ValueError as error:
        raise ProtocolError("a message could not be read") from error


def wrapped_difference(low_bits: int, reference: int) -> int:
    """How far the nearest number with these low 16 bits lies after `reference`."""
    return ((low_bits - reference + 0x8000) & 0xFFFF) - 0x8000
