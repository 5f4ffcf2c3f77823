"""What plugins add to a tick. Servers with the same seed take turns, and CPU time is compared."""

import time
from collections.abc import Iterator, Sequence
from statistics import median

from jetfall.netbench.speed.processes import Row
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import Stage, load_stage
from jetfall.server.plugins import DamageEvent, KillEvent, Plugin
from jetfall.server.plugins.built_in import built_in_plugins
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.loading import NamedPlugin
from jetfall.shared.config import ServerSettings
from jetfall.shared.net.address import Datagram
from jetfall.shared.wire.messages import Say

_TURNS, _TURN_S = 200, 0.5
_VOTE_EVERY_TURNS = 100
_EVERY_RULE = ServerSettings(motd="Welcome", ready_up=True, people_against_bots=True)


class _Listener(Plugin):
    def on_damage(self, damage: DamageEvent) -> None: ...

    def on_kill(self, kill: KillEvent) -> None: ...


class _TimedNetwork(VirtualNetwork):
    """One person plays and one watches, in a warm-up, where the built-in plugins do the most."""

    def __init__(self, stage: Stage, bots: int, plugins: list[NamedPlugin]) -> None:
        tuning = {"match.warm_up": 600.0}
        super().__init__(Settings((stage,), bots=bots, tuning=tuning, allow_spectators=True))
        if plugins:
            PluginHost.on(self.server).load(plugins)
        self.people = self.join("Ada"), self.join("Bo", spectate=True)
        self.turns_s: list[float] = []
        self._spent_s = 0.0
        self.run(2)

    def serve_tick(self) -> list[Datagram]:
        began = time.thread_time()
        datagrams = super().serve_tick()
        self._spent_s += time.thread_time() - began
        return datagrams

    def take_turn(self) -> None:
        caller, rest = divmod(len(self.turns_s), _VOTE_EVERY_TURNS)
        if not rest:
            self.people[caller % len(self.people)].core.send(Say("!vote map tallow", False))
        self._spent_s, ticks = 0.0, self.server.ticks_run
        self.run(_TURN_S)
        self.turns_s.append(self._spent_s / (self.server.ticks_run - ticks))


def plugin_cost(bot_counts: Sequence[int]) -> Iterator[Row]:
    stage = load_stage("highland")
    for bots in bot_counts:
        setups = {
            "none": [],
            "none again": [],  # shows the noise
            "default": built_in_plugins(ServerSettings()),
            "all built-in": built_in_plugins(_EVERY_RULE),
            "damage and kill hooks": [NamedPlugin("listener", _Listener())],
        }
        networks = [_TimedNetwork(stage, bots, plugins) for plugins in setups.values()]
        for turn in range(_TURNS):
            first = turn % len(networks)
            for network in networks[first:] + networks[:first]:
                network.take_turn()
        for name, network in zip(setups, networks, strict=True):
            pairs = zip(network.turns_s, networks[0].turns_s, strict=True)
            ratios = [own_s / bare_s for own_s, bare_s in pairs if bare_s]
            yield {
                "bots": bots,
                "plugins": name,
                "tick_cpu_ms": 1000 * sum(network.turns_s) / _TURNS,
                "median_ratio": median(ratios) if ratios else None,
            }
