"""Admission control for new connections: version check, cookie, rate limits and password."""

import hmac
from collections import Counter
from typing import NamedTuple

from jetfall.shared.net import limits, packets
from jetfall.shared.net.address import Address, Entropy, network_of
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.handshake.cookies import Cookies
from jetfall.shared.net.handshake.noise import password_proof
from jetfall.shared.net.token_bucket import TokenBucket, TokenBucketTable


class Offer(NamedTuple):
    ticket: bytes
    version: bytes
    message: bytes  # Noise's first


class Admission:
    def __init__(
        self, version: bytes, password: str, entropy: Entropy, dropped: Counter[str]
    ) -> None:
        self._version = version
        self.versions = [version]  # the game's, and then those of other services
        self._password = password
        self._dropped = dropped
        self._cookies = Cookies(entropy)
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
        if version not in self.versions:
            self._dropped["wrong_version"] += 1
            return packets.WRONG_VERSION_LAYOUT.pack(packets.WRONG_VERSION, ticket, self._version)
        return packets.COOKIE_LAYOUT.pack(
            packets.COOKIE, ticket, self._cookies.make(ticket + version, address, now)
        )

    def read_offer(self, data: bytes, address: Address, now: float) -> Offer | None:
        """An offer whose cookie was sent to this address. The cookie tells for which version."""
        if len(data) != packets.OFFER_LAYOUT.size:
            self._dropped["malformed"] += 1
            return None
        _, ticket, cookie, offer = packets.OFFER_LAYOUT.unpack(data)
        for version in self.versions:
            if self._cookies.is_valid(cookie, ticket + version, address, now):
                return Offer(ticket, version, offer)
        self._dropped["bad_cookie"] += 1
        return None

    def allow_handshake(self, address: Address, now: float) -> bool:
        """Spends one Diffie-Hellman exchange from every budget, or from none."""
        budgets = (
            self._address_handshakes[address],
            self._host_handshakes[network_of(address[0])],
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
        guesses = self._wrong_passwords[network_of(connection.address[0])]
        if not guesses.has(now):
            self._dropped["password_rate"] += 1
            return None
        if hmac.compare_digest(proof, password_proof(self._password, connection.handshake_hash)):
            return True
        guesses.take(now)
        self._dropped["wrong_password"] += 1
        return False
