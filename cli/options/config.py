"""`--config` and `--variant`, for every command but `serve` that runs a match.

@with_config_options
def duel(setup: MatchSetup, ...) -> None:
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from jetfall.cli.options.groups import option_group

if TYPE_CHECKING:
    from jetfall.shared.config import ServerSettings
    from jetfall.shared.sim.enums import Mode

DEFAULT_MAP = "highland"


@dataclass(frozen=True)
class ConfigOptions:
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Tuning, variants and settings, as for a server.")
    ] = None
    variant: Annotated[
        str | None, Option(metavar="NAME", help="Of the config. Default: the one it starts on.")
    ] = None


class MatchSetup:
    """What a config says, with a method for each value that a flag can override."""

    def __init__(self, options: ConfigOptions) -> None:
        from jetfall.shared.config import Config, load_config

        self.path = options.config
        self.config = load_config(self.path) if self.path else Config()
        self.variant, self.tuning = self.config.start_on(options.variant)

    @property
    def server(self) -> "ServerSettings":
        return self.config.server

    @property
    def rotation(self) -> dict[str, dict[str, float]]:
        """The values of each variant, if they take turns."""
        names = self.config.variants if self.server.rotate_variants else ()
        return {name: self.config.start_on(name).tuning for name in names}

    def map(self, flag: str | None) -> str:
        return flag or next(iter(self.server.maps), DEFAULT_MAP)

    def mode(self, flag: str | None = None) -> "Mode":
        """Of the first match."""
        from jetfall.shared.sim.modes.definitions import playable_mode

        usual = playable_mode(self.config.modes([flag] if flag else None, self.variant)[0])
        return self.config.variant_modes.get(self.variant or "", usual)

    def bots(self, flag: int | None, default: int) -> int:
        usual = min(default, self.server.max_players or default)
        return next(each for each in (flag, self.server.bots, usual) if each is not None)

    def difficulty(self, flag: str | None = None) -> str:
        return flag or self.server.difficulty or "normal"

    def brains(self, flag: list[str] | None = None) -> tuple[str, ...]:
        return tuple(flag or self.server.brains)

    def brain(self, default: str) -> str:
        """Of a bot that the config does not name."""
        return [default, *(each for each in self.server.brains if "=" not in each)][-1]


with_config_options = option_group("setup", ConfigOptions, MatchSetup)
