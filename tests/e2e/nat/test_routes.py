"""Real servers, relays and players in namespaces. `./run test-nat -s` also prints the figures."""

import json
import random
import sys
import time

import pytest

from jetfall.shared.net.handshake.noise import KeyPair
from jetfall.shared.net.invite import format_invite, format_pin, pin_of
from jetfall.shared.net.relay.limits import SEARCH_S
from jetfall.shared.util.keys import load_server_key
from tests.e2e.nat.namespaces import PUBLIC, small_internet
from tests.support.served import JETFALL, eventually

pytestmark = pytest.mark.nat
MAX_INTERRUPTION_S = 5
RENEWING_QUICKLY = """
from jetfall.cli.main import main
from jetfall.server.reachability import port_mapping
port_mapping.LEASE_S, port_mapping.RENEW_EVERY_S = 4, 1
main()
"""


@pytest.fixture
def internet():
    with small_internet() as made:
        yield made


def start_relay(machine, is_allowed=True):
    pin = format_pin(pin_of(KeyPair(load_server_key().private).public))
    relay = machine.start(*JETFALL, "relay", *["--allow", pin] * is_allowed)
    relay.wait_for("Relaying on UDP port 28100")
    return relay


def join(machine, served, name="Ada"):
    player = machine.script("player.py", format_invite(served.invite), name)
    eventually(lambda: player.latest().get("playing"), 240)
    return player


def said(served, kind):
    return " ".join(event["text"] for event in served.events(kind))


def survives(player, served, name, fault):
    time.sleep(random.uniform(0.5, 1.5))  # at any phase of the refreshes
    before = len(player.lines)
    fault()
    time.sleep(MAX_INTERRUPTION_S)
    eventually(lambda: player.latest()["playing"], 2)
    gap_s = max(json.loads(line)["gap_s"] for line in player.lines[before:])
    print(f"\nlongest interruption, after {name}: {gap_s:.2f} s")
    assert gap_s < MAX_INTERRUPTION_S and len(served.events("join")) == 1


def test_a_host_behind_miniupnpd(internet, tmp_path):
    home, away = internet.home(has_random_ports=True), internet.home(has_random_ports=True)
    home.start_upnp(tmp_path)
    first, second = home.machine().serve("--open-port"), home.machine().serve("--open-port")
    assert home.router.address in first.invite.hosts, "".join(first.lines)
    assert second.invite.mapped == (home.router.address, 28001)
    for served in (first, second):
        join(away.machine(), served)
        assert away.router.address in served.events("join")[0]["address"]
    assert home.forwarded_ports() == 2
    first.stop(), second.stop()
    assert home.forwarded_ports() == 0


def test_a_mapping_is_renewed_and_made_again_after_the_router_restarts(internet, tmp_path):
    home, outsider = internet.home(), internet.machine()
    daemon = home.start_upnp(tmp_path)
    served = home.machine().start(sys.executable, "-c", RENEWING_QUICKLY, "serve", "--open-port")
    served.wait_for("Serving on")
    time.sleep(7)
    assert outsider.jetfall("status", home.router.address).returncode == 0
    daemon.kill()
    home.router.sh("nft flush chain inet filter prerouting_miniupnpd")
    home.change_address(PUBLIC + "99")
    served.wait_for("The port is not open", 20)
    home.start_upnp(tmp_path)
    served.wait_for(f"+{PUBLIC}99:28000/", 20)
    assert outsider.jetfall("status", PUBLIC + "99").returncode == 0


@pytest.mark.parametrize(
    ("router", "warning"),
    [("silent", "turn on UPnP"), ("shared", "public address"), ("strict", "router")],
)
def test_a_host_whose_port_stays_shut_is_told_what_to_do(internet, tmp_path, router, warning):
    home = internet.home(address="100.64.0.7" if router == "shared" else None)
    if router != "silent":
        home.start_upnp(tmp_path, *["deny 0-65535 0.0.0.0/0 0-65535"] * (router == "strict"))
    served = home.machine().serve("--open-port")
    print(text := said(served, "warning"))
    assert warning in text and "--relay" in text
    assert home.router.address not in served.invite.hosts and not home.forwarded_ports()
    failed = internet.home().machine().jetfall("status", format_invite(served.invite))
    assert "(local network)" in failed.stderr and "--open-port or --relay" in failed.stderr


