"""A server process among the host's terminal, disk, containers and other servers."""

import hashlib
import hmac
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from jetfall.client.sources.live import LiveMatch
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.invite import parse_address
from jetfall.shared.recording.blocks import END_BYTES, ends_in_good_order
from jetfall.shared.sim.state import Input
from jetfall.shared.util.folders import cache_folder
from jetfall.shared.util.keys import load_server_key
from tests.e2e.server.test_sockets import compiled  # noqa: F401
from tests.support.served import (
    EXAMPLE_CONFIG,
    JETFALL,
    START_TIMEOUT_S,
    Served,
    eventually,
    in_namespaces,
    jetfall,
    jetfall_json,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these use POSIX signals")
SERVE = [*JETFALL, "serve", "--host", "127.0.0.1", "--port", "0"]
TOKEN = bytes(range(16))


def invite_of(*options):
    with Served("--duration", 0, *options) as server:
        return server.invite


def test_the_password_stays_until_the_host_asks_for_a_new_one():
    first = invite_of().password
    assert invite_of("--password", "for one evening").password == "for one evening"
    assert jetfall("serve", *SERVE[-4:], "--new-password", "--map", "nowhere").returncode == 2
    assert invite_of().password == first
    second = invite_of("--new-password").password
    assert first != second == invite_of().password


def test_a_private_server_has_its_own_password_and_stops_with_its_parent():
    pipe = subprocess.PIPE
    with subprocess.Popen([*SERVE, "--supervised"], stdin=pipe, stdout=pipe, text=True) as server:
        assert parse_address(server.stdout.readline()).password != load_server_key().password
        server.stdin.close()
        assert server.wait(30) == 0


def test_it_starts_on_a_variant_logs_text_in_every_line_and_stops_when_asked():
    with Served("--config", EXAMPLE_CONFIG, "--variant", "B") as server:
        assert eventually(lambda: server.events("variant"))[0]["variant"] == "B"
        jetfall_json("admin", "stop")
        assert server.process.wait(30) == 0
    assert all(json.loads(line)["text"] for line in server.lines)


def test_a_refusal_is_a_line_of_the_json_log():
    done = jetfall("serve", *SERVE[-4:], "--log-json", "--map", "nowhere")
    assert "there is no map" in json.loads(done.stderr)["text"]


def test_closing_the_terminal_tells_the_players_and_closes_the_recording(tmp_path):
    terminal, inside = os.openpty()
    take_terminal = (
        "import os, signal, sys; os.login_tty(0);"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL);"  # the tests may be running under nohup
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    command = [sys.executable, "-c", take_terminal, *SERVE, "--record", str(tmp_path / "kept")]
    with subprocess.Popen(command, stdin=inside) as server:
        try:
            os.close(inside)
            with os.fdopen(terminal) as screen:
                line = next(line for line in screen if "jetfall join" in line)
                with UdpNetwork(parse_address(line.split()[-1])) as net:
                    net.enter(peer := net.join("Ada"))
                    screen.close()
                    server.send_signal(signal.SIGHUP)  # a shell passes it on as well
                    net.run(5, lambda: peer.core.disconnect)
            assert server.wait(30) == 0
        finally:
            server.kill()
    assert "the host stopped the server" in peer.core.disconnect.reason
    [recording] = (tmp_path / "kept").iterdir()
    assert ends_in_good_order(recording.read_bytes()[-END_BYTES:])


def test_under_nohup_a_hangup_changes_nothing():
    with Served(under=["nohup"]) as server:
        server.process.send_signal(signal.SIGHUP)
        tick = server.state()["tick"]
        eventually(lambda: server.state()["tick"] > tick + 5)


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("end", ["terminate", "kill", "close its pipe"])
def test_a_first_compile_ends_with_whoever_began_it(end, tmp_path, monkeypatch):
    monkeypatch.setenv("JETFALL_CACHE", str(tmp_path / "cache"))
    with subprocess.Popen([*SERVE, "--supervised"], stdin=subprocess.PIPE) as server:
        parent = psutil.Process(server.pid)
        family = [parent]
        try:
            eventually(lambda: list(tmp_path.glob("cache/kernels/*")), START_TIMEOUT_S)
            family += parent.children()
            assert len(family) > 1
            getattr(server, end, server.stdin.close)()
            eventually(lambda: all(map(has_ended, family)), 5)
        finally:
            kill_all(family)


def test_a_pools_workers_end_when_their_parent_is_killed():
    code = (
        "import time; from jetfall.lab.executor import local_executor; "
        "pool = local_executor(2, 2); [pool.submit(time.sleep, 60) for _ in 'ab']; "
        "print(flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
    try:
        assert len(workers) >= 2
        eventually(lambda: all(map(has_ended, workers)), 10)
    finally:
        kill_all(workers)


@pytest.mark.parametrize(
    "setup",
    [
        "mount --bind {home} {home}; mount -o remount,bind,ro {home}",
        "key=$(cat {home}/server-key.json); mount -t tmpfs -o size=4k full {home}; "
        'echo "$key" > {home}/server-key.json',
    ],
    ids=["read-only", "full"],
)
def test_with_a_home_that_cannot_be_written_it_plays_and_a_ban_holds(setup, home):
    kept = invite_of()
    under = in_namespaces("-m", setup.format(home=home))
    with Served("--no-record", under=under) as server, UdpNetwork(server.invite) as net:
        assert (server.invite.key_pin, server.invite.password) == (kept.key_pin, kept.password)
        net.enter(net.join("Ada", token=TOKEN))
        jetfall_json("admin", "ban", "Ada")
        assert server.state()["humans"] == 0
        again = net.join("Eve", token=TOKEN)
        net.run(10, lambda: again.core.disconnect)
        assert "banned" in again.core.disconnect.reason
        assert "bans.json" in server.events("warning")[0]["text"]
        server.stop()


def test_with_nowhere_to_write_and_no_key_it_warns_and_plays(home):
    home.mkdir()
    setup = f"mount -t tmpfs -o ro none {home}; mkdir -p $spare; mount -t tmpfs -o ro none $spare"
    under = in_namespaces("-m", f"spare={cache_folder() / 'servers'}; {setup}")
    with Served(under=under) as server, UdpNetwork(server.invite) as net:
        net.enter(net.join("Ada"))
        warnings = " ".join(each["text"] for each in server.events("warning"))
        assert ("--url" in warnings, "server-key.json" in warnings) == (True, True)


def play(match, until=lambda view: view):
    eventually(lambda: until(match.advance(Input(), time.perf_counter())), 10)


def assert_banned(match):
    with closing(match), pytest.raises(RunFailedError, match="banned"):
        play(match, until=lambda _: False)


def test_both_servers_of_a_home_enforce_a_ban():
    with Served() as first, Served() as second:
        play(elsewhere := LiveMatch(second.invite, "Ada"))
        play(here := LiveMatch(first.invite, "Ada"))
        assert first.fetch("/api/ban", b'{"player": "Ada"}')[0] == 200
        for match in (here, elsewhere, LiveMatch(second.invite, "Eve")):
            assert_banned(match)


def test_a_ban_by_a_token_from_the_address_still_holds_on_both_servers(home):
    def store(name, **content):
        (home / name).write_text(json.dumps({"version": 1, **content}))

    with Served() as first, Served() as second:
        place, secret = f"127.0.0.1 {first.invite.port}", bytes(range(32))
        digest = hashlib.sha256(hmac.digest(secret, place.encode(), "sha256")[:16]).hexdigest()
        store("player-key.json", entries={"secret": secret.hex()})
        store("known-servers.json", entries={place: first.invite.key_pin.hex()})
        store("bans.json", bans=[{"number": 1, "name": "Ada", "token_digest": digest}])
        for server in (first, second):
            assert_banned(LiveMatch(server.invite, "Eve"))


def test_a_player_comes_back_after_a_stop_and_after_a_crash():
    with Served() as server:
        play(match := LiveMatch(server.invite, "Ada"))
        server.stop()
    with closing(match):
        for _ in range(2):  # leaving the block kills the server
            with Served(port=server.invite.port) as again:
                play(match, until=lambda _, log=again.events: log("join"))


def test_admin_works_in_each_of_two_containers_on_one_home():
    container = in_namespaces("-npf --mount-proc --kill-child", "ip link set lo up")
    alike = {"port": 28000, "under": container}
    with (
        Served("--admin-port", 28080, "--bots", 2, **alike) as first,
        Served("--admin-port", 28080, "--bots", 4, **alike) as second,
    ):
        for server, bots in ((first, 2), (second, 4)):
            [inside] = psutil.Process(server.process.pid).children()
            enter = [
                "nsenter",
                "-t",
                str(inside.pid),
                "-U",
                "-n",
                "-p",
                "-m",
                "--preserve-credentials",
            ]
            state = subprocess.check_output([*enter, *JETFALL, "admin", "status", "--json"])
            assert json.loads(state)["bots"] == bots
        assert "another container" in jetfall("admin", "status").stderr


def test_replies_leave_from_the_address_that_was_dialled():
    """A test may listen on every interface only in a network of its own."""
    tests = Path(__file__).with_name("in_own_network.py")
    command = [*in_namespaces("-n", "ip link set lo up"), sys.executable, "-m", "pytest", tests]
    done = subprocess.run(command, capture_output=True, text=True, timeout=START_TIMEOUT_S)
    assert done.returncode == 0, done.stdout
    assert "skipped" not in done.stdout
