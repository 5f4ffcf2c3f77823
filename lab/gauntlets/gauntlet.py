"""A scene made ready to run many times, and the measures of each run."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, get_args

import numpy as np

from jetfall.bots.codes import Brain, Role
from jetfall.bots.crew import Crew
from jetfall.bots.mind import Bot
from jetfall.bots.wings import follow
from jetfall.lab.gauntlets.playing import play_script
from jetfall.lab.gauntlets.scene import Enemy, Extra, Figure, Measure, Scene, Spot
from jetfall.lab.gauntlets.script import (
    GAP_BIN_M,
    LEADER,
    NEVER,
    SUBJECT,
    Actor,
    Anchor,
    Conduct,
    Place,
    Score,
    Script,
)
from jetfall.lab.matches import stage_for, without_time_limit
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.angles import TURN
from jetfall.shared.sim.codes import Frame, Weapon
from jetfall.shared.sim.knobs import make_tuning
from jetfall.shared.sim.state import Inputs, Loadout
from jetfall.shared.sim.worlds import new_world
from jetfall.shared.squad import Call, Side, Stance

Measures = dict[str, float | None]
_WEAPONS = 1 << Weapon.IMPULSE | 1 << Weapon.CANNON | 1 << Weapon.GRENADE


class Gauntlet:
    """Each run starts from a copy of `first_minds`, so a change to `subject` holds for all."""

    def __init__(
        self, scene: Scene, brain: Brain = Brain.SCRIPTED, tuning: Mapping[str, float] | None = None
    ) -> None:
        self.scene, self.stage, self.script = scene, stage_for(scene.map), _script_of(scene)
        self.first_world = new_world(self.stage.arena, make_tuning(without_time_limit(tuning)))
        crew = Crew(self.stage.atlas, 0, scene.difficulty)
        self.first_minds = crew.minds
        for seat, figure in enumerate(_cast_of(scene)):
            self._seat(crew, seat, figure)
        self.subject.brain = brain
        self.world, self.minds = self.first_world.clone(), self.first_minds.clone()
        self.inputs, self.score = Inputs(), Score()

    @property
    def subject(self) -> Bot:
        return self.first_minds.bots[SUBJECT]

    def run(self, seed: int) -> Measures:
        self.begin(seed)
        self.play_until(self.script.ticks)
        return self.measures()

    def begin(self, seed: int) -> None:
        self.world.load(self.first_world)
        self.minds.load(self.first_minds)
        self.world.seed = self.minds.seed = seed % 2**32
        self.inputs, self.score = Inputs(), Score(enemy_gap_m=-1.0)

    def play_until(self, tick: int) -> None:
        chart, arena = self.stage.atlas.chart, self.stage.arena
        play_script(
            self.script, self.score, self.minds, chart, self.world, arena, self.inputs, tick
        )

    def measures(self) -> Measures:
        score, wingman, ticks = self.score, self.world.players[SUBJECT], max(1, self.score.ticks)
        middle = np.searchsorted(score.as_numpy()["gaps"].cumsum(), ticks / 2)
        full_health = self.world.tuning.frames[wingman.pawn.body.frame].health
        tallied = ("hits", "kills", "deaths", "grabs", "returns")
        scored = ("damage_taken", "attacker_damage", "leader_damage")
        return {
            "station_share": score.station_ticks / ticks,
            "leash_share": score.leash_ticks / ticks,
            "median_gap_m": (int(middle) + 1) * GAP_BIN_M,
            **{name: getattr(wingman.tally, name) for name in tallied},
            "health_share": wingman.pawn.health / full_health,
            **{name: getattr(score, name) for name in scored},
            "leader_deaths": self.world.players[LEADER].tally.deaths,
            "leader_speed": score.leader_metres / (ticks * TICK_S),
            "enemy_gap_m": score.enemy_gap_m if score.enemy_gap_m >= 0 else None,
        }

    def _seat(self, crew: Crew, seat: int, figure: Figure) -> None:
        world, actor = self.first_world, self.script.actors[seat]
        loadout = Loadout(frame=Frame[figure.frame.upper()], weapons=_WEAPONS)
        world.players[seat].team, world.players[seat].loadout = actor.team, loadout
        world.seat_limit = seat + 1
        if actor.conduct == Conduct.STILL:
            return
        crew.add(seat)
        bot = crew.minds.bots[seat]
        if seat == SUBJECT:
            wingman = self.scene.wingman
            follow(bot, LEADER, Side[wingman.side.upper()], Stance[wingman.stance.upper()])
        bot.role = Role.WINGMAN if seat == SUBJECT else Role.ATTACKER
        bot.dealt, bot.loadout = True, loadout


def passes(scene: Scene, measures: Measures) -> bool:
    return all(each.is_met(measures[each.measure]) for each in scene.expect)


def summarise(scene: Scene, runs: Sequence[Measures]) -> dict[str, Any]:
    """The pass rate, and each measure's mean over the runs that have it."""
    passed = sum(passes(scene, run) for run in runs)
    columns = {
        name: [value for run in runs if (value := run[name]) is not None]
        for name in get_args(Measure)
    }
    return {
        "name": scene.name,
        "pass_rate": passed / len(runs),
        "floor": scene.floor,
        "passes": passed,
        "runs": len(runs),
        "means": {name: fmean(values) if values else None for name, values in columns.items()},
    }


def _cast_of(scene: Scene) -> list[Figure]:
    return [scene.wingman, scene.leader, *scene.enemies]


def _tick_at(seconds: float | None) -> int:
    return NEVER if seconds is None else round(seconds / TICK_S)


def _place_of(spot: Spot) -> Place:
    offset = Vec3(*(*spot.at, 0.0)[:3])
    return Place(anchor=Anchor[spot.anchor.upper()], offset=offset, scatter_m=spot.scatter)


def _actor_of(figure: Figure) -> Actor:
    actor = Actor(conduct=Conduct.BOT, place=_place_of(figure), leave_tick=NEVER, shot_tick=NEVER)
    actor.facing, actor.speed = round(figure.facing * TURN / 360), figure.speed
    actor.health_share, actor.energy_share = figure.health, figure.energy
    actor.only_weapon = Weapon[figure.weapon.upper()] if figure.weapon else -1
    if isinstance(figure, Extra):
        actor.conduct, actor.route_count = Conduct[figure.conduct.upper()], len(figure.route)
        for index, spot in enumerate(figure.route):
            actor.route[index] = _place_of(spot)
    if isinstance(figure, Enemy):
        actor.team, actor.enter_tick = 1, _tick_at(figure.enters)
        actor.leave_tick, actor.shot_tick = _tick_at(figure.leaves), _tick_at(figure.shoots)
    return actor


def _script_of(scene: Scene) -> Script:
    script = Script(ticks=_tick_at(scene.duration), shift_m=scene.shift, call_tick=NEVER)
    for seat, figure in enumerate(_cast_of(scene)):
        script.actors[seat], script.actor_count = _actor_of(figure), seat + 1
    if scene.dropped_flag:
        script.drops_flag, script.flag_place = True, _place_of(scene.dropped_flag)
    if order := scene.order:
        script.call, script.call_tick = Call[order.call.upper()], _tick_at(order.time)
        script.call_place = _place_of(order)
    return script
