"""Offers the build that this server runs to kits, on connections of their own."""

import hmac
from collections.abc import Callable
from typing import Any

from jetfall.shared.builds.installed import running_kit
from jetfall.shared.builds.signed import (
    ASK_FOR_ARCHIVE,
    UPDATE_SERVICE,
    SignedBuild,
    proof_of_kit,
    sign_build,
)
from jetfall.shared.builds.signing_key import load_signing_key, signing_key_path
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.listener import Listener
from jetfall.shared.net.packets import pack_value
from jetfall.shared.net.token_bucket import TokenBucket

MAX_CONNECTIONS = 256  # past this, the oldest gives way
DOWNLOADS = Rate(256, 0.2)


class UpdateOffer:
    """Packed once, for all the matches of a server."""

    def __init__(self, build: SignedBuild, maker_key: bytes) -> None:
        self.manifest = pack_value([build.packed_manifest, build.signature])
        self.archive = pack_value(build.archive)
        self.maker_key = maker_key
        self.downloads = TokenBucket(DOWNLOADS)

    def offer_on(self, listener: Listener) -> None:
        listener.add_service(UPDATE_SERVICE, UpdateService(self, listener.public_key))


def find_update(warn: Callable[[str], None]) -> UpdateOffer | None:
    """A host who has made a kit signs the running build. A kit passes on the one that it has."""
    try:
        if kit := running_kit():
            build, maker_key = SignedBuild.read(kit.running_build), kit.maker_key
        elif signing_key_path().exists():
            from jetfall.shared.builds.libraries import player_libraries

            key = load_signing_key()
            build = sign_build(key, player_libraries())
            maker_key = key.public_key().public_bytes_raw()
        else:
            return None
    except (BadInputError, OSError) as error:
        warn(f"Kits will be offered no update: {error}")
        return None
    return UpdateOffer(build, maker_key)


class UpdateService:
    """Sends the manifest at once, and the archive if it is asked for."""

    def __init__(self, offer: UpdateOffer, server_key: bytes) -> None:
        self._offer = offer
        self._proof = proof_of_kit(offer.maker_key, server_key)
        self._has_archive: dict[Connection, bool] = {}

    def admit(self, connection: Connection, hello: dict[str, Any], now: float) -> str | None:
        proof = hello.get("kit")
        if not isinstance(proof, bytes) or not hmac.compare_digest(proof, self._proof):
            return "its build is not signed by whoever made your kit"
        if len(self._has_archive) >= MAX_CONNECTIONS:
            oldest = next(iter(self._has_archive))
            del self._has_archive[oldest]
            oldest.close("too many updates at once")
        self._has_archive[connection] = False
        connection.send_packed(self._offer.manifest)
        return None

    def on_message(self, connection: Connection, value: Any, now: float) -> None:
        if value != ASK_FOR_ARCHIVE or self._has_archive[connection]:
            connection.close("unexpected message")
        elif not self._offer.downloads.take(now):
            connection.close("too many updates at once")
        else:
            self._has_archive[connection] = True
            connection.send_packed(self._offer.archive)

    def on_game(self, connection: Connection, payload: bytes, now: float) -> None:
        connection.close("unexpected message")

    def on_close(self, connection: Connection, reason: str) -> None:
        self._has_archive.pop(connection, None)
