"""Votes, ready-up, the message of the day, and people against bots."""

from random import Random

import pytest

from jetfall.server.plugins.built_in.ready_up import COUNTDOWN_S, MAX_WAIT_S
from jetfall.server.plugins.built_in.votes import KICK_S, VOTE_S
from jetfall.server.plugins.loading import load_plugins
from jetfall.shared.wire.messages import ChooseOption, ChooseSide, Menus, Say
from tests.support.plugins import KING_OF_THE_HILL, with_built_in
from tests.support.scenarios import stage

TOKEN = b"t" * 16


def gathering(count, rules=None, **options):
    net = with_built_in(rules, **options)
    names = ["Ada", "Bo", "Cy", "Di", "Ed"][:count]
    return net, [net.enter(name, token=name.encode().ljust(16)) for name in names]


def test_a_majority_changes_the_map_and_the_mode():
    net, (ada, bo, cy) = gathering(3)
    net.host.services.change_map = lambda spec: net.server.game.start_match(stage(spec))
    net.chat(ada, "!vote map Tallow")
    assert net.display(cy).panels[0].lines == ["Called by Ada", "1 yes, 0 no; 2 needed"]
    net.answer(bo, True)
    net.run_until(lambda: cy.is_playing)
    assert cy.core.game_map.name == stage("tallow").game_map.name
    assert net.display(cy).panels == []
    net.chat(bo, "!vote mode rabbit")
    net.chat(cy, "!yes")
    assert net.api.mode == "rabbit"
    assert "Shuffle the teams" not in [each.heading for each in net.received(cy, Menus)[-1].menus]


@pytest.mark.parametrize(("people", "in_favour"), [(2, 1), (4, 2), (5, 2)])
def test_half_or_fewer_cannot_kick_even_if_the_rest_are_silent_or_leave(people, in_favour):
    net, peers = gathering(people)
    target = peers[-1]
    net.chat(peers[0], f"!vote kick {target.name}")
    for peer in peers[1:in_favour]:
        net.answer(peer, True)
    for peer in peers[in_favour:-1]:
        peer.leave()
    net.run(VOTE_S + 1)
    assert target.is_playing
    assert net.heard(target) == [f"The vote failed: Kick {target.name}"]
    net.chat(peers[0], f"!vote kick {target.name}")
    assert "before you call another" in net.heard(peers[0])[-1]


def test_rejoining_gives_no_second_vote():
    net, (ada, _, cy) = gathering(3)
    net.chat(ada, "!vote kick Cy")
    net.answer(ada, True)
    for name, token in (("Ada", b"Ada".ljust(16)), ("Ann", b"Ada".ljust(16)), ("Ada", TOKEN)):
        ada.leave()
        ada = net.enter(name, token=token)
        net.answer(ada, True)
        assert len(net.heard(ada)) == 1
    assert net.display(cy).panels[0].lines[1] == "1 yes, 0 no; 2 needed"


def test_windows_with_one_key_are_one_voter():
    net, (ada,) = gathering(1)
    twins = [net.enter(f"Twin {number}", token=TOKEN) for number in range(3)]
    net.chat(twins[0], "!vote kick Ada")
    for twin in twins[1:]:
        net.answer(twin, True)
    assert ada.is_playing


def test_one_who_is_kicked_stays_out_for_a_while_even_after_leaving_first():
    net, (ada, bo, cy) = gathering(3)
    net.chat(ada, "!vote kick Cy")
    cy.leave()
    net.answer(bo, True)
    again = net.join("Somebody else", token=b"Cy".ljust(16))
    net.run(1)
    assert "kicked by a vote" in again.core.disconnect.reason
    ada.leave(), bo.leave()
    net.run(KICK_S)
    net.enter("Cy", token=b"Cy".ljust(16))


def test_a_late_answer_does_not_count_for_the_next_vote():
    net, (ada, bo, cy) = gathering(3)
    net.chat(ada, "!vote shuffle")
    stale = ChooseOption(net.display(ada).panels[0].number, "yes")
    net.answer(bo, True)
    net.chat(bo, "!vote kick Cy")
    ada.core.send(stale)
    net.run(0.5)
    assert cy.is_playing
    net.answer(ada, True)
    assert cy.core.disconnect.reason.endswith("you were kicked by a vote")


def test_a_shuffle_splits_the_people_evenly():
    net, peers = gathering(4, bots=8)
    for peer in peers:
        net.api.set_team(net.player(peer), "red")
    net.chat(peers[0], "!vote shuffle")
    net.answer(peers[1], True), net.answer(peers[2], True)
    net.run(1)
    assert sorted(each.team for each in net.api.people) == ["blue", "blue", "red", "red"]
    assert sum(each.team == "red" for each in net.api.players) == 4


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("!vote", "write !vote and one of: map NAME, kick NAME"),
        ("!vote mode rabbit", "write !vote and one of: map NAME, kick NAME"),
        ("!vote map ../secret.toml", "choose from highland, tallow, cinder, aerie, vesper"),
        ("!vote kick Ada", "you cannot vote to kick yourself"),
        ("!vote kick Basalt", "name a person who is here"),
        ("!yes", "there is no vote; call one with !vote"),
    ],
)
def test_a_vote_that_cannot_be_called_is_explained(line, reply):
    net, (ada,) = gathering(1, {"votes": ["map", "kick"]}, bots=2)
    net.chat(ada, line)
    assert net.heard(ada) == [reply]


