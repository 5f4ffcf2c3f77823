import runpy
from pathlib import Path

import pytest

from jetfall.netbench.links import Link
from jetfall.netbench.virtual import VirtualNetwork
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import load_stage

EXAMPLE = Path(__file__).parents[2] / "examples" / "flag_runner.py"


@pytest.mark.parametrize("name", ["highland", "tallow"])
def test_the_example_bot_captures_when_unopposed(name):
    net = VirtualNetwork(Settings((load_stage(name),), bots=0, fixed_duration=True), seed=1)
    peer = net.join("Runner", Link.of(60, 10, 1), runpy.run_path(str(EXAMPLE))["FlagRunner"]())
    net.run_until(lambda: peer.is_playing)
    for _ in range(40):
        if not peer.on_server.tally.captures:
            net.run(10)
    assert peer.on_server.tally.captures
