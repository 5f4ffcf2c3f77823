"""The Agones plugin on the virtual network, against a stand-in for the SDK server."""

import asyncio

import pytest

from jetfall.server.admin.plugins import PluginSetup
from jetfall.server.plugins.built_in import agones_lifecycle
from jetfall.server.plugins.loading import load_plugins
from jetfall.shared.config import ServerSettings
from jetfall.shared.errors import BadInputError
from tests.support.agones import stand_in
from tests.support.hosted import Hosted


@pytest.fixture
def sdk(monkeypatch):
    monkeypatch.setattr(agones_lifecycle, "CALL_EVERY_S", 0.005)
    monkeypatch.setattr(agones_lifecycle, "EMPTY_FOR_S", 0)
    with stand_in(monkeypatch) as sdk:
        yield sdk


@pytest.fixture
async def start_match(sdk):
    nets = []

    def start_match():
        nets.append(net := Hosted(bots=2))
        net.admin.plugins.start(PluginSetup.load(["agones"], ServerSettings()), ["highland"])
        return net

    before = asyncio.all_tasks()
    yield start_match
    for net in nets:
        net.admin.plugins.close()
    for task in asyncio.all_tasks() - before - {asyncio.current_task()}:
        task.cancel()
        await asyncio.wait([task])


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


async def some_health_calls(sdk):
    before = sdk.calls.count("health")
    await until(lambda: sdk.calls.count("health") > before + 3)


async def test_a_person_allocates_the_process_and_the_last_to_leave_shuts_it_down(sdk, start_match):
    first, second = start_match(), start_match()
    await some_health_calls(sdk)
    assert sdk.changes == ["ready"]  # once for both, and bots allocate nothing
    ada, bo = first.enter("Ada"), second.enter("Bo")
    await until(lambda: sdk.state == "Allocated")
    await second.admin.act("reload", {})
    ada.leave()
    first.run(1)
    await some_health_calls(sdk)
    assert sdk.changes == ["ready", "allocate"]
    bo.leave()
    second.run(1)
    await some_health_calls(sdk)
    assert sdk.changes == ["ready", "allocate", "shutdown"]


async def test_an_allocated_server_is_not_made_ready_and_waits_for_its_people(
    sdk, start_match, monkeypatch
):
    monkeypatch.setattr(agones_lifecycle, "EMPTY_FOR_S", 3600)
    sdk.state = "Allocated"
    start_match().admin.pause()
    await some_health_calls(sdk)
    assert sdk.changes == []
    monkeypatch.setattr(agones_lifecycle, "EMPTY_FOR_S", 0)
    await until(lambda: sdk.changes == ["shutdown"])


async def test_it_warns_once_and_tries_until_the_sdk_server_is_up(sdk, start_match, caplog):
    sdk.is_down = True
    start_match()
    await until(lambda: "keep failing" in caplog.text)
    await asyncio.sleep(0.1)
    sdk.is_down = False
    await until(lambda: sdk.state == "Ready")
    assert caplog.text.count("keep failing") == 1


@pytest.mark.parametrize("port", ["", "0", "70000", "http://localhost"])
def test_without_a_port_it_is_refused_and_guesses_none(port, monkeypatch):
    monkeypatch.setenv("AGONES_SDK_HTTP_PORT", port)
    with pytest.raises(BadInputError, match="AGONES_SDK_HTTP_PORT must be a port"):
        load_plugins(["agones"])
