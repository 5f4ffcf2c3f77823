"""Runs the manual's examples, page by page and in order, in an empty folder.

Only these things are changed:
- a command that has one of the options in `SHORTER` gets that value, and one that is judged by
  `--max` or `--min` plays for `JUDGED_S`; a script's `seconds=` becomes 1;
- a server listens on loopback, on free ports;
- an invite, the admin page's address and token, and a recording's name are real ones;
- a file that the text says the reader has comes from `READERS_FILES`.

A window is closed once it is in its match. `NOT_RUN` lists what is only parsed.
"""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image

from jetfall.bots import manager
from jetfall.cli.main import app
from jetfall.shared.net.invite import format_invite
from tests.support.commands import result_of, run_here
from tests.support.display import display, game  # noqa: F401
from tests.support.manual import PAGES, ROOT, blocks_of, commands_in, spans_of
from tests.support.served import EXAMPLE_CONFIG, Served, jetfall

SHORTER = {"--duration": 3, "--runs": 1, "--workers": 1, "--effort": 0.001, "--seconds": 1}
JUDGED_S = 20
ON_LOOPBACK = ["--host", "127.0.0.1", "--port", 0, "--admin-host", "127.0.0.1", "--admin-port", 0]
NOT_RUN = {
    r"docker ": "needs a Docker daemon",
    r"ssh ": "needs a second machine",
    r"(py|python3) -m venv |\S*pip install |\S*python\S* -m pip ": "installs from the network",
    r"\./run test": "is this suite",
    r"jetfall (relay|serve .*--(open-port|lan|relay))\b": "needs the networks of tests/e2e/nat",
    r"jetfall kit ": "downloads Python, and is run by tests/e2e/kits",
    r"jetfall .*--cluster ": "needs a cluster",
    r"jetfall train --|python examples/learn": "needs PyTorch, and is run by ./run test-training",
}
CLI = typer.main.get_command(app)


def make_by(command):
    return lambda page, path: result_of(*command.split(), path)


def copy_net(page, path):
    shutil.copy(next(Path(manager.__file__).parents[1].glob(f"bots/**/{path.name}")), path)


def copy_toml_example(page, path):
    path.write_text(next(block.text for block in blocks_of(page) if block.language == "toml"))


def copy_plugin(page, path):
    """The first example after the place where the page names the file."""
    after = PAGES[page].partition(f"`{path.name}`")[2]
    path.write_text(after.partition("```python\n")[2].partition("```")[0])


def draw_hills(page, path):
    Image.fromarray(np.arange(4096, dtype=np.uint16).reshape(64, 64)).save(path)


READERS_FILES = {
    "hills.png": draw_hills,
    "maps/quarry.toml": make_by("map generate --seed 1 --size 1024 --out"),
    "packets.jsonl": make_by("netbench run --virtual --clients 1 --duration 1 --packet-log"),
    "training/duellist.json": copy_net,
    "training/wingman.json": copy_net,
    "bonus.py": copy_plugin,
    "race.py": copy_plugin,
    "hopper.py": copy_plugin,
    "mine.toml": copy_toml_example,
}


def command_named(words):
    """The command that these words start with, and the words after its name."""
    command = CLI
    if " ".join(words[:2]) in CLI.commands and len(words) > 1:
        return CLI.commands[" ".join(words[:2])], words[2:]
    while words and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        assert words[0] in command.commands, f"there is no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command):
    return {"--help"} | {
        name for each in command.params for name in each.opts + each.secondary_opts
    }


def shortened(words):
    options = options_of(command_named(words)[0])
    values = SHORTER | ({"--duration": JUDGED_S} if {"--max", "--min"} & {*words} else {})
    if words[:1] == ["gauntlet"]:  # a pass rate needs many runs
        values["--runs"] = 30
    return [*words, *(part for pair in values.items() if pair[0] in options for part in pair)]


