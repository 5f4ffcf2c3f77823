import math
from itertools import pairwise

import pytest

from jetfall.bots.calls import INCOMING_M
from jetfall.netbench.links import Link
from jetfall.server.core import bot_calls
from jetfall.server.core.bot_calls import HELP_S, QUIET_S
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.manager import CALL_RATE
from jetfall.server.plugins import Plugin
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording import notes
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import NOBODY, Mode
from jetfall.shared.sim.match import Teleport
from jetfall.shared.wire.messages import Chat, ChooseSide, MakeCall
from tests.support.plugins import with_plugins
from tests.support.recordings import Recorded
from tests.support.scenarios import enter, network, place

PLACE = (410.0, 520.5, 3.0)
HARMLESS = {"match.protection": 30}


def lines(peer):
    return [line for line in peer.core.inbox if isinstance(line, Chat)]


def calls(peer):
    return [(line.name, line.call) for line in lines(peer) if line.call]


def notices(peer):
    return [line.text for line in lines(peer) if not line.name]


def followers(net, peer):
    crew = net.server.game.crew
    return [seat for seat in crew.seats if crew.leader_of(seat) == peer.seat]


def test_a_ping_reaches_teammates_only_and_a_greeting_everybody():
    net = network(allow_spectators=True)
    ada, enemy, mate = (enter(net, name, Link.of(100, 20, 2)) for name in ("Ada", "Bo", "Cy"))
    watcher = enter(net, "Eye", spectate=True)
    for call in (MakeCall("look_here", PLACE), MakeCall("help"), MakeCall("good_game")):
        ada.core.send(call)
    net.run(1)
    assert lines(mate) == lines(ada)
    assert [(line.text, line.position) for line in lines(mate)] == [
        ("Look here", PLACE),
        ("I need help", ada.on_server.pawn.body.position),
        ("Good game", None),
    ]
    assert calls(enemy) == calls(watcher) == [("Ada", "good_game")]


@pytest.mark.parametrize(
    ("call", "mode", "spectate", "notice"),
    [
        (MakeCall("taunt"), Mode.CTF, False, "this server does not know that call"),
        (MakeCall("look_here"), Mode.CTF, False, "this server does not know that call"),
        (MakeCall("hello", PLACE), Mode.CTF, False, "this server does not know that call"),
        (MakeCall("look_here", PLACE), Mode.RABBIT, False, "you have no team to call"),
        (MakeCall("help"), Mode.CTF, True, "you have no team to call"),
    ],
)
def test_a_refused_call_is_explained_and_reaches_nobody(call, mode, spectate, notice):
    net = network(modes=(mode,), allow_spectators=True)
    ada, other = enter(net, spectate=spectate), enter(net, "Bo")
    ada.core.send(call)
    net.run(0.5)
    assert ([line.text for line in lines(ada)], lines(other)) == ([notice], [])


def test_calls_are_rate_limited_and_a_rejoin_does_not_refill_the_limit():
    net = network()
    listener = enter(net, "Bo")
    for _ in range(2):
        ada = enter(net)
        for _ in range(10):
            ada.core.send(MakeCall("hello"))
        net.run(0.2)
        assert "you are making calls too fast" in notices(ada)
        ada.leave()
        net.run(0.1)
    assert len(calls(listener)) == CALL_RATE.burst


def test_a_plugin_that_mutes_chat_mutes_calls():
    class Muted(Plugin):
        def check_chat(self, player, text):
            return "You are muted"

    net = with_plugins(Muted())
    ada = enter(net)
    ada.core.send(MakeCall("look_here", PLACE))
    net.run(0.5)
    assert [line.text for line in lines(ada)] == ["You are muted"]


def beside_a_free_bot(net, peer):
    crew = net.server.game.crew
    mates = [each for each in net.server.game.roster.bots if each.team == peer.on_server.team]
    bot = next(each for each in mates if crew.describe(each.seat)["intention"] != "grab")
    place(net, peer, *net.world.players[bot.seat].pawn.body.position)


