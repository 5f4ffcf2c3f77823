import json

import pytest

from jetfall.server.admin.bans import Bans, network_of
from jetfall.server.admin.commands import id_of
from jetfall.shared.config import load_config
from jetfall.shared.errors import BadInputError
from tests.support.hosted import Hosted

TOKEN = bytes(range(16))


def ending_of(net, peer):
    net.run_until(lambda: peer.core.disconnect)
    return peer.core.disconnect.reason


def test_a_kicked_player_is_told_why_and_may_come_back():
    net = Hosted()
    peer = net.enter("Ada", token=TOKEN)
    net.admin.kick("ADA", "idle")
    assert ending_of(net, peer).endswith("the host kicked you: idle")
    assert net.enter("Ada", token=TOKEN).is_playing


def test_a_ban_outlasts_the_server_and_a_new_name_until_it_is_lifted(home):
    net = Hosted()
    peer = net.enter("Ada", token=TOKEN)
    number = net.admin.ban("Ada", "rude")["number"]
    assert "banned" in ending_of(net, peer)
    assert TOKEN.hex() not in (home / "bans.json").read_text()
    net = Hosted()
    assert ending_of(net, net.join("Eve", token=TOKEN)).endswith("banned from this server: rude")
    Bans(home / "bans.json").lift(number)  # as another server would
    assert net.enter("Eve", token=TOKEN).is_playing


@pytest.mark.parametrize("by_address", [False, True])
def test_a_housemate_is_banned_too_only_when_the_host_asks(by_address):
    net = Hosted()
    ada, housemate = net.enter("Ada"), net.enter("Bo")
    housemate.session.connection.address = (ada.address[0], 9)
    net.admin.ban("Ada", address=by_address)
    assert len(net.server.session_manager.sessions) == (0 if by_address else 1)


def test_an_address_ban_covers_one_subscriber_in_either_family():
    assert network_of("::ffff:192.0.2.7") == network_of("192.0.2.7") != network_of("192.0.2.8")
    assert network_of("2001:db8::1") == network_of("2001:db8::2") != network_of("2001:db8:0:1::1")


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "damaged"), ("[]", "damaged"), (json.dumps({"version": 2}), "newer")]
)
def test_a_ban_file_that_cannot_be_read_is_refused_and_left_alone(home, text, cause):
    net = Hosted()
    net.enter("Ada")
    home.mkdir()
    (home / "bans.json").write_text(text)
    assert net.enter("Bo").is_playing
    for attempt in (lambda: Bans(home / "bans.json"), lambda: net.admin.ban("Ada")):
        with pytest.raises(BadInputError, match=cause):
            attempt()
    assert (home / "bans.json").read_text() == text


def test_spectators_with_one_name_are_told_apart_by_id():
    net = Hosted(allow_spectators=True)
    first, second = net.join("Eye", spectate=True), net.join("Eye", spectate=True)
    net.run(1)
    assert {first.session.name, second.session.name} == {"Eye", "Eye 2"}
    net.admin.kick(id_of(second.session))
    net.run(1)
    assert second.core.disconnect and not first.core.disconnect


def test_a_player_is_found_by_what_the_name_looks_like():
    net = Hosted()
    peer = net.enter("Zoe\u0301\u00a0B")
    net.admin.kick("zo\u00e9 b")
    net.run(1)
    assert peer.core.disconnect


def test_a_moved_bot_is_not_moved_back():
    net = Hosted(bots=6)
    bot = net.game.roster.bots[-1]
    other = 1 - bot.team
    net.admin.team(bot.name, ("red", "blue")[other])
    net.run(2)
    assert (bot.team, net.game.roster.size(other)) == (other, 3)


def test_a_player_placed_on_a_building_lands_on_top():
    net = Hosted()
    peer = net.enter("Ada")
    tallest = max(net.game.stage.game_map.structures, key=lambda each: each.at[2] + each.size[2])
    net.admin.move("Ada", *tallest.at[:2])
    net.run(2)
    top_m = tallest.at[2] + tallest.size[2]
    assert peer.on_server.pawn.body.position.z == pytest.approx(top_m, abs=0.1)


async def test_a_server_with_one_map_stays_on_the_one_it_was_changed_to():
    net = Hosted()
    await net.admin.act("map", {"map": "tallow"})
    assert [stage.game_map.name for stage in net.game.settings.stages] == ["tallow"]


def test_the_saved_config_starts_a_server_with_the_present_values(tmp_path):
    net = Hosted()
    net.admin.variant("B")
    net.admin.tune({"movement.gravity": 12.5})
    net.admin.bots(4)
    net.run(2)
    (tmp_path / "saved.toml").write_text(net.admin.current_config())
    saved = load_config(tmp_path / "saved.toml")
    assert saved.start_on().tuning == net.game.tuning
    assert saved.start_on().tuning["strider.lateral_energy_discount"] == 0.1
    assert (saved.server.bots, saved.server.maps) == (4, ["highland"])


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("kick", {"player": "Nobody"}, "nobody here"),
        ("kick", {"player": "Alder"}, "is a bot"),
        ("kick", {}, "player: missing"),
        ("pause", {"self": 1}, "self: unexpected"),
        ("say", {"text": " \x1b[2J"}, "nothing to say"),
        ("bots", {"players": 33}, "from 0 to"),
        ("bots", {"players": True}, "players: input should be"),
        ("difficulty", {"difficulty": "cruel"}, "easy, normal"),
        ("map", {"map": "no\0where"}, "no map"),
        ("move", {"player": "Alder", "x": -1, "y": 5}, "off the map"),
        ("move", {"player": "Alder", "x": float("nan"), "y": 5}, "finite"),
        ("move", {"player": "Alder", "x": 5, "y": 5, "z": -5000}, "height"),
        ("tune", {"values": {"movement.gravity": 15, "movement.gravty": 1}}, "did you mean"),
        ("tune", {"values": {"movement.gravity": float("nan")}}, "must be from"),
        ("variant", {"name": "C"}, "choose A, B"),
        ("unban", {"number": 3}, "no ban"),
    ],
)
async def test_a_bad_request_names_its_cause_and_changes_nothing(action, arguments, cause):
    net = Hosted(bots=2)
    net.run(0.2)
    before = bytes(net.world)
    with pytest.raises(BadInputError, match=cause):
        await net.admin.act(action, arguments)
    assert (bytes(net.world), net.game.pending_tuning) == (before, [])


def test_a_brain_given_to_one_bot_outlasts_the_match():
    net = Hosted()
    net.admin.bots(4)
    net.admin.brain("scripted")
    net.admin.brain("trained", "basalt")
    net.admin.restart()
    policies = net.server.game.crew.state.policy_states
    assert [bool(policies[seat].solo_policy) for seat in range(4)] == [
        False,
        True,
        False,
        False,
    ]
    with pytest.raises(BadInputError, match="there is no brain"):
        net.admin.brain("clever")


def test_a_change_made_in_a_pause_is_not_promised_for_now():
    net = Hosted()
    net.admin.pause()
    assert net.admin.variant("B")["message"].endswith("1.5 s after the pause")
