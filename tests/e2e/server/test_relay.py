"""The seams of the relay, on loopback. tests/e2e/nat has the routes through real NATs."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from jetfall.client.status_query import query_status
from jetfall.shared.net.handshake.noise import KeyPair
from jetfall.shared.net.invite import format_pin, pin_of
from jetfall.shared.util.keys import load_server_key
from tests.support.commands import run_here
from tests.support.served import JETFALL, Served, eventually


def test_a_server_is_reached_through_a_relay(monkeypatch):
    pin = format_pin(pin_of(KeyPair(load_server_key().private).public))
    monkeypatch.setenv("JETFALL_RELAY_ALLOW", f"{'a' * 26}, {pin.upper()}")
    command = [*JETFALL, "relay", "--host", "127.0.0.1", "--port", "0", "--log-json", "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as relay:
        try:
            port = json.loads(relay.stderr.readline())["port"]
            with Served("--relay", f"127.0.0.1:{port}", "--name", "Relayed") as served:
                eventually(lambda: "has accepted" in "".join(served.lines))
                # Nothing listens at the only address left in the invite.
                invite = replace(served.invite, hosts=("127.0.0.2",))
                assert query_status(invite, 10)["name"] == "Relayed"
        finally:
            relay.terminate()
        assert "forwarded" in json.loads(relay.stdout.read()) and relay.wait() == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["serve", "--lan"], "--lan needs an IPv4 address on your network"),
        (["serve", "--open-port"], "--open-port needs an IPv4 address on your network"),
        (["serve", "--relay", "127.0.0.1:0"], "--relay: the port must be"),
        (["serve", "--relay", "[::1]:5"], "--relay: ::1 cannot be reached"),
        (["serve", "--name", " "], "--name must have 1 to 64"),
        (["relay", "--allow", "jetfall://a:1/-/secret"], "a pin is the 26"),
    ],
)
def test_bad_options_are_refused(options, cause):
    status, _, said = run_here(*options, "--host", "127.0.0.1", "--port", 0)
    assert status == 2 and cause in said and "secret" not in said


def test_the_libraries_load_only_when_asked_for():
    script = """
import sys, jetfall.cli.main, jetfall.server.reachability.relay_server
assert "numba" not in sys.modules
import jetfall.server.hosting.server, jetfall.client.sources.live
assert not {"zeroconf", "async_upnp_client"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=240)
