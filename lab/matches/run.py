"""Runs headless bot matches on the server's own game, and summarises them."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean
from typing import Any, cast

from jetfall.bots.manager import Crew
from jetfall.bots.profiles import skill_for
from jetfall.bots.state import bot_at
from jetfall.lab.matches.ablations import CrewWithIdleDefence
from jetfall.lab.matches.stats import CARRY_ENDINGS, MatchStats, update_match_stats
from jetfall.server.core.match.game import Game
from jetfall.server.core.settings import Settings, check_difficulty
from jetfall.server.core.stage import load_stage
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.limits import TEAMS, TICK_S
from jetfall.shared.sim.enums import Mode, Phase
from jetfall.shared.sim.tuning_vars import find_tuning_var
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.world import state_hash

Metrics = dict[str, Any]
MAX_DURATION_S = find_tuning_var("match.time_limit").high
_MEANS = (
    *("kills", "grabs", "captures", "combat_speed", "stuck_share"),
    *("gather_s", "flag_handovers", "realtime_factor"),
)

stage_for = lru_cache(maxsize=2)(load_stage)


def without_time_limit(tuning: Mapping[str, float] | None) -> dict[str, float]:
    """A headless run sets its own length, so the match must not end before it."""
    return {**(tuning or {}), "match.time_limit": MAX_DURATION_S}


@dataclass(frozen=True)
class MatchJob:
    map: str = "highland"
    bots: int = 16
    duration_s: float = 240.0
    seed: int = 1
    difficulty: str = "normal"
    brains: tuple[str, ...] = ()
    rival_difficulty: str | None = None  # of the second team, if it differs
    tuning: Mapping[str, float] = field(default_factory=dict)
    idle_defence: int | None = None  # the team whose defenders and chasers do nothing
    mode: Mode = Mode.CTF
    plugins: tuple[str, ...] = ()  # as for `--plugin`

    def __post_init__(self) -> None:
        check_difficulty(self.difficulty)
        check_difficulty(self.rival_difficulty or self.difficulty)
        if self.idle_defence is not None and self.mode != Mode.CTF:
            raise BadInputError("only capture the flag has defenders to leave idle")
        if not 0 < self.duration_s <= MAX_DURATION_S:
            limit = f"above 0 and at most {MAX_DURATION_S:g} s"
            raise BadInputError(f"the duration must be {limit}, not {self.duration_s:g}")

    def settings(self) -> Settings:
        return Settings(
            stages=(stage_for(self.map),),
            modes=(self.mode,),
            bots=self.bots,
            difficulty=self.difficulty,
            brains=self.brains,
            seed=self.seed,
            tuning=without_time_limit(self.tuning),
            fixed_duration=True,
        )


def new_game(job: MatchJob) -> Game:
    game = Game(job.settings())
    if job.idle_defence is not None:
        game.crew = cast(Crew, CrewWithIdleDefence(game.crew, job.idle_defence))
    if job.rival_difficulty:
        for seat in game.crew.seats:
            if game.roster.members[seat].team == 1:
                bot_at(game.crew.state, seat).profile.skill = skill_for(job.rival_difficulty)
    return game


def run_match(job: MatchJob) -> Metrics:
    return play(job, new_game(job))


def play(
    job: MatchJob,
    game: Game,
    after_tick: Callable[[], None] = lambda: None,
    stats: MatchStats | None = None,
) -> Metrics:
    prepare_entries()
    stats = stats or MatchStats()
    with ExitStack() as stack:
        plugins = None
        if job.plugins:  # a run with none is spared the import
            from jetfall.server.plugins.headless import headless_plugins

            plugins = stack.enter_context(headless_plugins(game, job.plugins))
        state, world, arena = game.crew.state, game.match.world, game.match.arena
        first_tick, started = world.tick, time.process_time()
        for _ in range(max(1, round(job.duration_s / TICK_S))):
            game.tick()
            if game.bot_errors:
                raise RunFailedError(game.last_bot_error)
            update_match_stats(stats, state, world, arena)
            after_tick()
            if plugins:
                plugins.update()
                if world.match_state.phase == Phase.OVER:
                    plugins.update()  # for `on_match_end`
                    break
    spent_s = time.process_time() - started
    return {
        "seed": job.seed,
        **metrics_of(stats),
        "realtime_factor": _ratio((world.tick - first_tick) * TICK_S, spent_s),
        "team_scores": list(world.match_state.scores),
        "state_hash": state_hash(world),
        **({"failed_plugins": plugins.failures} if plugins else {}),
    }


def metrics_of(stats: MatchStats) -> Metrics:
    endings = dict(zip(CARRY_ENDINGS, stats.endings, strict=True))
    gathered = all(stats.gather_ticks)
    return {
        "kills": sum(stats.kills),
        "weapon_kills": {weapon.name.lower(): stats.kills[weapon] for weapon in Weapon},
        "grabs": stats.grabs,
        "captures": sum(stats.captures),
        "combat_speed": _ratio(stats.combat_speed_sum, stats.combat_ticks),
        "stuck_share": _ratio(stats.stuck_ticks, stats.bot_ticks),
        "gather_s": fmean(stats.gather_ticks) * TICK_S if gathered else None,
        "team_captures": list(stats.captures),
        "flag_handovers": stats.handovers,
        "carry_endings": endings,
    }


def summarise(runs: Sequence[Metrics]) -> Metrics:
    """Means over the runs that measured each metric, and shares of the totals."""
    measured = {name: [run[name] for run in runs if run[name] is not None] for name in _MEANS}
    captures = [sum(run["team_captures"][team] for run in runs) for team in range(TEAMS)]
    endings = {
        how: sum(run["carry_endings"][how] for run in runs) for how in runs[0]["carry_endings"]
    }
    kills = sum(run["kills"] for run in runs)
    return {
        **{name: fmean(values) if values else None for name, values in measured.items()},
        "runs_without_gathering": len(runs) - len(measured["gather_s"]),
        "carrier_death_share": _ratio(endings["killed"], sum(endings.values())),
        "first_team_capture_share": _ratio(captures[0], sum(captures)),
        "first_team_wins": sum(run["team_scores"][0] > run["team_scores"][1] for run in runs),
        "team_captures": [total / len(runs) for total in captures],
        "weapon_kill_shares": {
            name: _ratio(sum(run["weapon_kills"][name] for run in runs), kills)
            for name in runs[0]["weapon_kills"]
        },
        "carry_endings": endings,
        "runs": list(runs),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
