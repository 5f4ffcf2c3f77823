"""The secrets and remembered servers that live in the home folder."""

import hmac
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import make_password
from jetfall.shared.util.files import (
    CannotWriteError,
    check_version,
    errors_naming,
    locked,
    save_bytes,
)
from jetfall.shared.util.folders import home_folder

FORMAT_VERSION = 1
SECRET_BYTES = 32
PLAYER_TOKEN_BYTES = 16
MAX_FORMER_TOKENS = 16
MAX_KNOWN_SERVERS = 1000
_KNOWN_SERVERS = "known-servers.json"
_SERVER_KEY = "server-key.json"

Entries = dict[str, bytes]
Warn = Callable[[str], None]
_log = logging.getLogger(__name__)
_unsaved: dict[Path, Entries] = {}  # secrets that last only as long as this process


@dataclass(frozen=True)
class ServerKey:
    private: bytes = field(repr=False)  # invites pin its public half
    password: str = field(repr=False)


@dataclass(frozen=True)
class PlayerKey:
    _secret: bytes = field(repr=False)

    def token_for(self, server_key: bytes) -> bytes:
        """Names this player to the servers that proved this public key, and to no others."""
        return self._token(b"\0key " + server_key)  # no host's name starts so

    def former_tokens(self, host: str, port: int, pin: bytes | None) -> tuple[bytes, ...]:
        """Tokens used to come from the address, and stored bans name those. They grant nothing.

        These are for the address dialled, and for the latest others where the same key answered.
        """
        known = reversed(_read(home_folder() / _KNOWN_SERVERS).items())
        names = [_server_name(host, port), *(name for name, its in known if its == pin)]
        latest = list(dict.fromkeys(names))[:MAX_FORMER_TOKENS]
        return tuple(self._token(name.encode()) for name in latest)

    def _token(self, subject: bytes) -> bytes:
        return hmac.digest(self._secret, subject, "sha256")[:PLAYER_TOKEN_BYTES]


def load_server_key(warn: Warn = _log.warning, home: Path | None = None) -> ServerKey:
    """Made on first use. The password is derived, so keeping it needs no writing."""
    path = (home or home_folder()) / _SERVER_KEY
    entries = _load_secrets(path, "the invite will not outlast this server", warn)
    subject = b"password " + entries.get("password_salt", b"")
    digest = hmac.digest(entries["secret"], subject, "sha256")
    return ServerKey(entries["secret"], make_password(lambda count: digest[:count]))


def renew_password() -> None:
    """From now on the key has another password."""
    path = home_folder() / _SERVER_KEY
    with locked(path):
        entries = _read_secrets(path) or {"secret": os.urandom(SECRET_BYTES)}
        _write(path, entries | {"password_salt": os.urandom(SECRET_BYTES)})


def load_player_key() -> PlayerKey:
    """Made on first use."""
    loss = "next time, servers will take you for a new player"
    return PlayerKey(_load_secrets(home_folder() / "player-key.json", loss, _log.warning)["secret"])


def known_pin(host: str, port: int) -> bytes | None:
    """The pin that this address had last time, if it has been joined before."""
    return _read(home_folder() / _KNOWN_SERVERS).get(_server_name(host, port))


def remember_pin(host: str, port: int, pin: bytes) -> None:
    """Stores the pin. Past `MAX_KNOWN_SERVERS`, the one stored longest ago is forgotten."""
    path = home_folder() / _KNOWN_SERVERS
    name = _server_name(host, port)
    try:
        with locked(path):
            others = [entry for entry in _read(path).items() if entry[0] != name]
            _write(path, dict([*others, (name, pin)][-MAX_KNOWN_SERVERS:]))
    except CannotWriteError as error:
        _log.warning("%s; this server's key will not be remembered", error)


def _server_name(host: str, port: int) -> str:
    return f"{host.lower().rstrip('.')} {port}"


def _load_secrets(path: Path, loss: str, warn: Warn) -> Entries:
    """`loss` says what follows if a new secret cannot be saved."""
    if entries := _read_secrets(path) or _unsaved.get(path):
        return entries
    entries = {"secret": os.urandom(SECRET_BYTES)}
    try:
        with locked(path):  # so that programs that start together agree on one secret
            if theirs := _read_secrets(path):
                return theirs
            _write(path, entries)
    except CannotWriteError as error:
        warn(f"{error}; {loss}")
        _unsaved[path] = entries
    return entries


def _read_secrets(path: Path) -> Entries:
    entries = _read(path)
    if entries and len(entries.get("secret", b"")) != SECRET_BYTES:
        raise _damaged(path)
    return entries


def _read(path: Path) -> Entries:
    try:
        stored = json.loads(path.read_bytes())
        with errors_naming(path):
            check_version(stored["version"], FORMAT_VERSION)
        return {name: bytes.fromhex(value) for name, value in stored["entries"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(path) from error


def _write(path: Path, entries: Entries) -> None:
    stored = {"version": FORMAT_VERSION, "entries": {k: v.hex() for k, v in entries.items()}}
    save_bytes(path, json.dumps(stored, indent=1).encode(), is_private=True)


def _damaged(path: Path) -> BadInputError:
    return BadInputError(f"{path} is damaged; restore it, or delete it to start afresh")