class Session:
    """What the pages share: a running server, and the windows that have been tried."""

    def __init__(self, request, home):
        self.request, self.home, self.opened = request, home, set()

    @cached_property
    def server(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("JETFALL_HOME", str(self.home))
            served = Served("--bots", 16, "--config", EXAMPLE_CONFIG, "--no-record").__enter__()
        self.request.addfinalizer(lambda: served.__exit__())
        return served

    @property
    def invite(self):
        return format_invite(self.server.invite)


class Reader:
    def __init__(self, page, session, request):
        self.page, self.session, self.request = page, session, request
        self.names = {}  # a script may use those of the one before

    def follow(self, block):
        if block.language == "sh":
            for words in commands_in(block.text):
                self.type(words)
        elif block.language == "python":
            self.run_script(block.text)
        elif block.language == "toml":
            self.use_toml(block.text)

    def fetch_files(self, text):
        for name, make in READERS_FILES.items():
            if re.search(rf"(?<!--out ){re.escape(name)}", text) and not Path(name).exists():
                Path(name).parent.mkdir(exist_ok=True)
                make(self.page, Path(name))

    def type(self, words):
        line = shlex.join(words)
        if any(re.match(pattern, line) for pattern in NOT_RUN):
            return
        self.fetch_files(line)
        if words[0] == "jetfall":
            self.run_jetfall([self.filled(word) for word in words[1:]])
            return
        assert words[0] in ("curl", "jq"), f"run it, or list it in NOT_RUN: {line}"
        if not shutil.which(words[0]):
            pytest.skip(f"this page needs {words[0]}")
        if words[0] == "curl":
            server = self.session.server
            line = re.sub(r"https?://[^/\s]+", server.url, line).replace("$TOKEN", server.token)
            words = [*shlex.split(line), "--fail", "--noproxy", "*"]
            assert server.url in line
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, (line, done.stderr)

    def filled(self, word):
        if word.endswith(".jfr"):
            return str(next(Path(word).parent.glob("*.jfr")))
        return self.session.invite if word in ("INVITE", "ADDRESS") else word

    def run_jetfall(self, words):
        name = words[0] if words else "menu"
        if name in ("menu", "play", "join", "practice") or (
            name == "replay" and "--verify" not in words
        ):
            self.open_window(name, words)
        elif name == "serve":
            done = jetfall(*words, *ON_LOOPBACK, "--duration", 0.5)
            assert done.returncode == 0, (words, done.stderr)
        else:
            with pytest.MonkeyPatch.context() as patch:
                if name == "admin" and self.session.server:
                    patch.setenv("JETFALL_HOME", str(self.session.home))
                status, _, said = run_here(*shortened(words))
            assert status == (1 if "--brain idle" in " ".join(words) else 0), (words, said)

    def open_window(self, name, words):
        if tuple(words) in self.session.opened:
            return
        self.session.opened.add(tuple(words))
        self.request.getfixturevalue("display")
        before = self.people(name)
        with game(*words) as window:
            window.until(lambda: name not in ("play", "join") or self.people(name) - before)

    def people(self, name):
        """In the match that this command leads to."""
        with pytest.MonkeyPatch.context() as patch:
            if name == "join":
                patch.setenv("JETFALL_HOME", str(self.session.home))
            status, out, _ = run_here("admin", "players", "--json")
        return (
            set()
            if status
            else {each["name"] for each in json.loads(out)["players"] if not each["is_bot"]}
        )

    def run_script(self, text):
        self.fetch_files(text)
        text = re.sub(r'"jetfall://[^"]*"', lambda _: repr(self.session.invite), text)
        text = re.sub(r"seconds=\d+", "seconds=1", text)
        Path("example.py").write_text(text)
        self.names = runpy.run_path("example.py", self.names, "__main__")

    def use_toml(self, text):
        self.fetch_files(text)
        Path("example.toml").write_text(text)
        tables = tomllib.loads(text)
        if "terrain" in tables:
            self.run_jetfall(["match", "--map", "example.toml"])
        elif "expect" in tables:
            self.run_jetfall(["gauntlet", "example.toml"])
        else:
            self.run_jetfall(["serve", "--config", "example.toml"])


@pytest.fixture(scope="module")
def session(request, tmp_path_factory):
    return Session(request, tmp_path_factory.mktemp("host"))


def has_examples(page):
    return any(block.language in ("sh", "python", "toml") for block in blocks_of(page))


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES)])
def test_the_examples_run(page, session, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    reader = Reader(page, session, request)
    for block in blocks_of(page):
        reader.follow(block)


def fenced_commands(page):
    blocks = (block for block in blocks_of(page) if block.language == "sh")
    return [words for block in blocks for words in commands_in(block.text)]


def jetfall_lines(page):
    """The words after `jetfall`, also in a sentence or a container, and where it is left out."""
    for words in fenced_commands(page) + [span.split() for span in spans_of(page)]:
        if words[:1] == ["jetfall"] or (words[:1] == ["docker"] and "jetfall" in words):
            yield words[words.index("jetfall") + 1 :]
        elif words and words[0] in CLI.commands and any(word[:2] == "--" for word in words):
            yield words


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_is_named_exists(page):
    for words in jetfall_lines(page):
        command, rest = command_named(words)
        named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(rest)))
        assert named <= options_of(command), words


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_that_are_not_run_name_things_that_exist(page):
    for words in fenced_commands(page):
        if words[:2] == ["./run", "test"]:
            assert all((ROOT / word).exists() for word in words if word.startswith("tests/")), words
        if "install" in words:  # Jetfall is on no package index
            assert not any(re.fullmatch(r"jetfall(\[.*)?", word) for word in words), words
        if words[:2] == ["docker", "compose"] and words[2] in ("exec", "cp"):
            assert f"\n  {words[3].partition(':')[0]}:" in (ROOT / "docker-compose.yml").read_text()