def test_two_ordinary_nats_go_direct(internet):
    public, home, away = internet.machine(), internet.home(), internet.home()
    relay = start_relay(public)
    served = home.machine().serve("--relay", public.address)
    player = join(away.machine(), served)
    eventually(lambda: player.latest()["direct"] == [home.router.address, 28000], 5)
    for name, moved in (("the player's new address", away), ("the host's new address", home)):
        new = f"{moved.router.address}0"
        survives(player, served, name, lambda moved=moved, new=new: moved.change_address(new))
    eventually(lambda: player.latest()["direct"] == [home.router.address, 28000])
    survives(player, served, "the relay's end", relay.kill)


def test_two_nats_with_random_ports_are_relayed(internet):
    public, home, away = internet.machine(), internet.home(True), internet.home(True)
    relay = start_relay(public)
    served = home.machine().serve("--relay", public.address)
    player = join(away.machine(), served)
    time.sleep(SEARCH_S)  # while it looks for a direct route, a client would recover sooner
    survives(player, served, "the player's new mapping", away.forget_mappings)
    survives(player, served, "the host's new mapping", home.forget_mappings)
    assert sum(" registered " in line for line in relay.lines) == 2  # at two ports
    survives(player, served, "a relay restart", lambda: (relay.kill(), start_relay(public)))
    assert player.latest()["direct"] is None


def test_a_ban_by_address_means_the_relayed_players_own(internet, monkeypatch, tmp_path):
    public, home = internet.machine(), internet.home(True)
    away, elsewhere, host = internet.home(True), internet.home(True), home.machine()
    start_relay(public)
    served = host.serve("--relay", public.address, "--host", "0.0.0.0")
    banned = join(away.machine(), served, "Mal")
    assert host.jetfall("admin", "ban", "Mal", "--address").returncode == 0
    banned.wait_for("banned")
    monkeypatch.setenv("JETFALL_HOME", str(tmp_path / "another player"))
    away.machine().script("player.py", format_invite(served.invite), "Max").wait_for("banned")
    join(elsewhere.machine(), served)


def test_a_relay_serves_no_host_that_it_does_not_allow(internet):
    public, home = internet.machine(), internet.home()
    relay = start_relay(public, is_allowed=False)
    served = home.machine().serve("--relay", public.address)
    allow = f"--allow {format_pin(served.invite.key_pin)}"
    eventually(lambda: allow in said(served, "warning"))
    relay.wait_for(allow)
    player = internet.home().machine().script("player.py", format_invite(served.invite), "Ada")
    player.wait_for(f"the relay {public.address}:28100. The relay answered, but the server is not")


def test_the_local_network_lists_only_servers_that_ask_for_it(internet):
    home = internet.home()
    host, guest = home.machine(), home.machine()
    locked = host.serve("--lan", "--name", "Zoë's 試合")
    host.serve("--lan", "--open", "--name", "Open", port=28001)
    host.serve("--name", "Quiet", port=28002)
    browser = guest.script("browse.py")
    open_one = {"Open": [f"jetfall://{host.address}:28001/-", False]}
    both = open_one | {"Zoë's 試合": [f"jetfall://{host.address}:28000/-", True]}
    eventually(lambda: browser.latest() == both)
    assert guest.jetfall("status", open_one["Open"][0]).returncode == 0
    locked.stop()
    eventually(lambda: browser.latest() == open_one, 5)


def test_each_of_several_matches_is_forwarded_announced_and_relayed(internet, tmp_path):
    public, home = internet.machine(), internet.home()
    home.start_upnp(tmp_path)
    start_relay(public)
    routes = "--open-port", "--lan", "--relay", public.address
    served = (machine := home.machine()).serve("--matches", 3, *routes)
    browser = home.machine().script("browse.py")
    eventually(lambda: said(served, "notice").count("has accepted this server") == 3)
    eventually(lambda: sorted(browser.latest()) == ["Jetfall 1", "Jetfall 2", "Jetfall 3"])
    assert home.forwarded_ports() == 3
    assert machine.jetfall("admin", "remove", 28001).returncode == 0
    eventually(lambda: sorted(browser.latest()) == ["Jetfall 1", "Jetfall 3"])
    assert home.forwarded_ports() == 2
    assert public.jetfall("status", f"{home.router.address}:28002").returncode == 0
    served.stop()
    assert home.forwarded_ports() == 0


def test_the_relay_benchmark_carries_every_datagram(internet):
    done = internet.machine().jetfall("bench", "relay", "--seconds", 2, "--json")
    [row] = json.loads(done.stdout)["relay"]
    assert row["players"] == 128 and row["datagrams_per_s"] == pytest.approx(8000, rel=0.05)
