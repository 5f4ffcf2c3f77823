"""Whatever people and disks do, every file that the recorder leaves opens, and none is empty."""

import errno
import os
import shutil
import time
from types import SimpleNamespace

import pytest

from jetfall.server import recorder
from jetfall.server.core.observer import Observer
from jetfall.server.reports import analysis
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_CHAT_CHARS, MAX_PLAYERS, MAX_SPECTATORS, TICK_S
from jetfall.shared.recording import blocks, notes, quota, reader, writer
from jetfall.shared.recording.capture import BUFFER_TICKS, RowBuffer, RowCounts
from jetfall.shared.recording.column_codec import MAX_CELLS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.retention import Retention
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.match import Retune, Seat
from jetfall.shared.sim.state import PlayerStats, World
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.wire.messages import MAX_BOOKMARK_METRICS, Bookmark, Say
from tests.support.recordings import VERSION_1, Recorded

DAY_S = 24 * 3600


def opened(paths):
    """Each file, after all its readers have taken it."""
    report, recordings = ReportData(), [Recording(path) for path in paths]
    for recording in recordings:
        report.add(recording.path)
        assert recording.defect is None
        assert verify(recording) == (recording.ticks, None)
    return recordings


def texts(recordings, kind):
    return [note.text for recording in recordings for note in recording.notes_of(kind)]


def test_a_file_grows_no_faster_for_a_client_that_keeps_rejoining(tmp_path):
    staying, rejoining = (Recorded(tmp_path / name, always=False, bots=8) for name in "ab")
    staying.enter("Ada")
    staying.run(20)
    while rejoining.now < 20:
        peer = rejoining.enter("Ada")
        rejoining.run(0.1)
        peer.leave()
        rejoining.run(0.25)
    [steady], [churned] = staying.finish(), rejoining.finish()
    assert len(opened([churned])[0].segments()) <= 4
    assert churned.stat().st_size < 1.5 * steady.stat().st_size


def test_three_bookmarks_in_one_pause_all_reach_the_report(tmp_path):
    net = Recorded(tmp_path)
    peer = net.enter("Ada")
    net.server.set_paused(True)
    for note in ("floaty", "", "sticky", "loud"):
        for text in dict.fromkeys(("", note)):
            peer.core.send(Bookmark(net.world.tick - 1, text, {}))
        net.run(2)
    report = ReportData()
    report.add(*net.finish())
    marks = report.matches[0].annotations.bookmarks
    assert [mark.note for mark in marks] == ["floaty", "", "sticky", "loud"]


@pytest.mark.parametrize("resumes", [True, False])
def test_restarts_in_a_pause_leave_no_file_without_a_tick_and_lose_no_words(tmp_path, resumes):
    net = Recorded(tmp_path, bots=2)
    peer = net.enter("Ada")
    net.server.set_paused(True)
    for line in ("one", "two"):
        net.admin.restart()
        peer.core.send(Say(line, False))
        net.run(1)
    net.server.set_paused(not resumes)
    net.run(1)
    recordings = opened(net.finish())
    assert len(recordings) == 1 + resumes
    assert texts(recordings, notes.ChatLine) == ["one", "two"]


def test_words_from_before_the_first_tick_go_into_the_first_file(tmp_path):
    net = Recorded(tmp_path)
    net.server.set_paused(True)
    net.admin.say("early")
    net.admin.restart()
    net.server.set_paused(False)
    net.run(0.5)
    assert texts(opened(net.finish()), notes.ChatLine) == ["early"]


def test_words_from_inside_a_tick_may_begin_a_recording(tmp_path):
    class Greeter(Observer):
        def on_tick(self, commands):
            if net.server.session_manager.has_active_person and not net.recorder.is_recording:
                net.admin.say("welcome")

    net = Recorded(tmp_path, always=False, bots=2)
    net.game.observers.insert(0, greeter := Greeter())
    net.game.observe_ticks(greeter)
    net.enter("Ada")
    net.run(2)
    [recording] = opened(net.finish())
    assert texts([recording], notes.ChatLine) == ["welcome"]
    assert verify(recording) == (recording.ticks, None)


