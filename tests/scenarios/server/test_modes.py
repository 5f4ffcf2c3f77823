"""Modes over the virtual network, and the ways in which a host chooses them."""

import asyncio

import pytest

from jetfall.client.sources.replay import ReplaySource
from jetfall.netbench.clients.fighter import Fighter
from jetfall.netbench.links import Link
from jetfall.server.core.playtest import Playtest
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.config import load_config
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import Button, EventKind, FlagState, Mode
from jetfall.shared.sim.match import AddScore, AddTeamScore, Heal
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.hosted import Hosted
from tests.support.recordings import VERSION_1, Recorded
from tests.support.scenarios import (
    UNPROTECTED,
    Corrections,
    ServerLog,
    Wanderer,
    aim_at,
    enter,
    network,
    place,
)

NEW_MODES = [Mode.DEATHMATCH, Mode.RABBIT, Mode.CUSTOM]
SHORT = {"match.time_limit": 5, "match.intermission": 1}


def modes_played(net, matches):
    game, played = net.server.game, []
    for number in range(game.match_number, game.match_number + matches):
        net.run_until(lambda number=number: game.match_number == number)
        played.append(net.world.match_state.mode)
    return played


@pytest.mark.parametrize("mode", NEW_MODES)
def test_prediction_is_exact_through_resupply_and_a_change_of_side(mode):
    tuning = {"strider.health": 20, "strider.ammo_impulse": 1, "match.resupply": 3}
    net = network("highland", modes=(mode,), tuning=tuning)
    peer = enter(net, link=Link.of(120), player=Wanderer(4, [Weapon.IMPULSE]))
    place(net, peer, *net.world.centre)
    net.run(1)
    corrections, log = Corrections(peer), ServerLog(net)
    assert peer.scene.figures[peer.seat].team == peer.on_server.team == (mode == Mode.RABBIT)
    net.run(25)
    assert len(log.of(EventKind.SHOT)) >= 6 and len(corrections) > 700
    assert max(corrections) == 0.0


def test_in_rabbit_people_of_one_team_shoot_each_other_and_redeploy_without_a_correction():
    net = network(modes=(Mode.RABBIT,), tuning=UNPROTECTED | {"rabbit.head_start": 0})
    rabbit, chaser = enter(net, link=Link.of(100)), enter(net, "Bo", Link.of(100))
    net.server.game.move_to_team(chaser.session.member, rabbit.session.member.team)
    x, y, _ = net.world.centre
    place(net, rabbit, x, y)
    place(net, chaser, x + 400, y)
    net.run(6)
    corrections, life = Corrections(chaser), chaser.on_server.pawn.life
    chaser.controls.buttons, chaser.controls.weapon = Button.THROW, Weapon.LANCE
    net.run(2)
    assert (chaser.scene.own.life, max(corrections)) == (life + 1, 0.0)
    aim_at(chaser, chaser.scene, chaser.scene.figures[rabbit.seat].position._replace(z=1.2))
    chaser.controls.buttons = Button.FIRE
    net.run(0.5)
    assert chaser.on_server.tally.hits == 1


@pytest.mark.parametrize("mode", NEW_MODES)
def test_a_recording_verifies_replays_and_reports_in_its_mode(mode, tmp_path):
    net = Recorded(tmp_path, bots=8, modes=(mode,))
    net.enter("Ada", Link.of(100, 20, 2), Fighter(1))
    for command in (AddScore(2, 500), AddTeamScore(1, 4), Heal(3, 0.2)):
        net.run(12)
        net.game.match.apply(command)
    net.run(1)
    (path,) = net.finish()
    scores, players = list(net.world.match_state.scores), net.world.players[:8]
    with Recording(path) as recording:
        assert verify(recording).fault is None
        standing = ReplaySource(recording, 1000).advance(Input(), 0.0).scene.standing
        assert (standing.mode, list(standing.scores)) == (mode, scores)
        assert standing.flags[1].state == FlagState.ABSENT
    report = ReportData()
    report.add(path)
    summary = report.matches[0].summary
    assert (summary.mode, summary.red_score, summary.blue_score) == (
        mode_definition(mode).name,
        *scores,
    )
    assert summary.best_player == net.game.roster.members[2].name
    kills = report.aggregates.grouped(lambda _: 0)[0]["kills"]
    assert kills == sum(player.tally.kills for player in players) > 0


def test_a_recording_of_the_first_release_is_capture_the_flag():
    with Recording(VERSION_1) as recording:
        teams = next(iter(recording.chunks())).teams
        assert recording.header.mode == "ctf"
        assert teams["score"].tolist() == teams["captures"].tolist()


def test_a_rotation_has_a_mode_for_each_map_and_goes_on_after_another_is_asked_for():
    net = network("flat", "rise", modes=(Mode.RABBIT, Mode.CTF), tuning=SHORT)
    assert modes_played(net, 3) == [Mode.RABBIT, Mode.CTF, Mode.RABBIT]
    net.server.game.start_match(net.server.game.stage, Mode.DEATHMATCH)
    assert modes_played(net, 3) == [Mode.DEATHMATCH, Mode.CTF, Mode.RABBIT]


def test_a_variant_brings_its_mode_from_the_first_match():
    net = network(variant_modes={"A": Mode.RABBIT}, tuning=SHORT)
    Playtest(net.server, {"A": {}, "B": {}}, rotate=True)
    assert modes_played(net, 3) == [Mode.RABBIT, Mode.CTF, Mode.RABBIT]


def test_the_host_changes_the_mode_for_good_and_players_keep_their_teams(tmp_path):
    net = Hosted(bots=4, tuning=SHORT)
    peer = net.enter("Ada")
    net.admin.team("Ada", "blue")
    asyncio.run(net.admin.act("mode", {"mode": " Rabbit"}))
    assert modes_played(net, 2) == [Mode.RABBIT] * 2
    net.run(1)
    assert (peer.scene.standing.mode, net.server.status()["mode"]) == (Mode.RABBIT, "rabbit")
    (tmp_path / "saved.toml").write_text(net.admin.current_config())
    assert load_config(tmp_path / "saved.toml").server.mode == ["rabbit"]
    with pytest.raises(BadInputError, match="Rabbit has no teams"):
        net.admin.team("Ada", "red")
    for name, cause in (("tag", "one of ctf, deathmatch, rabbit"), ("custom", "only a plugin")):
        with pytest.raises(BadInputError, match=cause):
            net.admin.mode(name)
    net.admin.mode("deathmatch")
    net.run(1)
    assert peer.on_server.team == 1
