"""What a plugin may read of the match."""

from typing import Literal

from jetfall.server.plugins.api import arguments as check
from jetfall.server.plugins.api.base import ApiBase
from jetfall.server.plugins.players import TEAMS, PlayerHandle, TeamName, member_of
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.sim.modes.definitions import PLAYABLE_MODE_NAMES, mode_definition
from jetfall.shared.util.confusables import look_alike

_PHASES: tuple[Literal["warm_up", "playing", "over"], ...] = ("warm_up", "playing", "over")


class ReadingApi(ApiBase):
    @property
    def players(self) -> list[PlayerHandle]:
        """People and bots who have a seat."""
        return [each for each in self._services.players.handles.values() if member_of(each)]

    @property
    def people(self) -> list[PlayerHandle]:
        """Spectators too."""
        return [each for each in self._services.players.handles.values() if not each.is_bot]

    def find_player(self, name: str) -> PlayerHandle | None:
        everybody = self._services.players.handles.values()
        found = [each for each in everybody if each.name == name]
        found = found or [each for each in everybody if look_alike(each.name, name)]
        return found[0] if len(found) == 1 else None

    @property
    def phase(self) -> Literal["warm_up", "playing", "over"]:
        return _PHASES[self._game.match.world.match_state.phase]

    @property
    def is_overtime(self) -> bool:
        """Whether play went on after a tie at the time limit. It stays true to the match's end."""
        return bool(self._game.match.world.match_state.overtime)

    @property
    def time_s(self) -> float:
        """Game time. It goes on from match to match, and stands still in a pause."""
        return self._game.match.world.tick * TICK_S

    @property
    def time_left_s(self) -> float:
        """Of this phase."""
        return max(0.0, self._game.match.world.match_state.phase_end_tick * TICK_S - self.time_s)

    def team_score(self, team: TeamName) -> int:
        return self._game.match.world.match_state.scores[check.index_of("a team", team, TEAMS)]

    @property
    def mode(self) -> str:
        return mode_definition(self._game.mode).name

    @property
    def modes(self) -> list[str]:
        """That `change_mode` takes. There are none while a plugin sets the mode."""
        return list(PLAYABLE_MODE_NAMES) if self._game.forced_mode is None else []

    @property
    def has_teams(self) -> bool:
        """If not, a player's team is only kept for the next mode that has them."""
        return self._game.has_teams

    @property
    def map_name(self) -> str:
        return self._game.stage.game_map.name

    @property
    def maps(self) -> list[str]:
        """That `change_map` takes."""
        return list(self._services.maps)

    @property
    def area(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        return self._game.stage.game_map.area

    @property
    def centre(self) -> Vec3:
        """Open ground, midway between the bases."""
        return self._game.match.world.centre

    def base(self, team: TeamName) -> Vec3:
        return Vec3(*self._game.stage.game_map.bases[check.index_of("a team", team, TEAMS)].stand)

    def ground(self, x: float, y: float) -> Vec3:
        """The point of the terrain that is nearest, seen from above."""
        game_map, (x, y, _) = self._game.stage.game_map, check.point((x, y, 0))
        x, y = (
            min(max(m, 1.0), size - 1.0) for m, size in zip((x, y), game_map.size_m, strict=True)
        )
        return Vec3(x, y, float(ground_at(game_map.heights, x, y)))

    @property
    def bot_fill(self) -> int:
        """Bots fill the match to this many players."""
        return self._game.wanted_players
