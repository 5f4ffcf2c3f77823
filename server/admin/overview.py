"""What the host is shown of a running server. Nothing here is worked out until it is asked for."""

import io
import secrets
from dataclasses import dataclass, field
from typing import Any

from jetfall.bots.manager import DIFFICULTIES
from jetfall.server.admin.commands import TEAM_NAMES, AdminCommands, id_of
from jetfall.server.admin.event_log import GameEventLog
from jetfall.server.admin.log import LogHistory
from jetfall.server.core.core import MAX_CATCH_UP_TICKS
from jetfall.server.core.match.roster import Member
from jetfall.server.core.sessions.session import Session
from jetfall.server.core.stats import ServerStats
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.maps.model import GameMap
from jetfall.shared.net.address import format_address
from jetfall.shared.sim.enums import FlagState, Frame, Phase
from jetfall.shared.sim.modes.definitions import PLAYABLE_MODE_NAMES
from jetfall.shared.sim.tuning_vars import TUNING_VARS

STALLED_AFTER_S = (MAX_CATCH_UP_TICKS - 2) * TICK_S  # by then the server is about to give up time
_VARIABLE_FIELDS = ("name", "default", "low", "high", "unit", "meaning", "whole")

Json = dict[str, Any]


@dataclass(eq=False)
class Overview:
    admin: AdminCommands
    stats: ServerStats
    event_log: GameEventLog
    log: LogHistory
    port: int
    invite: str = field(default="", repr=False)
    run: str = field(default_factory=lambda: secrets.token_hex(8))  # tells a restart apart

    def is_healthy(self, now: float) -> bool:
        return now - self.admin.core.next_tick_at < STALLED_AFTER_S

    @property
    def has_people(self) -> bool:
        return bool(self.admin.core.session_manager.sessions)

    def row(self) -> Json:
        """For the list of a server's matches."""
        stats = self.stats
        figures = {"late_ticks": stats.late_ticks, "tick_ms_mean": stats.mean_ms}
        return {**self._headline(), **figures, "invite": self.invite}

    def state(self, after_entry: int = 0) -> Json:
        game, stats = self.admin.core.game, self.stats
        match_state = game.match.world.match_state
        return {
            **self._headline(),
            "run": self.run,
            "match": game.match_number + 1,
            "map_hash": game.stage.hash,
            "loading_map": self.admin.loading_map,
            "seconds_left": max(0, match_state.phase_end_tick - game.match.world.tick) * TICK_S,
            "fill_to": game.wanted_players,
            "difficulty": game.difficulty,
            "brain": game.policies.brain_of(""),
            **stats.summary(),
            "tick_ms_last": 1000 * stats.last_work_s,
            "bookmarks": self.event_log.bookmarks,
            **self._playtest(),
            "score_limit": match_state.score_limit or None,
            "flags": [
                {"state": FlagState(flag.state).name.lower(), "at": _rounded(flag.position)}
                for flag in match_state.flags
            ],
            "players": self._players(),
            "bans": [ban.model_dump(exclude={"token_digest"}) for ban in self.admin.bans.current()],
            "log": [entry for entry in self.log.entries.copy() if entry["number"] > after_entry],
            "warnings": list(self.log.warnings.copy()),
        }

    def choices(self) -> Json:
        """What does not change while the server runs."""
        config = self.admin.core.game.settings.tuning
        variables = [
            {key: getattr(variable, key) for key in _VARIABLE_FIELDS}
            | {"config": config.get(variable.name, variable.default)}
            for variable in TUNING_VARS.values()
        ]
        maps = list(dict.fromkeys([*self.admin.maps, *BUILT_IN]))
        brains = self.admin.core.game.policies.brains
        return {
            "knobs": variables,
            "maps": maps,
            "modes": PLAYABLE_MODE_NAMES,
            "difficulties": DIFFICULTIES,
            "brains": brains,
        }

    def map_layout(self) -> Json:
        game_map = self.admin.core.game.stage.game_map
        return {
            "size_m": game_map.size_m,
            "area": game_map.area,
            "stands": [base.stand for base in game_map.bases],
            "structures": [
                {"at": each.at, "size": each.size, "yaw": each.yaw, "team": each.team}
                for each in game_map.structures
            ],
        }

    def _headline(self) -> Json:
        core = self.admin.core
        match_state = core.game.match.world.match_state
        return {
            **core.status(),
            "port": self.port,
            "phase": Phase(match_state.phase).name.lower(),
            "overtime": bool(match_state.overtime),
            "paused": core.session_manager.paused,
            "stops_after_match": self.admin.stop_after_match.is_on,
            "has_teams": core.game.has_teams,
            "score": list(match_state.scores),
        }

    def _playtest(self) -> Json:
        playtest, pending = self.admin.playtest, self.admin.core.game.pending_tuning
        return {
            "variant": playtest.latest_variant,
            "rotate": playtest.rotate,
            "change_tick": pending[-1].tick if pending else None,
            "variants": [self._variant(name) for name in playtest.variants],
            "tuning": playtest.latest_tuning,
            "variant_in_force": playtest.variant,
            "tuning_in_force": self.admin.core.game.tuning,
        }

    def _variant(self, name: str) -> Json:
        stars = self.event_log.stars[name]
        mean = sum(stars.elements()) / stars.total() if stars else None
        changes = dict(self.admin.playtest.variants[name])
        return {"name": name, "changes": changes, "ratings": stars.total(), "stars_mean": mean}

    def _players(self) -> list[Json]:
        core = self.admin.core
        people = [self._person(session) for session in core.session_manager.sessions.values()]
        return people + [self._bot(bot) for bot in core.game.roster.bots]

    def _bot(self, bot: Member) -> Json:
        brain = self.admin.core.game.policies.brain_of(bot.name)
        return {"id": bot.name, "name": bot.name, "is_bot": True, "brain": brain, **self._body(bot)}

    def _person(self, session: Session) -> Json:
        return {
            "id": id_of(session),
            "name": session.name,
            "is_bot": False,
            "address": format_address(session.connection.address),
            "is_ready": session.is_ready,
            "link": session.link_metrics(),
            **(self._body(session.member) if session.member else {"team": None}),
        }

    def _body(self, member: Member) -> Json:
        player = self.admin.core.game.match.world.players[member.seat]
        body, tally = player.pawn.body, player.tally
        return {
            "team": TEAM_NAMES[player.team if player.seated else member.team],
            "seat": member.seat,
            "alive": bool(player.pawn.alive),
            "frame": Frame(body.frame).name.lower(),
            "at": _rounded(body.position),
            "velocity": _rounded(body.velocity),
            "score": tally.score,
            "kills": tally.kills,
            "deaths": tally.deaths,
        }


def relief_png(game_map: GameMap) -> bytes:
    from PIL import Image  # a server whose page nobody opens does without it

    from jetfall.shared.maps.preview.relief import relief_image

    buffer = io.BytesIO()
    Image.fromarray(relief_image(game_map)).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _rounded(vector: Any) -> list[float]:
    return [round(vector.x, 1), round(vector.y, 1), round(vector.z, 1)]
