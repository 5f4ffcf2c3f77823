"""Cookies, by which a sender shows that it receives at its address. Nothing is stored for one."""

import hashlib
import hmac

from jetfall.shared.net.address import Address, Entropy
from jetfall.shared.net.handshake.noise import KEY_BYTES
from jetfall.shared.net.limits import COOKIE_PERIOD_S
from jetfall.shared.net.packets import COOKIE_BYTES


class Cookies:
    def __init__(self, entropy: Entropy) -> None:
        self._key = entropy(KEY_BYTES)

    def make(self, ticket: bytes, address: Address, now: float) -> bytes:
        subject = ticket + f"{int(now // COOKIE_PERIOD_S)} {address[:2]}".encode()
        return hashlib.blake2s(subject, key=self._key, digest_size=COOKIE_BYTES).digest()

    def is_valid(self, cookie: bytes, ticket: bytes, address: Address, now: float) -> bool:
        return any(
            hmac.compare_digest(cookie, self.make(ticket, address, issued_at))
            for issued_at in (now, now - COOKIE_PERIOD_S)
        )
