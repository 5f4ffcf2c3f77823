"""Turns the host's options and a config file into all that a match starts from."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from jetfall.server.admin.plugins import PluginSetup
from jetfall.server.core.settings import Settings
from jetfall.shared.config import (
    MAX_SERVER_NAME_CHARS,
    Config,
    StartConfig,
    load_config,
    pair_rotation,
)
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.util.text import clean_text

MAX_PASSWORD_CHARS = 256  # so that any fits in an invite
SEED_STRIDE = 1_000_000  # between two ports, since each later match on a port adds 1


class MatchOptions(BaseModel):
    """As `serve` and `admin add` take them. None leaves the choice to the config or the default."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    config: str | None = None
    name: str | None = None
    bots: int | None = None
    max_players: Annotated[int, Field(ge=1)] | None = None
    maps: list[str] | None = None
    modes: list[str] | None = None
    difficulty: str | None = None
    variant: str | None = None
    seed: int | None = None
    password: str | None = Field(None, repr=False)  # an empty one lets anybody in


class ServeOptions(MatchOptions):
    """With those that only the command line may give. A brain can be a file of code."""

    brains: list[str] | None = None
    allow_spectators: bool | None = None
    allow_overlay: bool | None = None


@dataclass(frozen=True)
class MatchPlan:
    settings: Settings  # with no stage and no password yet
    password: str | None  # None is the server's stored one
    maps: list[str]  # the rotation, as `--map` names it
    variants: Mapping[str, Mapping[str, float]]
    rotate_variants: bool
    start: StartConfig
    plugins: PluginSetup
    ticks: int | None


@dataclass(frozen=True)
class MatchPlanner:
    """What the command line says of every match. Its methods raise `BadInputError`."""

    options: ServeOptions
    configs: Sequence[str]  # which the first matches take in turn
    plugins: Sequence[str]
    duration_s: float | None

    def first_matches(self, count: int) -> list[MatchPlan]:
        if len(self.configs) > count:
            raise BadInputError(f"there are {len(self.configs)} configs, for --matches {count}")
        configs = cycle([_read(path) for path in self.configs] or [Config()])
        plans = [self._plan(self._inherited(index), next(configs)) for index in range(count)]
        uses = Counter(plan.settings.name for plan in plans)
        return [
            _numbered(plan, index) if uses[plan.settings.name] > 1 else plan
            for index, plan in enumerate(plans)
        ]

    def another_match(self, own: MatchOptions, index: int) -> MatchPlan:
        """Its own options come first, then its own config, and then the command line."""
        path = own.config or next(iter(self.configs), None)
        config = _read(path) if path else Config()
        given = own.model_dump(exclude_none=True)
        in_config = config.server.model_fields_set | {"variant"} if own.config else set()
        overridden = dict.fromkeys("modes" if key == "mode" else key for key in in_config)
        plan = self._plan(self._inherited(index, overridden | given), config)
        return plan if "name" in given.keys() | in_config else _numbered(plan, index)

    def _inherited(self, index: int, changes: Mapping[str, Any] = {}) -> ServeOptions:
        first = self.options.seed
        seed = int.from_bytes(os.urandom(4)) if first is None else first + index * SEED_STRIDE
        return self.options.model_copy(update={"seed": seed, **changes})

    def _plan(self, options: ServeOptions, config: Config) -> MatchPlan:
        if len(options.password or "") > MAX_PASSWORD_CHARS:
            raise BadInputError(f"a password has at most {MAX_PASSWORD_CHARS} characters")
        read = config.server
        maps, modes = pair_rotation(
            options.maps or read.maps or ["highland"], config.modes(options.modes, options.variant)
        )
        settings = Settings(
            stages=(),
            name=_checked_name(options.name) or read.name or Settings.name,
            bots=(read.bots or 0) if options.bots is None else options.bots,
            max_players=options.max_players or read.max_players,
            difficulty=options.difficulty or read.difficulty or Settings.difficulty,
            brains=tuple(options.brains or read.brains),
            seed=options.seed or 0,
            modes=modes,
            variant_modes=config.variant_modes,
            tuning=config.tuning,
            fixed_duration=self.duration_s is not None,
            allow_spectators=options.allow_spectators or read.allow_spectators,
            allow_overlay=options.allow_overlay or read.allow_overlay,
        )
        start = config.start_on(options.variant)
        plugins = PluginSetup.load(self.plugins, read)  # afresh, so that matches share no state
        return MatchPlan(
            settings=replace(settings, forced_mode=plugins.mode),
            password=options.password,
            maps=maps,
            variants=config.variants,
            rotate_variants=read.rotate_variants,
            start=start,
            plugins=plugins,
            ticks=None if self.duration_s is None else round(self.duration_s / TICK_S),
        )


def _read(path: str) -> Config:
    try:
        is_path = b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:  # JSON can carry half of a surrogate pair
        is_path = False
    if not is_path:
        raise BadInputError(f"there is no config {path!r:.80}")
    return load_config(Path(path))


def _checked_name(given: str | None) -> str | None:
    if given is None:
        return None
    name = clean_text(given, MAX_SERVER_NAME_CHARS + 1)
    if not 0 < len(name) <= MAX_SERVER_NAME_CHARS:
        raise BadInputError(f"--name must have 1 to {MAX_SERVER_NAME_CHARS} characters")
    return name


def _numbered(plan: MatchPlan, index: int) -> MatchPlan:
    number = f" {index + 1}"
    name = plan.settings.name[: MAX_SERVER_NAME_CHARS - len(number)] + number
    return replace(plan, settings=replace(plan.settings, name=name))
