import pytest

from jetfall.netbench.links import Link
from jetfall.server.core.observer import Observer
from jetfall.server.core.playtest import BOOKMARK_RATE
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import AskRating, Bookmark, Rating
from tests.support.hosted import Hosted, stage, strafe_jets, watch_corrections

POOR_LINK = Link.of(100, 20, 2)
RUBBERBAND_M = 0.10
CONTROL = "strider.lateral_jet_control"


class Notes(Observer):
    def __init__(self, net):
        self.variants, self.bookmarks, self.ratings = [], [], []
        net.game.observers.append(self)

    def on_variant(self, *received):
        self.variants.append(received)

    def on_bookmark(self, *received):
        self.bookmarks.append(received)

    def on_rating(self, *received):
        self.ratings.append(received)


def control_in(net):
    return TUNING_VARS[CONTROL].read(net.world.tuning)


def flying(seed=1, **settings):
    net = Hosted(seed, **settings)
    peer = net.enter("Ada", POOR_LINK, strafe_jets)
    net.run(5)
    return net, peer


def corrections_over(net, peer, seconds):
    sizes_m = watch_corrections(peer)
    net.run(seconds)
    assert len(sizes_m) > 20 * seconds
    return max(sizes_m)


@pytest.mark.parametrize("seed", range(6))
def test_switching_from_a_to_b_causes_no_rubber_band(seed):
    net, peer = flying(seed)
    assert control_in(net) == 1.10
    net.admin.variant("B")
    assert corrections_over(net, peer, 5) < RUBBERBAND_M
    assert control_in(net) == 1.0


def test_a_client_that_missed_the_switch_would_be_corrected(monkeypatch):
    net, peer = flying()
    monkeypatch.setattr(peer.core.match_client, "schedule_tuning", lambda change: None)
    net.admin.variant("B")
    assert corrections_over(net, peer, 5) > 0.01


def test_a_change_at_every_tick_causes_no_rubber_band():
    net, peer = flying()
    sizes_m = watch_corrections(peer)
    for step in range(200):
        net.admin.tune({"movement.gravity": 10.0 + 20 * (step % 2) + step / 10})
        net.run(TICK_S)
    assert max(sizes_m) < RUBBERBAND_M


def test_observers_hear_of_a_variant_with_the_tick_that_it_began():
    net = Hosted()
    notes = Notes(net)
    net.run(1)
    switched = net.playtest.switch("B")
    net.run_until(lambda: net.world.tick == switched)
    assert (net.playtest.variant, control_in(net)) == ("A", 1.10)
    net.run(1)
    by_hand = net.playtest.set_by_hand({CONTROL: 0.5})
    net.run(2)
    assert notes.variants == [("A", 0), ("B", switched), (None, by_hand)]


def test_variants_rotate_with_each_match_and_their_names_reach_no_player(monkeypatch):
    sent, encode = [], messages.encode
    monkeypatch.setattr(messages, "encode", lambda each: sent.append(each) or encode(each))
    net, seen = Hosted(rotate=True), []
    peer = net.enter("Ada")
    for _ in range(3):
        net.admin.restart()
        net.run(1)
        seen.append((net.playtest.variant, control_in(net), peer.core.start.tuning[CONTROL]))
    net.admin.variant("A")
    assert seen == [("B", 1.0, 1.0), ("A", 1.10, 1.10), ("B", 1.0, 1.0)]
    assert any(isinstance(each, messages.TuningChange) for each in sent)
    assert not [each for each in sent if "'A'" in repr(each) or "'B'" in repr(each)]


def test_values_set_by_hand_outlast_the_match_even_if_still_on_their_way():
    net = Hosted(rotate=True)
    net.admin.tune({CONTROL: 0.5})
    net.admin.restart()
    net.run(3)
    assert (net.playtest.variant, control_in(net)) == (None, 0.5)


def test_each_player_rates_a_finished_match_once_for_the_variant_played_longest():
    net = Hosted(tuning={"match.time_limit": TUNING_VARS["match.time_limit"].low})
    notes, ada = Notes(net), net.enter("Ada")
    ada.core.send(Rating(1))
    net.admin.variant("B")
    net.run_until(lambda: any(type(each) is AskRating for each in ada.core.inbox), 120)
    latecomer = net.enter("Bo")
    for peer, stars in ((ada, 4), (ada, 5), (latecomer, 2)):
        peer.core.send(Rating(stars))
    net.run(1)
    assert notes.ratings == [("Ada", ada.seat, "B", 4)]


def test_a_bookmark_gets_the_servers_metrics_and_cannot_forge_them():
    net, peer = flying()
    notes = Notes(net)
    peer.core.send(Bookmark(2**39, "floaty\x1b[2J", {"fps": 60.0, "server_rtt_ms": 1.0}))
    net.run(1)
    [(name, seat, tick, note, figures)] = notes.bookmarks
    assert (name, seat, note, figures["fps"]) == ("Ada", peer.seat, "floaty", 60.0)
    assert tick <= net.world.tick
    assert 70 < figures["server_rtt_ms"] < 180


def test_a_flood_of_bookmarks_is_cut_short_and_the_player_is_told():
    net = Hosted()
    notes, peer = Notes(net), net.enter("Ada")
    for _ in range(30):
        peer.core.send(Bookmark(1, "", {}))
    net.run(1)
    assert len(notes.bookmarks) == BOOKMARK_RATE.burst
    assert "not kept" in peer.core.inbox[-1].text


def test_a_long_pause_keeps_clients_and_play_goes_on_after_it():
    net, peer = flying()
    net.admin.pause()
    tick = net.world.tick
    net.run(30)
    assert (net.world.tick, peer.core.paused) == (tick, True)
    net.admin.resume()
    net.run(3)
    assert corrections_over(net, peer, 3) < RUBBERBAND_M


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("map_name", ["highland", "tallow"])
def test_clients_play_on_after_a_restart_or_a_new_map(map_name, is_paused):
    net, peer = flying()
    net.server.set_paused(is_paused)
    net.admin.play_on(stage(map_name), map_name)
    net.run(2)
    net.admin.resume()
    net.run_until(lambda: peer.is_playing and peer.core.start.number == 2, 30)
    net.run(3)
    assert peer.core.game_map.name == map_name
    assert corrections_over(net, peer, 3) < RUBBERBAND_M


def test_a_moved_player_is_pushed_there_not_rubber_banded():
    net, peer = flying()
    sizes_m = watch_corrections(peer)
    net.admin.move("ada", 1000.0, 700.0)
    net.run(0.5)
    body = peer.core.match_client.replica.world.players[peer.seat].pawn.body
    assert abs(body.position.x - 1000) + abs(body.position.y - 700) < 15
    net.run(3)
    assert max(sizes_m) < RUBBERBAND_M


def test_a_player_moved_to_the_other_team_stays_there_and_plays():
    net, peer = flying(bots=2)
    other = 1 - peer.on_server.team
    net.admin.team("Ada", ("red", "blue")[other])
    net.run(3)
    assert peer.is_playing
    assert peer.on_server.team == peer.core.roster[peer.seat].team == other
    assert net.game.roster.size(0) == net.game.roster.size(1)
