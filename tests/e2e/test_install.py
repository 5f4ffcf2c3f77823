"""Jetfall installed away from its checkout, on the libraries that the tests already have."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.builds.libraries import player_libraries
from jetfall.shared.builds.version import PACKAGES, build_version
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.wire.messages import Display
from tests.support.commands import result_of, run_here
from tests.support.plugins import KING_OF_THE_HILL, MID_AIR
from tests.support.served import Served

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(*command, **options):
    environment = {**ENVIRONMENT, "JETFALL_HOME": os.environ["JETFALL_HOME"]}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_source(copy):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, copy / package, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def source(tmp_path):
    return copy_source(tmp_path / "source")


def as_wheel(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent, source)
    return next(source.parent.glob("jetfall-*.whl"))


def as_git_url(source):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def install(package, prefix):
    """Returns the environment's folders of libraries and of scripts."""
    venv.create(prefix)
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    site, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    options = [*OFFLINE, "--ignore-installed", "--no-compile"]
    run(*PIP, "--python", scripts / "python", "install", *options, package)
    return site, scripts


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Installs each kind of package once. Gives what `install` does, and the source's files."""

    @cache
    def install_once(package):
        folder = tmp_path_factory.mktemp("installed")
        source = copy_source(folder / "source")
        wanted = {path.relative_to(source) for path in source.glob("*/**/*") if path.is_file()}
        site, scripts = install(package(source), folder / "venv")
        shutil.rmtree(source, ignore_errors=True)
        return site, scripts, wanted

    return install_once


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_is_whole_and_serves(package, installed, tmp_path):
    site, scripts, wanted = installed(package)
    assert [path for path in wanted if not (site / "jetfall" / path).exists()] == []
    assert (site / f"jetfall-{build_version()}.dist-info").exists()
    options = ["--host", "127.0.0.1", "--port", "0", "--duration", "1", "--json"]
    printed = run(scripts / "jetfall", "serve", "--bots", "16", *options, cwd=tmp_path, timeout=300)
    assert json.loads(printed)["ticks"] == 31


def test_the_example_plugins_run_on_a_wheel_for_an_unchanged_client(
    installed, tmp_path, monkeypatch
):
    command = installed(as_wheel)[1] / "jetfall"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    files = [Path(shutil.copy(example, tmp_path)) for example in (MID_AIR, KING_OF_THE_HILL)]
    options = [f"--plugin={file.name}" for file in files] + ["--bots=4", "--record=recorded"]
    prepare_entries()
    with Served(*options, program=[command]) as server, UdpNetwork(server.invite) as network:
        network.enter(peer := network.join("Ada"))

        def shows_zone(label):
            def zones():
                shown = [each for each in peer.core.inbox if isinstance(each, Display)]
                return [zone for zone in shown[-1].zones if zone.label == label]

            network.run(30, zones)
            return zones()[0]

        x, y, _ = shows_zone("Hill").position
        server.fetch("/api/move", json.dumps({"player": "Ada", "x": x, "y": y}).encode())
        network.run(30, lambda: any(peer.scene.standing.scores))
        assert any(peer.scene.standing.scores)
        files[1].write_text(files[1].read_text().replace('"Hill"', '"Summit"'))
        assert run_here("admin", "reload").out == "Reloaded midair_bonus, king_of_the_hill\n"
        assert shows_zone("Summit") and peer.is_playing
        assert run_here("admin", "run", "next_hill").status == 0
        assert {row["state"] for row in result_of("admin", "plugins")["plugins"]} == {"on"}
        server.stop()
    [recording] = tmp_path.glob("recorded/*.jfr")
    assert result_of("replay", recording, "--verify")["verified"]


@pytest.mark.kits
@pytest.mark.parametrize("package", [as_wheel, as_git_url, Path])
def test_the_line_that_an_installed_copy_is_given_upgrades_it(package, source, tmp_path):
    def evaluate(module, call):
        program = f"from jetfall.{module} import *; print({call})"
        return run(scripts / "python", "-c", program, cwd=site).strip()

    def versions():
        return evaluate("shared.wire.messages", "protocol_version()"), run(
            scripts / "jetfall", "--version"
        )

    def upgrade_after_adding(text):
        with (source / "shared/sim/tuning.py").open("a") as file:
            file.write(text)
        for old in tmp_path.glob("*.whl"):
            old.unlink()
        words = shlex.split(line.replace("FILE.whl", str(package(source))))
        run(*words, *OFFLINE, "--no-compile")
        return versions()

    site, scripts = install(package(source), tmp_path / "venv")
    line = evaluate("client.updates.upgrade_line", "upgrade_advice()").partition(": ")[2]
    assert evaluate("shared.builds.libraries", "player_libraries()") == str(player_libraries())
    first, commented = versions(), upgrade_after_adding("# a comment\n")
    assert commented[0] == first[0] and commented[1] != first[1]
    changed = upgrade_after_adding("NEW_RULE = 1\n")
    assert changed[0] != first[0] and changed[1] != commented[1]
