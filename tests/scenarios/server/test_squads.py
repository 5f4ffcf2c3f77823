import math

import pytest

from jetfall.bots.enums import Controller
from jetfall.bots.state import bot_at
from jetfall.netbench.links import Link
from jetfall.server.core.squads import ORDER_RATE
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.match import StartPhase
from jetfall.shared.squad import STATION_M, OrderKind, Side, Stance
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import (
    Autopilot,
    Chat,
    ChooseLoadout,
    ChooseSide,
    Insight,
    Order,
    PlanSquad,
    TeamReport,
    WatchBot,
    WatchTeam,
)
from tests.support.recordings import Recorded
from tests.support.scenarios import Corrections, enter, network, place, stage

POOR_LINK = Link.of(100, 20, 2)
PAIR = PlanSquad([Side.LEFT, Side.RIGHT], Stance.SHADOW, [])
HARMLESS = {"match.protection": 30}
RUBBERBAND_M = 0.10


def received(peer, kind):
    return [message for message in peer.core.inbox if isinstance(message, kind)]


def wingmen_of(net, peer):
    bots = [bot_at(net.server.game.crew.state, seat) for seat in range(MAX_PLAYERS)]
    seats = sorted(net.server.game.crew.seats)
    return [
        seat
        for seat in seats
        if bots[seat].wingman.following and bots[seat].wingman.leader == peer.seat
    ]


def gaps(net, peer, point):
    pawns = (net.world.players[seat].pawn for seat in wingmen_of(net, peer))
    return [math.dist(pawn.body.position, point) for pawn in pawns]


def leading(bots=8, **settings):
    net = network("highland", bots=bots, tuning=HARMLESS, **settings)
    ada = enter(net, "Ada", POOR_LINK)
    ada.core.send(PAIR)
    net.run(1.5)
    return net, ada


def test_nobody_has_wingmen_or_reports_without_asking():
    net = network(bots=8)
    ada = enter(net)
    net.run(2)
    assert wingmen_of(net, ada) == received(ada, TeamReport) == []


def test_two_teammates_become_wingmen_and_are_given_back():
    net, ada = leading()
    seats, members = wingmen_of(net, ada), net.server.game.roster.members
    assert [members[seat].team for seat in seats] == [ada.on_server.team] * 2
    assert sorted(row.seat for row in received(ada, TeamReport)[-1].mates) == seats
    assert len(members) == 8
    ada.core.send(PlanSquad([], Stance.SHADOW, []))
    net.run(1)
    assert wingmen_of(net, ada) == received(ada, TeamReport)[-1].mates == []


def test_weights_change_live_and_orders_are_obeyed():
    net, ada = leading()
    for rival in (bot for bot in net.server.game.roster.bots if bot.team != ada.on_server.team):
        bot_at(net.server.game.crew.state, rival.seat).profile.controller = Controller.IDLE
    x, y, _ = net.server.game.stage.arena.bases[ada.on_server.team].stand
    place(net, ada, x, y + 90)
    net.run(12)
    here = ada.on_server.pawn.body.position
    assert max(gaps(net, ada, here)) < 12
    ada.core.send(PAIR._replace(weights=[30, 100, 0, 0, 1]))
    net.run(5)
    assert 22 < min(gaps(net, ada, here)) <= max(gaps(net, ada, here)) < 40
    ada.core.send(PAIR)
    ada.core.send(Order(OrderKind.HOLD_HERE, here, NOBODY))
    net.run(1)
    place(net, ada, x, y + 220)
    net.run(5)
    assert max(gaps(net, ada, here)) < STATION_M
    assert {row.doing for row in received(ada, TeamReport)[-1].mates} == {"hold_here"}


def test_a_report_goes_only_to_its_own_team():
    net, ada = leading(allow_spectators=True)
    rival, watcher = enter(net, "Bo"), enter(net, "Cy", spectate=True)
    for peer in (ada, rival, watcher):
        peer.core.send(WatchTeam(True))
    net.run(2)
    teams = {seat: member.team for seat, member in net.server.game.roster.members.items()}
    assert ada.on_server.team != rival.on_server.team
    for peer in (ada, rival):
        mine = {seat for seat, team in teams.items() if team == peer.on_server.team}
        assert {row.seat for row in received(peer, TeamReport)[-1].mates} == mine
    assert received(watcher, TeamReport) == []


def test_a_squad_is_formed_again_after_a_change_of_team_or_map_and_ends_with_its_leader():
    net, ada = leading()
    game = net.server.game
    for change in (
        lambda: ada.core.send(ChooseSide(1 - ada.on_server.team)),
        lambda: game.start_match(stage("flat")),
    ):
        change()
        net.run(3)
        assert [game.roster.members[s].team for s in wingmen_of(net, ada)] == [
            ada.on_server.team
        ] * 2
    ada.leave()
    net.run(1)
    assert not any(bot_at(game.crew.state, seat).wingman.following for seat in game.crew.seats)


def test_wingmen_start_beside_their_leader_until_they_are_dismissed():
    net, ada = leading()
    seats = wingmen_of(net, ada)
    for _ in range(4):
        net.server.game.match.apply(StartPhase(Phase.PLAYING))
        net.run(0.1)
        assert max(gaps(net, ada, ada.on_server.pawn.body.position)) < STATION_M
    ada.core.send(PlanSquad([], Stance.SHADOW, []))
    net.run(1)
    assert not any(net.world.players[seat].has_leader for seat in seats)


