"""What a soak has besides a run's config."""

from dataclasses import dataclass

from jetfall.server.updates import DOWNLOADS
from jetfall.shared.errors import BadInputError

MIN_UPDATE_EVERY_S = 1 / DOWNLOADS.per_s  # a server refuses more


@dataclass(frozen=True)
class SoakOptions:
    leave_every_s: float = 10.0
    match_s: float | None = None  # overrides the tuning's time limit
    matches: int | None = None  # of a real `jetfall serve`, whose counters start at 0
    built_in_plugins: bool = False
    plugins: tuple[str, ...] = ()  # as for `--plugin`
    update_every_s: float | None = None

    def __post_init__(self) -> None:
        if not self.leave_every_s >= 1:
            raise BadInputError("clients may leave once a second at most")
        if self.update_every_s is not None and not self.update_every_s >= MIN_UPDATE_EVERY_S:
            raise BadInputError(f"a server allows one update in {MIN_UPDATE_EVERY_S:g} s at most")
