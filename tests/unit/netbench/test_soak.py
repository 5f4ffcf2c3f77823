from dataclasses import replace

import pytest

from jetfall.netbench.clients.peer import LoggingClientCore
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.links import Link
from jetfall.netbench.soak.invariants import broken_invariants
from jetfall.netbench.soak.options import SoakOptions
from jetfall.netbench.soak.run import memory_growth, run_soak
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import FlagState
from tests.support.scenarios import enter, network

RUN_CONFIG = RunConfig(
    4, 40, 1, Link.of(100, 20, 5, duplicate_percent=5), maps=("highland", "tallow")
)
OPTIONS = SoakOptions(leave_every_s=4, match_s=10)


def test_a_soak_has_joins_map_changes_messages_and_junk_and_breaks_nothing():
    metrics = run_soak(replace(RUN_CONFIG, junk_per_s=500), OPTIONS)
    assert metrics["violations"] == []
    assert metrics["joins"] > 10
    assert metrics["map_changes"] == 2
    assert min(metrics["messages_up"], metrics["messages_down"]) > 80
    assert sum(metrics["dropped"].values()) > 19_000


@pytest.mark.parametrize(
    ("method", "kind", "said"),
    [
        ("on_message", "Chat", "a server's message came twice"),
        ("send", "Say", "a client's message"),
    ],
)
def test_a_doubled_message_is_a_violation(monkeypatch, method, kind, said):
    once = getattr(LoggingClientCore, method)

    def twice(core, message, *more):
        for _ in range(2 if kind in (message[0], type(message).__name__) else 1):
            once(core, message, *more)

    monkeypatch.setattr(LoggingClientCore, method, twice)
    [violation] = run_soak(replace(RUN_CONFIG, duration_s=6), OPTIONS)["violations"]
    assert violation.startswith(said)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda w: setattr(w.players[0].pawn.body, "velocity", Vec3(float("nan"), 0, 0)), "finite"),
        (lambda w: setattr(w.players[0].pawn, "health", 9.0), "health"),
        (lambda w: setattr(w.players[0], "seated", False), "roster"),
        (lambda w: setattr(w.match_state.flags[0], "state", FlagState.CARRIED), "flag"),
    ],
)
def test_a_damaged_world_breaks_an_invariant(damage, said):
    net = network()
    enter(net)
    assert list(broken_invariants(net.server.game, net.server.session_manager)) == []
    damage(net.world)
    [broken] = broken_invariants(net.server.game, net.server.session_manager)
    assert said in broken


def test_a_leak_is_growth_and_warming_up_is_not():
    assert memory_growth([200.0 + step for step in range(100)]) > 0.2
    assert memory_growth([min(200.0 + 10 * step, 300) for step in range(100)]) == 0
    assert memory_growth([200.0]) is None
