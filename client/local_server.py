"""A server of the player's own. The command line knows how to start one; the window only asks."""

from dataclasses import dataclass
from typing import Protocol

from jetfall.shared.net.invite import Invite


@dataclass(frozen=True)
class LocalMatch:
    players: int = 16
    map_name: str = "highland"
    difficulty: str = "normal"


class LocalServer(Protocol):
    @property
    def status(self) -> str:
        """What it is doing, until it is ready."""

    def wait_for_invite(self) -> Invite:
        """Blocks until it is ready. Raises an error of `shared.errors` if it cannot start."""

    def stop(self) -> None: ...