def test_there_is_no_vote_on_a_mode_that_a_plugin_sets():
    net, (ada,) = gathering(1)
    net.host.load(load_plugins([str(KING_OF_THE_HILL)]))
    net.chat(ada, "!vote mode ctf")
    assert (net.heard(ada), net.api.mode) == (["a plugin sets the mode here"], "custom")


def test_the_warm_up_waits_until_all_are_ready():
    net = with_built_in({"ready_up": True}, warm_up=True, tuning={"match.warm_up": 0})
    net.run(700)
    ada, bo = net.enter("Ada"), net.enter("Bo")
    net.answer(ada, True)
    net.run(15)
    assert net.display(ada).panels[0][1:3] == ("1 of 2 ready", ["Waiting for Bo"])
    net.chat(bo, "!ready")
    net.answer(ada, False)
    net.run(COUNTDOWN_S + 1)
    assert net.api.phase == "warm_up"
    net.answer(ada, True)
    net.run(COUNTDOWN_S + 1)
    assert (net.api.phase, net.display(ada).panels) == ("playing", [])


def test_one_who_never_answers_cannot_hold_the_match_up():
    net, (ada, _) = gathering(2, {"ready_up": True}, warm_up=True)
    net.answer(ada, True)
    net.run(1)
    assert MAX_WAIT_S - 2 < net.api.time_left_s <= MAX_WAIT_S


def test_the_message_of_the_day_goes_to_each_newcomer_once():
    net, (ada,) = gathering(1, {"motd": "Welcome\nPress B if it feels wrong"})
    net.run(3)
    bo = net.enter("Bo")
    net.run(3)
    assert net.heard(ada) == net.heard(bo) == ["Welcome", "Press B if it feels wrong"]


def test_people_stay_together_against_as_many_bots():
    net, peers = gathering(3, {"people_against_bots": True}, bots=4)

    def teams():
        net.run(1)
        return sorted((each.team, each.is_bot) for each in net.api.players)

    peers[0].core.send(ChooseSide(1))
    assert teams() == [("blue", True)] * 3 + [("red", False)] * 3
    assert "people play on red" in net.heard(peers[0])[0]
    peers[2].leave()
    net.run(0.5)
    net.server.game.start_match(net.server.game.stage)
    assert teams() == [("blue", True)] * 2 + [("red", False)] * 2
    peers[1].leave()
    assert teams() == [("blue", True)] * 2 + [("red", False), ("red", True)]


@pytest.mark.parametrize("seed", range(2))
def test_nothing_that_people_do_makes_a_built_in_plugin_fail(seed):
    rules = {"ready_up": True, "motd": "Hello", "people_against_bots": seed % 2 == 0}
    times = {"match.time_limit": 10, "match.intermission": 1}
    net = with_built_in(rules, warm_up=True, tuning=times, bots=3, allow_spectators=True)
    net.host.services.change_map = lambda _: net.server.game.start_match(stage("flat"))
    rng, names = Random(seed), ["Ada", "Bo", "Cy", "Ada 2"]
    lines = ["!yes", "!yes", "!no", "!ready", "!motd", "!vote shuffle", "!vote map tallow"]
    lines += [f"!vote mode {mode}" for mode in net.api.modes]
    lines += [f"!vote kick {name}" for name in names]
    for _ in range(250):
        peer, draw = rng.choice(net.peers or [None]), rng.random()
        if peer is None or (draw < 0.15 and len(net.peers) < 4):
            token = bytes([rng.randrange(6)]) * 16
            net.join(rng.choice(names), token=token, spectate=rng.random() < 0.2)
        elif draw < 0.22:
            peer.leave()
        elif draw < 0.32:
            peer.core.send(ChooseSide(rng.randint(-1, 1)))
        elif draw < 0.45:
            peer.core.send(ChooseOption(rng.randrange(20), rng.choice(["yes", "Shuffle", *names])))
        elif draw < 0.48:
            net.server.set_paused(not net.server.session_manager.paused)
        else:
            peer.core.send(Say(rng.choice(lines), False))
        net.run(rng.choice([0, 0.05, 0.6]))
    net.run(0.1)
    members = net.server.game.roster.members.values()
    assert sorted(each.name for each in net.api.players) == sorted(each.name for each in members)
    assert net.host.failures == {} and not net.server.listener.dropped["handler_error"]
