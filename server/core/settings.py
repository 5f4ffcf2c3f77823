"""What a host decides before a server starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jetfall.bots.manager import DIFFICULTIES
from jetfall.bots.policy.registry import PolicyAssignment
from jetfall.server.core.match.roster import check_bot_names
from jetfall.server.core.stage import Stage
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import Mode

DEFAULT_MAX_PLAYERS = 32


@dataclass(frozen=True)
class Settings:
    stages: tuple[Stage, ...]  # the rotation
    name: str = "Jetfall"
    modes: tuple[Mode, ...] = (Mode.CTF,)  # one for all maps of the rotation, or one for each
    forced_mode: Mode | None = None  # a plugin's
    variant_modes: Mapping[str, Mode] = field(default_factory=dict)  # of variants that name one
    bots: int = 0  # fills the match to this many players
    max_players: int | None = None
    difficulty: str = "normal"
    brains: tuple[str, ...] = ()  # see `PolicyAssignment`
    seed: int = 0
    tuning: Mapping[str, float] = field(default_factory=dict)  # changes from the defaults
    fixed_duration: bool = False  # no warm-up and no score limit
    password: str = field(default="", repr=False)
    allow_spectators: bool = False
    allow_overlay: bool = False  # spectators may see a bot's debug state
    # For experiments and soak tests.
    lag_compensation: bool = True
    input_fifo: bool = True
    input_repair: bool = True
    first_tick: int = 0
    first_sequence: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.seats <= MAX_PLAYERS:
            raise BadInputError(f"a match has 1 to {MAX_PLAYERS} players, not {self.seats}")
        check_bots(self.bots, self.seats)
        check_difficulty(self.difficulty)
        check_bot_names(PolicyAssignment(self.brains).named_bots)

    @property
    def seats(self) -> int:
        if self.max_players is None:
            return max(DEFAULT_MAX_PLAYERS, self.bots)
        return self.max_players


def check_bots(bots: int, seats: int) -> None:
    if not 0 <= bots <= seats:
        raise BadInputError(f"bots must be from 0 to the player limit of {seats}, not {bots}")


def check_difficulty(difficulty: str) -> None:
    if difficulty not in DIFFICULTIES:
        choices = ", ".join(DIFFICULTIES)
        raise BadInputError(f"difficulty must be one of {choices}, not {difficulty!r:.40}")
