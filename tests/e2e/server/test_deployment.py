"""The files in deploy/, as far as they can be checked without a service manager or a cluster."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from jetfall.server.plugins.built_in.agones_lifecycle import CALL_EVERY_S
from jetfall.shared.net.address import DEFAULT_PORT
from jetfall.shared.util.keys import load_server_key
from tests.support.agones import stand_in
from tests.support.manual import ROOT
from tests.support.served import Served, eventually

UNIT = (ROOT / "deploy" / "jetfall.service").read_text()
MAX_EXPOSURE = 15  # of 100, as `systemd-analyze security` scores it


@pytest.fixture
def analyze(tmp_path):
    """The unit's program is not installed here, and `verify` checks that there is one."""
    if not shutil.which("systemd-analyze"):
        pytest.skip("this needs systemd-analyze")

    def analyze(text, *words):
        unit = tmp_path / "jetfall.service"
        unit.write_text(text.replace("/opt/jetfall/bin/jetfall", sys.executable))
        done = subprocess.run(["systemd-analyze", *words, unit], capture_output=True, text=True)
        return done.returncode, [line for line in done.stderr.splitlines() if unit.name in line]

    return analyze


def test_systemd_takes_every_line_of_the_unit(analyze):
    assert analyze(UNIT, "verify") == (0, [])
    assert analyze(UNIT.replace("ProtectHome=", "ProtectHouse="), "verify")[1]


def test_the_unit_is_hardened(analyze):
    options = "security", "--offline=true", f"--threshold={MAX_EXPOSURE}"
    assert analyze(UNIT, *options)[0] == 0
    assert analyze(re.sub(r"(?m)^(Protect|SystemCall).*", "", UNIT), *options)[0] != 0


def test_the_fleets_server_ticks_while_agones_hangs_and_says_when_it_stops(monkeypatch, home):
    fleet = yaml.safe_load((ROOT / "deploy" / "agones-fleet.yaml").read_text())
    game_server = fleet["spec"]["template"]["spec"]
    [container], [port] = game_server["template"]["spec"]["containers"], game_server["ports"]
    assert port["containerPort"] == DEFAULT_PORT
    assert game_server["health"]["periodSeconds"] > 2 * CALL_EVERY_S
    load_server_key()
    assert (home / container["volumeMounts"][-1]["subPath"]).exists()
    with stand_in(monkeypatch) as sdk:
        sdk.answers.clear()
        with Served(*container["args"][1:]) as server:
            eventually(lambda: server.state()["tick"] > 10)
            assert sdk.calls == []
            sdk.answers.set()
            eventually(lambda: sdk.state == "Ready")
            server.stop()
    assert sdk.changes == ["ready", "shutdown"]
