import os
import shutil

import pytest

from jetfall.client.recording.library import read_library, summarise
from jetfall.client.sources.replay import ReplaySource
from jetfall.shared.recording.reader import Recording, UnreadableRecordingError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.match import AddScore, AddTeamScore
from jetfall.shared.util.folders import client_recordings_folder, server_recordings_folder
from tests.support.own_recordings import OwnRecording
from tests.support.recordings import BY_CLIENT, VERSION_1, Recorded


def played(mode, points, seconds):
    """The summaries of Ada's own recording and the server's, for her and for a stranger."""
    tuning = {"match.warm_up": 0, "match.time_limit": 5, "match.overtime": 0}
    net = Recorded(server_recordings_folder(), modes=(mode,), tuning=tuning, fixed_duration=False)
    ada, eve = net.enter("Ada"), net.enter("Eve")
    own = OwnRecording(ada, client_recordings_folder())
    for peer, score in zip((ada, eve), points, strict=True):
        is_solo = mode == Mode.RABBIT
        command = (
            AddScore(peer.seat, score) if is_solo else AddTeamScore(peer.on_server.team, score)
        )
        net.game.match.apply(command)
    net.run(seconds)
    [ours], [servers] = own.finish(), net.finish()
    assert set(read_library().paths) == {ours.path, servers}
    return summarise(ours.path, "Bo"), summarise(servers, "Ada"), summarise(servers, "Bo")


@pytest.mark.parametrize(
    ("mode", "points", "seconds", "own", "neutral"),
    [
        (Mode.CTF, (3, 1), 6, "Won 3-1", "Red won 3-1"),
        (Mode.CTF, (0, 2), 6, "Lost 0-2", "Blue won 2-0"),
        (Mode.CTF, (1, 1), 6, "Drawn 1-1", "Drawn 1-1"),
        (Mode.CTF, (1, 2), 2, "Unfinished, 1-2", "Unfinished, 2-1"),
        (Mode.RABBIT, (4, 9), 6, "Lost 4-9", "Eve won 9-4"),
    ],
)
def test_the_result_is_told_from_the_players_side(mode, points, seconds, own, neutral):
    by_client, as_host, as_stranger = played(mode, points, seconds)
    assert (by_client.result, as_host.result, as_stranger.result) == (own, own, neutral)
    assert (by_client.map_name, by_client.defect) == ("highland", None)
    assert by_client.length_s == pytest.approx(seconds, abs=0.3)


def test_both_folders_are_listed_newest_first_even_if_copied_or_renamed():
    own, servers = client_recordings_folder(), server_recordings_folder()
    newest_first = [
        own / "2027-03-05_21-00-00_tallow.jfr",
        servers / "2027-03-05_20-00-00_highland.jfr",
        own / "best game.jfr",
        own / "1999-01-01_00-00-00_aerie.jfr",
    ]
    for path in newest_first:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"12345")
    os.utime(newest_first[2], (1e9, 1e9))
    (own / "folder.jfr").mkdir()
    (own / "link.jfr").symlink_to("nowhere")
    assert read_library() == (newest_first, 15)


def test_a_clients_file_of_version_1_plays_to_its_end():
    """Never make the fixture again: it stands for the files that players have kept."""
    assert summarise(BY_CLIENT, "").result == "Lost 0-1"
    playback = ReplaySource(Recording(BY_CLIENT)).playback
    playback.speed = 8.0
    while not playback.has_ended:
        assert playback.roster[playback.advance(0.25).seat].name == "Wren"
    assert playback.scene.events.count > 100


def test_an_earlier_releases_file_is_listed_and_damage_is_named(tmp_path):
    whole, path = VERSION_1.read_bytes(), shutil.copy(VERSION_1, tmp_path / "old.jfr")
    assert summarise(path, "Ada").defect is None
    path.write_bytes(whole[:-3000])
    assert "cut short" in summarise(path, "Ada").defect
    for data, reason in (
        (whole[:200], "first block"),
        (b"", "empty"),
        (b"GIF89a", "not a Jetfall"),
    ):
        path.write_bytes(data)
        with pytest.raises(UnreadableRecordingError) as caught:
            summarise(path, "Ada")
        assert reason in caught.value.reason and "old.jfr" not in caught.value.reason
