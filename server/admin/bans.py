"""Who may not join. All servers with one home folder share the list, and see it change."""

import hashlib
import ipaddress
import logging
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from jetfall.server.admin.log import log_event
from jetfall.shared.errors import BadInputError
from jetfall.shared.files import blamed_on, check_version, save_bytes
from jetfall.shared.net.connection import Connection
from jetfall.shared.wire.messages import Hello, Line, Name

FORMAT_VERSION = 1
MAX_BANS = 1000
_IPV6_PREFIX_BITS = 64  # what one subscriber is given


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


def network_of(host: str) -> str:
    address = ipaddress.ip_address(host.partition("%")[0])
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((address, _IPV6_PREFIX_BITS), False))


class Bans:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._bans: list[Ban] = []
        self._stamp: tuple[int, int] | None = None
        self._refresh()

    def current(self) -> list[Ban]:
        """If the file has gone bad since the start, the last good list stands."""
        try:
            self._refresh()
        except BadInputError as error:
            log_event("warning", str(error), logging.WARNING)
        return self._bans

    def add(self, name: str, token: bytes, host: str | None, reason: str) -> Ban:
        self._refresh(always=True)
        if len(self._bans) >= MAX_BANS:
            raise BadInputError(f"there are {MAX_BANS} bans, which is the limit; lift some")
        ban = Ban(
            number=max((each.number for each in self._bans), default=0) + 1,
            name=name,
            token_digest=_digest(token),
            address=host and network_of(host),
            reason=reason,
            since=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self._save([*self._bans, ban])
        return ban

    def lift(self, number: int) -> Ban:
        self._refresh(always=True)
        for ban in self._bans:
            if ban.number == number:
                self._save([other for other in self._bans if other is not ban])
                return ban
        raise BadInputError(f"there is no ban number {number}")

    def refusal(self, connection: Connection, hello: Hello) -> str | None:
        digest, network = _digest(hello.token), network_of(connection.address[0])
        for ban in self.current():
            if ban.token_digest == digest or ban.address == network:
                return "you are banned from this server" + (ban.reason and f": {ban.reason}")
        return None

    def _refresh(self, always: bool = False) -> None:
        try:
            status = self._path.stat()
            stamp, before = (status.st_mtime_ns, status.st_size), self._stamp
            self._stamp = stamp
            if always or stamp != before:
                self._bans = self._parse(self._path.read_text("utf-8-sig", "replace"))
        except FileNotFoundError:
            self._bans, self._stamp = [], None
        except OSError as error:
            raise BadInputError(f"cannot read {self._path}: {error.strerror}") from None

    def _parse(self, text: str) -> list[Ban]:
        try:
            with blamed_on(self._path):
                check_version(_Header.model_validate_json(text).version, FORMAT_VERSION)
            return _Stored.model_validate_json(text).bans
        except ValidationError:
            raise BadInputError(
                f"{self._path} is damaged; restore it, or delete it to lift every ban"
            ) from None

    def _save(self, bans: list[Ban]) -> None:
        stored = _Stored(version=FORMAT_VERSION, bans=bans)
        save_bytes(self._path, stored.model_dump_json(indent=1).encode())
        self._bans = bans


def _digest(token: bytes) -> str:
    return hashlib.sha256(token).hexdigest()
