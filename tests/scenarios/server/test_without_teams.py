"""Chat, sides, wingmen and scores in a mode that has no teams."""

from jetfall.shared.sim.enums import NOBODY, Mode, Phase
from jetfall.shared.sim.match import AddScore, StartPhase
from jetfall.shared.wire.messages import Chat, ChooseSide, PlanSquad, Say
from tests.support.scenarios import enter, network


def heard(peer):
    return [message.text for message in peer.core.inbox if isinstance(message, Chat)]


def test_team_chat_goes_to_all_and_there_are_no_sides_or_wingmen_to_choose():
    net = network(bots=6, modes=(Mode.RABBIT,))
    ada, bo = enter(net, "Ada"), enter(net, "Bo")
    for message in (Say("hello", True), ChooseSide(1), PlanSquad([0], 0, [])):
        ada.core.send(message)
    net.run(1)
    refusals = ["there are no teams in this mode", "there are no wingmen in Rabbit"]
    assert (heard(ada), heard(bo)) == (["hello", *refusals], ["hello"])
    game = net.server.game
    assert {game.crew.leader_of(seat) for seat in game.crew.seats} == {NOBODY}
    game.start_match(game.stage, Mode.CTF)
    net.run(1)
    assert ada.seat in {game.crew.leader_of(seat) for seat in game.crew.seats}


def test_the_final_scores_come_with_the_end_of_the_match():
    net = network(modes=(Mode.RABBIT,))
    ada = enter(net, "Ada")
    net.run_until(lambda: net.world.tick % 16 == 1)
    net.server.game.match.apply(AddScore(ada.seat, 7))
    net.server.game.match.apply(StartPhase(Phase.OVER))
    net.run(0.1)
    assert ada.core.scores[ada.seat].score == 7
