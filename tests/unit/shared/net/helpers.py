"""A listener, dialers and a scriptable link, on a virtual clock."""

import heapq
import itertools
import os
import random

from jetfall.shared.net import packets
from jetfall.shared.net.dialer import Dialer
from jetfall.shared.net.listener import Listener

TICK_S = 0.032
SERVER = ("192.0.2.1", 28000)
STRANGER = ("203.0.113.9", 999)
SERVER_KEY = bytes(range(32))
PASSWORD = "open sesame"
VERSION = "1.0+abc"
FUZZ_RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", "20"))


def mutate(random, data):
    place = random.randrange(len(data))
    junk = random.randbytes(random.choice([1, 2, 8, 100, 1500]))
    return random.choice(
        [
            data[:place],
            data[:place] + junk,
            data[:place] + bytes([data[place] ^ 1 << random.randrange(8)]) + data[place + 1 :],
            bytes([random.randrange(packets.CONNECT_REQUEST, packets.CONTROL + 1)]) + data[1:],
            data + junk,
            junk,
        ]
    )


class Host:
    """A listener's handler that records what it is told."""

    def __init__(self):
        self.connections, self.hellos, self.games, self.messages, self.closes = [], [], [], [], []

    def status(self):
        return {"name": "Test", "humans": len(self.connections)}

    def admit(self, connection, hello, now):
        self.connections.append(connection)
        self.hellos.append(hello)

    def on_game(self, connection, payload, now):
        self.games.append(payload)

    def on_message(self, connection, value, now):
        self.messages.append(value)

    def on_close(self, connection, reason):
        self.closes.append((connection, reason))


class Player:
    """A dialer's handler that records what it is told."""

    def __init__(self, address):
        self.address, self.games, self.messages, self.frozen = address, [], [], False
        self.dialer = None

    def on_game(self, payload, now):
        self.games.append(payload)

    def on_message(self, value, now):
        self.messages.append(value)


class Harness:
    def __init__(self, seed=0, rtt=0.04, jitter=0.0, loss=0.0, doubles=0.0, first=0, host=None):
        self.random = random.Random(seed)
        self.rtt, self.jitter, self.loss, self.doubles = rtt, jitter, loss, doubles
        self.now = 1000.0
        self.host = host or Host()
        self.listener = Listener(
            SERVER_KEY, PASSWORD, VERSION, self.host, self.random.randbytes, first
        )
        self.listeners = {SERVER: self.listener}
        self.players, self.log, self.queue = [], [], []
        self.order = itertools.count()

    def delays(self, data, source, target):
        """One delay for each copy that arrives. Tests replace this to script faults."""
        copies = 1 + (self.random.random() < self.doubles)
        if self.random.random() < self.loss:
            return []
        return [self.rtt / 2 + self.random.uniform(-1, 1) * self.jitter for _ in range(copies)]

    def send(self, datagrams, source):
        for data, target in datagrams:
            assert len(data) <= 1200
            self.log.append((data, source, target))
            for delay in self.delays(data, source, target):
                heapq.heappush(
                    self.queue, (self.now + delay, next(self.order), data, source, target)
                )

    def dial(self, password=PASSWORD, pin=None, version=VERSION, to=(SERVER,), address=None):
        player = Player(address or ("198.51.100.7", 40000 + len(self.players)))
        player.dialer = Dialer(
            to,
            password,
            pin,
            version,
            lambda _: {"name": "Ada"},
            player,
            self.random.randbytes,
            self.now,
        )
        self.players.append(player)
        return player

    def join(self, **options):
        """The player, and the server's end of its connection."""
        player = self.dial(**options)
        self.run_until(lambda: player.dialer.connection, 30)
        connection = player.dialer.connection
        return player, next(end for end in self.host.connections if end.id == connection.id)

    def step(self):
        end = self.now + TICK_S
        awake = {player.address: player for player in self.players if not player.frozen}
        while self.queue and self.queue[0][0] <= end:
            self.now, _, data, source, target = heapq.heappop(self.queue)
            if target in self.listeners:
                self.send(self.listeners[target].receive(data, source, self.now), target)
            elif target in awake:
                self.send(awake[target].dialer.receive(data, source, self.now), target)
        self.now = end
        for address, listener in self.listeners.items():
            self.send(listener.poll(end), address)
        for address, player in awake.items():
            self.send(player.dialer.poll(end), address)

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.step()

    def run_until(self, is_done, limit_s):
        start = self.now
        while not is_done():
            assert self.now - start < limit_s, f"not done after {limit_s} s"
            self.step()
        return self.now - start

    def play(self, player, end, seconds):
        """Both ends send a game datagram every tick."""
        for _ in range(round(seconds / TICK_S)):
            self.send([(end.send_game(b"down"), end.address)], SERVER)
            self.send([(player.dialer.connection.send_game(b"up"), SERVER)], player.address)
            self.step()
