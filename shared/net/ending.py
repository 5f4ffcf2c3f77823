"""How a client's connection ended, in words for the player."""

from dataclasses import dataclass
from enum import Enum


class EndingKind(Enum):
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
    {EndingKind.UNREACHABLE, EndingKind.TIMED_OUT, EndingKind.INTERRUPTED, EndingKind.RESET}
)


@dataclass(frozen=True)
class Ending:
    kind: EndingKind
    reason: str


_WORDING = {
    EndingKind.UNREACHABLE: (
        "No answer from {where}. Check the address, that the server is running, "
        "and that its UDP port is open and forwarded."
    ),
    EndingKind.WRONG_PASSWORD: (
        "Wrong or missing password for {where}. Ask the host for the current invite."
    ),
    EndingKind.WRONG_VERSION: (
        "The server at {where} runs Jetfall {theirs} and you have {ours}. "
        "Ask the host for the release that the server runs, install it, and join again."
    ),
    EndingKind.KEY_CHANGED: (
        "The server at {where} has a different key than expected, so no password was sent. "
        "Ask the host for the current invite."
    ),
    EndingKind.REFUSED: "The server at {where} refused the join: {reason}",
    EndingKind.TIMED_OUT: "Timed out: UDP packets from {where} stopped arriving.",
    EndingKind.CLOSED_BY_SERVER: "The server closed the connection: {reason}",
    EndingKind.INTERRUPTED: "The server closed the connection: {reason}",
    EndingKind.RESET: "The server at {where} restarted, or no longer knows this connection.",
    EndingKind.LEFT: "{reason}",
}


def describe(kind: EndingKind, where: str, **details: str) -> Ending:
    """`details` must be clean text."""
    return Ending(kind, _WORDING[kind].format(where=where, **details))
