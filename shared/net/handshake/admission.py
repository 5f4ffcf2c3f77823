"""Admission control for new connections: version check, cookie, rate limits and password."""

import hashlib
import hmac
import ipaddress
from collections import Counter
from collections.abc import Hashable
from functools import lru_cache

from jetfall.shared.net import limits, packets
from jetfall.shared.net.address import Address, Entropy
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.handshake.noise import KEY_BYTES, password_proof
from jetfall.shared.net.token_bucket import TokenBucket, TokenBucketTable

_IPV6_NETWORK_BYTES = 8


class Admission:
    def __init__(
        self, version: bytes, password: str, entropy: Entropy, dropped: Counter[str]
    ) -> None:
        self._version = version
        self._password = password
        self._dropped = dropped
        self._cookie_key = entropy(KEY_BYTES)
        self._handshakes = TokenBucket(limits.HANDSHAKES)
        self._host_handshakes = TokenBucketTable(limits.HANDSHAKES_PER_HOST)
        self._address_handshakes = TokenBucketTable(limits.HANDSHAKES_PER_ADDRESS)
        self._wrong_passwords = TokenBucketTable(limits.WRONG_PASSWORDS_PER_HOST)

    def answer_connect_request(self, data: bytes, address: Address, now: float) -> bytes | None:
        """A cookie or the version refusal. Nothing is remembered."""
        if len(data) < packets.CONNECT_REQUEST_LAYOUT.size or not data.startswith(packets.MAGIC, 1):
            self._dropped["malformed"] += 1
            return None
        _, _, ticket, version = packets.CONNECT_REQUEST_LAYOUT.unpack_from(data)
        if version != self._version:
            self._dropped["wrong_version"] += 1
            return packets.WRONG_VERSION_LAYOUT.pack(packets.WRONG_VERSION, ticket, self._version)
        return packets.COOKIE_LAYOUT.pack(
            packets.COOKIE, ticket, self._cookie(ticket, address, now)
        )

    def read_offer(self, data: bytes, address: Address, now: float) -> tuple[bytes, bytes] | None:
        """The ticket and Noise message of an offer whose cookie was sent to this address."""
        if len(data) != packets.OFFER_LAYOUT.size:
            self._dropped["malformed"] += 1
            return None
        _, ticket, cookie, offer = packets.OFFER_LAYOUT.unpack(data)
        for issued_at in (now, now - limits.COOKIE_PERIOD_S):
            if hmac.compare_digest(cookie, self._cookie(ticket, address, issued_at)):
                return ticket, offer
        self._dropped["bad_cookie"] += 1
        return None

    def allow_handshake(self, address: Address, now: float) -> bool:
        """Spends one Diffie-Hellman exchange from every budget, or from none."""
        budgets = (
            self._address_handshakes[address],
            self._host_handshakes[_network_of(address[0])],
            self._handshakes,
        )
        if not all(budget.has(now) for budget in budgets):
            self._dropped["handshake_rate"] += 1
            return False
        return all(budget.take(now) for budget in budgets)

    def check_password(self, connection: Connection, proof: bytes, now: float) -> bool | None:
        """Whether the proof is right, or None if this host must wait and ask again."""
        if not self._password:
            return True
        guesses = self._wrong_passwords[_network_of(connection.address[0])]
        if not guesses.has(now):
            self._dropped["password_rate"] += 1
            return None
        if hmac.compare_digest(proof, password_proof(self._password, connection.handshake_hash)):
            return True
        guesses.take(now)
        self._dropped["wrong_password"] += 1
        return False

    def _cookie(self, ticket: bytes, address: Address, now: float) -> bytes:
        subject = ticket + f"{int(now // limits.COOKIE_PERIOD_S)} {address[:2]}".encode()
        digest = hashlib.blake2s(subject, key=self._cookie_key, digest_size=packets.COOKIE_BYTES)
        return digest.digest()


@lru_cache(limits.MAX_TRACKED_SOURCES)
def _network_of(host: str) -> Hashable:
    """One subscriber has a whole IPv6 /64, so it counts as one host."""
    try:
        parsed = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(parsed.ipv4_mapped) if parsed.ipv4_mapped else parsed.packed[:_IPV6_NETWORK_BYTES]
