"""Noise_NX_25519_ChaChaPoly_SHA256:  `-> e`, then `<- e, ee, s, es`. It knows no datagrams."""

import hashlib
import hmac
import unicodedata
from struct import Struct
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

# Exactly one hash long, so it is its own first hash.
PROTOCOL_NAME = b"Noise_NX_25519_ChaChaPoly_SHA256"
KEY_BYTES = 32
TAG_BYTES = 16
NONCE = Struct("<4xQ")


class HandshakeError(Exception):
    """A handshake message is forged, damaged or names a weak key."""


class SessionKeys(NamedTuple):
    up: bytes
    down: bytes
    handshake_hash: bytes


class KeyPair:
    def __init__(self, private_key: bytes) -> None:
        self._private = X25519PrivateKey.from_private_bytes(private_key)
        self.public = self._private.public_key().public_bytes_raw()

    def agree(self, public_key: bytes) -> bytes:
        try:
            return self._private.exchange(X25519PublicKey.from_public_bytes(public_key))
        except ValueError as error:
            raise HandshakeError from error


class _Transcript:
    """Noise's symmetric state after message 1. In NX each key then seals exactly one field."""

    def __init__(self, prologue: bytes, offer: bytes) -> None:
        self._hash = self._chain = PROTOCOL_NAME
        for part in (prologue, offer, b""):  # the last is message 1's empty payload
            self.mix_hash(part)

    def mix_hash(self, part: bytes) -> None:
        self._hash = hashlib.sha256(self._hash + part).digest()

    def seal(self, shared_secret: bytes, plain: bytes) -> bytes:
        sealed = self._mix_key(shared_secret).encrypt(NONCE.pack(0), plain, self._hash)
        self.mix_hash(sealed)
        return sealed

    def open(self, shared_secret: bytes, sealed: bytes) -> bytes:
        try:
            plain = self._mix_key(shared_secret).decrypt(NONCE.pack(0), sealed, self._hash)
        except InvalidTag as error:
            raise HandshakeError from error
        self.mix_hash(sealed)
        return plain

    def split(self) -> SessionKeys:
        return SessionKeys(*self._derive(b""), self._hash)

    def _mix_key(self, shared_secret: bytes) -> ChaCha20Poly1305:
        self._chain, key = self._derive(shared_secret)
        return ChaCha20Poly1305(key)

    def _derive(self, material: bytes) -> tuple[bytes, bytes]:
        both = HKDF(SHA256(), 2 * KEY_BYTES, salt=self._chain, info=b"").derive(material)
        return both[:KEY_BYTES], both[KEY_BYTES:]


def write_answer(
    prologue: bytes, offer: bytes, ephemeral: KeyPair, static: KeyPair, payload: bytes
) -> tuple[bytes, SessionKeys]:
    """The server's half. `offer` is message 1: the client's ephemeral public key."""
    transcript = _Transcript(prologue, offer)
    transcript.mix_hash(ephemeral.public)
    sealed_key = transcript.seal(ephemeral.agree(offer), static.public)
    sealed_payload = transcript.seal(static.agree(offer), payload)
    return ephemeral.public + sealed_key + sealed_payload, transcript.split()


def read_answer(
    prologue: bytes, ephemeral: KeyPair, answer: bytes
) -> tuple[bytes, bytes, SessionKeys]:
    """The client's half: the server's public key, its payload and the keys."""
    payload_start = 2 * KEY_BYTES + TAG_BYTES
    their_ephemeral = answer[:KEY_BYTES]
    transcript = _Transcript(prologue, ephemeral.public)
    transcript.mix_hash(their_ephemeral)
    server_key = transcript.open(ephemeral.agree(their_ephemeral), answer[KEY_BYTES:payload_start])
    payload = transcript.open(ephemeral.agree(server_key), answer[payload_start:])
    return server_key, payload, transcript.split()


def password_proof(password: str, handshake_hash: bytes) -> bytes:
    """Shows the password to this connection only, and has one length whatever the password."""
    encoded = unicodedata.normalize("NFC", password).encode(errors="surrogatepass")
    return hmac.digest(handshake_hash, encoded, "sha256")