def test_a_wingman_who_gives_up_its_seat_is_not_driven_on():
    net, ada = leading(bots=4)
    assert len(wingmen_of(net, ada)) == 1
    people = [enter(net, name) for name in ("Bo", "Cy", "Di")]
    net.run(1)
    assert net.server.game.crew.seats == set()
    assert received(ada, TeamReport)[-1].mates == []
    assert all(peer.is_playing for peer in people)


def test_a_flood_of_orders_is_refused_but_the_seat_can_still_be_taken_back():
    net, ada = leading()
    ada.core.send(Autopilot(True))
    for _ in range(30):
        ada.core.send(Order(OrderKind.GO_HOME, (0, 0, 0), NOBODY))
    ada.core.send(Autopilot(False))
    net.run(1)
    assert sum("too fast" in chat.text for chat in received(ada, Chat)) >= 30 - ORDER_RATE.burst
    assert ada.seat not in net.server.game.crew.seats


@pytest.mark.parametrize(
    "value",
    [
        ["PlanSquad", [0, 1, 2], 0, []],
        ["PlanSquad", [3], 0, []],
        ["PlanSquad", [0], 4, []],
        ["PlanSquad", [0], 0, [7, 60]],
        ["PlanSquad", [0], 0, [7, 60, 50, 80, 99]],
        ["PlanSquad", [0], 0, [math.nan, 60, 50, 80, 1]],
        ["Order", 5, [0, 0, 0], -1],
        ["Order", 2, [math.inf, 0, 0], -1],
        ["Order", 2, [0, 0, 0], 9999],
        ["WatchBot", 9999],
    ],
)
def test_a_request_out_of_range_is_not_a_message(value):
    assert messages.decode(value, messages.FROM_CLIENT) is None


def test_the_autopilot_flies_smoothly_and_hands_back_without_a_rubber_band():
    net = network("highland", bots=2, tuning=HARMLESS)
    ada = enter(net, "Ada", POOR_LINK)
    net.run(3)
    corrections, start, drawn = Corrections(ada), ada.on_server.pawn.body.position, []
    ada.controls.forward = -1  # a held key has no say until the seat is taken back
    ada.core.send(Autopilot(True))
    net.run(1)
    ada.watchers.append(
        lambda _, scene: drawn.append((scene.tick, scene.on_autopilot, scene.own.body.position))
    )
    truth = {}
    for _ in range(400):
        net.run(0.032)
        truth[net.world.tick - 1] = ada.on_server.pawn.body.position
    assert math.dist(start, ada.on_server.pawn.body.position) > 100
    assert all(on_autopilot for _, on_autopilot, _ in drawn)
    errors = [
        math.dist(at, truth[int(tick)] + (truth[int(tick) + 1] - truth[int(tick)]) * (tick % 1))
        for tick, _, at in drawn
        if int(tick) in truth and int(tick) + 1 in truth
    ]
    assert len(errors) > 300
    assert max(errors) < 1.0
    ada.core.send(Autopilot(False))
    net.run(3)
    assert not ada.scene.on_autopilot
    assert net.server.game.match.inputs.seats[ada.seat].forward == -1
    assert len(corrections) > 60
    assert max(corrections) < RUBBERBAND_M


def test_the_autopilot_keeps_the_loadout_of_the_person():
    net, ada = leading()
    ada.core.send(Autopilot(True))
    net.run(1)
    ada.core.send(ChooseLoadout(2, 0))
    net.run(1)
    assert ada.on_server.loadout.frame == 2


def test_a_match_with_wingmen_and_an_autopilot_verifies(tmp_path):
    net = Recorded(tmp_path, bots=8)
    ada = net.enter("Ada", POOR_LINK)
    for message in (
        PAIR,
        Autopilot(True),
        Order(OrderKind.SCREEN_AHEAD, (0, 0, 0), NOBODY),
        Autopilot(False),
    ):
        ada.core.send(message)
        net.server.game.match.apply(StartPhase(Phase.PLAYING))  # so that everybody spawns again
        net.run(2)
    with Recording(net.finish()[0]) as recording:
        assert verify(recording) == (recording.ticks, None)


@pytest.mark.parametrize(("allowed", "spectates"), [(True, True), (False, True), (True, False)])
def test_only_a_spectator_sees_into_a_bot_and_only_if_the_host_allows(allowed, spectates):
    net = network("highland", bots=4, allow_spectators=True, allow_overlay=allowed)
    peer = enter(net, link=POOR_LINK, spectate=spectates)
    peer.core.send(WatchBot(seat := min(net.server.game.crew.seats)))
    net.run(3)
    if allowed and spectates:
        assert 9 <= len(received(peer, Insight)) <= 12
        newest, here = received(peer, Insight)[-1], net.world.players[seat].pawn.body.position
        assert newest.route
        assert (
            math.dist([part / messages.INSIGHT_STEPS for part in newest.rollouts[0][0]], here) < 25
        )
    else:
        assert received(peer, Insight) == []
        assert "does not show" in received(peer, Chat)[-1].text


def test_a_spectator_who_takes_a_seat_sees_no_more():
    net = network(bots=4, allow_spectators=True, allow_overlay=True)
    peer = enter(net, spectate=True)
    peer.core.send(WatchBot(1))
    peer.core.send(ChooseSide(0))
    net.run(1)
    peer.core.inbox.clear()
    net.run(1)
    assert received(peer, Insight) == []
