"""What can be practised. The rest of practice, and the whole simulation, load when it starts."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from jetfall.client.sources.match_source import MatchSource

if TYPE_CHECKING:
    from jetfall.client.view.screens.match import MatchScreen


class LessonChoice(NamedTuple):
    name: str


class RunChoice(NamedTuple):
    map_name: str
    tuning: Mapping[str, float]


PracticeChoice = LessonChoice | RunChoice


class PracticeLoader:
    def __init__(self, choice: PracticeChoice) -> None:
        self.status = "Preparing the ground"
        self.screen_kind: Callable[..., MatchScreen]  # set by `load`
        self._choice = choice

    def load(self) -> MatchSource:
        """It takes too long for the window's thread."""
        from jetfall.client.practice.capture_run import CaptureRun
        from jetfall.client.practice.lesson_match import LessonMatch
        from jetfall.client.view.screens.practice.screens import LessonScreen, RunScreen
        from jetfall.shared.maps.catalog import load_map

        if isinstance(self._choice, LessonChoice):
            self._compile()
            self.screen_kind = LessonScreen
            return LessonMatch(self._choice.name)
        game_map, self.screen_kind = load_map(self._choice.map_name), RunScreen
        self._compile()
        return CaptureRun(game_map, self._choice.tuning)

    def _compile(self) -> None:
        from jetfall.client.view.screens.loading import compiling_status
        from jetfall.shared.compiled.kernel import entries, prepare_entries
        from jetfall.shared.compiled.precompile import precompile

        def show(done: int) -> None:
            self.status = compiling_status(done / len(missing))

        if missing := [each for each in entries() if not each.is_cached]:
            precompile(missing, show)
        prepare_entries()
