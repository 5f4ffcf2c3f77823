import gc
import threading
import weakref
from contextlib import closing, contextmanager

import pytest

from jetfall.server.core.stage import prepare_stage
from jetfall.server.hosting import stages
from jetfall.server.map_rotation import MapLoader, check_maps
from jetfall.shared.errors import BadInputError
from tests.support.arenas import made_up_map
from tests.support.scenarios import enter, network

SHORT = {"match.time_limit": 5, "match.intermission": 1, "match.warm_up": 0}


class Shelf:
    """Stands in for the loading of maps, which are numbers here."""

    def __init__(self, monkeypatch):
        self.alive, self.threads = weakref.WeakKeyDictionary(), set()
        self.missing, self.answers = set(), threading.Event()
        self.answers.set()
        monkeypatch.setattr(stages, "load_stage", self.load)

    def load(self, spec):
        self.answers.wait(300)
        self.threads.add(threading.current_thread())
        if spec in self.missing:
            raise BadInputError(f"there is no map {spec}")
        stage = prepare_stage(made_up_map(lambda x, y: float(spec)))
        self.alive[stage] = spec
        return stage


@contextmanager
def rotating(net, shelf, specs, warn=print):
    """Yields a function that plays until the next match, and returns its map."""
    game = net.server.game

    def finish_loading():
        cache._thread.submit(int).result()  # after the load that is under way

    def next_map():
        def has_begun():
            finish_loading()  # or virtual time would race the loader's thread
            return game.match_number > number

        number = game.match_number
        net.run_until(has_begun)
        return shelf.alive[game.stage]

    with closing(stages.StageCache()) as cache:
        MapLoader(game, list(specs), cache.load, warn)
        yield next_map
        finish_loading()


def test_maps_come_in_order_off_the_tick_and_are_let_go(monkeypatch):
    shelf, net = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False)
    with rotating(net, shelf, "01234") as next_map:
        assert [next_map() for _ in range(6)] == list("123401")
    gc.collect()
    assert sorted(shelf.alive.values()) == ["1", "2"]
    assert net.server.game.rotation_index == 1
    assert threading.current_thread() not in shelf.threads


def test_a_slow_map_lengthens_the_intermission_and_stops_no_tick(monkeypatch):
    shelf, net = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False)
    shelf.answers.clear()
    with rotating(net, shelf, "01") as next_map:
        peer = enter(net)
        net.run(10)
        assert (net.server.game.match_number, peer.is_playing) == (0, True)
        shelf.answers.set()
        assert next_map() == "1"
        net.run_until(lambda: peer.is_playing)


def test_a_map_that_has_gone_is_left_out_and_with_none_left_the_last_is_played(monkeypatch):
    shelf, net, warnings = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False), []
    shelf.missing = {"1"}
    with rotating(net, shelf, "012", warnings.append) as next_map:
        assert next_map() == "2"
        assert warnings == ["a map of the rotation is left out: there is no map 1"]
        shelf.missing = set("012")
        assert [next_map(), next_map()] == ["0", "0"]  # which was loaded already


def test_a_bad_map_anywhere_in_the_rotation_is_refused_at_the_start():
    with pytest.raises(BadInputError, match="no map 'nowhere'"):
        check_maps(["highland", "tallow", "nowhere"])
