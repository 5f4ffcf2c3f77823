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
        self.answers.wait(30)
        self.threads.add(threading.current_thread())
        if spec in self.missing:
            raise BadInputError(f"there is no map {spec}")
        stage = prepare_stage(made_up_map(lambda x, y: float(spec)))
        self.alive[stage] = spec
        return stage


@contextmanager
def rotating(net, specs, warn=print):
    with closing(stages.StageCache()) as cache:
        MapLoader(net.server.game, list(specs), cache.load, warn)
        yield
        cache.check([]).result()  # after the load that is under way


def next_map(net, shelf):
    game = net.server.game
    number = game.match_number
    net.run_until(lambda: game.match_number > number, timeout_s=3600)
    return shelf.alive[game.stage]


def test_maps_come_in_order_off_the_tick_and_are_let_go(monkeypatch):
    shelf, net = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False)
    with rotating(net, "01234"):
        assert [next_map(net, shelf) for _ in range(6)] == list("123401")
    gc.collect()
    assert sorted(shelf.alive.values()) == ["1", "2"]
    assert net.server.game.rotation_index == 1
    assert threading.current_thread() not in shelf.threads


def test_a_slow_map_lengthens_the_intermission_and_stops_no_tick(monkeypatch):
    shelf, net = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False)
    shelf.answers.clear()
    with rotating(net, "01"):
        peer = enter(net)
        net.run(10)
        assert (net.server.game.match_number, peer.is_playing) == (0, True)
        shelf.answers.set()
        assert next_map(net, shelf) == "1"
        net.run_until(lambda: peer.is_playing)


def test_a_map_that_has_gone_is_left_out_and_with_none_left_the_last_is_played(monkeypatch):
    shelf, net, warnings = Shelf(monkeypatch), network(tuning=SHORT, fixed_duration=False), []
    shelf.missing = {"1"}
    with rotating(net, "012", warnings.append):
        assert next_map(net, shelf) == "2"
        assert warnings == ["a map of the rotation is left out: there is no map 1"]
        shelf.missing = set("012")
        last = next_map(net, shelf)  # it may have been loaded already
        assert next_map(net, shelf) == last


def test_a_bad_map_anywhere_in_the_rotation_is_refused_at_the_start():
    with pytest.raises(BadInputError, match="no map 'nowhere'"):
        check_maps(["highland", "tallow", "nowhere"])
