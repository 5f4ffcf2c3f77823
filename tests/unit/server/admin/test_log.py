import io
import json
import logging
import threading
from contextlib import closing, contextmanager

from jetfall.server.admin import log as log_module
from jetfall.server.admin.log import EVENT_RATE, MAX_WAITING_LINES, LogHandler, log_event
from jetfall.shared.net.limits import Rate


@contextmanager
def logging_to(stream, as_json=True):
    with closing(LogHandler(stream, as_json, ["hunter2"])) as log:
        logging.root.addHandler(log)
        yield log
        logging.root.removeHandler(log)


def test_a_line_stays_one_line_of_text_with_no_secret():
    for as_json in (False, True):
        with logging_to(stream := io.StringIO(), as_json):
            log_event("chat", "%s \x1b[31mred\n12:00:00 admin hunter2", said="hunter2")
        [line] = stream.getvalue().splitlines()
        assert "%s red 12:00:00 admin ***" in line
        assert "hunter2" not in line


def test_a_flood_is_cut_and_counted_and_drowns_no_other_kind(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(log_module.time, "monotonic", lambda: now[0])
    with logging_to(stream := io.StringIO()):
        for _ in range(1000):
            log_event("chat", "spam")
        log_event("admin", "Kicked")
        now[0] += 1
        log_event("chat", "later")
    *spam, admin, later = map(json.loads, stream.getvalue().splitlines())
    assert (len(spam), admin["text"]) == (EVENT_RATE.burst, "Kicked")
    assert later["skipped"] == 1000 - len(spam)


def test_a_stream_that_nobody_reads_holds_nothing_up(monkeypatch):
    monkeypatch.setattr(log_module, "EVENT_RATE", Rate(1e9, 1))
    is_read, stream = threading.Event(), io.StringIO()
    stream.flush = is_read.wait
    with logging_to(stream) as log:
        for _ in range(2 * MAX_WAITING_LINES):
            log_event("chat", "spam")
        log_event("warning", "the disk is full", logging.WARNING)
        assert [entry["text"] for entry in log.history_of(None).warnings] == ["the disk is full"]
        is_read.set()
    assert len(stream.getvalue().splitlines()) <= MAX_WAITING_LINES + 1


def test_a_stream_that_nobody_reads_does_not_keep_the_server_from_ending(monkeypatch):
    monkeypatch.setattr(log_module, "_FLUSH_S", 0.01)
    is_read, is_flushed, stream = threading.Event(), threading.Event(), io.StringIO()
    stream.flush = lambda: (is_read.wait(10), is_flushed.set())
    with logging_to(stream):
        log_event("chat", "last words")
    assert not is_flushed.is_set()
    is_read.set()
