"""Names that look alike, people who end up on one side, and allowances across a rejoin."""

import pytest

from jetfall.server.core.observer import Observer
from jetfall.server.core.playtest import BOOKMARK_RATE
from jetfall.shared.wire.messages import SPECTATORS, Bookmark, ChooseSide, Say
from tests.support.hosted import Hosted
from tests.support.scenarios import enter, network, stage

TWINS = {
    "no-break space": ("Ada Byron", "Ada\u00a0Byron"),
    "two spaces": ("Ada Byron", "Ada  Byron"),
    "decomposed": ("Zo\u00e9", "Zoe\u0301"),
    "joiner": ("Ada", "A\u200dda"),
    "variation selector": ("Ada", "Ada\ufe0f"),
    "filler": ("Ada", "Ada\u3164"),
    "full width": ("Ada", "\uff21da"),
    "bold": ("Ada", "\U0001d400da"),
    "Cyrillic": ("Ada", "\u0410d\u0430"),
    "Greek": ("BOB", "\u0392\u039f\u0392"),
    "capital I": ("Alice", "AIice"),
    "zero": ("BOB", "B0B"),
}


@pytest.mark.parametrize("twins", TWINS.values(), ids=TWINS)
def test_the_second_of_two_names_that_look_alike_is_numbered(twins):
    game = network().server.game
    assert [game.add_person(name).name for name in twins] == [twins[0], f"{twins[1]} 2"]


def test_names_that_differ_to_the_eye_are_left_alone():
    names = ["Zoe", "Zo\u00e9", "Ali", "All", "Иван", "Иванна", "玩家", "玩具", "👩\u200d🚀", "👩"]
    game = network().server.game
    assert [game.add_person(name).name for name in names] == names


@pytest.mark.parametrize("spectate", [False, True])
@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("Server", "Server 2"),
        ("S\u0435rver", "S\u0435rver 2"),
        ("friday night", "friday night 2"),
        ("\u3164", "Player"),
        ("\u200d", "Player"),
        ("\u2800\u2800", "Player"),
    ],
)
def test_nobody_reads_as_the_server_or_as_nothing(wanted, given, spectate):
    net = network(name="Friday Night", allow_spectators=True)
    assert enter(net, wanted, spectate=spectate).session.name == given


def test_spectators_share_no_name_with_players_or_bots_and_keep_their_own():
    net = network(allow_spectators=True)
    peers = [enter(net, "Alder", spectate=watches) for watches in (True, False, True)]
    names = ["Alder", "Alder 2", "Alder 3"]
    for peer, side in zip(peers, (1, SPECTATORS, SPECTATORS), strict=True):
        assert peer.session.name == names[peers.index(peer)]
        peer.core.send(ChooseSide(side))
        net.run(0.5)
    net.server.game.set_bots(2)
    assert [peer.session.name for peer in peers] == names
    assert net.server.game.roster.bots[0].name not in names
    peers[1].leave()
    net.run(0.2)
    assert enter(net, "Alder").session.name == "Alder 2"


def sides(members):
    return sorted(member.team for member in members)


@pytest.mark.parametrize("bots", [0, 8])
def test_people_are_split_again_after_one_sides_people_have_left(bots):
    net = network(bots=bots)
    game, peers = net.server.game, [enter(net, f"P{number}") for number in range(8)]
    for peer in [peer for peer in peers if peer.session.member.team == 1]:
        peer.leave()
    net.run(0.5)
    assert sides(game.roster.people) == [0] * 4
    game.start_match(stage("flat"))
    assert sides(game.roster.people) == [0, 0, 1, 1]
    assert sides(game.roster.bots) == ([0, 0, 1, 1] if bots else [])
    net.run(1)
    for peer in net.peers:
        assert peer.on_server.team == peer.core.roster[peer.seat].team == peer.session.member.team


def test_people_who_chose_to_face_the_bots_together_stay_together():
    net = network(bots=8)
    for name in ("Ada", "Bo", "Cy"):
        enter(net, name).core.send(ChooseSide(0))
        net.run(0.2)
    net.server.game.start_match(stage("flat"))
    assert sides(net.server.game.roster.people) == [0, 0, 0]


class Tally(Observer):
    lines = bookmarks = 0

    def on_chat(self, chat):
        self.lines += 1

    def on_bookmark(self, *_):
        self.bookmarks += 1


@pytest.mark.parametrize("new_token", [False, True])
@pytest.mark.parametrize("new_name", [False, True])
def test_a_rejoin_refills_no_allowance(new_name, new_token):
    net, tally = Hosted(), Tally()
    net.game.observers.append(tally)
    for number in range(10):
        peer = net.enter(f"Ada{number * new_name}", token=bytes([number * new_token + 1]) * 16)
        for _ in range(5):
            peer.core.send(Say("again", False))
            peer.core.send(Bookmark(1, "again", {}))
        net.run(0.1)
        peer.leave()
        net.run(0.1)
    assert 5 <= tally.lines <= 5 + net.now
    assert 5 <= tally.bookmarks <= BOOKMARK_RATE.burst + BOOKMARK_RATE.per_s * net.now
