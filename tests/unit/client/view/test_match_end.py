import time
from types import SimpleNamespace

import pytest

from jetfall.client.view.screens import match_end
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Mode, Phase
from tests.unit.client.view.helpers import view_of


class Ending:
    """A moment stands in for its own clip and replay."""

    def __init__(self, monkeypatch):
        monkeypatch.setattr(match_end, "_make_clip", lambda moment, event: moment)
        monkeypatch.setattr(match_end, "MomentReplay", lambda context, clip: clip)
        self.end, self.view, self.now = match_end.MatchEnd(None), view_of(Mode.CTF, Ada=0), 0.0

    def run(self, seconds, phase, moment, left_s=12):
        standing = self.view.scene.standing
        standing.phase, standing.phase_end_tick = phase, round(left_s / TICK_S)
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            self.end.update(self.view._replace(deciding_moment=moment), self.now)
            while self.end._clip and not self.end._clip.done():
                time.sleep(0.001)
        return self.end.shows_result, self.end.replay


def moment(tick, is_complete=True):
    playback = SimpleNamespace(has_ended=False)
    return SimpleNamespace(tick=tick, is_complete=is_complete, playback=playback)


@pytest.fixture
def ending(monkeypatch):
    return Ending(monkeypatch)


def test_the_last_score_is_replayed_once_even_if_it_is_sampled_after_the_end(ending):
    earlier, last = moment(1), moment(2, is_complete=False)
    assert ending.run(1, Phase.PLAYING, earlier) == (False, None)
    ending.run(0.1, Phase.OVER, earlier)
    assert ending.run(2, Phase.OVER, last) == (True, None)
    last.is_complete = True
    assert ending.run(0.2, Phase.OVER, last) == (False, last)
    last.playback.has_ended = True
    assert ending.run(3, Phase.OVER, last) == (False, None)


def test_a_draw_shows_its_result_and_then_the_scoreboard(ending):
    ending.run(1, Phase.PLAYING, None)
    assert ending.run(1, Phase.OVER, None) == (True, None)
    assert ending.run(1, Phase.OVER, None) == (False, None)


def test_a_short_intermission_and_a_late_join_go_straight_to_the_scoreboard(ending):
    assert ending.run(0.1, Phase.OVER, moment(1)) == (False, None)
    ending.run(1, Phase.PLAYING, None)
    assert ending.run(0.1, Phase.OVER, moment(1), left_s=5) == (False, None)
