"""What the server leaves out of most ticks still happens when it should."""

from itertools import pairwise

import pytest

from jetfall.server.core.observer import HOUSEKEEPING_TICKS, Observer
from jetfall.server.core.stats import ServerStats
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.limits import SILENCE_S, TIMEOUT_S
from jetfall.shared.sim.enums import EventKind
from tests.support.scenarios import ServerLog, enter, network


class Listening(Observer):
    def __init__(self, game, heard):
        self.heard, self.housekept = heard, []
        game.observers.append(self)

    def on_tick(self, commands):
        self.heard.append(self)

    def on_housekeeping(self, tick):
        self.housekept.append(tick)


def test_only_observers_that_ask_are_told_of_ticks_and_in_their_own_order():
    game, heard = network().server.game, []
    first, deaf, last = (Listening(game, heard) for _ in range(3))
    for observer in last, first, last:
        game.observe_ticks(observer)
    game.tick()
    game.observe_ticks(first, False)
    game.tick()
    assert heard == [first, last, last]
    for _ in range(2 * HOUSEKEEPING_TICKS):
        game.tick()
    assert deaf.housekept == [HOUSEKEEPING_TICKS, 2 * HOUSEKEEPING_TICKS]


def test_a_summary_has_the_kills_up_to_the_last_tick():
    net = network("highland", bots=32)
    stats, log = ServerStats(net.server.game), ServerLog(net)

    def kills():
        return sum(each.kind == EventKind.KILL and each.actor != each.target for each in log.events)

    for count in (1, 2, 3):
        net.run_until(lambda count=count: kills() >= count, 120)
        assert stats.summary()["kills"] == kills()


@pytest.mark.parametrize("ticks_before", range(0, 8, 2))
def test_a_pause_is_never_silent_for_long_and_who_vanishes_in_it_times_out(ticks_before):
    net = network()
    stays, gone = enter(net, "Ada"), enter(net, "Bo")
    net.run(2 + ticks_before * TICK_S)
    net.server.set_paused(True)
    gone.vanish()
    heard_at = set()
    for _ in range(round((TIMEOUT_S + 1) / TICK_S)):
        net.run(TICK_S)
        heard_at.add(stays.core.dialer.connection.last_received_at)
    assert max(b - a for a, b in pairwise([*sorted(heard_at), net.now])) < SILENCE_S
    assert [each.name for each in net.server.session_manager.sessions.values()] == ["Ada"]
