"""The secrets and remembered servers that live in the home folder."""

import contextlib
import hmac
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from jetfall.shared.errors import BadInputError
from jetfall.shared.files import blamed_on, check_version
from jetfall.shared.folders import home_folder

FORMAT_VERSION = 1
SECRET_BYTES = 32
PLAYER_TOKEN_BYTES = 16
MAX_KNOWN_SERVERS = 1000
_KNOWN_SERVERS = "known-servers.json"


def load_server_key() -> bytes:
    """The private key that invites pin. Made on first use."""
    return _load_secret("server-key.json")


def load_player_token(host: str, port: int) -> bytes:
    """Names this player to one server, and tells it nothing that another server would accept."""
    secret = _load_secret("player-key.json")
    return hmac.digest(secret, _server_name(host, port).encode(), "sha256")[:PLAYER_TOKEN_BYTES]


def known_pin(host: str, port: int) -> bytes | None:
    """The pin that this address had last time, if it has been joined before."""
    return _read(home_folder() / _KNOWN_SERVERS).get(_server_name(host, port))


def remember_pin(host: str, port: int, pin: bytes) -> None:
    """Stores the pin. Past `MAX_KNOWN_SERVERS`, the one stored longest ago is forgotten."""
    path = home_folder() / _KNOWN_SERVERS
    name = _server_name(host, port)
    others = [entry for entry in _read(path).items() if entry[0] != name]
    _write(path, dict([*others, (name, pin)][-MAX_KNOWN_SERVERS:]), os.replace)


def _server_name(host: str, port: int) -> str:
    return f"{host.lower().rstrip('.')} {port}"


def _load_secret(name: str) -> bytes:
    path = home_folder() / name
    if not _read(path):
        # Linking never overwrites, so programs that start together agree on one secret.
        _write(path, {"secret": os.urandom(SECRET_BYTES)}, os.link)
    secret = _read(path).get("secret", b"")
    if len(secret) != SECRET_BYTES:
        raise _damaged(path)
    return secret


def _read(path: Path) -> dict[str, bytes]:
    try:
        stored = json.loads(path.read_bytes())
        with blamed_on(path):
            check_version(stored["version"], FORMAT_VERSION)
        return {name: bytes.fromhex(value) for name, value in stored["entries"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(path) from error


def _write(path: Path, entries: dict[str, bytes], publish: Callable[[str, Path], None]) -> None:
    """Writes a draft that only its owner can read, then gives it its name in one step."""
    stored = {"version": FORMAT_VERSION, "entries": {k: v.hex() for k, v in entries.items()}}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent)
        try:
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                json.dump(stored, file, indent=1)
            with contextlib.suppress(FileExistsError):
                publish(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot write {path}: {error.strerror}") from error


def _damaged(path: Path) -> BadInputError:
    return BadInputError(f"{path} is damaged; restore it, or delete it to start afresh")
