"""What a plugin hears and does, with real clients."""

import math

import pytest

from jetfall.client.sources.playback import Playback
from jetfall.netbench.links import Link
from jetfall.server.plugins import Plugin
from jetfall.server.plugins.display import UPDATE_BYTES
from jetfall.server.recorder import Recorder
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.packets import pack_value
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import Button, Frame
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import (
    ChooseLoadout,
    ChooseOption,
    ChooseSide,
    Display,
    Menus,
    ShowBanner,
    encode,
)
from tests.support.plugins import Listener, with_plugins
from tests.support.scenarios import UNPROTECTED, Corrections, Wanderer, aim_at

SHORT = {"match.warm_up": 1, "match.time_limit": 10, "match.intermission": 1}


def test_hooks_come_in_the_order_of_a_match():
    heard = Listener()
    net = with_plugins(heard, warm_up=True, tuning=SHORT, bots=2)
    ada = net.enter("Ada")
    player = net.player(ada)
    net.chat(ada, "hello")
    net.run_until(lambda: net.api.phase == "playing")
    net.api.end_match()
    net.run_until(lambda: net.api.phase == "warm_up")
    ada.leave()
    net.run(0.5)
    stages = [name for name, *_ in heard.calls if name.endswith(("load", "start", "end"))]
    assert stages == [
        "on_load",
        "on_match_start",
        "on_play_start",
        "on_match_end",
        "on_match_start",
    ]
    assert heard.of("on_chat") == [(player, "hello")]
    assert player in heard.of("on_spawn")
    assert [each.is_bot for each in heard.of("on_join")] == [True, True, False, True]
    assert [each.is_bot for each in heard.of("on_leave")] == [True, False]
    assert (player.name, player.team, player.is_here, player.is_alive) == (
        "Ada",
        None,
        False,
        False,
    )
    net.api.add_score(player, 5)  # must not reach the bot that has her seat now
    assert {each.score for each in net.api.players} == {0}


def test_a_kill_has_its_weapon_distance_and_air_time():
    heard = Listener()
    net = with_plugins(heard, tuning=UNPROTECTED | {"lance.damage": 5})
    ada, bo = net.enter("Ada"), net.enter("Bo")
    shooter, victim, centre = net.player(ada), net.player(bo), net.api.centre
    net.api.move(shooter, centre)
    ada.controls.weapon = Weapon.LANCE
    net.run(2)
    net.api.move(victim, (centre.x + 40, centre.y, centre.z + 90))
    moved_s = net.api.time_s
    net.run(1.5)

    def shoot(peer, scene):
        aim_at(peer, scene, scene.figures[bo.seat].position + type(centre)(0, 0, 1))
        peer.controls.buttons = Button.FIRE

    ada.player = shoot
    net.run_until(lambda: heard.of("on_kill"), 3)
    [kill], [damage] = heard.of("on_kill"), heard.of("on_damage")
    assert (kill.killer, kill.victim, kill.weapon, kill.is_enemy) == (
        shooter,
        victim,
        "lance",
        True,
    )
    assert kill.air_time_s == pytest.approx(net.api.time_s - moved_s, abs=0.1)
    assert kill.distance_m == pytest.approx(math.hypot(40, victim.position.z - centre.z), abs=1)
    assert damage.amount == pytest.approx(1, abs=0.001)


def test_a_flag_is_taken_and_captured():
    heard = Listener()
    net = with_plugins(heard)
    player = net.player(net.enter("Ada"))
    for team in ("blue", "red"):
        net.api.move(player, net.api.base(team))
        net.run(0.3)
    flags = [(each.action, each.team, each.player) for each in heard.of("on_flag")]
    assert flags == [("taken", "blue", player), ("captured", "blue", player)]
    assert net.api.team_score("red") == 1


class Strict(Plugin):
    def check_join(self, name, key):
        return "no guests" if name == "Guest" else None

    def check_chat(self, player, text):
        if "leave" in text:
            self.server.kick(player, "as you wish")
        return "not that word" if "darn" in text else None

    def check_team(self, player, team):
        return "stay where you are"


