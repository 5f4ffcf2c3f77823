"""netbench's commands, with real processes and sockets on loopback."""

import json
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from jetfall.cli.main import app
from jetfall.netbench.emulation.proxy import Proxy
from jetfall.netbench.links import Link
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.invite import format_invite, parse_address
from jetfall.shared.util.keys import remember_pin
from tests.support.served import JETFALL, START_TIMEOUT_S, Served, jetfall

EXAMPLE = Path(__file__).parents[2] / "examples" / "flag_runner.py"


def netbench(*arguments):
    """In this process, which has the compiled code loaded already."""
    return CliRunner().invoke(app, ["netbench", *map(str, arguments)])


def figures(*arguments):
    done = netbench(*arguments, "--json")
    assert done.exception is None, done.output
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JETFALL_HOME", str(tmp_path_factory.mktemp("home")))
        with Served("--no-record", "--duration", 300) as server:
            yield server


def test_a_run_over_udp_sees_the_servers_state_and_agrees_with_a_virtual_one():
    options = ("run", "--clients", 4, "--duration", 6, "--rtt", 60, "--jitter", 5)
    real, virtual = figures(*options), figures(*options, "--virtual")
    assert (real["connected"], real["disconnects"], real["ticks"]) == (4, 0, virtual["ticks"])
    assert real["hit_samples"] > 0
    assert real["queue_ticks_mean"] > 0
    assert real["tick_ms_mean"] > 0
    assert real["down_kb_per_s"] == pytest.approx(virtual["down_kb_per_s"], rel=0.3)


def test_a_failed_threshold_ends_with_status_1_and_the_seed_and_still_writes_everything(tmp_path):
    out, html = tmp_path / "matrix.json", tmp_path / "matrix.html"
    done = jetfall(
        *("netbench", "matrix", "--clients", "1,2", "--links", "lan,100/0/0", "--duration", 3),
        *("--seed", 77, "--max", "input_delay_ms_mean=70", "--out", out, "--html", html, "--json"),
    )
    result = json.loads(done.stdout)
    assert (done.returncode, len(result["runs"]), len(result["failures"])) == (1, 4, 2)
    assert "--seed 77" in done.stderr.splitlines()[-1]
    assert json.loads(out.read_text()) == result
    assert "2 clients, 100/0/0: input_delay_ms_mean" in html.read_text(encoding="utf-8")


def test_a_swarm_reports_only_what_clients_can_know(served):
    result = figures("swarm", format_invite(served.invite), "--clients", 3, "--duration", 3)
    assert result["connected"] == 3
    assert result["down_kb_per_s"] > 0
    assert result["hit_agreement"] is result["hit_samples"] is result["queue_ticks_mean"] is None


def test_a_swarm_without_the_password_is_told_so(served):
    error = netbench("swarm", f"127.0.0.1:{served.invite.port}").exception
    assert isinstance(error, RunFailedError)
    assert "password" in str(error)


def test_a_swarm_sends_no_password_to_a_bare_address_whose_key_has_changed(served):
    invite = served.invite
    options = ("swarm", f"127.0.0.1:{invite.port}", "--password", invite.password, "--clients", 1)
    remember_pin("127.0.0.1", invite.port, invite.key_pin[::-1])
    assert "different key" in str(netbench(*options).exception)
    remember_pin("127.0.0.1", invite.port, invite.key_pin)
    assert figures(*options, "--duration", 0.5)["connected"] == 1


def test_the_example_bot_plays_through_the_proxy(served):
    with Proxy(("127.0.0.1", served.invite.port), Link.of(60, 5, 1)) as proxy:
        invite = format_invite(replace(served.invite, port=proxy.address[1]))
        command = [sys.executable, EXAMPLE, invite, "2"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=START_TIMEOUT_S)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[-2]) > 3
    assert proxy.counts["relayed"] > 100


