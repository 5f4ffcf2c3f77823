"""Jetfall installed away from its checkout, on the libraries that the tests already have."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from jetfall.shared.builds.version import PACKAGES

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


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_is_whole_and_serves(package, source, tmp_path):
    prefix = tmp_path / "venv"
    venv.create(prefix)
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    site, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    wanted = {path.relative_to(source) for path in source.glob("*/**/*") if path.is_file()}
    install = ["install", *OFFLINE, "--ignore-installed", "--no-compile", package(source)]
    run(*PIP, "--python", scripts / "python", *install)
    shutil.rmtree(source, ignore_errors=True)

    assert [path for path in wanted if not (site / "jetfall" / path).exists()] == []
    options = ["--host", "127.0.0.1", "--port", "0", "--duration", "1", "--json"]
    printed = run(scripts / "jetfall", "serve", "--bots", "16", *options, cwd=prefix, timeout=300)
    assert json.loads(printed)["ticks"] == 31
