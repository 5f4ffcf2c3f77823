import importlib.util
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from distributed import LocalCluster
from PIL import Image
from typer.testing import CliRunner

from jetfall.cli.main import app
from jetfall.lab import executor
from jetfall.lab.executor import local_executor, open_executor
from jetfall.lab.training import curriculum
from jetfall.lab.training.contests import summarise_wins
from jetfall.lab.training.curriculum import CurriculumStep
from jetfall.lab.training.episodes import episodes
from jetfall.lab.training.evaluation import compare
from jetfall.lab.training.evolution import estimate_gradient, evolve
from jetfall.lab.training.parameters import WeightsSearchSpace
from jetfall.lab.training.run import TrainingRun, load_weights
from jetfall.shared.errors import BadInputError
from jetfall.shared.squad import WEIGHTS

LESSONS = (
    CurriculumStep("standing", 2, {"enemy-behind": 100}, 0.3),
    CurriculumStep("gauntlets", 2, {"fire-in-reach": 100}, 0.3),
)


def jetfall(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"])
    return json.loads(result.stdout)


def refusal_of(*words):
    error = CliRunner().invoke(app, list(map(str, words))).exception
    assert isinstance(error, BadInputError)
    return str(error)


def train(folder, report=lambda line: None):
    with local_executor(1) as pool:
        return TrainingRun(folder, "a test", seed=5, effort=0.02).train(pool, LESSONS, report)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, train(folder)


def test_a_run_leaves_a_curve(unbroken):
    _, made = unbroken
    assert Image.open(made["curve"]).width > 300


def test_a_resumed_run_equals_an_unbroken_one(unbroken, tmp_path):
    def interrupt(line):
        if line.startswith("generation 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, interrupt)
    lines = []
    train(tmp_path, lines.append)
    assert len(lines) == 1 and lines[0].startswith("generation 4/4")
    for name in ("weights.json", "checkpoint.json"):
        assert (tmp_path / name).read_bytes() == (unbroken[0] / name).read_bytes()


def test_another_run_is_not_written_over(unbroken):
    before = (unbroken[0] / "checkpoint.json").read_bytes()
    assert "begun by `a test`" in refusal_of("train", "weights", "--out", unbroken[0])
    assert (unbroken[0] / "checkpoint.json").read_bytes() == before


def test_the_search_goes_uphill_through_noise_and_a_freak_result():
    rng = np.random.default_rng(1)
    steps, slope = rng.normal(size=(400, 10)), np.eye(10)[3]
    fitness = np.outer(steps @ slope, [1, -1]) + rng.normal(size=(400, 2))
    fitness[0, 0] = 1e9
    gradient = estimate_gradient(steps, fitness)
    assert gradient[3] > 0.9 * np.linalg.norm(gradient)


def test_a_sortie_replays_the_same_each_time():
    episode, fitness = next(episodes(1, lambda state, seats: None)), []
    for _ in range(2):
        episode.reset()
        episode.play(episode.ticks)
        fitness.append(episode.fitness())
    assert fitness[0] == fitness[1] != 0


def test_the_five_weights_are_fitted_within_their_ranges(tmp_path, monkeypatch):
    steps = (CurriculumStep("gauntlets", 2, {"fire-in-reach": 4}, 50.0),)
    monkeypatch.setattr(curriculum, "WEIGHTS_CURRICULUM", steps)
    made = jetfall("train", "weights", "--out", tmp_path, "--workers=1")
    fitted = load_weights(tmp_path / "weights.json")
    assert all(each.low <= fitted[each.name] == made[each.name] <= each.high for each in WEIGHTS)
    assert fitted != WeightsSearchSpace().weights(np.zeros(len(WEIGHTS)))


def test_a_dask_cluster_gives_the_results_of_local_processes():
    def generation(cluster):
        with open_executor(1, 1, cluster) as pool:
            space, rng = WeightsSearchSpace(), np.random.default_rng(1)
            params, fitness = evolve(
                pool, space, np.zeros(len(WEIGHTS)), {"come-back": 2}, 0.3, rng
            )
            return params.tolist(), fitness

    def hashes(*more):
        runs = jetfall("match", "--bots=4", "--duration=3", "--runs=2", "--workers=1", *more)[
            "runs"
        ]
        return [run["state_hash"] for run in runs]

    quiet = {"dashboard_address": None, "worker_dashboard_address": None}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", scheduler_kwargs=scheduler, **quiet
    ) as cluster:
        assert generation(cluster.scheduler_address) == generation(None)
        assert hashes("--cluster", cluster.scheduler_address) == hashes()


@pytest.mark.parametrize(
    ("words", "library"),
    [(["train"], "torch"), (["match", "--cluster=tcp://127.0.0.1:1"], "distributed")],
)
def test_a_missing_extra_is_named_with_its_install_command(monkeypatch, words, library):
    monkeypatch.setattr(executor, "find_spec", lambda module: None)
    command = shlex.split(refusal_of(*words).partition("run: ")[2])
    assert command[:4] == [sys.executable, "-m", "pip", "install"]
    assert [wanted.partition(">")[0] for wanted in command[4:]] == [library]
    if importlib.util.find_spec(library):  # the test extra leaves PyTorch out
        subprocess.run([*command, "--no-index", "--dry-run"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "--effort=nan"], "effort"),
        (["train", "evaluate", "--brain=clever"], "no brain 'clever'"),
        (["train", "duels", "--brain=missing.json"], "cannot read"),
        (["match", "--brain=Nobody=trained"], "no bot is called"),
    ],
)
def test_bad_options_are_refused_by_name(words, cause):
    assert cause in refusal_of(*words)


