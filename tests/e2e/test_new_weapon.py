"""Adds a weapon to a copy of the source as docs/extending.md says, and runs tests against that."""

import os
import shutil
import subprocess
import sys
from textwrap import indent

from jetfall.client.sources.playback import Playback
from jetfall.server.reports import tables
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.recording.reader import Recording
from tests.support.manual import ROOT, blocks_of

PACKAGES = ("bots", "cli", "client", "lab", "netbench", "server", "shared")
CHECKS = ("tests/e2e/new_weapon_checks.py", "tests/unit/shared/recording/test_released.py")
# The page's weapon is hitscan. This one shares its compile, and brings a new ammo column.
# It is strong, since bots leave a weak weapon alone.
FLAK_DEFINITION = """FLAK = WeaponDef(
    "Flak Gun", WeaponKind.EXPLOSIVE,
    {"damage": 0.6, "cycle": 1, "speed": 140, "lifetime": 3, "radius": 9, "self_kick": 900},
    priority=1, ammo=(None, 30, 40),
    frames=(Frame.RANGER, Frame.BULWARK),
)
"""
FLAK_VISUALS = "Weapon.FLAK: WeaponVisuals(barrels.mortar, 0, lambda: sweep(1, 9, 9), orb(1)),\n"


def insert(path, before, snippet):
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, indent(snippet, "    ") + before), encoding="utf-8")


def build_with_new_weapons(folder):
    source = folder / "jetfall"
    for package in PACKAGES:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, source / package, ignore=ignored)
    definition, visuals, *_ = (block.text for block in blocks_of("docs/extending.md"))
    definitions = source / "shared/sim/weapons/definitions.py"
    insert(definitions, "    # fmt: on\n", definition + FLAK_DEFINITION)
    insert(source / "client/view/world/weapon_visuals.py", "}\n# fmt: on\n", visuals + FLAK_VISUALS)


def test_a_weapon_added_in_two_places_works_and_its_recordings_open_without_it(tmp_path):
    build_with_new_weapons(tmp_path)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *CHECKS]
    done = subprocess.run(
        [*command, "--basetemp", tmp_path / "checks"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    (path,) = {each.resolve() for each in (tmp_path / "checks").glob("*/*.jfr")}
    report = ReportData()
    report.add(path)
    used = {use.weapon for use in tables.weapons(report) if use.shots and use.damage}
    assert {"Rail", "Flak"} <= used
    playback = Playback(Recording(path))
    while not playback.has_ended:
        playback.advance(0.25)
    assert playback.recording.unknown_weapons == ("rail", "flak")
