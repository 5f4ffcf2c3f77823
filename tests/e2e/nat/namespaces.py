"""A small internet of network namespaces, with homes behind nftables NATs.

All of it lies in a user namespace of its own, and no link leads to the machine's network.
"""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.served import JETFALL, Served, eventually, in_namespaces

# Made up. miniupnpd will not serve a router whose address is one of those kept for documentation.
PUBLIC = "44.0.0."
ROUTER_RULES = """
table inet filter {
    chain input { type filter hook input priority 0; iifname wan ct state new drop; }
    chain forward {
        type filter hook forward priority 0; policy drop;
        iifname lan accept; ct state established accept; jump miniupnpd
    }
    chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
    chain postrouting {
        type nat hook postrouting priority 100
        jump postrouting_miniupnpd; oifname wan masquerade %s
    }
    chain miniupnpd {}
    chain prerouting_miniupnpd {}
    chain postrouting_miniupnpd {}
}
"""
UPNP_CONFIG = """
ext_ifname=wan
listening_ip=lan
enable_upnp=yes
enable_natpmp=no
secure_mode=yes
uuid=00000000-0000-4000-8000-000000000001
"""


class Program:
    """Its output is kept as lines."""

    def __init__(self, command):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        )
        self.lines = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait_for(self, text, within_s=240):
        eventually(lambda: text in "".join(self.lines) or not self._reader.is_alive(), within_s)
        assert text in "".join(self.lines)

    def latest(self):
        """The last line that is JSON."""
        assert self.process.poll() is None, "".join(self.lines)
        return next((json.loads(line) for line in self.lines[::-1] if line[0] == "{"), {})

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdin.close()
        self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)


class Node:
    def __init__(self, held, unshare):
        self._held = held
        holder = self._keep([*unshare, "sh", "-ec", "ip link set lo up; echo up; exec cat"])
        holder.wait_for("up")
        self.pid = holder.process.pid
        self.enter = ["nsenter", "-t", str(self.pid), "-U", "-n", "--preserve-credentials"]

    def sh(self, script, text=None):
        command = [*self.enter, "sh", "-ec", script]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *command):
        return self._keep([*self.enter, *command])

    def script(self, name, *arguments):
        return self.start(sys.executable, Path(__file__).with_name(name), *arguments)

    def jetfall(self, *arguments):
        command = [*self.enter, *JETFALL, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=240)

    def serve(self, *options, port=28000):
        served = Served("--host", "", "--no-record", *options, port=port, under=self.enter)
        return self._held.enter_context(served)

    def add_bridge(self, name):
        self.sh(f"ip link add {name} type bridge mcast_snooping 0; ip link set {name} up")

    def attach(self, bridge, interface, address):
        """A new node on this one's bridge."""
        node = Node(self._held, [*self.enter, "unshare", "-n"])
        port = f"port{node.pid}"
        self.sh(
            f"ip link add {port} type veth peer name {interface} netns {node.pid};"
            f"ip link set {port} master {bridge} up"
        )
        node.sh(f"ip address add {address}/24 dev {interface}; ip link set {interface} up")
        node.address = address
        return node

    def _keep(self, command):
        program = Program(command)
        self._held.callback(program.kill)
        return program


class Home:
    def __init__(self, router, number, has_random_ports):
        self.router, self._prefix, self._machines = router, f"192.168.{number}.", 1
        router.add_bridge("lan")
        router.sh(f"ip address add {self._prefix}1/24 dev lan")
        router.sh("echo 1 > /proc/sys/net/ipv4/ip_forward")
        router.sh("nft -f -", ROUTER_RULES % ("fully-random" * has_random_ports))

    def machine(self):
        self._machines += 1
        node = self.router.attach("lan", "eth0", f"{self._prefix}{self._machines}")
        node.sh(f"ip route add default via {self._prefix}1")
        return node

    def start_upnp(self, folder, *lines):
        config = folder / "miniupnpd.conf"
        config.write_text(UPNP_CONFIG + "".join(f"{line}\n" for line in lines))
        daemon = self.router.start("miniupnpd", "-d", "-f", config, "-P", folder / "miniupnpd.pid")
        daemon.wait_for("HTTP listening")
        return daemon

    def forwarded_ports(self):
        return self.router.sh("nft list chain inet filter prerouting_miniupnpd").count("dnat")

    def forget_mappings(self):
        self.router.sh("conntrack -F")

    def change_address(self, address):
        old, self.router.address = self.router.address, address
        self.router.sh(f"ip address del {old}/24 dev wan; ip address add {address}/24 dev wan")
        self.forget_mappings()


class SmallInternet:
    def __init__(self, held):
        self._backbone, self._count = Node(held, in_namespaces("-n")), 0
        self._backbone.add_bridge("backbone")

    def machine(self, address=None):
        self._count += 1
        return self._backbone.attach("backbone", "wan", address or f"{PUBLIC}{self._count}")

    def home(self, has_random_ports=False, address=None):
        return Home(self.machine(address), self._count, has_random_ports)


@contextmanager
def small_internet():
    if missing := [name for name in ("nft", "conntrack", "miniupnpd") if not shutil.which(name)]:
        pytest.skip(f"this needs {', '.join(missing)}")
    with ExitStack() as held:
        yield SmallInternet(held)
