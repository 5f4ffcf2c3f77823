"""Plugins that cannot be loaded, that fail, and that are reloaded."""

import pytest

from jetfall.server.admin.plugins import PluginSetup
from jetfall.server.plugins import Plugin
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.loading import NamedPlugin, load_plugins
from jetfall.shared.config import ServerSettings
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.user_code import loading
from jetfall.shared.wire.messages import Chat, Display, Say
from tests.support.hosted import Hosted
from tests.support.plugins import plugin_file
from tests.support.scenarios import network


def hosting(*files, **settings):
    net = Hosted(**settings)
    net.admin.plugins.start(PluginSetup.load([*map(str, files)], ServerSettings()), ["highland"])
    return net


def inbox(peer, kind):
    return [message for message in peer.core.inbox if isinstance(message, kind)]


def states(net):
    return {row["name"]: row["state"] for row in net.admin.plugins.rows()}


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("1 / 0", "line 9: ZeroDivisionError: division by zero"),
        ("raise SystemExit(3)", "line 9: SystemExit: 3"),
        ("self.on_chat(player, text)", "line 9: RecursionError"),
        ("while True: pass", "line 9: CallTimeout: it did not return"),
    ],
)
def test_a_plugin_that_fails_is_switched_off_and_named(
    fault, problem, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("jetfall.server.plugins.host.MAX_CALL_S", 0.2 if "while" in fault else 20)
    body = f"""
        mode = "custom"
        def on_load(self):
            self.server.zone("z", (0, 0, 0), 5)
            self.server.every(0.1, lambda: self.server.add_team_score("red", 1))
            self.server.add_chat_command("mine", print)
        def on_chat(self, player, text):
            {fault}
    """
    net = hosting(plugin_file(tmp_path / "faulty.py", body))
    ada = net.enter("Ada")
    ada.core.send(Say("hello", False))
    net.run(0.5)
    score = net.world.match_state.scores[0]
    ada.core.send(Say("!mine", False))
    net.run(1)
    net.admin.plugins.close()
    assert states(net)["faulty"].startswith(f"off: {problem}") and states(net)["votes"] == "on"
    assert f"The plugin faulty was switched off: {problem}" in caplog.text
    said = [chat.text for chat in inbox(ada, Chat)]
    assert said == ["hello", "The plugin faulty was switched off", "!mine"]
    assert ada.is_playing and net.world.match_state.scores[0] == score > 0
    assert inbox(ada, Display)[-1].zones == []
    net.admin.restart()
    assert net.game.mode == Mode.CTF


class Slow(Plugin):
    def __init__(self, cost_s, every_s):
        self.clock_s, self._cost_s, self._every_s = 0.0, cost_s, every_s

    def on_load(self):
        self.server.every(self._every_s, self.work)

    def work(self):
        self.clock_s += self._cost_s


@pytest.mark.parametrize(
    ("cost_s", "every_s", "is_off"),
    [(0.003, 0, False), (0.9, 15, False), (0.010, 0, True), (0.3, 5, True)],
)
def test_only_a_plugin_that_keeps_overrunning_is_switched_off(cost_s, every_s, is_off):
    net, slow = network(), Slow(cost_s, every_s)
    host = PluginHost.on(net.server, clock=lambda: slow.clock_s)
    host.load([NamedPlugin("slow", slow)])
    net.run(20)
    assert ("keeps overrunning" in str(host.plugins[0].failure)) == is_off


async def test_a_reload_takes_an_edit_and_a_broken_edit_changes_nothing(tmp_path):
    body = """
        def on_load(self):
            self.server.add_admin_command("which", lambda text: "{0} " + text)
        def on_join(self, player):
            self.server.marker("{0}", player, "{0}")
    """
    path = plugin_file(tmp_path / "mine.py", body.format("old"))
    net = hosting(path)
    ada = net.enter("Ada")
    plugin_file(path, body.format("new"))
    assert (await net.admin.act("reload", {}))["message"] == "Reloaded mine"
    plugin_file(path, "def broken(")
    with pytest.raises(BadInputError, match="line 3: SyntaxError"):
        await net.admin.act("reload", {})
    net.run(1)
    assert (await net.admin.act("run", {"name": "which", "text": "one"}))["message"] == "new one"
    assert [marker.label for marker in inbox(ada, Display)[-1].markers] == ["new"]
    assert ada.is_playing and net.game.match_number == 0
    with pytest.raises(BadInputError, match="they have which"):
        await net.admin.act("run", {"name": "other"})


async def test_a_reload_revives_a_plugin_that_failed(tmp_path):
    path = plugin_file(tmp_path / "mine.py", "def on_load(self): 1 / 0")
    net = hosting(path)
    with pytest.raises(BadInputError, match="mine was switched off: line 3"):
        await net.admin.act("reload", {})
    plugin_file(path, 'mode = "deathmatch"')
    await net.admin.act("reload", {})
    assert (states(net), net.game.mode) == ({"mine": "on", "votes": "on"}, Mode.DEATHMATCH)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("import no_such_module", "line 3: ModuleNotFoundError"),
        ("def __init__(self, needed): ...", "missing 1 required"),
        ("def on_kil(self, kill): ...", "no hook on_kil; did you mean on_kill"),
        ("while True: pass", "line 3: CallTimeout"),
        ("mode = 'koth'", "its mode must be one of"),
        ("async def on_kill(self, kill): ...", "on_kill must be a plain method"),
    ],
)
def test_a_bad_plugin_is_refused_with_its_cause(body, problem, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MAX_LOAD_S", 0.2 if "while" in body else 20)
    with pytest.raises(BadInputError, match=f"cannot load the plugin .*bad.py: .*{problem}"):
        load_plugins([str(plugin_file(tmp_path / "bad.py", body))])


async def test_what_a_plugin_prints_stays_out_of_standard_output(tmp_path, capsys, caplog):
    net = hosting(plugin_file(tmp_path / "loud.py", "print(1)\ndef on_load(self): print(2, 3)"))
    await net.admin.act("reload", {})
    print("result")
    assert capsys.readouterr() == ("result\n", "1\n1\n")
    assert caplog.messages.count("loud: 2 3") == 2


def test_what_is_no_plugin_is_refused(tmp_path):
    (tmp_path / "empty.py").touch()
    problems = {
        tmp_path / "empty.py": "one subclass of Plugin, and has 0",
        tmp_path / "missing.py": "no such file",
        tmp_path: "no such file",
        "os": "or an installed plugin",
    }
    for spec, problem in problems.items():
        with pytest.raises(BadInputError, match=problem):
            load_plugins([str(spec)])
    files = [plugin_file(tmp_path / f"{mode}.py", f"mode = {mode!r}") for mode in ("ctf", "custom")]
    with pytest.raises(BadInputError, match="ctf and custom need different modes"):
        load_plugins([*map(str, files)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(encoding, tmp_path):
    path = plugin_file(tmp_path / "my plugin.py", "word = 'é'\ndef on_hill(self): ...")
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_plugins([str(path)])[0].plugin.word == "é"


def test_an_installed_plugin_loads_by_its_entry_point(tmp_path, monkeypatch):
    plugin_file(tmp_path / "house_rules.py", "word = 'installed'")
    (info := tmp_path / "house_rules-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: house-rules\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[jetfall.plugins]\nhouse = house_rules:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)
    [loaded] = load_plugins(["house"])
    assert (loaded.name, loaded.plugin.word) == ("house", "installed")