def test_one_bot_answers_a_call_for_help_stays_a_while_and_all_is_recorded(tmp_path):
    net = Recorded(tmp_path, bots=8, tuning=HARMLESS)
    ada = net.enter("Ada")
    net.run(1)
    beside_a_free_bot(net, ada)
    for _ in range(3):
        ada.core.send(MakeCall("help"))
        net.run(1)
    (helper,) = followers(net, ada)
    name = net.server.game.roster.members[helper].name
    assert [call for call in calls(ada) if call[0] != "Ada"] == [(name, "on_my_way")]
    net.run(HELP_S - 5)
    here, there = (net.world.players[seat].pawn.body.position for seat in (ada.seat, helper))
    assert math.dist(here, there) < 60
    net.run(3)
    assert not followers(net, ada)
    ada.core.send(MakeCall("help"))
    net.run(1)
    assert (calls(ada)[-1][1], followers(net, ada)) == ("no", [])
    with Recording(net.finish()[0]) as recording:
        said = [
            (each.name, each.call, each.position) for each in recording.notes_of(notes.ChatLine)
        ]
        assert said == [(each.name, each.call, each.position) for each in lines(ada)]
        assert verify(recording)[1] is None


@pytest.mark.parametrize(
    "leave", [lambda ada: ada.leave(), lambda ada: ada.core.send(ChooseSide(1))]
)
def test_a_helper_goes_back_to_its_team_when_the_caller_does_not_stay(leave):
    net = network("highland", bots=8, tuning=HARMLESS)
    ada = enter(net)
    net.run(1)
    beside_a_free_bot(net, ada)
    ada.core.send(MakeCall("help"))
    net.run_until(lambda: followers(net, ada), 1)
    leave(ada)
    net.run(0.3)
    crew = net.server.game.crew
    assert {crew.leader_of(seat) for seat in crew.seats} == {NOBODY}


def test_bots_that_come_later_do_not_answer_an_old_call():
    net = network("highland", tuning=HARMLESS)
    ada = enter(net)
    ada.core.send(MakeCall("help"))
    net.run(1)
    net.server.game.set_bots(8)
    net.run(1)
    assert calls(ada) == [("Ada", "help")]


def test_bots_that_are_far_away_decline():
    net = network("highland", bots=8, tuning=HARMLESS)
    ada = enter(net)
    net.run(1)
    place(net, ada, *net.server.game.stage.game_map.bases[1].stations[0])
    ada.core.send(MakeCall("help"))
    net.run(1)
    assert ([call for _, call in calls(ada)], followers(net, ada)) == (["help", "no"], [])


class BotsHeard(Observer):
    """Each call of a bot, with the truth at that moment."""

    def __init__(self, net):
        self.net, self.heard = net, []
        net.server.game.observers.append(self)

    def on_chat(self, chat):
        world, team = self.net.world, self.net.world.players[chat.seat].team
        self.heard.append((world.tick * TICK_S, team, chat.call))
        if chat.call == "incoming":
            memory = self.net.server.game.crew.state.perceptions.teams[team].enemies
            assert chat.position in [e.position for e in memory if e.known_until > world.tick]
            assert math.dist(chat.position, world.match_state.flags[team].position) < INCOMING_M
        else:
            assert world.match_state.flags[1 - team].carrier == chat.seat


def test_in_real_play_bots_make_true_calls_sparingly_and_only_to_people():
    net = network("highland", bots=12, seed=1)
    log, ada = BotsHeard(net), enter(net)
    net.run(150)
    times, teams, made = zip(*log.heard, strict=True)
    assert {"have_flag", "incoming"} <= set(made)
    assert set(teams) == {ada.on_server.team}
    assert min(later - earlier for earlier, later in pairwise(times)) >= QUIET_S
    assert len(calls(ada)) == len(made) <= 15


def test_an_enemy_that_no_bot_has_seen_is_not_called():
    net = network("highland", bots=4)
    ada, enemy = enter(net), enter(net, "Bo")
    (bot,) = (each for each in net.server.game.roster.bots if each.team == ada.on_server.team)
    bases, apply = net.server.game.stage.game_map.bases, net.server.game.match.apply
    x, y, _ = bases[0].stand
    for _ in range(40):
        apply(Teleport(bot.seat, tuple(bases[1].stations[0])))
        place(net, enemy, x + 60, y)
        enemy.on_server.pawn.body.velocity = enemy.on_server.pawn.body.velocity._replace(x=-30.0)
        net.run(2 * TICK_S)
    assert calls(ada) == []


def test_with_nobody_connected_no_call_is_considered(monkeypatch):
    monkeypatch.setattr(bot_calls.BotCalls, "update", lambda *_: pytest.fail("it ran"))
    network(bots=4).run(2)
