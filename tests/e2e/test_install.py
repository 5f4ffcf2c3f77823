"""Jetfall installed away from its checkout, on the libraries that the tests already have."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from jetfall.shared.builds.libraries import player_libraries
from jetfall.shared.builds.version import PACKAGES, build_version

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def run(*command, **options):
    environment = {**ENVIRONMENT, "JETFALL_HOME": os.environ["JETFALL_HOME"]}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, copy / package, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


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


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_is_whole_and_serves(package, source, tmp_path):
    prefix = tmp_path / "venv"
    wanted = {path.relative_to(source) for path in source.glob("*/**/*") if path.is_file()}
    site, scripts = install(package(source), prefix)
    shutil.rmtree(source, ignore_errors=True)

    assert [path for path in wanted if not (site / "jetfall" / path).exists()] == []
    assert (site / f"jetfall-{build_version()}.dist-info").exists()
    options = ["--host", "127.0.0.1", "--port", "0", "--duration", "1", "--json"]
    printed = run(scripts / "jetfall", "serve", "--bots", "16", *options, cwd=prefix, timeout=300)
    assert json.loads(printed)["ticks"] == 31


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
