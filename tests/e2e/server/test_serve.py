import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.wire.messages import Say
from tests.support.served import Served, jetfall, jetfall_json

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--map", "nowhere"], "there is no map"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--difficulty", "cruel"], "difficulty must be"),
        (["--advertise", "a b:c"], "--advertise"),
        (["--duration", "nan"], "--duration"),
        (["--bots", "9", "--max-players", "8"], "player limit of 8"),
        (["--record", "here", "--no-record"], "not both"),
        (["--record", __file__], "cannot record"),
        (["--admin-token", "short"], "admin token"),
        (["--new-password", "--open"], "--new-password"),
        (["--keep-days", "0"], "--keep-days"),
        (["--keep-gb", "1", "--no-record"], "--keep-gb"),
        (["--map", "flat", "--map", "nowhere"], "there is no map"),
        (["--variant", "nowhere"], "variant"),
    ],
)
def test_a_bad_option_is_refused_in_one_line_before_compiling(
    options, cause, tmp_path, monkeypatch
):
    monkeypatch.setenv("JETFALL_CACHE", str(tmp_path / "cache"))
    done = jetfall("serve", "--host", "127.0.0.1", "--port", 0, *options)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True), line
    assert not (tmp_path / "cache" / "kernels").exists()


def test_a_taken_admin_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = jetfall("serve", "--host", "127.0.0.1", "--port", 0, "--admin-port", port)
    [line] = done.stderr.splitlines()
    assert (done.returncode, f"127.0.0.1:{port}" in line, "--admin-port" in line) == (2, True, True)


def test_a_timed_run_prints_its_metrics_and_records_nothing_without_a_person(home):
    options = ("--host", "127.0.0.1", "--port", 0, "--bots", 4, "--duration", 0.64)
    figures = jetfall_json("serve", *options)
    assert figures["ticks"] == 20
    assert figures["tick_ms_p99"] >= figures["tick_ms_mean"] > 0
    assert not list(home.glob("recordings/*")) + list(home.glob("servers/*"))


@needs_signals
def test_a_deployment_is_set_by_environment_and_sigterm_tells_the_players(monkeypatch):
    deployment = {"PORT": "0", "ADVERTISE": "play.example:4000", "ADMIN_TOKEN": "t" * 20}
    for name, value in (deployment | {"BOTS": "3", "PASSWORD": "open sesame"}).items():
        monkeypatch.setenv(f"JETFALL_{name}", value)
    with Served(port=None) as server:
        assert (server.invite.hosts, server.invite.port) == (("play.example",), 4000)
        assert (server.token, server.state()["bots"]) == ("t" * 20, 3)
        local = replace(
            server.invite, hosts=("127.0.0.1",), port=server.events("serving")[0]["port"]
        )
        with UdpNetwork(local) as net:
            net.enter(peer := net.join("Ada"))
            peer.core.send(Say("the password is open sesame", False))
            net.run(10, lambda: server.events("chat"))
            server.stop()
            net.run(5, lambda: peer.core.disconnect)
    assert peer.core.disconnect.reason.endswith("the host stopped the server")
    assert server.events("chat")[0]["said"] == "the password is ***"
    assert len([line for line in server.lines if "sesame" in line or server.token in line]) == 2


def test_admin_tells_servers_apart_by_game_port_and_forgets_a_killed_one():
    assert "no server" in jetfall("admin", "status").stderr
    with Served("--bots", 2) as first:
        with Served("--bots", 4) as second:
            unsure = jetfall("admin", "status")
            assert (unsure.returncode, str(second.invite.port) in unsure.stderr) == (2, True)
            assert jetfall_json("admin", "status", "--port", second.invite.port)["bots"] == 4
            assert jetfall_json("admin", "status", "--url", first.page_url)["bots"] == 2
            assert jetfall("admin", "pause", "--url", first.url, "--token", "wrong").returncode == 2
        assert jetfall_json("admin", "status")["bots"] == 2
        assert first.invite.key_pin == second.invite.key_pin
    assert jetfall("admin", "status", "--url", first.page_url).returncode == 1


def test_admin_imports_nothing_slow():
    code = "import sys, jetfall.cli.main, jetfall.server.admin.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "aiohttp", "pydantic"} & set(loaded)
