"""What all the matches of a server have in common."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from jetfall.server.admin.bans import Bans
from jetfall.server.admin.endpoint import AdminEndpoint
from jetfall.server.admin.log import LogHandler
from jetfall.server.hosting.plan import MatchPlanner
from jetfall.server.hosting.ports import MatchPorts
from jetfall.server.hosting.stages import StageCache
from jetfall.server.reachability.options import RouteOptions
from jetfall.server.ticker import Ticker
from jetfall.server.updates import UpdateOffer
from jetfall.shared.recording.retention import Retention
from jetfall.shared.user_code.watchdog import Watchdog

if TYPE_CHECKING:
    from jetfall.server.reachability.lan_announcement import LanAnnouncer

_RETENTION_TIME_SHARE = 0.01


@dataclass(frozen=True)
class HostOptions:
    """What a host decides that is no part of the game."""

    ports: MatchPorts
    planner: MatchPlanner
    admin_endpoint: AdminEndpoint
    key: bytes = field(repr=False)
    password: str = field(repr=False)  # of the matches that have none of their own
    bans: Bans
    routes: RouteOptions
    recordings: Path | None
    records_always: bool  # or else only while a person is active
    retention: Retention
    logs_json: bool
    is_supervised: bool  # by a program that reads the invites
    warnings: Sequence[str]  # from before there was a log


@dataclass(frozen=True)
class Resources:
    options: HostOptions
    log: LogHandler
    ticker: Ticker
    stages: StageCache
    retention: Retention
    watchdog: Watchdog | None
    update: UpdateOffer | None
    lan: "LanAnnouncer | None"


class SharedRetention(Retention):
    """Every match's recorder calls it, and one look through the folder serves them all."""

    def __init__(self, limits: Retention) -> None:
        super().__init__(limits.days, limits.gigabytes)
        self._turn, self._next_at = threading.Lock(), -math.inf

    def apply(self, folder: Path, in_use: Path | None = None) -> None:
        with self._turn:
            if time.monotonic() >= self._next_at:
                began = time.thread_time()
                super().apply(folder, in_use)
                spent_s = time.thread_time() - began
                self._next_at = time.monotonic() + spent_s / _RETENTION_TIME_SHARE
