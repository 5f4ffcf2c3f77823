import gc
import os
import threading
import weakref
from contextlib import closing

import pytest

from jetfall.server.core.stage import load_stage
from jetfall.server.hosting import stages
from jetfall.server.hosting.stages import StageCache
from jetfall.server.hosting.worker import call_in_worker
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import load_map
from tests.support.commands import result_of


@pytest.fixture
def cache():
    with closing(StageCache()) as cache:
        yield cache


def test_matches_share_a_map_and_it_is_let_go_with_the_last(cache):
    first = cache.load("cinder").result()
    assert cache.load("cinder").result() is first
    kept = weakref.ref(first)
    cache._thread.submit(int).result()  # so that the thread has let go of its last job
    del first
    gc.collect()
    assert kept() is None


def test_a_match_of_built_in_maps_does_not_wait_for_another_matchs_map(cache, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(cache, "_load", lambda spec: may_end.wait(10))
    cache.load("random:1")
    assert cache.check(["cinder", "tallow"]).done()
    may_end.set()


def test_a_file_is_shared_until_it_changes(cache, tmp_path):
    path = tmp_path / "own.toml"
    result_of("map", "generate", "--seed", 1, "--size", 1024, "--out", path)
    first = cache.load(str(path)).result()
    assert cache.load(str(path)).result() is first
    path.write_text(path.read_text().replace(load_map(str(path)).name, "Renamed"))
    assert cache.load(str(path)).result().game_map.name == "Renamed"


def test_a_worker_gives_the_same_bytes_and_this_process_does_none_of_the_work(cache, monkeypatch):
    here = load_stage("cinder")
    monkeypatch.setattr(stages, "load_stage", None)
    cache.uses_worker = True
    sent = cache.load("cinder").result()
    assert (sent.hash, bytes(sent.arena)) == (here.hash, bytes(here.arena))
    assert bytes(sent.nav.flow_fields) == bytes(here.nav.flow_fields)


def test_a_worker_of_another_release_is_not_believed():
    with pytest.raises(BadInputError, match="restart the server"):
        stages._load_to_send("cinder", "another digest")


def test_a_worker_that_dies_is_a_refusal():
    with pytest.raises(BadInputError, match="worker process failed: status 3"):
        call_in_worker(os._exit, 3)
