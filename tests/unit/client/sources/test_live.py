"""A live match against a server core on loopback, on a clock that the test turns."""

import time
from contextlib import closing

import pytest

from jetfall.client.sources.live import RECONNECT_FOR_S, LiveMatch
from jetfall.netbench.speed.staged_fight import StagedFight
from jetfall.shared.errors import RunFailedError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.messages import ChooseLoadout


class LiveHarness:
    def __init__(self, brawl, live):
        self.brawl, self.live, self.now = brawl, live, time.perf_counter()

    def run(self, seconds, is_serving=True):
        for _ in range(round(seconds / TICK_S)):
            self.now += TICK_S
            if is_serving:
                self.brawl.serve(self.now)
            view = self.live.advance(Input(), self.now)
        return view


@pytest.fixture
def harness():
    with (
        closing(StagedFight(2, "highland")) as brawl,
        closing(LiveMatch(brawl.invite, "Ada")) as live,
    ):
        harness = LiveHarness(brawl, live)
        live.send(ChooseLoadout(Frame.BULWARK.value, 0))
        assert harness.run(3).notice == ""
        yield harness


def test_the_saved_frame_is_worn_from_the_first_spawn(harness):
    own = harness.run(0.1).scene.own
    assert own.body.frame == Frame.BULWARK


def test_a_lost_connection_says_so_and_comes_back_by_itself(harness):
    assert harness.run(2, is_serving=False).notice == "Connection interrupted"
    assert harness.run(9, is_serving=False) is None
    assert "Reconnecting" in harness.live.status
    view = harness.run(5)
    assert (view.roster[view.scene.seat].name, view.notice) == ("Ada", "")


def test_a_server_that_stays_silent_is_given_up_with_the_reason(harness):
    with pytest.raises(RunFailedError, match="Timed out"):
        harness.run(11, is_serving=False)
        harness.now += RECONNECT_FOR_S
        harness.run(1, is_serving=False)
