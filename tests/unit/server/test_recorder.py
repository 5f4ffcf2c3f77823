import errno
import threading
import time

import numpy as np
import pytest

from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording import notes, writer
from jetfall.shared.recording.capture import BUFFER_TICKS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.match import Teleport
from jetfall.shared.wire.messages import Bookmark
from tests.support.hosted import stage
from tests.support.recordings import Recorded


def verified(path):
    with Recording(path) as recording:
        return verify(recording) == (recording.ticks, None)


def test_a_server_without_people_records_nothing(tmp_path):
    net = Recorded(tmp_path / "new", always=False, bots=4)
    net.run(3)
    assert net.finish() == []
    assert not net.folder.exists()


def test_recording_follows_a_person_who_leaves_and_returns_in_one_file(tmp_path):
    net = Recorded(tmp_path, always=False, bots=4)
    for _ in range(2):
        net.run(2)
        peer = net.enter("Ada", Link.of(100, 20, 2), Fighter(1), token=bytes(16))
        net.run(3)
        peer.leave()
    net.run(2)
    [path] = net.finish()
    with Recording(path) as recording:
        (first, first_end), (second, second_end) = recording.segments()
        assert 60 < first < first_end - 90 and first_end + 50 < second < second_end - 90
        assert recording.defect is None
    assert verified(path)


def test_every_kind_of_command_verifies(tmp_path):
    net = Recorded(tmp_path, bots=6, fixed_duration=False, tuning={"match.warm_up": 1})
    peer = net.enter("Ada", player=Fighter(1))
    net.run(2)
    net.game.move_to_team(peer.session.member, 1 - peer.session.member.team)
    net.game.match.apply(Teleport(0, (900.0, 900.0, 400.0)))
    net.playtest.switch("B")
    net.game.set_bots(3)
    net.run(3)
    net.game.set_bots(5)  # these come after the last tick
    assert verified(*net.finish())


def test_each_match_gets_a_new_file_and_no_file_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda _: "noon")
    (tmp_path / "noon_highland.jfr").write_text("precious")
    net = Recorded(tmp_path, bots=2)
    net.run_ticks(10)
    net.game.start_match(stage("highland"))
    net.run_ticks(20)
    old, *new = net.finish()
    assert old.read_text() == "precious"
    assert [Recording(path).segments() for path in new] == [[(0, 10)], [(10, 30)]]
    assert all(map(verified, new))


def test_a_full_house_is_recorded_to_a_128th_of_a_metre(tmp_path):
    net = Recorded(tmp_path, bots=128)
    net.run_ticks(60)
    truth = net.world.as_numpy()["players"]["pawn"]["body"]["position"].copy()
    [path] = net.finish()
    players = Recording(path).chunk(1).players
    last = np.stack([players[axis][players["tick"] == 59] for axis in "xyz"], axis=1)
    assert np.abs(last - truth).max() <= 1 / 128
    assert verified(path)


def test_a_bookmark_made_in_a_pause_is_written_without_a_tick(tmp_path):
    net = Recorded(tmp_path)
    peer = net.enter("Ada")
    net.server.set_paused(True)
    peer.core.send(Bookmark(3, "floaty", {}))
    net.run(1)
    net.recorder._writer.close()  # as in a crash: the recorder gets no chance to finish
    [mark] = Recording(net.recorder.path).notes_of(notes.BookmarkNote)
    assert (mark.name, mark.text, mark.tick) == ("Ada", "floaty", 3)


def test_on_a_full_disk_the_match_goes_on_and_the_host_is_told_once(tmp_path, monkeypatch):
    append, room = writer.OutputFile.append, [45_000]

    def append_while_there_is_room(output, data):
        append(output, data[: max(0, room[0])])
        room[0] -= len(data)
        if room[0] < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer.OutputFile, "append", append_while_there_is_room)
    net = Recorded(tmp_path, bots=8)
    net.run_until(lambda: net.warnings, timeout_s=120)
    net.run(3)
    assert not net.recorder.is_recording
    room[0] = 10**9
    net.game.start_match(stage("highland"))
    net.run(1)
    cut, whole = net.finish()
    [warning] = net.warnings
    assert "No space left on device" in warning and cut.name in warning
    assert "cut short" in Recording(cut).defect and Recording(whole).defect is None
    assert verified(cut) and verified(whole)


def test_a_stalled_disk_costs_a_gap_and_not_the_tick(tmp_path, monkeypatch):
    append, answers = writer.OutputFile.append, threading.Event()
    monkeypatch.setattr(
        writer.OutputFile, "append", lambda *given: answers.wait() and append(*given)
    )
    monkeypatch.setattr(writer, "MAX_WAITING_JOBS", 4)
    net = Recorded(tmp_path, bots=2)
    net.run_ticks(8 * BUFFER_TICKS)
    answers.set()
    give_up_at = time.monotonic() + 60
    while not net.recorder._writer._jobs.empty() and time.monotonic() < give_up_at:
        time.sleep(0.01)
    net.run_ticks(BUFFER_TICKS)
    [path] = net.finish()
    assert net.warnings == ["the disk is too slow, so the recording will have gaps"]
    assert len(Recording(path).segments()) >= 2
    assert verified(path)


def test_a_folder_that_was_asked_for_and_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInputError, match="cannot record to"):
        Recorded(tmp_path / "file" / "inside")