def test_evaluation_plays_both_brains_on_the_same_seeds():
    words = ("train", "evaluate", "--runs=2", "--duration=15", "--workers=1")
    same, other = jetfall(*words, "--brain=scripted"), jetfall(*words)
    assert same["scripted"] == same["trained"] == other["scripted"] != other["trained"]
    assert {"station_share", "leader_deaths", "leader_score"} < set(other["trained"])
    assert other["change"]["leader_deaths"] is None  # nobody dies so soon


def test_the_interval_of_a_change_pairs_the_seeds():
    deaths = np.random.default_rng(1).integers(1, 20, 50).tolist()
    scripted, trained = (
        [{"station_share": None, "leader_deaths": share * n, "leader_score": 1} for n in deaths]
        for share in (1.0, 0.75)
    )
    result = compare(scripted, trained)
    assert result["change"]["leader_deaths_ci"] == pytest.approx([-0.25, -0.25])
    low, high = result["scripted"]["leader_deaths_ci"]
    assert low < np.mean(deaths) < high and result["trained"]["station_share"] is None


def test_a_draw_is_not_a_win():
    assert summarise_wins([1, 0, 0, -1])["win_share"] == 0.25


def test_the_shipped_duellist_beats_the_script_and_an_untrained_net_does_not():
    trained, untrained = (
        jetfall("train", "duels", "--runs=100", "--workers=1", "--brain", brain)["win_share"]
        for brain in ("trained", "untrained")
    )
    assert trained > 0.6 and untrained < 0.5


def test_the_shipped_pilot_crosses_unseen_maps_sooner_than_the_planner():
    maps = [f"--map=random:{seed}" for seed in (1, 2, 3, 4)]
    result = jetfall("train", "crossings", "--runs=40", "--workers=1", *maps)
    assert result["trained"]["arrival_share"] == 1 and result["change"]["seconds_ci"][1] < 0


def test_a_team_with_a_brain_is_counted_apart_from_the_scripted_one():
    words = ("train", "teams", "--runs=2", "--duration=60", "--map=cinder", "--workers=1")
    result = jetfall(*words, "--brain=untrained")
    assert result["trained"]["deaths"] > result["scripted"]["deaths"] > 0


def test_gauntlets_and_duels_take_nets():
    brains = jetfall("gauntlet", "keep-station", "--runs=1", "--brain=all")["brains"]
    assert list(brains) == ["scripted", "untrained", "trained"]
    assert len({str(results[0]["means"]) for results in brains.values()}) == 3
    words = ("duel", "--runs=1", "--duration=10", "--opponent=scripted")
    assert jetfall(*words) != jetfall(*words, "--brain=trained")
