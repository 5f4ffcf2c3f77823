"""What the window's own server is started with, and what is taken from its log."""

import io
import json
from types import SimpleNamespace

import pytest

from jetfall.cli.local_server import ChildServer
from jetfall.client.local_server import LocalMatch
from jetfall.client.settings import HostSettings
from jetfall.shared.net.invite import Invite, format_invite
from jetfall.shared.util.keys import load_server_key
from tests.support.served import eventually

ROUTES = {"JETFALL_LAN": "1", "JETFALL_OPEN_PORT": "1", "JETFALL_RELAY": "relay.example"}


@pytest.fixture
def child(monkeypatch):
    """No process is started."""
    seen = SimpleNamespace(log=[])

    def start(command, env, **_):
        seen.routes = [each for each in command if each.startswith(("--lan", "--open", "--relay"))]
        seen.environment = env
        return SimpleNamespace(stderr=io.BytesIO("\n".join(map(json.dumps, seen.log)).encode()))

    monkeypatch.setattr("subprocess.Popen", start)
    return seen


@pytest.mark.parametrize("hosting", [None, HostSettings()])
def test_no_route_is_opened_unless_the_page_asks(child, monkeypatch, hosting):
    for name, value in ROUTES.items():
        monkeypatch.setenv(name, value)
    ChildServer(LocalMatch(hosting=hosting))
    assert not child.routes
    assert not any(map(child.environment.get, ROUTES))


def test_each_route_that_is_asked_for_is_passed_on(child):
    ChildServer(LocalMatch(hosting=HostSettings(lan=True, open_port=True, relay="r.example:9")))
    assert sorted(child.routes) == ["--lan", "--open-port", "--relay=r.example:9"]


def test_no_invite_opens_a_private_server(child, monkeypatch):
    monkeypatch.setenv("JETFALL_PASSWORD", "of the public one")
    monkeypatch.setenv("JETFALL_HOST", "0.0.0.0")
    ChildServer(LocalMatch())
    known = ("", "of the public one", load_server_key().password)
    assert child.environment["JETFALL_PASSWORD"] not in known
    assert child.environment["JETFALL_HOST"] == "127.0.0.1"


def test_the_host_joins_by_loopback_and_friends_get_the_latest_invite(child, capsys):
    first, later = (
        format_invite(Invite((host,), 9, bytes(16), "secret"))
        for host in ("a.example", "b.example")
    )
    child.log = [
        {"event": "warning", "text": "No router answered"},
        {"event": "serving", "text": "", "port": 28000, "invite": first},
        {"event": "warning", "text": "The relay is silent", "route": "relay"},
        {"event": "notice", "text": "The relay has accepted this server", "route": "relay"},
        {"event": "serving", "text": "", "port": 28000, "invite": later},
        {"event": "plugin", "level": "error", "text": "It failed", "trace": "Traceback"},
    ]
    server = ChildServer(LocalMatch(hosting=HostSettings()))
    assert server.wait_for_invite() == Invite(("127.0.0.1",), 28000, bytes(16), "secret")
    eventually(lambda: "Server: It failed\nTraceback" in capsys.readouterr().err, 5)
    assert server.invite == later
    assert server.warnings == ["No router answered"]
