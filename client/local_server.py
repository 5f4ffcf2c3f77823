"""A server of the player's own. The command line knows how to start one; the window only asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from jetfall.client.settings import HostSettings
from jetfall.shared.net.invite import Invite


@dataclass(frozen=True)
class LocalMatch:
    players: int = 16
    map_name: str = "highland"
    difficulty: str = "normal"
    mode: str = ""  # empty leaves it to the config
    hosting: HostSettings | None = None  # without it, only this machine can reach the server


class LocalServer(Protocol):
    match: LocalMatch
    invite: str  # for friends, once it is ready
    admin_url: str

    @property
    def warnings(self) -> Sequence[str]:
        """The latest, such as a route that could not be opened."""

    @property
    def status(self) -> str:
        """What it is doing, until it is ready."""

    def wait_for_invite(self) -> Invite:
        """For this machine. Raises an error of `shared.errors` if the server cannot start."""

    def stop(self) -> None: ...
