"""One server with several matches, under `jetfall admin` and real clients."""

import json
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from jetfall.client.status_query import query_status
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.invite import parse_address
from jetfall.shared.wire.messages import Say
from tests.support.commands import result_of, run_here
from tests.support.served import Served, eventually

PLUGIN = """
from jetfall.server.plugins import Plugin

calls = []

class Counting(Plugin):
    def on_load(self):
        self.server.add_admin_command("count", lambda _: str(calls.append(1) or len(calls)))
        # A fault that the plugins' own isolation cannot catch.
        self.server.add_admin_command("break", lambda _: self.server._game.observers.append(None))
"""
TOKEN = bytes(range(16))


def invites(server):
    return {entry["port"]: parse_address(entry["invite"]) for entry in server.events("serving")}


def admin(*words):
    return result_of("admin", *words)


def refusal(*words):
    status, _, said = run_here("admin", *words)
    assert status == 2, said
    return said


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches")
    (folder / "counting.py").write_text(PLUGIN)
    (folder / "red.toml").write_text('[server]\nname = "Red room"\n[movement]\ngravity = 15\n')
    (folder / "blue.toml").write_text('[server]\nname = "Blue room"\nmode = "rabbit"\nbots = 6\n')
    return folder


@pytest.fixture(scope="module")
def shared_server(folder):
    options = ["--matches", 3, "--bots", 2, "--seed", 7, "--plugin", folder / "counting.py"]
    options += ["--config", folder / "red.toml", "--config", folder / "blue.toml"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JETFALL_HOME", str(folder / "home"))
        served = Served(*options, "--record", folder / "kept")
    with served:
        yield served


@pytest.fixture
def server(shared_server, folder, monkeypatch):
    monkeypatch.setenv("JETFALL_HOME", str(folder / "home"))
    return shared_server


@pytest.fixture
def ports(server):
    """Of the first three matches, in the order of their start."""
    return list(invites(server))[:3]


def test_each_match_has_its_own_port_config_plugin_state_and_recording(server, ports, folder):
    found = [query_status(invites(server)[port]) for port in ports]
    assert [(each["name"], each["mode"], each["bots"]) for each in found] == [
        ("Red room 1", "ctf", 2),
        ("Blue room", "rabbit", 2),
        ("Red room 3", "ctf", 2),
    ]
    tunings = [admin("status", "--port", port)["tuning"] for port in ports[:2]]
    assert tunings == [{"movement.gravity": 15}, {}]
    counts = [admin("run", "count", "--port", port)["message"] for port in (*ports, ports[0])]
    assert counts == ["1", "1", "1", "2"]
    for port in ports:
        eventually(lambda port=port: list(folder.glob(f"kept/*_highland-{port}.jfr")))


def test_a_command_reaches_one_match_or_all_and_never_guesses(server, ports):
    def paused():
        rows = {row["port"]: row for row in admin("matches")["matches"]}
        return [rows[port]["paused"] for port in ports]

    assert "runs 3 matches" in refusal("pause")
    assert "one match at a time" in refusal("players", "--all")
    assert "no match is running on port 1" in refusal(
        "pause", "--url", server.page_url, "--port", 1
    )
    admin("pause", "--port", ports[1])
    assert paused() == [False, True, False]
    assert admin("resume", "--all")["message"] == "Resumed, in 3 of 3 matches"
    assert paused() == [False] * 3
    assert "done in 0 of 3 matches" in refusal("difficulty", "cruel", "--all")
    assert admin("url", "--port", ports[2])["url"] == f"{server.page_url}&port={ports[2]}"


def test_chat_stays_in_its_match_and_a_ban_reaches_them_all(server, ports):
    with ExitStack() as stack:
        nets = [stack.enter_context(UdpNetwork(invites(server)[port])) for port in ports[:2]]
        peers = [net.join("Ada", token=TOKEN) for net in nets]
        for net, peer in zip(nets, peers, strict=True):
            net.enter(peer)
        peers[1].core.send(Say("only here", False))
        nets[1].run(10, lambda: server.events("chat"))
        assert [entry["port"] for entry in server.events("chat")] == [ports[1]]
        logs = [json.dumps(admin("status", "--port", port)["log"]) for port in ports[:2]]
        assert ["only here" in log for log in logs] == [False, True]
        number = admin("ban", "Ada", "--port", ports[1])["number"]
        nets[0].run(10, lambda: peers[0].core.disconnect)
        assert "banned" in peers[0].core.disconnect.reason
    admin("unban", number)
    assert admin("bans")["bans"] == []


def test_one_scrape_covers_every_match(server, ports):
    families = text_string_to_metric_families(server.fetch("/metrics")[1])
    samples = [sample for family in families for sample in family.samples]
    bots = {int(each.labels["port"]): each.value for each in samples if each.name == "jetfall_bots"}
    assert bots == dict.fromkeys(ports, 2)
    assert [each.value for each in samples if each.name == "jetfall_running_matches"] == [3]


def test_a_match_is_added_with_its_own_config_and_removed_with_its_players_told(server, folder):
    assert "missing.toml" in refusal("add", "--config", "missing.toml")
    assert "player limit of 4" in refusal("add", "--bots", 9, "--max-players", 4)
    assert "already a match" in refusal("add", server.invite.port)
    added = admin("add", "--config", folder / "blue.toml", "--password", "just for us")
    port, invite = added["port"], parse_address(added["invite"])
    state = admin("status", "--port", port)
    assert (state["name"], state["bots"], invite.password) == ("Blue room", 6, "just for us")
    with UdpNetwork(invite) as net:
        net.enter(peer := net.join("Bo"))
        peer.core.send(Say("it is just for us", False))
        net.run(10, lambda: any(each["said"] == "it is ***" for each in server.events("chat")))
        admin("remove", port)
        assert admin("add", port)["port"] == port
        admin("remove", port)
        net.run(5, lambda: peer.core.disconnect)
    assert "stopped" in peer.core.disconnect.reason
    assert server.events("chat")[-1]["said"] == "it is ***"
    assert len(admin("matches")["matches"]) == 3


@pytest.mark.parametrize(
    "body",
    [
        {"port": 0},
        {"bots": "4"},
        {"bots": -1},
        {"plugins": ["anything.py"]},
        {"brains": ["scripted"]},  # since one may be a file of code
        {"config": "no\0where"},
        *({key: "\ud800"} for key in ("config", "difficulty", "variant", "name")),
        {"modes": ["\ud800"]},
        {"\ud800": 1},
        {"config": "."},
        {"config": "x" * 5000},
        {"name": " "},
        {"password": "x" * 5000},
        {"modes": ["tag"]},
        {"variant": "Z"},
    ],
    ids=lambda body: f"{body!r:.20}",
)
def test_a_bad_request_for_a_match_is_refused_and_starts_none(server, body):
    status, reply = server.fetch("/api/add", json.dumps(body).encode())
    assert status == 400, reply
    assert len(admin("matches")["matches"]) == 3


def test_all_change_to_a_map_that_a_worker_loads_and_play_on_it(server, ports):
    admin("map", "cinder", "--all")
    states = [admin("status", "--port", port) for port in ports]
    assert {state["map"].lower() for state in states} == {"cinder"}
    eventually(lambda: admin("status", "--port", ports[0])["tick"] > states[0]["tick"] + 5)


def test_an_error_ends_one_match_by_name_and_the_rest_play_on(folder):
    with Served("--matches", 2, "--seed", 7, "--plugin", folder / "counting.py") as server:
        broken, sound = invites(server)
        with UdpNetwork(invites(server)[broken]) as net:
            net.enter(peer := net.join("Ada"))
            admin("run", "break", "--port", broken)
            net.run(5, lambda: peer.core.disconnect)
        assert "stopped" in peer.core.disconnect.reason
        [error] = eventually(
            lambda: [e for e in server.events("error") if "has failed" in e["text"]]
        )
        assert (error["port"], "AttributeError" in error["trace"]) == (broken, True)
        table, state = admin("matches"), admin("status")
        assert [each["port"] for each in table["failures"]] == [broken]
        assert f"port {broken} has failed" in state["warnings"][-1]["text"]
        eventually(lambda: admin("status")["tick"] > state["tick"] + 5)
        assert server.fetch("/healthz")[0] == 200
        assert "stop the server instead" in refusal("remove", sound)
        admin("stop")
        assert server.process.wait(30) == 1
        result = json.loads(server.process.stdout.read())
    by_port = {each["port"]: each for each in result["matches"]}
    assert [by_port[port]["seed"] for port in (broken, sound)] == [7, 1_000_007]
    assert [bool(by_port[port]["error"]) for port in (broken, sound)] == [True, False]
    assert result["ticks"] == sum(each["ticks"] for each in by_port.values())


def test_a_soak_spreads_its_clients_over_the_matches_and_adds_one():
    options = ["--matches", 2, "--clients", 2, "--duration", 4, "--leave-every", 1.5]
    options += ["--via-relay", "--built-in-plugins", "--update-every", 5]
    result = result_of("netbench", "soak", *options, "--map", "cinder")
    assert result["relayed"] > 500 and result["updates"] is not None
    assert (result["violations"], result["trial"]["matches"]) == ([], 2)
    assert min(result["messages_up"], result["messages_down"], result["matches_added"]) > 0
    assert result["ticks"] > 2 * 4 / TICK_S
