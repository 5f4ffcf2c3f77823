"""What a host asks of a report, through its command."""

import shutil
from pathlib import Path

import pytest

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.server.core.stage import load_stage
from jetfall.shared.recording.blocks import BlockKind
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.match import Teleport
from jetfall.shared.wire.messages import Bookmark, Rating
from tests.support.commands import run_here
from tests.support.recordings import VERSION_1, Recorded, rewrite
from tests.support.reports import Reported, replay_of


def restart(net):
    net.game.start_match(net.game.stage)


def test_a_weaker_jet_is_found_in_the_play_of_one_person(tmp_path):
    net = Recorded(tmp_path)
    net.playtest.variants = {"A": {}, "B": {"strider.jet_acceleration": 31}}
    ada = net.enter("Ada")
    for match in range(8):
        net.playtest.switch("AB"[match % 2])
        restart(net)
        net.run(1)
        ada.controls.buttons = Button.JET
        net.run(1.5)
        ada.controls.buttons = 0
    report = Reported(tmp_path, *net.finish()[1:], "--baseline", "A")
    speed = report.difference("mean_speed", "People")
    assert speed["found"] and speed["low"] < speed["change"] < speed["high"] < 0
    assert not report.difference("jet_share", "People")["found"]
    assert report.page.index("Mean speed fell from") < report.page.index("<table")


def test_variants_that_were_never_on_one_map_say_so(tmp_path):
    net = Recorded(tmp_path, bots=2, rotate=True)
    net.run(1)
    net.game.start_match(load_stage("tallow"))
    net.run(1)
    assert "never played on the same map" in Reported(tmp_path, *net.finish()).page


def test_every_event_leads_to_its_moment_through_the_right_eyes(tmp_path, monkeypatch):
    net = Recorded(tmp_path / "an evening", bots=16)
    ada = net.enter("Ada")
    net.run(20)
    ada.core.send(Bookmark(net.world.tick, "here", {}))
    net.run(70)
    seats = {member.name: member.seat for member in net.game.roster.members.values()}
    [path] = net.finish()
    monkeypatch.chdir(tmp_path)
    report = Reported(tmp_path, Path("an evening"))

    def check(command, time_s, name):
        file, start_s, seat = replay_of(command)
        assert (file, seat) == (path, seats[name]) and 4 < float(time_s) - start_s < 7

    [mark], kills = report.table("bookmarks"), report.table("kills")
    check(mark["replay"], mark["time_s"], "Ada")
    for kill in kills:
        check(kill["replay_killer"], kill["time_s"], kill["killer"])
        check(kill["replay_victim"], kill["time_s"], kill["victim"])
    fatal = [carry for carry in report.table("carries") if carry["ending"] == "killed"]
    assert fatal
    for carry in fatal:
        [kill] = (
            k for k in kills if (k["time_s"], k["victim"]) == (carry["end_s"], carry["carrier"])
        )
        assert float(carry["end_x"]) == pytest.approx(float(kill["x"]), abs=5)
        check(carry["replay"], carry["time_s"], carry["carrier"])
        check(carry["replay_end"], kill["time_s"], kill["victim"])
        check(carry["replay_killer"], kill["time_s"], kill["killer"])


def test_a_spell_of_loss_stands_out_with_its_time(tmp_path):
    net, usual = Recorded(tmp_path), Link.of(100, 20, 2)
    _, bo = net.enter("Ada", usual, Fighter(1)), net.enter("Bo", usual, Fighter(2))
    net.run(20)
    began_s, seat = net.now, bo.seat
    bo.set_link(Link.of(100, 20, 40))
    net.run(30)
    bo.set_link(usual)
    net.run(25)
    report = Reported(tmp_path, *net.finish())
    assert report.page.index("Packet loss for") < report.page.index("<table")
    [spell] = report.table("link_spells")
    assert (spell["player"], replay_of(spell["replay"])[2]) == ("Bo", seat)
    assert float(spell["time_s"]) == pytest.approx(began_s, abs=5)
    assert float(spell["end_s"]) == pytest.approx(began_s + 30, abs=5)


def test_a_slow_computer_is_told_from_a_slow_link(tmp_path):
    net = Recorded(tmp_path)
    slow, _ = net.enter("Slow"), net.enter("Far", Link.of(366, 0, 0))
    slow.core.reports_frame_times = True
    for frame in range(60):
        slow.freeze(0.3)
        net.run(0.301)
        if frame == 30:
            slow.core.send(Bookmark(net.world.tick, "", {}))
    report = Reported(tmp_path, *net.finish())
    spells = {(spell["player"], spell["kind"]) for spell in report.table("link_spells")}
    assert spells == {("Slow", "Slow computer"), ("Far", "Long round trip")}
    far, slow = report.table("links")
    assert float(far["rtt_median_ms"]) == pytest.approx(366, abs=20)
    assert float(slow["rtt_median_ms"]) < 50
    assert float(slow["frame_median_ms"]) == pytest.approx(300, abs=20)
    assert report.table("bookmarks")[0]["cause"] == "slow_frame"
    assert "Likely causes: slow frame (1)" in report.page


def as_release_0_1_0(block):
    return block._replace(document=None) if block.kind == BlockKind.END else block


@pytest.fixture(scope="module")
def restarted(tmp_path_factory):
    """A restart cuts a carry off, and the rating comes late. The next match stops in a carry."""
    net = Recorded(tmp_path_factory.mktemp("restarted"), rotate=True)
    ada = net.enter("Ada")
    for is_first in (True, False):
        stand = net.game.stage.game_map.bases[1 - ada.on_server.team].stand
        net.game.match.apply(Teleport(ada.seat, tuple(stand)))
        net.run(1)
        if is_first:
            restart(net)
            net.run(2)
            ada.core.send(Rating(5))
    return net.finish()


def test_a_rating_after_a_restart_is_of_the_match_before(tmp_path, restarted):
    for files, match in ((restarted, "1"), (restarted[1:], "")):
        [rating] = Reported(tmp_path, *files).table("ratings")
        assert (rating["match"], rating["variant"]) == (match, "A")


def test_a_carry_that_a_restart_cut_off_ended_with_its_match(tmp_path, restarted):
    def endings(*files):
        return [carry["ending"] for carry in Reported(tmp_path, *files).table("carries")]

    assert endings(restarted[0]) == ["match_ended"]
    older = [rewrite(path, tmp_path / path.name, as_release_0_1_0) for path in restarted]
    assert endings(*older) == ["match_ended", "unrecorded"]


def test_a_match_counts_once_however_many_copies_are_given(tmp_path):
    shutil.copy(VERSION_1, tmp_path / "copy.jfr")
    (tmp_path / "a cut copy.jfr").write_bytes(VERSION_1.read_bytes()[:-5000])
    report = Reported(tmp_path, tmp_path, VERSION_1, VERSION_1)
    [match] = report.table("matches")
    with Recording(VERSION_1) as whole:
        assert float(match["recorded_s"]) == pytest.approx(whole.ticks * whole.header.tick_s)
    assert report.page.count("is the same match as") == 2


def test_an_unknown_baseline_is_refused(tmp_path):
    status, _, said = run_here("report", VERSION_1, "--out", tmp_path / "r.html", "--baseline", "Z")
    assert status == 2 and "these were: A, B" in said
