"""Every command that runs a match takes a config, and starts on the variant that `serve` would."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from jetfall.client.status_query import query_status
from jetfall.server.core.match.game import Game
from jetfall.shared.sim.enums import Mode
from tests.support.commands import result_of, run_here

SLOW = "strider.run_speed = 4\nranger.run_speed = 4\nbulwark.run_speed = 4\nmovement.gravity = 35\n"
VARIANTS = f"[variants.slow]\n{SLOW}[variants.usual]\n"
SERVER = '[server]\nmaps = ["tallow", "random:1"]\nbots = 6\ndifficulty = "easy"\n'
COMMANDS = {  # and something in the result that tuning changes
    "match --bots 2 --duration 5": lambda result: result["runs"][0]["state_hash"],
    "duel --runs 1 --duration 5": lambda result: result,
    "drill --runs 1": lambda result: result,
    "gauntlet keep-station --runs 1": lambda result: result["gauntlets"],
    "train evaluate --runs 1 --duration 20 --workers 1": lambda result: result,
    "train duels --runs 8 --workers 1": lambda result: result,
    "netbench run --virtual --clients 1 --duration 4": lambda run: run["client_speed_mean"],
    "netbench soak --clients 1 --duration 6": lambda run: run["client_speed_mean"],
    "netbench matrix --clients 1 --links lan --duration 4": lambda result: result["runs"][0][
        "client_speed_mean"
    ],
    "netbench experiments input-queue --duration 3": lambda result: [
        run["client_speed_mean"] for run in result["runs"]
    ],
}


@pytest.fixture(autouse=True)
def configs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("slow.toml").write_text(SLOW)
    Path("variants.toml").write_text(VARIANTS)
    Path("server.toml").write_text(SERVER + "rotate_variants = true\n" + VARIANTS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_first_variant_is_played_unless_another_is_named(command):
    def played(options):
        return COMMANDS[command](result_of(*f"{command} {options}".split()))

    first, usual = played("--config variants.toml"), played("")
    assert first == played("--config slow.toml") != usual
    assert played("--config variants.toml --variant usual") == usual


@pytest.mark.parametrize("command", [*COMMANDS, "play"])
def test_an_unknown_variant_is_refused_with_the_choices(command):
    status, _, said = run_here(*command.split(), "--config", "variants.toml", "--variant", "C")
    assert status == 2 and "choose slow, usual" in said


def test_match_takes_the_server_values_and_flags_override_them():
    def state(options):
        return result_of("match", "--duration", 5, *options.split())["runs"][0]["state_hash"]

    usual = "--config server.toml --variant usual"
    assert state(usual) == state("--map tallow --bots 6 --difficulty easy")
    assert state(f"{usual} --map highland --bots 16 --difficulty normal") == state("")


@pytest.fixture
def matches(monkeypatch):
    """The map, the settings and the tuning of each match that runs a tick."""
    seen, tick = {}, Game.tick

    def watched(game):
        seen.setdefault(game.match, (game.stage.game_map.name, game.settings, dict(game.tuning)))
        tick(game)

    monkeypatch.setattr(Game, "tick", watched)
    return seen.values()


def test_both_runs_of_an_experiment_take_the_server_values(matches):
    result_of("netbench", "experiments", "input-queue", "--duration", 1, "--config", "server.toml")
    played = [(name, each.bots, each.difficulty, each.input_fifo) for name, each, _ in matches]
    assert played == [("tallow", 6, "easy", False), ("tallow", 6, "easy", True)]


def test_netbench_plays_the_mode_of_the_config(matches):
    Path("rabbit.toml").write_text('[server]\nmode = "rabbit"\n')
    run = "netbench run --virtual --clients 1 --duration 1 --config rabbit.toml"
    result_of(*run.split())
    assert [settings.modes for _, settings, _ in matches] == [(Mode.RABBIT,)]


def test_a_soak_rotates_the_maps_and_variants_of_the_config(matches):
    Path("server.toml").write_text("match.time_limit = 900\n" + Path("server.toml").read_text())
    soak = "netbench soak --clients 1 --bots 0 --duration 90 --match-length 30 --config server.toml"
    assert result_of(*soak.split())["failures"] == []
    played = [(name == "tallow", tuning.get("strider.run_speed")) for name, _, tuning in matches]
    assert played == [(True, 4), (False, None), (True, 4)]


@pytest.mark.parametrize(
    ("options", "map_name", "bots", "variant"),
    [
        ("", "tallow", 6, "slow"),
        ("--map highland --bots 2 --variant usual --mode rabbit", "highland", 2, "usual"),
    ],
)
def test_play_starts_its_server_on_the_config(monkeypatch, options, map_name, bots, variant):
    seen = {}

    def look(server, name):
        seen.update(query_status(server.wait_for_invite()), **result_of("admin", "status"))

    window = SimpleNamespace(require_display=lambda: None)
    monkeypatch.setitem(sys.modules, "jetfall.client.view.window", window)
    app = SimpleNamespace(join_local=look, run=lambda: None)
    monkeypatch.setattr("jetfall.cli.commands.play.open_app", lambda: app)
    assert run_here("play", "--config", "server.toml", *options.split()).status == 0
    assert (seen["map"], seen["bots"], seen["variant"]) == (map_name, bots, variant)
    assert seen["mode"] == ("rabbit" if "--mode" in options else "ctf")