def test_a_plugin_refuses_a_join_a_line_and_a_team():
    net = with_plugins(Strict(), bots=4)
    ada, bo, guest = net.enter("Ada"), net.enter("Bo"), net.join("Guest")
    ada.core.send(ChooseSide(1))
    net.chat(ada, "darn")
    net.chat(ada, "!unknown is plain chat")
    assert guest.core.disconnect.reason.endswith(": no guests")
    assert net.heard(ada)[:2] == ["stay where you are", "not that word"]
    assert (net.heard(bo), net.player(ada).team) == (["!unknown is plain chat"], "red")
    net.chat(bo, "let me leave")
    assert bo.core.disconnect.reason.endswith(": as you wish")


def test_a_set_loadout_holds_against_people_and_bots_until_it_is_lifted():
    net = with_plugins(bots=2, warm_up=True, tuning=SHORT | {"match.warm_up": 3})
    ada = net.enter("Ada")
    for player in net.api.players:
        net.api.set_loadout(player, "bulwark", ["mortar"])
    ada.core.send(ChooseLoadout(Frame.RANGER, 0))
    net.run(4)
    assert [player.frame for player in net.api.players] == ["bulwark", "bulwark"]
    assert ada.scene.own.arms.carried >> Weapon.MORTAR & 1
    net.api.set_loadout(net.player(ada), None)
    net.run(0.1)
    assert ada.on_server.loadout.frame == Frame.RANGER


def test_timers_repeat_cancel_and_wait_out_a_pause():
    net, calls = with_plugins(), []
    net.api.after(0.5, lambda: calls.append("once"))
    net.api.after(0.6, lambda: calls.append("cancelled")).cancel()
    net.api.every(1, lambda: calls.append("each"))
    net.run(2.1)
    net.server.set_paused(True)
    net.run(5)
    assert calls == ["once", "each", "each"]


def test_a_plugin_that_keeps_changing_the_match_is_slowed_down():
    class Restless(Plugin):
        def on_match_start(self):
            self.server.change_mode("deathmatch")

    net = with_plugins(Restless())
    net.run(6)
    assert net.server.game.match_number == 4


class Meddler(Plugin):
    def on_load(self):
        self.server.every(0.7, self.meddle)

    def meddle(self):
        server = self.server
        for player in server.players:
            server.add_score(player, server.random.randint(-3, 9))
            server.heal(player, 0.1)
            server.set_loadout(player, server.random.choice(["strider", "ranger"]))
            if server.random.random() < 0.3:
                server.move(player, server.centre._replace(z=server.random.uniform(-50, 50)))
        server.add_team_score("blue", 2)
        server.set_time_left(100)
        server.zone("zone", server.centre, 10, label=str(server.team_score("blue")))
        server.banner("Again")


def test_prediction_stays_exact_and_the_recording_verifies_and_shows_the_display(tmp_path):
    net = with_plugins(Meddler())
    recorder = Recorder(net.server, tmp_path, True, pytest.fail)
    ada = net.enter("Ada", Link.of(100, 0, 0), player=Wanderer())
    net.run(1)
    corrections = Corrections(ada)
    net.run(8)
    assert corrections.pushes and max(corrections) == 0
    assert ada.scene.standing.scores[1] >= 24
    recorder.close()
    with Recording(recorder.path or next(tmp_path.glob("*.jfr"))) as recording:
        assert verify(recording) == (recording.ticks, None)
        playback = Playback(recording)
        for seconds, labels in ((7.3, ["20"]), (1.0, ["2"]), (0.0, [])):
            playback.seek_time(seconds)
            assert [zone.label for zone in playback.inbox[-1].zones] == labels
        for _ in range(10):
            playback.advance(0.1)
        assert ShowBanner("Again", "", "white") in playback.inbox


