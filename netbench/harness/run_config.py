"""Everything that decides one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from jetfall.client.core.match_client import NetcodeFeatures
from jetfall.netbench.links import PERFECT, Link
from jetfall.server.core.core import ServerCore
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.settings import DEFAULT_MAX_PLAYERS, Settings
from jetfall.server.core.stage import load_stage
from jetfall.shared.config import StartConfig
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.sim.tuning_vars import make_tuning

MAX_DURATION_S = 7 * 24 * 3600
MAX_JUNK_PER_S = 100_000
_cached_stage = lru_cache(maxsize=8)(load_stage)


@dataclass(frozen=True)
class RunConfig:
    clients: int = 16
    duration_s: float = 60.0
    seed: int = 0
    link: Link = PERFECT
    virtual: bool = True
    bots: int = 0  # fills the match to this many players
    maps: tuple[str, ...] = ("highland",)
    tuning: Mapping[str, float] = field(default_factory=dict)
    variant: str | None = None  # the name of that tuning
    rotation: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # all of each
    junk_per_s: int = 0
    via_relay: bool = False  # the clients' only route
    fps: int = 0  # at which the picture is sampled; 0 is once a tick
    features: NetcodeFeatures = field(default_factory=NetcodeFeatures)
    server: Mapping[str, Any] = field(default_factory=dict)  # further fields of `Settings`

    def __post_init__(self) -> None:
        if not 1 <= self.clients <= MAX_PLAYERS:
            raise BadInputError(f"a run has 1 to {MAX_PLAYERS} clients, not {self.clients}")
        if not TICK_S <= self.duration_s <= MAX_DURATION_S:
            raise BadInputError(f"a run lasts from one tick to {MAX_DURATION_S:,} seconds")
        if not 0 <= self.junk_per_s <= MAX_JUNK_PER_S:
            raise BadInputError(f"junk is limited to {MAX_JUNK_PER_S:,} datagrams a second")
        make_tuning(self.tuning)

    @property
    def ticks(self) -> int:
        return round(self.duration_s / TICK_S)

    def settings(self) -> Settings:
        usual = {
            "max_players": max(DEFAULT_MAX_PLAYERS, self.clients, self.bots),
            "fixed_duration": True,
        }
        stages = tuple(map(_cached_stage, self.maps))
        tuning = {} if self.rotation else self.tuning  # or each variant would inherit from it
        given = {"bots": self.bots, "seed": self.seed, "tuning": tuning}
        return Settings(stages, **{**usual, **given, **self.server})

    def rotate_variants(self, core: ServerCore) -> None:
        """Call it on a new server."""
        if self.rotation:
            Playtest(core, self.rotation, True, StartConfig(self.variant, dict(self.tuning)))

    def describe(self) -> dict[str, Any]:
        return {
            "clients": self.clients,
            "bots": self.bots,
            "duration_s": self.duration_s,
            "seed": self.seed,
            "network": "virtual" if self.virtual else "udp",
            "link": self.link.describe(),
            "maps": list(self.maps),
            "variant": self.variant,
            "tuning": dict(self.tuning),
            "fps": self.fps,
        }
