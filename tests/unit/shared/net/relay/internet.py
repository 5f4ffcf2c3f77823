"""A relay, a server and players behind model NATs, on a virtual clock."""

import heapq
import itertools
import random

from jetfall.shared.net.dialer import Dialer
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.listener import Listener
from jetfall.shared.net.relay.client_link import ClientRelayLink
from jetfall.shared.net.relay.core import RelayCore
from jetfall.shared.net.relay.packets import FIRST_KIND, server_id
from jetfall.shared.net.relay.server_link import ServerRelayLink
from jetfall.shared.net.routes import Routes
from tests.unit.shared.net.helpers import PASSWORD, SERVER_KEY, TICK_S, VERSION, Host, Player

RELAY = ("192.0.2.1", 28100)
PORT = 28000
INSIDE = ("192.168.1.2", PORT)
# "open" is a forwarded port. "ordinary" keeps one port, and lets in only those it has sent to.
# "random" does the same with a new port for each destination.
NAT_KINDS = ("open", "ordinary", "random")


class Nat:
    def __init__(self, host, kind, ports):
        self.host, self.kind, self._ports = host, kind, ports
        self.forget()

    def forget(self):
        self.port, self._flows = next(self._ports), {}

    def send(self, target):
        port = next(self._ports) if self.kind == "random" else self.port
        return self.host, self._flows.setdefault(target, port)

    def lets_in(self, source, port):
        return port == (self.port if self.kind == "open" else self._flows.get(source))


class Server:
    def __init__(self, net, nat, key=SERVER_KEY):
        self.nat, self.host = nat, Host()
        self.listener = Listener(key, PASSWORD, VERSION, self.host, net.entropy)
        self.link = ServerRelayLink(RELAY, key, PORT, self.listener.receive, net.entropy)
        self.pin = pin_of(self.listener.public_key)

    def receive(self, data, source, now):
        return self.link.wrap(self.link.receive(data, (*source, INSIDE[0]), now))

    def poll(self, now):
        ends = [end for end in self.host.connections if end.close_reason is None]
        games = [(end.send_game(b"down" * 294), end.address) for end in ends]
        return self.link.wrap(games + self.listener.poll(now)) + self.link.poll(now)


class Client(Player):
    def __init__(self, net, nat, direct, password):
        super().__init__(None)
        self.nat, self.heard_at = nat, []
        self.routes = Routes(direct, RELAY, server_id(net.server.pin, PORT))
        self.link = ClientRelayLink(RELAY, direct, self.routes.server_id, net.entropy)
        login = password, net.server.pin, VERSION, lambda _: {}
        self.dialer = Dialer(self.routes.addresses, *login, self, net.entropy, net.now)

    def on_game(self, payload, now):
        self.heard_at.append(now)

    def receive(self, data, source, now):
        if data[0] >= FIRST_KIND:
            return self.link.receive(data, source, now)
        return self._routed(self.dialer.receive(data, source, now), now)

    def poll(self, now):
        end = self.dialer.connection
        games = [(end.send_game(b"up"), end.address)] if end else []
        return self._routed([*games, *self.dialer.poll(now)], now)

    def _routed(self, datagrams, now):
        return [each for datagram in datagrams for each in self.link.route(*datagram, now)]


class Internet:
    def __init__(self, server_nat="random", seed=0, loss=0.0, is_allowed=True):
        self.random, self.loss, self.now = random.Random(seed), loss, 1000.0
        self.entropy = self.random.randbytes
        self._ports, self._order = itertools.count(40000), itertools.count()
        self.server = Server(self, self.nat("198.51.100.1", server_nat))
        self.allowed = [self.server.pin] * is_allowed
        self.start_relay()
        self.clients, self.log, self._queue = [], [], []

    def nat(self, host, kind):
        return Nat(host, kind, self._ports)

    def start_relay(self):
        self.relay = RelayCore(self.allowed, self.entropy)

    def dial(self, kind="random", direct=(INSIDE,), password=PASSWORD):
        nat = self.nat(f"203.0.113.{len(self.clients) + 1}", kind)
        self.clients.append(Client(self, nat, direct, password))
        return self.clients[-1]

    def join(self, *arguments, **options):
        """The client, and the server's end of its connection, once its route has settled."""
        client = self.dial(*arguments, **options)
        self.run(5)
        connection = client.dialer.connection
        return client, next(end for end in self.server.host.connections if end.id == connection.id)

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            end = self.now + TICK_S
            while self._queue and self._queue[0][0] <= end:
                self.now, _, *datagram = heapq.heappop(self._queue)
                self._deliver(*datagram)
            self.now = end
            if self.relay:
                self.relay.expire(end)
            for node in filter(None, (self.server, *self.clients)):
                self._send(node.poll(end), node.nat)

    def _deliver(self, data, source, target):
        if target == RELAY and self.relay:
            self._send(self.relay.receive(data, source, self.now), None)
        for node in filter(None, (self.server, *self.clients)):
            if node.nat.host == target[0] and node.nat.lets_in(source, target[1]):
                self._send(node.receive(data, source, self.now), node.nat)

    def _send(self, datagrams, nat):
        for data, address in datagrams:
            datagram = data, nat.send(address[:2]) if nat else RELAY, address[:2]
            self.log.append(datagram)
            if self.random.random() >= self.loss:
                arrival = self.now + self.random.uniform(0.02, 0.03)
                heapq.heappush(self._queue, (arrival, next(self._order), *datagram))