def test_the_bot_command_joins_with_a_python_bot(served, tmp_path):
    head = "from jetfall.bots.api import *\nclass Mine(Agent):\n    def act(self, seen): "
    (tmp_path / "mine.py").write_text(head + "print('acted'); return Action(forward=1)")
    options = ["--brain", tmp_path / "mine.py", "--duration=1", "--json"]
    done = jetfall("bot", format_invite(served.invite), *options)
    assert "acted" in done.stderr and json.loads(done.stdout)["captures"] == 0, done.stderr


def test_a_run_that_is_worse_than_its_baseline_fails_only_if_asked_to(tmp_path):
    run, baseline = ["run", "--virtual", "--clients", 2, "--duration", 15], tmp_path / "a.json"
    figures(*run, "--rtt", 40, "--out", baseline)
    run += ["--compare", baseline, "--seed", 2]
    assert figures(*run, "--rtt", 40, "--fail-if-worse")["failures"] == []
    changes = figures(*run, "--rtt", 200)["changes"]
    assert "input_delay_ms_mean" in [each["metric"] for each in changes if each["is_worse"]]
    done = netbench(*run, "--rtt", 200, "--fail-if-worse")
    assert isinstance(done.exception, RunFailedError)
    assert "input_delay_ms_mean is worse" in done.stderr


def test_a_search_brackets_the_link_on_which_a_threshold_fails():
    search = ["search", "--clients", 1, "--duration", 5, "--vary", "rtt=400", "--steps", 3]
    found = figures(*search, "--max", "input_delay_ms_mean=115")  # half the trip, and about a tick
    assert (found["worst_passing"], found["best_failing"]) == ("--rtt 150", "--rtt 200")
    assert figures(*search, "--max", "disconnects=0")["best_failing"] is None
    assert "starting link" in netbench(*search, "--min", "connected=2").stderr


def test_a_running_proxy_takes_a_new_link_from_its_standard_input():
    with socket.socket(type=socket.SOCK_DGRAM) as server, socket.socket(type=server.type) as client:
        server.bind(("127.0.0.1", 0))
        server.settimeout(10)
        command = [*JETFALL, "netbench", "proxy", f"127.0.0.1:{server.getsockname()[1]}"]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([*command, "--duration", "60"], **pipes) as proxy:

            def answer_to(line):
                print(line, file=proxy.stdin)
                return proxy.stderr.readline()

            try:
                banner = [proxy.stderr.readline() for _ in range(3)]
                address = "127.0.0.1", parse_address(banner[1].split()[-1]).port
                client.sendto(b"first", address)
                assert server.recv(10) == b"first"
                assert "now 600/0/0" in answer_to("lan --rtt 600 --jitter 0\r")
                for bad in ("--los 3", "--loss 200", "--rtt x", "'", "dialup", "9" * 5000):
                    assert "unchanged" in answer_to(bad)
                began = time.perf_counter()
                client.sendto(b"second", address)
                assert server.recv(10) == b"second"
                assert time.perf_counter() - began >= 0.3
            finally:
                proxy.terminate()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --map nowhere", "nowhere"),
        ("run --duration nan", "lasts"),
        ("run --max rubberband=1", "rubberbands_per_min"),
        ("run --trace-up missing.up", "missing.up"),
        ("run --html no/such/folder.html", "cannot write"),
        ("run --fail-if-worse", "--compare"),
        ("search", "threshold"),
        ("search --max disconnects=0 --vary weather", "rtt, jitter"),
        ("search --max disconnects=0 --rtt 300 --vary rtt=200", "must be worse"),
        ("search --max disconnects=0 --vary loss=101", "0 to 100"),
        ("matrix --clients 4,many", "--clients"),
        ("matrix --clients 500", "128"),
        ("soak --leave-every 0", "once a second"),
        ("soak --update-every 1", "one update in 5 s"),
        ("soak --matches 9 --via-relay", "1 to 8"),
        ("soak --plugin missing.py", "missing.py"),
        ("experiments magic", "rewind"),
        ("report missing.json --out page.html", "missing.json"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, cause):
    error = netbench(*arguments.split()).exception
    assert isinstance(error, BadInputError)
    assert cause in str(error)
