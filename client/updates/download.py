"""One connection to a server's update service, and what a kit accepts from it. It has no I/O."""

from collections.abc import Sequence
from typing import Any

from jetfall.shared.builds.signed import (
    ASK_FOR_ARCHIVE,
    UPDATE_SERVICE,
    Manifest,
    SignedBuild,
    UpdateError,
    proof_of_kit,
    verify_archive,
    verify_manifest,
)
from jetfall.shared.net.address import Address, Entropy
from jetfall.shared.net.dialer import Dialer, DisconnectKind

_NEW_KIT = "Ask the host for a new kit."


class Download:
    """Drive its `dialer` until `is_done`. Either may raise `UpdateError`."""

    def __init__(
        self,
        addresses: Sequence[Address],
        login: tuple[str, bytes | None],
        maker_key: bytes,
        current: Manifest,
        wants_archive: bool,
        entropy: Entropy,
        now: float,
    ) -> None:
        """`login` is the password and the pin of the server's key."""
        self.manifest: Manifest | None = None
        self.build: SignedBuild | None = None
        self._maker_key, self._current, self._wants_archive = maker_key, current, wants_archive
        self._offer = (b"", b"")
        self.dialer = Dialer(addresses, *login, UPDATE_SERVICE, self._hello, self, entropy, now)

    def is_done(self) -> bool:
        if self.build if self._wants_archive else self.manifest:
            return True
        if (ending := self.dialer.disconnect) is None:
            return False
        if ending.kind is DisconnectKind.WRONG_VERSION:
            raise UpdateError(f"The server runs another build, and offers no update. {_NEW_KIT}")
        if ending.kind is DisconnectKind.REFUSED:
            raise UpdateError(f"{ending.reason.replace('the join', 'an update')}. {_NEW_KIT}")
        raise UpdateError(
            f"The update was cut off. {ending.reason}" if self.manifest else ending.reason
        )

    @property
    def share_received(self) -> float:
        if not (self.manifest and self.dialer.connection):
            return 0.0
        received = self.dialer.connection.incoming_progress[0]
        return 1.0 if self.build else min(1.0, received / self.manifest.archive_bytes)

    def on_message(self, value: Any, now: float) -> None:
        match value:
            case [bytes(packed), bytes(signature)] if not self.manifest:
                self._take_offer(packed, signature)
            case bytes(archive) if self.manifest and self._wants_archive:
                verify_archive(self.manifest, archive)
                self.build = SignedBuild(*self._offer, archive)
            case _:
                raise UpdateError("The server sent something that is not an update.")

    def on_game(self, payload: bytes, now: float) -> None:
        """The service sends none."""

    def _hello(self, server_key: bytes) -> dict[str, Any]:
        return {"kit": proof_of_kit(self._maker_key, server_key)}

    def _take_offer(self, packed: bytes, signature: bytes) -> None:
        offered, current = verify_manifest(self._maker_key, packed, signature), self._current
        if offered.client_digest == current.client_digest:
            raise UpdateError("You already have the server's build.")
        if offered.changed_at_ns <= current.changed_at_ns:
            raise UpdateError(
                "The server runs an older build than yours, and a kit never goes back. "
                "Ask the host to run their newest build, or for a kit of this one."
            )
        if offered.libraries != current.libraries:
            raise NewKitNeededError(f"The server's build needs other libraries. {_NEW_KIT}")
        self.manifest, self._offer = offered, (packed, signature)
        if self._wants_archive and self.dialer.connection:
            self.dialer.connection.send_message(ASK_FOR_ARCHIVE)


class NewKitNeededError(UpdateError):
    """The server's build is newer, but cannot run on this kit."""
