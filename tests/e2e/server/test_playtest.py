"""One playtest from the invite to the report, with real processes and sockets."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.links import Link
from jetfall.shared.config import load_config
from jetfall.shared.diagnosis.disturbances import RUBBERBAND_M
from jetfall.shared.recording import notes
from jetfall.shared.recording.reader import Recording, find_recordings
from jetfall.shared.wire.messages import AskRating, Bookmark, Rating
from tests.support.hosted import strafe_jets, watch_corrections
from tests.support.served import EXAMPLE_CONFIG, Served, jetfall, jetfall_json

NOTE = "<b>floaty</b> after the switch"
PATIENCE_S = 60


class Playtest:
    def __init__(self, server, net):
        self.server, self.net = server, net

    def until(self, is_true):
        self.net.run(PATIENCE_S, is_true)
        assert is_true(), "".join(self.server.lines)

    def meanwhile(self, function, *arguments):
        """The clients play on while it runs."""
        with ThreadPoolExecutor() as pool:
            pending = pool.submit(function, *arguments)
            self.until(pending.done)
            return pending.result()

    def admin(self, *arguments):
        return self.meanwhile(jetfall_json, "admin", *arguments)

    def starved_ticks(self, name):
        players = self.meanwhile(self.server.state)["players"]
        return next(each["link"]["starved"] for each in players if each["name"] == name)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_a_playtest_is_played_tuned_recorded_verified_and_reported(home, tmp_path):
    options = ("--bots", 8, "--config", EXAMPLE_CONFIG, "--seed", 1, "--duration", 600)
    with Served(*options) as server, UdpNetwork(server.invite) as net:
        playtest = Playtest(server, net)
        ada, bo = net.join("Ada", Link.of(100, 20, 2), strafe_jets), net.join("Bo")
        playtest.until(lambda: ada.is_playing and bo.is_playing)
        net.run(1)
        switch_tick = switch_to_b(playtest, ada)
        ada.core.send(Bookmark(switch_tick, NOTE, {"fps": 60.0}))
        playtest.admin("kick", "bo", "--reason", "idle")
        playtest.until(lambda: bo.core.disconnect and server.events("bookmark"))
        save_twice(playtest, tmp_path / "b.toml")
        change_map_and_rate(playtest, ada)
        assert playtest.meanwhile(server.stop)["ticks"] > switch_tick
        playtest.until(lambda: ada.core.disconnect)
    assert ("idle" in bo.core.disconnect.reason, "stopped" in ada.core.disconnect.reason) == (
        True,
        True,
    )
    assert [each["action"] for each in server.events("admin")] == ["variant", "kick", "map"]
    check_recordings(home / "recordings", switch_tick)
    check_report(home / "recordings", tmp_path / "evening.html")


def switch_to_b(playtest, ada):
    tick = playtest.admin("variant", "B")["tick"]
    starved = playtest.starved_ticks("Ada")
    playtest.net.run(0.5)
    sizes_m = watch_corrections(ada)
    playtest.until(lambda: ada.core.match_client.replica.newest_tick > tick + 60)
    # A busy machine can make an input late. The scenarios, on a virtual clock, allow no excuse.
    assert max(sizes_m) < RUBBERBAND_M or playtest.starved_ticks("Ada") > starved
    return tick


def save_twice(playtest, path):
    playtest.admin("save", path)
    assert load_config(path).start_on().tuning["strider.lateral_jet_control"] == 1.0
    path.write_text("# mine")
    refused = playtest.meanwhile(jetfall, "admin", "save", path)
    assert (refused.returncode, path.read_text()) == (2, "# mine")


def change_map_and_rate(playtest, ada):
    playtest.admin("map", "tallow")
    playtest.until(lambda: ada.is_playing and ada.core.game_map.name == "tallow")
    assert any(type(message) is AskRating for message in ada.core.inbox)
    ada.core.send(Rating(4))
    playtest.until(lambda: playtest.server.events("rating"))


def check_recordings(folder, switch_tick):
    paths = sorted(find_recordings([folder]))
    for path in paths:
        assert jetfall_json("replay", path, "--verify")["verified"]
    with Recording(paths[0]) as first, Recording(paths[-1]) as second:
        assert (len(paths), first.defect, second.defect) == (2, None, None)
        assert (first.header.map, second.header.map) == ("highland", "tallow")
        variants = first.notes_of(notes.VariantChanged)
        assert (variants[-2].name, variants[-1]) == ("A", notes.VariantChanged(switch_tick, "B"))
        [bookmark], [rating] = first.notes_of(notes.BookmarkNote), second.notes_of(notes.RatingNote)
        assert (bookmark.tick, bookmark.name, bookmark.text) == (switch_tick, "Ada", NOTE)
        assert bookmark.figures["server_rtt_ms"] > 60
        assert (rating.name, rating.stars) == ("Ada", 4)


def check_report(folder, page):
    summary = jetfall_json("report", folder, "--out", page)
    assert (summary["matches"], summary["bookmarks"]) == (2, 1)
    html = page.read_text(encoding="utf-8")
    assert ("&lt;b&gt;floaty" in html, NOTE in html) == (True, False)
