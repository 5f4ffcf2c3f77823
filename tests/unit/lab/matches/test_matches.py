import io
import json
import random
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from jetfall.cli.main import app
from jetfall.lab.executor import consume_jobs, local_executor, run_jobs
from jetfall.lab.matches.logged_run import run_logged_match
from jetfall.lab.matches.run import MatchJob, metrics_of, new_game, play, run_match, summarise
from jetfall.lab.matches.stats import MatchStats, update_match_stats
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.state import Input


def test_bots_play_a_real_game():
    """Twelve matches average 5.2 captures, with a standard error of 0.35."""
    jobs = [MatchJob(name, seed=seed) for name in ("highland", "tallow") for seed in range(1, 7)]
    figures = summarise([run_match(job) for job in jobs])
    assert figures["captures"] >= 4 and figures["kills"] >= 30
    assert figures["combat_speed"] >= 18 and figures["stuck_share"] < 0.01
    assert figures["gather_s"] <= 40 and figures["carrier_death_share"] >= 0.3


def test_an_idle_defence_stands_still_and_concedes():
    job = MatchJob(idle_defence=0)
    game = new_game(job)
    runs = [play(job, game), *(run_match(replace(job, seed=seed)) for seed in (2, 3))]
    idle = [s for s in range(0, 16, 2) if game.crew.describe(s)["role"] != "attacker"]
    assert len(idle) == 3
    assert all(game.match.world.players[seat].tally.shots == 0 for seat in idle)
    made, conceded = summarise(runs)["team_captures"]
    assert conceded > 1.3 * made


def test_combat_speed_agrees_with_a_plain_count():
    job, speeds = MatchJob(bots=8, duration_s=40), []
    game = new_game(job)
    players = game.match.world.as_numpy()["players"][:8]

    def count():
        body, alive = players["pawn"]["body"], players["pawn"]["alive"]
        near = np.linalg.norm(body["position"][:, None] - body["position"], axis=2) <= 60
        fighting = (near & alive & (players["team"][:, None] != players["team"])).any(axis=1)
        speeds.extend(np.linalg.norm(body["velocity"][fighting & alive], axis=1))

    assert play(job, game, count)["combat_speed"] == pytest.approx(np.mean(speeds))


def test_a_bot_that_does_not_move_is_stuck_after_five_seconds():
    game, stats = new_game(MatchJob(bots=1)), MatchStats()
    game.match.inputs.seats[0] = Input()
    for _ in range(625):
        game.match.step()
        update_match_stats(stats, game.crew.state, game.match.world, game.match.arena)
    figures = metrics_of(stats)
    assert figures["stuck_share"] == pytest.approx(15 / 20, abs=0.005)
    assert figures["combat_speed"] is None and figures["gather_s"] is None


def test_telemetry_logs_ten_times_a_second_and_every_carry():
    job, log, picture = MatchJob(bots=2, duration_s=70), io.BytesIO(), io.BytesIO()
    figures = run_logged_match(job, log, picture)
    header, *rows = map(json.loads, log.getvalue().splitlines())
    assert header["version"] == 1
    early = [r for r in rows if r["kind"] == "bot" and r["seat"] == 0 and 1 <= r["time_s"] < 6]
    assert len(early) == 50 and {"position", "speed", "intention"} <= set(early[0])
    assert sum(r["kind"] == "carry" and r["from_stand"] for r in rows) == figures["grabs"] > 0
    assert figures["state_hash"] == run_match(job)["state_hash"]
    assert Image.open(picture).width > 1000


def test_other_processes_give_the_same_results_in_order():
    jobs, done = [MatchJob(bots=4, duration_s=5, seed=seed) for seed in (1, 2, 3)], []
    with local_executor(len(jobs), workers=2) as executor:
        results = run_jobs(executor, run_match, jobs, done.append)
    assert [each["state_hash"] for each in results] == [run_match(j)["state_hash"] for j in jobs]
    assert done == [1, 2, 3]


def test_a_result_that_has_been_taken_is_let_go():
    alive, counts = weakref.WeakSet(), []

    def take(job, result):
        alive.add(result)
        counts.append(len(alive))

    with local_executor(5, workers=1) as executor:
        consume_jobs(executor, lambda seed: random.Random(seed), range(5), take)
    assert len(counts) == 5 and max(counts) <= 2


def test_a_run_outlasts_the_time_limit():
    job = MatchJob(bots=1, duration_s=70)
    assert run_match(replace(job, tuning={"match.time_limit": 5}))["captures"] == 1


def test_the_command_prints_the_figures(tmp_path):
    config = tmp_path / "slow.toml"
    config.write_text("[strider]\nrun_speed = 9\n")
    words = ["match", "--bots=4", "--duration=3", "--seed=7", "--runs=2", "--workers=1", "--json"]
    usual, slow = (
        json.loads(CliRunner().invoke(app, words + more).stdout)
        for more in ([], ["--config", str(config)])
    )
    assert {"kills", "grabs", "captures", "combat_speed", "stuck_share", "realtime_factor"} < set(
        usual
    )
    assert [run["seed"] for run in usual["runs"]] == [7, 8]
    assert usual["runs"][0]["state_hash"] != slow["runs"][0]["state_hash"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--duration", "nan"], "duration"),
        (["--duration", "0"], "duration"),
        (["--map", "atlantis"], "atlantis"),
        (["--difficulty", "brutal"], "difficulty"),
        (["--telemetry", "no/such/folder/log.jsonl"], "cannot write"),
    ],
)
def test_bad_options_are_refused_by_name(words, cause):
    error = CliRunner().invoke(app, ["match", *words]).exception
    assert isinstance(error, BadInputError) and cause in str(error)
