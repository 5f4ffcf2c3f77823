"""Who may not join. All servers with one home folder share the list, and see it change.

A change that cannot be saved holds in memory, and is saved once it can be.
"""

import hashlib
import logging
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from jetfall.server.admin.log import log_event
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import network_of
from jetfall.shared.net.connection import Connection
from jetfall.shared.util.files import (
    CannotWriteError,
    check_version,
    errors_naming,
    locked,
    save_bytes,
)
from jetfall.shared.wire.messages import Hello, Line, Name

FORMAT_VERSION = 1
MAX_BANS = 1000
_LOCK_WAIT_S = 0.25  # the tick waits too


class Ban(BaseModel):
    number: int
    name: Name
    token_digest: str  # the token itself would let a reader play as that person
    address: Line | None = None
    reason: Line = ""
    since: Line = ""


class _Header(BaseModel):
    version: int


class _Stored(_Header):
    bans: list[Ban]
    last_number: int = 0  # so that no number is given twice


class Bans:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._bans: list[Ban] = []
        self._last_number = 0
        self._data: bytes | None = None  # the file, as last parsed
        self._last_error = ""
        self._added: list[Ban] = []  # these two are yet to be saved
        self._lifted: list[Ban] = []
        self._refresh()

    def current(self) -> list[Ban]:
        """If the file has gone bad since the start, the last good list stands."""
        complaint = ""
        try:
            self._refresh()
        except BadInputError as error:
            if (complaint := str(error)) != self._last_error:
                log_event("warning", complaint, logging.WARNING)
        self._last_error = complaint
        return self._bans

    def add(self, name: str, token: bytes, host: str | None, reason: str) -> Ban:
        self._refresh()
        if len(self._bans) >= MAX_BANS:
            raise BadInputError(f"there are {MAX_BANS} bans, which is the limit; lift some")
        self._last_number += 1
        ban = Ban(
            number=self._last_number,
            name=name,
            token_digest=_digest(token),
            address=host and network_of(host),
            reason=reason,
            since=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self._added.append(ban)
        self._bans = [*self._bans, ban]
        self._save_or_warn()
        return ban

    def lift(self, number: int) -> Ban:
        self._refresh()
        for ban in self._bans:
            if ban.number == number:
                self._added = [other for other in self._added if other != ban]
                self._lifted.append(ban)
                self._bans = [other for other in self._bans if other != ban]
                self._save_or_warn()
                return ban
        raise BadInputError(f"there is no ban number {number}")

    def refusal(self, connection: Connection, hello: Hello) -> str | None:
        digests = {_digest(token) for token in (hello.token, *hello.former_tokens)}
        network = network_of(connection.address[0])
        for ban in self.current():
            if ban.token_digest in digests or ban.address == network:
                return "you are banned from this server" + (ban.reason and f": {ban.reason}")
        return None

    def retry_saving(self) -> None:
        if self._added or self._lifted:
            with suppress(BadInputError):
                self._save(wait_s=0)
                log_event("notice", f"The bans are now saved in {self._path}")

    def _refresh(self) -> None:
        """It goes by content, since FAT keeps a file's time only to 2 s."""
        try:
            data = self._path.read_bytes()
        except FileNotFoundError:
            data = None
        except OSError as error:
            raise BadInputError(f"cannot read {self._path}: {error.strerror}") from None
        if data != self._data:
            self._merge(_Stored(version=1, bans=[]) if data is None else self._parse(data))
            self._data = data

    def _merge(self, stored: _Stored) -> None:
        taken = {ban.number for ban in stored.bans}
        self._last_number = max(self._last_number, stored.last_number, *taken)
        for ban in self._added:
            if ban.number in taken:  # by another server, meanwhile
                ban.number = self._last_number = self._last_number + 1
        self._bans = [ban for ban in stored.bans if ban not in self._lifted] + self._added

    def _parse(self, data: bytes) -> _Stored:
        text = data.decode("utf-8-sig", "replace")
        try:
            with errors_naming(self._path):
                check_version(_Header.model_validate_json(text).version, FORMAT_VERSION)
            return _Stored.model_validate_json(text)
        except ValidationError:
            raise BadInputError(
                f"{self._path} is damaged; restore it, or delete it to lift every ban"
            ) from None

    def _save_or_warn(self) -> None:
        try:
            self._save(_LOCK_WAIT_S)
        except CannotWriteError as error:
            text = f"{error}; until it can be written, the change holds only while this server runs"
            log_event("warning", text, logging.WARNING)

    def _save(self, wait_s: float) -> None:
        with locked(self._path, wait_s):
            self._refresh()
            stored = _Stored(version=FORMAT_VERSION, bans=self._bans, last_number=self._last_number)
            data = stored.model_dump_json(indent=1).encode()
            save_bytes(self._path, data)
        self._data, self._added, self._lifted = data, [], []


def _digest(token: bytes) -> str:
    return hashlib.sha256(token).hexdigest()