def test_a_late_joiner_sees_the_display_and_a_new_match_keeps_only_panels():
    net = with_plugins()
    bo = net.enter("Bo")
    net.api.zone("a", (1, 2, 3), 10)
    net.api.marker("b", (4, 5, 6), "Here")
    net.api.marker("c", net.player(bo))
    net.api.panel("d", "Heading", ["line"])
    net.run(0.2)
    ada = net.enter("Ada")
    assert list(map(len, net.display(ada))) == [2, 1, 1]
    bo.leave()
    net.run(0.5)
    assert [marker.label for marker in net.display(ada).markers] == ["Here"]
    net.server.game.start_match(net.server.game.stage)
    net.run(0.5)
    assert list(map(len, net.display(ada))) == [0, 0, 1]


def test_text_stays_text(caplog):
    net = with_plugins()
    ada = net.enter("Ada")
    nasty, plain = "\x1b[2J<b>%s {0}\u202e\ud800\nx" + "y" * 10_000, "<b>%s {0} xyyy"
    net.api.say(nasty)
    net.api.banner(nasty, nasty)
    net.api.marker("m", (0, 0, 0), nasty)
    net.api.panel("p", nasty, [nasty])
    net.api.menu("n", nasty, [nasty], lambda player, option: f"got {option == nasty}")
    net.api.add_admin_command("echo", lambda text: text)
    net.api.log(nasty)
    net.run(0.5)
    [marker], _, [panel] = net.display(ada)
    [menu] = net.received(ada, Menus)[-1].menus
    shown = [*net.heard(ada), *net.banners(ada)[0][:2], marker.label, panel.heading, *panel.lines]
    shown += [menu.heading, *menu.options, net.host.run_admin_command("echo", nasty)]
    assert all(text.startswith(plain) and len(text) <= 2000 for text in shown)
    assert plain in caplog.text
    for option in ("never offered", menu.options[0]):
        ada.core.send(ChooseOption(menu.number, option))
    net.run(0.5)
    assert net.heard(ada)[1:] == ["got True"]


def test_a_flood_of_updates_is_merged_and_the_last_one_arrives():
    net = with_plugins()
    ada = net.enter("Ada")

    def flood():
        net.api.say("spam")
        for index in range(32):
            net.api.marker(str(index), (net.api.time_s, 0, 0), "x" * 24)

    timer = net.api.every(0, flood)
    net.run(10)
    timer.cancel()
    net.api.remove("0")
    net.run(3)
    sent = sum(len(pack_value(encode(each))) for each in net.received(ada, Display))
    assert sent < UPDATE_BYTES.burst + 16 * UPDATE_BYTES.per_s
    assert len(net.display(ada).markers) == 31
    assert 55 <= len(net.heard(ada)) <= 61


@pytest.mark.parametrize(
    ("act", "problem"),
    [
        (lambda api, who: api.add_score(who, 1.5), "whole number"),
        (lambda api, who: api.add_team_score("green", 1), "one of red, blue"),
        (lambda api, who: api.heal(who, math.nan), "from 0 to 1"),
        (lambda api, who: api.move(who, (1, math.inf, 1)), "coordinate"),
        (lambda api, who: api.move(who, (1, 1)), "x, y and z"),
        (lambda api, who: api.set_loadout(who, "strider", ["spoon"]), "a weapon"),
        (lambda api, who: api.zone("z", (0, 0, 0), 5000), "zone's size"),
        (lambda api, who: api.banner("x", colour="mauve"), "a colour"),
        (lambda api, who: api.panel("p", "x", "not a list"), "list of at most 8"),
        (lambda api, who: api.change_map("/etc/passwd"), "a map must be one of"),
        (lambda api, who: api.add_chat_command("Two Words", print), "command's name"),
        (lambda api, who: [api.marker(str(n), who) for n in range(33)], "at most 32 markers"),
        (lambda api, who: [api.after(9, print) for _ in range(2000)], "at most 1024 timers"),
        (lambda api, who: [api.heal(who) for _ in range(2000)], "256 times a second"),
    ],
)
def test_a_bad_call_is_named(act, problem):
    net = with_plugins(bots=1)
    net.api.after(0, lambda: act(net.api, net.api.players[0]))
    with pytest.raises(RunFailedError, match=problem):
        net.run(0.2)
