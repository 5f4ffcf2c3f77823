"""Overtime and the respawn key, as clients, plugins, recordings and reports see them."""

import pytest

from jetfall.client.sources.playback import Playback
from jetfall.netbench.links import Link
from jetfall.server.reports.rendering import render_page
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import Button, Mode, Phase
from tests.support.plugins import Listener, with_plugins
from tests.support.recordings import Recorded
from tests.support.scenarios import Corrections, Wanderer, enter, network

RULES = {"match.time_limit": 5, "match.overtime": 1, "match.warm_up": 0}


def test_a_respawn_decides_a_deathmatch_in_overtime_and_the_recording_tells_it(tmp_path):
    net = Recorded(tmp_path, modes=(Mode.DEATHMATCH,), tuning=RULES, fixed_duration=False)
    ada, _ = net.enter("Ada"), net.enter("Bo")
    net.run_until(lambda: ada.scene.standing.overtime)
    ada.controls.buttons = Button.RESPAWN
    net.run_until(lambda: net.world.match_state.phase == Phase.OVER, 2)
    net.run(1)
    (path,) = net.finish()
    report = ReportData()
    report.add(path)
    (match,) = report.matches
    assert match.summary.overtime_s == pytest.approx(1.7, abs=0.2)
    assert match.summary.played_s == pytest.approx(5 + match.summary.overtime_s, abs=0.1)
    assert [(kill.victim, kill.weapon) for kill in match.kills] == [("Ada", "Respawn")]
    assert "of overtime" in render_page(report)
    with Recording(path) as recording:
        assert verify(recording)[1] is None
        playback, seen = Playback(recording), []
        while not playback.has_ended:
            seen.append(bool(playback.advance(0.1).standing.overtime))
        assert seen == sorted(seen) and set(seen) == {False, True}


def test_a_plugin_knows_of_overtime_and_of_the_respawn_key():
    heard = Listener()
    net = with_plugins(heard, tuning=RULES, warm_up=True)
    ada, _ = enter(net), enter(net, "Bo")
    assert not net.api.is_overtime
    net.run_until(lambda: net.api.is_overtime)
    assert (net.api.phase, round(net.api.time_left_s)) == ("playing", 5)
    ada.controls.buttons = Button.RESPAWN
    net.run(2)
    assert [kill.weapon for kill in heard.of("on_kill")] == ["respawn"]


@pytest.mark.parametrize("seed", range(3))
def test_the_respawn_key_causes_no_correction(seed):
    def play(peer, scene):
        wander(peer, scene)
        peer.controls.buttons &= ~Button.RESPAWN
        peer.controls.buttons |= Button.RESPAWN * (scene.own_tick % 100 < 70)

    net, wander = (
        network("highland", seed=seed, tuning={"match.respawn_penalty": 0}),
        Wanderer(seed),
    )
    ada = enter(net, link=Link.of(100, 20, 2), player=play)
    net.run(1)
    corrections = Corrections(ada)
    net.run(15)
    assert ada.on_server.tally.deaths >= 2
    assert (max(corrections), corrections.pushes) == (0, 0)
