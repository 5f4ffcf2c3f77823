"""Disconnect reasons: how a client's connection ended, in words for the player."""

from dataclasses import dataclass
from enum import Enum


class DisconnectKind(Enum):
    UNREACHABLE = "unreachable"
    WRONG_PASSWORD = "wrong_password"
    WRONG_VERSION = "wrong_version"
    KEY_CHANGED = "key_changed"
    REFUSED = "refused"
    TIMED_OUT = "timed_out"
    CLOSED_BY_SERVER = "closed_by_server"
    INTERRUPTED = "interrupted"
    RESET = "reset"
    LEFT = "left"


# After these, the same login may well work again.
TRANSIENT = frozenset(
    {
        DisconnectKind.UNREACHABLE,
        DisconnectKind.TIMED_OUT,
        DisconnectKind.INTERRUPTED,
        DisconnectKind.RESET,
    }
)


@dataclass(frozen=True)
class Disconnect:
    kind: DisconnectKind
    reason: str


_MESSAGES = {
    DisconnectKind.WRONG_PASSWORD: (
        "Wrong or missing password for {where}. Ask the host for the current invite."
    ),
    DisconnectKind.WRONG_VERSION: (
        "The server at {where} runs Jetfall {theirs} and you have {ours}. "
        "Ask the host for the release that the server runs, install it, and join again."
    ),
    DisconnectKind.KEY_CHANGED: (
        "The server at {where} has a different key than expected, so no password was sent. "
        "Ask the host for the current invite."
    ),
    DisconnectKind.REFUSED: "The server at {where} refused the join: {reason}",
    DisconnectKind.TIMED_OUT: "Timed out: UDP packets from {where} stopped arriving.",
    DisconnectKind.CLOSED_BY_SERVER: "The server closed the connection: {reason}",
    DisconnectKind.INTERRUPTED: "The server closed the connection: {reason}",
    DisconnectKind.RESET: "The server at {where} restarted, or no longer knows this connection.",
    DisconnectKind.LEFT: "{reason}",
}


def describe(kind: DisconnectKind, where: str, **details: str) -> Disconnect:
    """`details` must be clean text."""
    return Disconnect(kind, _MESSAGES[kind].format(where=where, **details))
