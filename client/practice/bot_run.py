"""A program that makes a bot's capture run. The window's process never loads or compiles bots.

It reads a pickled map and tuning from standard input, and writes a `Run`, or nothing.
"""

import pickle
import sys
from collections.abc import Mapping

from jetfall.bots.manager import Crew
from jetfall.bots.nav.bake import bake_navigation
from jetfall.client.practice.best_runs import Run
from jetfall.client.practice.seats import SEAT
from jetfall.client.practice.timed_run import TimedRun
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.state import Inputs
from jetfall.shared.util.process_lifetime import end_with_parent

_ATTEMPTS = 4
_GIVE_UP_TICKS = round(300 / TICK_S)


def run_bot(game_map: GameMap, tuning: Mapping[str, float]) -> Run | None:
    """The fastest of a few attempts."""
    timed, inputs, runs = TimedRun(game_map, tuning), Inputs(), []
    nav = bake_navigation(game_map, timed.match.arena)
    for seed in range(_ATTEMPTS):
        crew = Crew(nav, seed)
        crew.add(SEAT)
        timed.restart()
        for _ in range(_GIVE_UP_TICKS):
            for outfit in crew.think(timed.world, inputs):
                timed.match.apply(outfit)
            timed.tick(inputs.seats[SEAT])
            if timed.result:
                runs.append(timed.result)
                break
    return min(runs, key=lambda run: run.ticks, default=None)


if __name__ == "__main__":
    job = pickle.load(sys.stdin.buffer)
    end_with_parent()
    if fastest := run_bot(*job):
        print(fastest.model_dump_json())