def test_a_server_that_runs_no_tick_leaves_no_file(tmp_path):
    assert Recorded(tmp_path).finish() == []


@pytest.mark.parametrize("room", [0, 1000])
def test_a_new_match_on_a_full_disk_leaves_no_file(tmp_path, monkeypatch, room):
    append = writer.OutputFile.append

    def run_out(output, data):
        append(output, data[:room])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer.OutputFile, "append", run_out)
    net = Recorded(tmp_path, bots=2)
    net.run(2)
    assert net.finish() == []
    assert "No space" in net.warnings[0]


def test_recording_stops_in_good_order_while_the_disk_still_has_room(tmp_path, monkeypatch):
    def usage(_):
        used = sum(path.stat().st_size for path in tmp_path.iterdir())
        return SimpleNamespace(total=10**11, free=writer_reserve + room - used)

    writer_reserve, room = 2 * 10**9, 60_000
    monkeypatch.setattr(shutil, "disk_usage", usage)
    net = Recorded(tmp_path, bots=8)
    net.run_until(lambda: net.warnings, timeout_s=120)
    net.admin.restart()
    net.run_until(lambda: not net.recorder.is_recording, timeout_s=120)
    room = 10**9
    net.admin.restart()
    net.run(1)
    assert len(opened(net.finish())) == 2
    [warning] = net.warnings
    assert "recording has stopped" in warning and "MB free" in warning


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_NOTES", 400), ("MAX_NOTE_BYTES", 200_000), ("MAX_BLOCKS", 40), ("MAX_FACTS", 2000)],
)
def test_a_match_goes_on_in_a_new_file_before_any_limit(tmp_path, monkeypatch, limit, value):
    for module in (quota, analysis if limit == "MAX_FACTS" else reader):
        monkeypatch.setattr(module, limit, value)
    net = Recorded(tmp_path, bots=2)
    lines = [f"{number:200}".replace(" ", "x") for number in range(1000)]
    for number, line in enumerate(lines):
        net.admin.say(line)
        if number % 20 == 0:
            for person in net.game.roster.people:
                net.game.remove_person(person)
            net.game.enter_world(net.game.add_person(f"Guest {number}"))
        net.run_ticks(1)
    recordings = sorted(opened(net.finish()), key=lambda recording: recording.first_tick)
    assert len(recordings) > 1
    assert sum(recording.ticks for recording in recordings) == net.world.tick
    assert texts(recordings, notes.ChatLine) == lines


def test_a_pause_cannot_fill_a_file_past_its_limit(tmp_path, monkeypatch):
    for module in (quota, reader):
        monkeypatch.setattr(module, "MAX_NOTES", 40)
    net = Recorded(tmp_path, bots=2)
    net.run(0.5)
    net.server.set_paused(True)
    for number in range(60):
        net.admin.say(str(number))
    net.server.set_paused(False)
    net.run(0.5)
    assert sorted(map(int, texts(opened(net.finish()), notes.ChatLine))) == list(range(60))


def test_thousands_of_rejoins_in_one_pause_leave_a_file_that_verifies(tmp_path):
    net = Recorded(tmp_path, bots=2)
    net.run(0.5)
    for _ in range(12_000):
        net.game.match.apply(Seat(5, 0, dict.fromkeys(PlayerStats.__annotations__, 1000)))
    net.run(0.5)
    [recording] = opened(net.finish())
    assert recording.ticks == net.world.tick - 1


