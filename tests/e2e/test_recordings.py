"""Recordings across processes: a crash, a later release, and the commands."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.reader import Recording
from tests.support.recordings import VERSION_1, Recorded
from tests.support.served import Served, jetfall, jetfall_json

ROOT = Path(__file__).parents[2]
PLAY = """
import hashlib, sys
from pathlib import Path
from jetfall.client.sources.playback import Playback
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import Frame
from jetfall.shared.compiled.source_digest import rules_digest
playback, seen = Playback(Recording(Path(sys.argv[1]))), hashlib.sha256()
while not playback.has_ended:
    for figure in playback.advance(0.1).figures[:8]:
        if figure.shown:
            seen.update(repr((figure.position, Frame(figure.frame).name)).encode())
print(rules_digest(), seen.hexdigest())
"""


def test_after_a_kill_the_recording_verifies_and_lacks_two_seconds_at_most(tmp_path):
    with Served("--bots", 4, "--record", tmp_path) as served:
        while (tick := served.state()["tick"]) < 135:  # late in the third block
            time.sleep(0.05)
        served.process.kill()
    [path] = tmp_path.glob("*.jfr")
    result = jetfall_json("replay", path, "--verify")
    assert result["verified"] and (tick - result["ticks"]) * TICK_S <= 2
    assert "cut short" in Recording(path).defect


def test_a_release_with_other_physics_records_and_enums_plays_it_the_same(tmp_path):
    net = Recorded(tmp_path, bots=8)
    net.run(3)
    [path] = net.finish()
    later = tmp_path / "later" / "jetfall"
    for package in ("shared", "client"):
        shutil.copytree(ROOT / package, later / package)
    (later / "__init__.py").touch()
    for file, old, new in [
        ("tuning.py", r"gravity: float = tunable\([\d.]+", "pull: float = tunable(9.8"),
        ("state.py", r"class Body\(Record\):\n.*\n", r"\g<0>    spin: float\n"),
        ("enums.py", r"STRIDER = 0\n    RANGER = 1", "STRIDER = 1\n    RANGER = 0"),
    ]:
        source = later / "shared" / "sim" / file
        text, count = re.subn(old, new, source.read_text(encoding="utf-8"), count=1)
        assert count
        source.write_text(text, encoding="utf-8")

    def play(**environment):
        command = [sys.executable, "-c", PLAY, path]
        return subprocess.check_output(command, env=os.environ | environment).split()

    (rules, seen), (later_rules, later_seen) = play(), play(PYTHONPATH=str(later.parent))
    assert rules != later_rules and seen == later_seen


def test_verify_of_other_rules_fails_clearly_and_imports_no_window():
    command = [sys.executable, "-X", "importtime", "-m", "jetfall.cli", "replay", VERSION_1]
    done = subprocess.run([*command, "--verify", "--json"], capture_output=True, text=True)
    assert (done.returncode, json.loads(done.stdout)["verified"]) == (1, False)
    assert "only the same rules can verify it" in done.stderr
    assert "numpy" in done.stderr and "pyglet" not in done.stderr


def test_report_takes_a_folder_and_leaves_out_a_bad_file_in_it(tmp_path):
    shutil.copy(VERSION_1, tmp_path)
    (tmp_path / "bad.jfr").write_text("nonsense")
    result = jetfall_json("report", tmp_path, "--out", tmp_path / "r.html", "--csv", tmp_path / "t")
    assert (result["matches"], result["skipped"], result["bookmarks"]) == (1, 1, 1)
    assert "not a Jetfall recording" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (tmp_path / "t" / "players.csv").exists()


@pytest.mark.parametrize(
    ("file", "out", "cause"),
    [("a.jfr", "a.jfr", "a.jfr, which it also uses"), ("b.jfr", "r.html", "No such file")],
)
def test_report_refuses_bad_input_in_one_line_and_damages_nothing(tmp_path, file, out, cause):
    shutil.copy(VERSION_1, tmp_path / "a.jfr")
    done = jetfall("report", tmp_path / file, "--out", tmp_path / out)
    assert done.returncode == 2 and cause in done.stderr and done.stderr.count("\n") == 1
    assert (tmp_path / "a.jfr").read_bytes() == VERSION_1.read_bytes()
