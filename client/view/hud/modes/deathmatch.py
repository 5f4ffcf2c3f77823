"""The HUD of deathmatch."""

import math

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.modes.base import (
    ModeHud,
    ObjectiveMarker,
)
from jetfall.client.view.palette import (
    ACCENT,
    TEAM_NAMES,
)
from jetfall.client.view.ui import icons
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import EventKind

_ASTRAY_M = 250.0  # from the middle of the map; any nearer, and the fight is in sight


class DeathmatchHud(ModeHud):
    objective = "every enemy's death is a point for your team"
    deciding_title, scoring_event = "Deciding kill", EventKind.KILL

    def markers(self, view: MatchView) -> list[ObjectiveMarker]:
        """Spawns and bots gather in the middle, so a player who has strayed is shown the way."""
        first, second = (Vec3(*base.stand) for base in view.game_map.bases)
        middle, own = (first + second) * 0.5, view.scene.own
        if not own.alive or math.dist(middle[:2], own.body.position[:2]) < _ASTRAY_M:
            return []
        return [ObjectiveMarker(middle, icons.STAR, ACCENT)]

    def team_name(self, view: MatchView, team: int) -> str:
        """In a duel, the player's."""
        names = [row.name for row in view.roster.values() if row.team == team]
        return names[0] if len(names) == 1 and len(view.roster) == TEAMS else TEAM_NAMES[team]
