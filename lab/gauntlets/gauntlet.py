"""A scene made ready to run many times, and the measures of each run."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any, get_args

import numpy as np

from jetfall.bots.enums import Controller, Role
from jetfall.bots.manager import Crew
from jetfall.bots.orders import follow
from jetfall.bots.policy.registry import Brain
from jetfall.bots.state import Bot, bot_at
from jetfall.lab.gauntlets.loop import play_script
from jetfall.lab.gauntlets.scene import (
    ActorSpec,
    EnemySpec,
    GauntletScene,
    Measure,
    PlaceSpec,
    PlayerSpec,
    WingmanSpec,
)
from jetfall.lab.gauntlets.script import (
    GAP_BIN_M,
    LEADER,
    NEVER,
    SUBJECT,
    Actor,
    Anchor,
    Behaviour,
    GauntletStats,
    Script,
    ScriptPlace,
)
from jetfall.lab.matches.run import without_time_limit
from jetfall.server.core.stage import load_stage
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.state import Inputs, Loadout
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.world import new_world
from jetfall.shared.squad import OrderKind, Side, Stance

Measures = dict[str, float | None]
_WEAPONS = 1 << Weapon.IMPULSE | 1 << Weapon.CANNON | 1 << Weapon.GRENADE
_stage_for = lru_cache(maxsize=12)(load_stage)  # the shipped scenes share a few maps


class Gauntlet:
    """Each run starts from a copy of `first_state`, so a change to `subject` holds for all."""

    def __init__(
        self,
        scene: GauntletScene,
        controller: Controller = Controller.SCRIPTED,
        tuning: Mapping[str, float] | None = None,
    ) -> None:
        self.scene, self._tuning = scene, make_tuning(without_time_limit(tuning))
        self._crew = Crew(_stage_for(scene.for_seed(0).map).nav, 0, scene.difficulty)
        self._crew.add(SUBJECT)
        self.state, self.first_state = self._crew.state, self._crew.state.clone()
        follow(self.subject, LEADER)
        self.subject.profile.controller = controller
        self.brain: Brain | None = None  # in place of any policies in `first_state`
        self.begin(0)

    @property
    def subject(self) -> Bot:
        return bot_at(self.first_state, SUBJECT)

    def run(self, seed: int) -> Measures:
        self.begin(seed)
        self.play_until(self.script.ticks)
        return self.measures()

    def begin(self, seed: int) -> None:
        scene = self.scene.for_seed(seed)
        self.stage, self.script = _stage_for(scene.map), _script_of(scene)
        self.world = new_world(self.stage.arena, self._tuning)
        self.state.load(self.first_state)
        self.world.seed = self.state.seed = seed % 2**32
        self._crew.seats = {SUBJECT}
        for seat, spec in enumerate(_players_of(scene)):
            self._seat(seat, spec)
        if self.brain is not None:
            self._crew.set_brain(SUBJECT, self.brain)
        self.inputs, self.stats = Inputs(), GauntletStats(enemy_gap_m=-1.0)

    def play_until(self, tick: int) -> None:
        world, fields, arena = self.world, self.stage.nav.flow_fields, self.stage.arena
        for ticks in self._crew.tick_batches(world, arena, tick - world.tick):
            end = world.tick + ticks
            play_script(self.script, self.stats, self.state, fields, world, arena, self.inputs, end)

    def measures(self) -> Measures:
        stats, wingman, ticks = self.stats, self.world.players[SUBJECT], max(1, self.stats.ticks)
        middle = np.searchsorted(stats.as_numpy()["gaps"].cumsum(), ticks / 2)
        full_health = self.world.tuning.frames[wingman.pawn.body.frame].health
        tallied = ("hits", "kills", "deaths", "grabs", "returns")
        scored = ("damage_taken", "attacker_damage", "leader_damage")
        return {
            "station_share": stats.station_ticks / ticks,
            "leash_share": stats.leash_ticks / ticks,
            "median_gap_m": (int(middle) + 1) * GAP_BIN_M,
            **{name: getattr(wingman.tally, name) for name in tallied},
            "health_share": wingman.pawn.health / full_health,
            **{name: getattr(stats, name) for name in scored},
            "leader_deaths": self.world.players[LEADER].tally.deaths,
            "leader_speed": stats.leader_metres / (ticks * TICK_S),
            "enemy_gap_m": stats.enemy_gap_m if stats.enemy_gap_m >= 0 else None,
        }

    def _seat(self, seat: int, spec: PlayerSpec) -> None:
        world, actor, bot = self.world, self.script.actors[seat], bot_at(self.state, seat)
        loadout = Loadout(frame=Frame[spec.frame.upper()], weapons=_WEAPONS)
        world.players[seat].team, world.players[seat].loadout = actor.team, loadout
        world.seat_limit = seat + 1
        if actor.behaviour == Behaviour.STILL:
            return
        if isinstance(spec, WingmanSpec):
            bot.wingman.side = Side[spec.side.upper()]
            bot.wingman.stance = Stance[spec.stance.upper()]
        else:
            self._crew.add(seat)
        bot.decision.role = Role.WINGMAN if seat == SUBJECT else Role.ATTACKER
        bot.decision.has_role, bot.decision.loadout = True, loadout


def passes(scene: GauntletScene, measures: Measures) -> bool:
    return all(each.is_met(measures[each.measure]) for each in scene.expect)


def summarise(scene: GauntletScene, runs: Sequence[Measures]) -> dict[str, Any]:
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


def _players_of(scene: GauntletScene) -> list[PlayerSpec]:
    return [scene.wingman, scene.leader, *scene.enemies]


def _tick_at(seconds: float | None, delay_s: float) -> int:
    return NEVER if seconds is None else round((delay_s + seconds) / TICK_S)


def _angle(degrees: float) -> int:
    return round(degrees * TURN / 360)


def _place_of(spot: PlaceSpec) -> ScriptPlace:
    place = ScriptPlace(anchor=Anchor[spot.anchor.upper()], bearing=_angle(spot.bearing))
    place.offset, place.scatter_m = Vec3(*(*spot.at, 0.0)[:3]), spot.scatter
    return place


def _actor_of(spec: PlayerSpec, delay_s: float) -> Actor:
    actor = Actor(behaviour=Behaviour.BOT, place=_place_of(spec), leave_tick=NEVER, shot_tick=NEVER)
    actor.facing, actor.speed = _angle(spec.facing), spec.speed
    actor.health_share, actor.energy_share = spec.health, spec.energy
    actor.only_weapon = Weapon[spec.weapon.upper()] if spec.weapon else -1
    if isinstance(spec, ActorSpec):
        actor.behaviour, actor.route_count = Behaviour[spec.conduct.upper()], len(spec.route)
        for index, spot in enumerate(spec.route):
            actor.route[index] = _place_of(spot)
    if isinstance(spec, EnemySpec):
        actor.team, actor.enter_tick = 1, _tick_at(spec.enters, delay_s)
        actor.leave_tick = _tick_at(spec.leaves, delay_s)
        actor.shot_tick = _tick_at(spec.shoots, delay_s)
    return actor


def _script_of(scene: GauntletScene) -> Script:
    script = Script(ticks=_tick_at(scene.duration, scene.delay), call_tick=NEVER, flag_tick=NEVER)
    script.shift_m, script.bearing = scene.shift, _angle(scene.bearing)
    for seat, spec in enumerate(_players_of(scene)):
        script.actors[seat], script.actor_count = _actor_of(spec, scene.delay), seat + 1
    if flag := scene.dropped_flag:
        script.flag_tick, script.flag_place = _tick_at(0.0, scene.delay), _place_of(flag)
    if order := scene.order:
        script.call, script.call_place = OrderKind[order.call.upper()], _place_of(order)
        script.call_tick = _tick_at(order.time, scene.delay)
    return script
