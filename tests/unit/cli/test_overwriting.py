import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import run_here

RUN = "netbench run --virtual --clients 1 --duration 1"
IMPORT = "map import hills.png --min-height 0 --max-height 50 --size 1024"
WRITERS = {  # and the earlier file that each may replace
    f"{RUN} --out": "result",
    f"{RUN} --html": "page",
    f"{RUN} --packet-log": "packets",
    "netbench matrix --clients 1 --links lan --duration 1 --out": "result",
    "netbench soak --clients 1 --duration 1 --out": "result",
    "netbench report old.json --out": "page",
    "map generate --seed 1 --size 1024 --out": "map",
    "map export highland --out": "map",
    f"{IMPORT} --out": "map",
    "map preview highland --out": "picture",
    "match --bots 2 --duration 1 --telemetry": "telemetry",
    "match --bots 2 --duration 1 --plot": "picture",
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A file of each kind. Their names have no suffix, so only the content can tell."""
    folder = tmp_path_factory.mktemp("samples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("JETFALL_HOME", str(tmp_path_factory.mktemp("home")))
        for kind, command in {kind: each for each, kind in reversed(WRITERS.items())}.items():
            assert run_here(*command.split(), kind).status == 0
        shutil.copy("result", "old.json")
        Image.fromarray(np.arange(4096, dtype=np.uint16).reshape(64, 64)).save("hills.png")
        Path("config").write_text("[strider]\nrun_speed = 12\n")
        Path("net").write_text(json.dumps({"format": 1, "weights": [1, 2]}))
        Path("binary").write_bytes(bytes(range(256)))
    return folder


@pytest.fixture(autouse=True)
def here(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "here"))


def assert_refused(command, name):
    before = Path(name).read_bytes()
    status, _, said = run_here(*command.split(), name)
    assert (status, "would overwrite" in said) == (2, True), (name, said)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    "command", [*WRITERS, "report nothing.jfr --out", "bench client --screenshot"]
)
def test_a_file_of_another_kind_is_kept(command, samples):
    own = WRITERS.get(command, "page" if command.startswith("report") else "picture")
    for name in {each.name for each in samples.iterdir()} - {own}:
        if (own, name) != ("result", "old.json"):
            assert_refused(command, name)


@pytest.mark.parametrize("command", WRITERS)
def test_an_earlier_file_of_the_same_kind_is_replaced(command):
    path = Path(WRITERS[command])
    before = path.stat().st_mtime_ns
    assert run_here(*command.split(), path).status == 0
    assert path.stat().st_mtime_ns > before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{RUN} --html page --compare old.json --out", "old.json"),
        (f"{RUN} --html page --compare old.json --out", "link"),
        ("map export ./map --out", "map"),
    ],
)
def test_an_input_is_kept_even_if_it_is_of_the_same_kind(command, name):
    Path("link").hardlink_to("old.json")
    assert_refused(command, name)


def test_two_outputs_cannot_share_a_file():
    assert run_here(*RUN.split(), "--out", "new", "--packet-log", "./new").status == 2
    assert not Path("new").exists()
