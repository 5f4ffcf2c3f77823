from dataclasses import replace
from random import Random

import pytest

from jetfall.netbench.clients.peer import LoggingClientCore
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.links import Link
from jetfall.netbench.soak import plugin_use, updates
from jetfall.netbench.soak.invariants import broken_invariants
from jetfall.netbench.soak.options import SoakOptions
from jetfall.netbench.soak.run import memory_growth, run_soak
from jetfall.server import updates as service
from jetfall.server.plugins.built_in import MessageOfTheDay, PeopleAgainstBots, ReadyUp, Votes
from jetfall.shared.builds import signed
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.packets import pack_value
from jetfall.shared.net.relay import limits as relay_limits
from jetfall.shared.net.relay.core import RelayCore
from jetfall.shared.sim.enums import FlagState
from tests.support.plugins import MID_AIR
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


@pytest.fixture
def small_build(monkeypatch):
    """Signing the real one takes a second."""
    files = {"shared/limits.py": b"", "docs/figures.md": Random(0).randbytes(50_000)}
    monkeypatch.setattr(signed, "read_files", lambda root: files)


def violations_with(config=(), seconds=20, **options):
    config = replace(RUN_CONFIG, clients=3, duration_s=seconds, maps=("cinder",), **dict(config))
    return run_soak(config, SoakOptions(leave_every_s=2, **options))["violations"]


def test_a_soak_through_a_relay_with_plugins_and_updates_breaks_nothing(small_build):
    options = replace(OPTIONS, leave_every_s=2, built_in_plugins=True, update_every_s=5)
    metrics = run_soak(
        replace(RUN_CONFIG, via_relay=True), replace(options, plugins=(str(MID_AIR),))
    )
    assert metrics["violations"] == []
    assert metrics["votes"] >= 2 and 5 <= metrics["updates"] <= 6  # of 8, and every fourth crashes
    assert metrics["relayed"] > 2 * 3 * metrics["ticks"]


@pytest.mark.parametrize(
    ("owner", "name", "fault", "said"),
    [
        (RelayCore, "expire", lambda *_: None, "still holds"),
        (relay_limits, "FROM_PLAYER", Rate(10, 30), "forward_rate"),
    ],
)
def test_a_fault_of_the_relay_is_a_violation(monkeypatch, owner, name, fault, said):
    monkeypatch.setattr(owner, name, fault)
    assert any(said in each for each in violations_with({"via_relay": True}, seconds=26))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "said"),
    [
        (Votes, "_call", lambda *_: 1 / 0, "the plugin votes was switched off"),
        (Votes, "_close", lambda *_: None, "a vote never ended"),
        (ReadyUp, "_answer", lambda *_: None, "a warm-up never ended"),
        (MessageOfTheDay, "_show", lambda *_: None, "the message of the day never came"),
        (PeopleAgainstBots, "on_join", lambda *_: None, "a person plays on the bots' team"),
    ],
)
def test_a_fault_of_a_plugin_is_a_violation(monkeypatch, owner, name, fault, said):
    for limit in ("LONGEST_WAIT_S", "VOTE_S", "MAX_WAIT_S"):
        monkeypatch.setattr(plugin_use, limit, 2)
    monkeypatch.setattr(owner, name, fault)
    assert any(said in each for each in violations_with(seconds=14, built_in_plugins=True))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "said"),
    [
        (service, "pack_value", lambda value: pack_value(value[:2]), "cut off or damaged"),
        (updates, "LONGEST_DOWNLOAD_S", 0.5, "took too long"),
    ],
)
def test_a_failed_update_is_a_violation(monkeypatch, small_build, owner, name, fault, said):
    monkeypatch.setattr(owner, name, fault)
    [violation] = violations_with(seconds=6, update_every_s=10)
    assert said in violation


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