def test_the_longest_match_of_the_most_people_is_one_file(tmp_path):
    net = Recorded(tmp_path)
    session = net.enter("\U0001f680" * 8).session
    net.run(1)
    crowd, taker = range(MAX_PLAYERS + MAX_SPECTATORS), net.recorder
    figures = session.link_metrics()
    person = SimpleNamespace(is_ready=True, seat=0, name=session.name, link_metrics=lambda: figures)
    net.server.session_manager.sessions.clear()
    net.server.session_manager.sessions.update(dict.fromkeys(crowd, person))
    written, sample = 0, []
    for tick in range(0, round(TUNING_VARS["match.time_limit"].high / TICK_S), BUFFER_TICKS):
        taker._world, taker._notes = SimpleNamespace(tick=tick), []
        taker._note_links()
        written, sample = written + len(taker._notes), taker._notes or sample
    size = len(blocks.pack_body(blocks.Block(b"", 0, 0, notes.write_notes(sample)))) / len(sample)
    assert written < reader.MAX_NOTES * 7 / 8
    assert written * size < reader.MAX_NOTE_BYTES * 7 / 8
    taker._writer.close()


def test_the_fullest_blocks_are_within_the_readers_limits():
    def size(document):
        return len(blocks.pack_body(blocks.Block(b"", 0, 0, document)))

    buffer, tuning, wide = RowBuffer(), dict.fromkeys(TUNING_VARS, 0.1), "\U0001f680"
    cells = [memoryview(getattr(buffer, name)).nbytes // 8 for name in RowCounts.__annotations__]
    assert max(cells) <= MAX_CELLS
    assert max(sum(cells) * 8, World.dtype.itemsize) < blocks.MAX_BLOCK_BYTES
    figures = {f"{number:40}": 0.1 for number in range(MAX_BOOKMARK_METRICS + 8)}
    marks = [notes.BookmarkNote(2**40, 0, wide * 24, wide * MAX_CHAT_CHARS, figures)]
    written = marks * quota.NOTES_PER_BLOCK + [notes.TuningChanged(2**40, tuning)] * (
        BUFFER_TICKS + 1
    )
    assert size(notes.write_notes(written)) < blocks.MAX_DOCUMENT_BYTES
    seats = [(2**40, "Seat", Seat(0, 0, dict.fromkeys(PlayerStats.__annotations__, 0.1), 999))]
    retunes = [(2**40, "Retune", Retune(tuning))] * BUFFER_TICKS
    assert size(seats * recorder.COMMANDS_PER_BLOCK + retunes) < blocks.MAX_DOCUMENT_BYTES


def stock(folder):
    """Files by name, with their ages in days."""
    data = VERSION_1.read_bytes()
    files = {
        "2020-01-01_10-00-00_highland.jfr": (30, data),
        "2020-01-02_10-00-00_highland_2.jfr": (20, data[:-100]),
        "2020-01-03_10-00-00_highland.jfr": (1, data),
        "2020-01-04_10-00-00_another-servers.jfr": (0.01, data[:-100]),
        "2020-01-05_10-00-00_no-recording.jfr": (90, b"precious"),
        "the-final.jfr": (90, data),
    }
    for name, (age_days, content) in files.items():
        (folder / name).write_bytes(content)
        os.utime(folder / name, (time.time() - age_days * DAY_S,) * 2)
    return [folder / name for name in files]


@pytest.mark.parametrize(
    ("retention", "deleted"),
    [
        (None, 0),
        (Retention(days=7), 2),
        (Retention(gigabytes=3.9 * VERSION_1.stat().st_size / 1e9), 1),
        (Retention(gigabytes=1e-9), 3),
    ],
)
def test_only_a_retention_deletes_and_only_the_servers_finished_files(tmp_path, retention, deleted):
    files = stock(tmp_path)
    recorder.Recorder(Recorded(tmp_path, False).server, tmp_path, False, print, retention).close()
    assert set(tmp_path.iterdir()) == set(files[deleted:])


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf")])
def test_a_retention_that_makes_no_sense_is_refused(limit):
    with pytest.raises(BadInputError, match="--keep-days"):
        Retention(days=limit)
