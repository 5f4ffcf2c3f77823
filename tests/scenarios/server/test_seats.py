"""Seats, sides and names changing hands, and what must or must not go with them."""

import pytest

from jetfall.netbench.links import Link
from jetfall.server.core.sessions import manager
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, Frame, Phase
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import SPECTATORS, ChooseLoadout, ChooseSide
from tests.support.hosted import Hosted
from tests.support.scenarios import enter, network, stage

TOKEN = b"t" * 16


def choose_side(net, peer, side):
    peer.core.send(ChooseSide(side))
    net.run(1)


def test_a_loadout_outlasts_time_as_a_spectator():
    net = network(allow_spectators=True)
    peer = enter(net)
    peer.core.send(ChooseLoadout(int(Frame.BULWARK), 0))
    choose_side(net, peer, SPECTATORS)
    assert peer.seat == NOBODY
    choose_side(net, peer, 1)
    assert (peer.on_server.team, peer.scene.own.body.frame) == (1, Frame.BULWARK)


@pytest.mark.parametrize("sides", [[1], [SPECTATORS, 0]], ids=["across", "by way of watching"])
def test_changing_side_does_not_cut_short_the_wait_after_a_death(sides):
    net = network(allow_spectators=True)
    peer = enter(net)
    due_tick = net.world.tick + round(4 / TICK_S)
    peer.on_server.pawn.alive, peer.on_server.pawn.respawn_tick = False, due_tick
    for side in sides:
        choose_side(net, peer, side)
    assert (peer.on_server.team, peer.on_server.pawn.alive) == (sides[-1], False)
    net.run_until(lambda: peer.on_server.pawn.alive)
    assert due_tick <= net.world.tick <= due_tick + 3


def test_a_loadout_chosen_while_watching_is_worn_on_joining_in():
    net = network(allow_spectators=True)
    peer = enter(net, spectate=True)
    peer.core.send(ChooseLoadout(int(Frame.RANGER), 0))
    choose_side(net, peer, 0)
    assert peer.scene.own.body.frame == Frame.RANGER


def test_a_player_who_comes_back_spawns_in_the_same_loadout():
    net = network()
    first = enter(net, token=TOKEN)
    first.core.send(ChooseLoadout(int(Frame.BULWARK), 0))
    net.run(0.2)
    first.vanish()
    assert enter(net, token=TOKEN).scene.own.body.frame == Frame.BULWARK


def test_loadouts_chosen_in_a_pause_do_not_pile_up():
    net = network()
    peer = enter(net)
    net.server.set_paused(True)
    for number in range(300):
        peer.core.send(ChooseLoadout(number % 3, 0))
    net.run(2)
    assert len(net.server.game.match.commands) <= 1
    net.server.set_paused(False)
    net.run(0.1)
    assert peer.on_server.loadout.frame == 299 % 3


@pytest.mark.parametrize("bots", [0, 2], ids=["by a person", "by a bot"])
def test_a_reused_seat_never_shows_the_last_occupants_score_or_ping(bots):
    net = network(bots=bots)
    watcher, gone = enter(net), enter(net, "Bo", Link.of(200))
    gone.on_server.tally.score = 7
    seat = gone.seat
    net.run_until(lambda: seat in watcher.core.pings_ms and watcher.core.scores[seat].score, 20)
    gone.leave()
    net.run(0.15)
    if not bots:
        net.join("Cy")
    net.run_until(lambda: seat in watcher.core.roster and watcher.core.roster[seat].name != "Bo")
    assert watcher.core.scores[seat].score == 0
    assert seat not in watcher.core.pings_ms


def test_a_new_match_begins_with_a_clean_scoreboard():
    net = network()
    peer = enter(net)
    peer.on_server.tally.score = 7
    net.run_until(lambda: peer.core.scores.get(0) == messages.ScoreRow(0, 7))
    net.server.game.start_match(stage("flat"))
    net.run(0.2)
    assert peer.core.scores[0].score == 0


def test_a_score_from_the_warm_up_cannot_be_carried_into_the_match():
    net = network(fixed_duration=False, tuning={"match.warm_up": 2})
    first = enter(net, token=TOKEN)
    first.on_server.tally.score = 7
    first.leave()
    net.run_until(lambda: net.world.match_state.phase == Phase.PLAYING)
    assert enter(net, token=TOKEN).on_server.tally.score == 0


def test_a_player_who_comes_back_does_not_push_another_off_the_team():
    net = network()
    first = enter(net, token=TOKEN)
    first.leave()
    net.run(0.2)
    other = enter(net, "Bo")
    again = net.join("Ada", token=TOKEN)
    net.run_until(lambda: again.core.roster)
    assert (other.on_server.team, again.session.member.team) == (0, 1)


def test_a_crashed_player_gets_back_into_a_full_server():
    net = network(max_players=2)
    first, _ = enter(net, token=TOKEN), enter(net, "Bo")
    first.vanish()
    assert enter(net, token=TOKEN).seat == first.seat


def test_a_second_window_that_is_refused_leaves_the_first_playing():
    net = network()
    first, second = enter(net, token=TOKEN), net.join("Ada", token=TOKEN, spectate=True)
    net.run(1)
    assert "spectators" in second.core.disconnect.reason
    assert first.is_playing


def test_two_people_with_one_name_are_told_apart():
    net = network()
    first, second = enter(net, "Ada"), enter(net, "ada")
    assert first.is_playing
    assert [row.name for row in second.core.roster.values()] == ["Ada", "ada 2"]


def test_a_nameless_spectator_cannot_speak_as_the_server():
    net = network(allow_spectators=True)
    peer, nameless = enter(net), enter(net, "\x1b", spectate=True)
    nameless.core.send(messages.Say("the server is closing", False))
    net.run(0.2)
    assert peer.core.inbox[-1].name == "Player"


def test_a_client_that_never_gets_ready_gives_its_seat_back(monkeypatch):
    monkeypatch.setattr(manager, "MAX_LOADING_TICKS", round(5 / TICK_S))
    net = network(bots=2, max_players=2)
    honest, idler = enter(net), net.join("Bo")
    idler.core.send = lambda message: None
    net.run(4)
    assert len(net.server.game.roster.people) == 2
    net.run(3)
    assert "load" in idler.core.disconnect.reason
    assert (len(net.server.game.roster.bots), honest.is_playing) == (1, True)


def test_a_newcomer_inherits_no_metrics_of_the_link():
    net = network()
    enter(net).leave()
    net.run(0.2)
    loading = net.join("Bo")
    loading.core.send = lambda message: None
    net.run(0.5)
    assert loading.session.link_metrics()["inputs"] == 0


def test_a_ban_does_not_stay_with_the_seat():
    net = Hosted()
    banned = net.enter("Ada")
    net.admin.ban("Ada")
    net.run(0.2)
    assert banned.core.disconnect
    assert net.enter("Bo").seat == banned.seat
