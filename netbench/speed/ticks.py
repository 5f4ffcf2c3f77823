"""The server core's tick in a hot loop: the least that it can cost, without sleep or sockets."""

import time
from collections.abc import Iterator, Sequence

from jetfall.netbench.speed.bot_server import core_with_bots
from jetfall.netbench.speed.processes import Row
from jetfall.server.core.stage import load_stage
from jetfall.shared.limits import TICK_S

_TICKS = 3000


def tick_cost(bot_counts: Sequence[int]) -> Iterator[Row]:
    stage, first_per_bot_ms = load_stage("highland"), None
    for bots in bot_counts:
        core = core_with_bots(stage, bots)
        costs_ms = []
        for _ in range(_TICKS):
            began = time.perf_counter()
            core.tick(core.next_tick_at)
            costs_ms.append(1000 * (time.perf_counter() - began))
        mean_ms = sum(costs_ms) / _TICKS
        first_per_bot_ms = first_per_bot_ms or mean_ms / bots
        yield {
            "bots": bots,
            "tick_ms_mean": mean_ms,
            "tick_ms_p99": sorted(costs_ms)[_TICKS * 99 // 100],
            "realtime_factor": 1000 * TICK_S / mean_ms,
            "ratio_per_bot": mean_ms / bots / first_per_bot_ms,
        }
