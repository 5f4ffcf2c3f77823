"""A program that makes a bot's capture run. The window's process never loads or compiles bots.

It reads a pickled map and tuning from standard input, and writes a `Run`, or nothing.
"""

import pickle
import sys
from collections.abc import Mapping

from jetfall.bots.manager import Crew
from jetfall.bots.nav.bake import bake_navigation
from jetfall.bots.nav.flow_fields import FIELDS_PER_TEAM, LANES
from jetfall.bots.nav.goal import FLAT_OUT, MoveGoal
from jetfall.client.practice.best_runs import Run
from jetfall.client.practice.seats import SEAT
from jetfall.client.practice.timed_run import TimedRun
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.state import Inputs
from jetfall.shared.util.process_lifetime import end_with_parent

_TOUCH_M = 2.0
_GIVE_UP_TICKS = round(300 / TICK_S)


def run_bot(game_map: GameMap, tuning: Mapping[str, float]) -> Run | None:
    """The fastest of a few attempts: straight down each lane, and by the bot's own tactics."""
    timed = TimedRun(game_map, tuning)
    nav, stand = bake_navigation(game_map, timed.match.arena), game_map.bases[1].stand
    lanes = [
        MoveGoal(field=FIELDS_PER_TEAM + lane, position=stand, touch_m=_TOUCH_M, pace=FLAT_OUT)
        for lane in range(LANES)
    ]
    runs = [_attempt(timed, Crew(nav, seed), way) for seed, way in enumerate([*lanes, None])]
    return min(filter(None, runs), key=lambda run: run.ticks, default=None)


def _attempt(timed: TimedRun, crew: Crew, way_there: MoveGoal | None) -> Run | None:
    inputs, has_flag = Inputs(), False
    timed.restart()
    crew.add(SEAT)
    crew.order(SEAT, way_there)
    for _ in range(_GIVE_UP_TICKS):
        for outfit in crew.think(timed.world, inputs):
            timed.match.apply(outfit)
        timed.tick(inputs.seats[SEAT])
        if timed.result:
            break
        if timed.grab_tick and not has_flag:
            has_flag = True
            crew.order(SEAT, None)
    return timed.result


if __name__ == "__main__":
    job = pickle.load(sys.stdin.buffer)
    end_with_parent()
    if fastest := run_bot(*job):
        print(fastest.model_dump_json())
