"""The byte layouts of docs/protocol-relay.md, and the tags that go in them."""

import hashlib
import ipaddress
from enum import Enum, IntEnum
from functools import lru_cache
from struct import Struct

from jetfall.shared.net.address import MAX_DATAGRAM_BYTES, Address
from jetfall.shared.net.limits import MAX_TRACKED_SOURCES

VERSION = 1

# The first byte of a datagram. Those of the connection protocol are lower.
FIRST_KIND = FORWARD = 0xB0
REGISTER = 0xB1
REGISTERED = 0xB2
BIND = 0xB3
BOUND = 0xB4
RETRY = 0xB5
REFUSED = 0xB6
INTRODUCE = 0xB7
PUNCH = 0xB8
PROBE = 0xB9
PROBE_REPLY = 0xBA

NONCE_BYTES = TOKEN_BYTES = TAG_BYTES = 8
NO_COOKIE = bytes(16)

# Requests begin alike, and a refusal stays as it is, in every version.
REQUEST_HEADER = Struct("<BB8s16s")  # kind, version, nonce, cookie
REFUSED_LAYOUT = Struct("<B8sB")  # kind, nonce, refusal

REGISTER_LAYOUT = Struct("<BB8s16s32sH16s")  # header, server's key, invite's port, proof
BIND_LAYOUT = Struct("<BB8s16s18s?12x")  # header, server id, wants an introduction, room to reply
RETRY_LAYOUT = Struct("<B8s16s32s")  # kind, nonce, cookie, relay's key
REGISTERED_LAYOUT = Struct("<B8s16s8s")  # kind, nonce, next cookie, token
BOUND_LAYOUT = Struct("<B8s16s18s")  # kind, nonce, next cookie, server's endpoint
FORWARD_HEADER = Struct("<B8s18s")  # kind, token, player's endpoint
INTRODUCE_LAYOUT = Struct("<B8s18s8s")  # kind, token, player's endpoint, player's nonce
PROBE_LAYOUT = Struct("<B8s8s")  # kind, nonce, tag; also of a punch and a probe's reply

NONCE = TOKEN = slice(1, 9)  # where either lies in all but a request
ENDPOINT = slice(TOKEN.stop, FORWARD_HEADER.size)
MAX_FORWARD_BYTES = FORWARD_HEADER.size + MAX_DATAGRAM_BYTES

_ENDPOINT_LAYOUT = Struct("<16sH")
_IPV4_PREFIX = "::ffff:"


class RelayRefusal(IntEnum):
    WRONG_VERSION = 0
    NOT_ALLOWED = 1
    NO_SERVER = 2
    FULL = 3


class RelayState(Enum):
    """What a link knows of its relay, unless it has been refused."""

    SILENT = "silent"
    READY = "ready"


def read_refusal(data: bytes) -> RelayRefusal:
    """One that this release does not know can only be of another version."""
    known = {each.value: each for each in RelayRefusal}
    return known.get(REFUSED_LAYOUT.unpack(data)[2], RelayRefusal.WRONG_VERSION)


def server_id(pin: bytes, port: int) -> bytes:
    """Servers that share a key differ by the port in their invites."""
    return pin + port.to_bytes(2, "little")


def registration_proof(shared_secret: bytes, cookie: bytes, port: int) -> bytes:
    subject = cookie + port.to_bytes(2, "little")
    return hashlib.blake2s(subject, key=shared_secret, digest_size=16, person=b"register").digest()


def probe_datagram(kind: int, nonce: bytes, server: bytes) -> bytes:
    """A punch, a probe or its reply. Only who knows the server's id can make one."""
    tag = hashlib.blake2s(bytes([kind]) + nonce, key=server, digest_size=TAG_BYTES).digest()
    return PROBE_LAYOUT.pack(kind, nonce, tag)


@lru_cache(MAX_TRACKED_SOURCES)
def pack_endpoint(address: Address) -> bytes:
    host, port = address[:2]
    mapped = host if ":" in host else _IPV4_PREFIX + host
    return _ENDPOINT_LAYOUT.pack(ipaddress.IPv6Address(mapped).packed, port)


@lru_cache(MAX_TRACKED_SOURCES)
def unpack_endpoint(packed: bytes, is_dual_stack: bool = False) -> tuple[str, int]:
    """An IPv4 host is written as a socket of that kind would report it."""
    packed_host, port = _ENDPOINT_LAYOUT.unpack(packed)
    host = ipaddress.IPv6Address(packed_host)
    if host.ipv4_mapped is None:
        return str(host), port
    return f"{_IPV4_PREFIX * is_dual_stack}{host.ipv4_mapped}", port
