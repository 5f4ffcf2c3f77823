import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from jetfall.server.admin.bans import Bans


@pytest.fixture
def path(home):
    return home / "bans.json"


def names(bans):
    return [ban.name for ban in bans.current()]


def test_changes_on_a_full_disk_hold_and_are_later_merged_with_another_servers(path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    ours, theirs = Bans(path), Bans(path)
    old = ours.add("Old", b"0", None, "")
    with monkeypatch.context() as full:
        full.setattr(os, "replace", refuse)
        ours.add("Ada", b"1", None, "")
        ours.lift(old.number)
        ours.retry_saving()
    assert (names(ours), names(theirs)) == (["Ada"], ["Old"])
    theirs.add("Bo", b"2", None, "")
    assert names(ours) == ["Bo", "Ada"]
    ours.retry_saving()
    assert names(theirs) == ["Bo", "Ada"]
    assert len({ban.number for ban in theirs.current()}) == 2


def test_servers_that_ban_at_once_lose_no_ban(path):
    servers = [Bans(path) for _ in range(4)]

    def ban_ten(bans):
        for _ in range(10):
            bans.add("Ada", os.urandom(16), None, "")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ban_ten, servers))
    for bans in servers:
        bans.retry_saving()
    assert len({ban.number for ban in Bans(path).current()}) == 40


def test_a_change_is_seen_though_the_files_time_and_size_are_the_same_as_on_fat(path):
    Bans(path).add("Ada", b"1", None, "")
    bans, before = Bans(path), path.stat()
    path.write_text(path.read_text().replace("Ada", "Eve"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert names(bans) == ["Eve"]


def test_a_lifted_bans_number_is_not_given_again(path):
    lifted = Bans(path).lift(Bans(path).add("Ada", b"1", None, "").number)
    assert Bans(path).add("Bo", b"2", None, "").number > lifted.number
