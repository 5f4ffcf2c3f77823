import json
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from jetfall.client.practice import best_runs, capture_run
from jetfall.client.practice.best_runs import best_run_path, format_time, load_run
from jetfall.client.practice.bot_run import run_bot
from jetfall.client.practice.capture_run import BotRunProcess, CaptureRun
from jetfall.client.practice.seats import OTHER_SEAT
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.catalog import BUILT_IN, load_map
from jetfall.shared.maps.model import GameMap, SpawnPoint, TeamBase
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import TUNING_VARS

FIELD = GameMap(
    "field",
    np.zeros((65, 65), np.float32),
    (20.0, 20.0, 490.0, 490.0),
    tuple(
        TeamBase((x, 250.0, 0.0), (SpawnPoint((x + 10, 250.0, 0.0), 0.0),), ()) for x in (200, 260)
    ),
)


@pytest.fixture
def no_bot(monkeypatch):
    stand_in = SimpleNamespace(run=None, failure="", close=lambda: None)
    monkeypatch.setattr(capture_run, "BotRunProcess", lambda *_: stand_in)
    return stand_in


def capture(run, dawdle_ticks=0):
    """Returns the time in ticks."""
    run.restart()
    run.tick(Input(forward=1))
    for _ in range(dawdle_ticks):
        run.tick(Input())
    while not run.result:
        assert run.ticks < 1000
        run.tick(Input(forward=1, yaw=0 if run.grab_tick is None else TURN // 2))
    return run.result.ticks


def test_the_clock_starts_at_the_first_move_and_stops_at_the_capture(no_bot):
    run = CaptureRun(FIELD, {})
    for _ in range(50):
        run.tick(Input(yaw=500))
    assert run.ticks == 0
    ticks = capture(run)
    assert ticks * TICK_S == pytest.approx((47 + 54) / 15, abs=1.0)  # at running speed
    run.tick(Input(forward=1))
    assert run.ticks == ticks


def test_only_a_faster_run_replaces_the_best_and_it_is_there_the_next_time(no_bot):
    run = CaptureRun(FIELD, {})
    first = capture(run, dawdle_ticks=20)
    assert capture(run, dawdle_ticks=40) > first == CaptureRun(FIELD, {}).best.ticks
    assert first > capture(run) == CaptureRun(FIELD, {}).best.ticks


def test_a_second_window_does_not_save_over_a_faster_run(no_bot):
    one, other = CaptureRun(FIELD, {}), CaptureRun(FIELD, {})
    fast = capture(one)
    capture(other, dawdle_ticks=30)
    assert load_run(best_run_path(FIELD, {})).ticks == fast


def test_the_ghost_is_a_bots_until_there_is_a_best_which_it_then_retraces(no_bot):
    run = CaptureRun(FIELD, {})
    no_bot.run = run_bot(FIELD, {})
    assert (run.ghost_name, run.ghost) == ("Bot", no_bot.run)
    capture(run)
    run.restart()
    assert (run.ghost_name, run.ghost) == ("Your best", run.best)
    for frame in range(150):
        scene = run.advance(Input(forward=1), frame * 0.013).scene
        assert scene.figures[OTHER_SEAT].shown
        assert scene.figures[OTHER_SEAT].position == pytest.approx(
            scene.own.body.position, abs=0.02
        )
    assert scene.own.body.position.x > 230


def test_another_map_or_tuning_has_its_own_best_but_another_score_limit_does_not():
    bumpy = replace(FIELD, heights=FIELD.heights + np.eye(65, dtype=np.float32))
    changes = [{}, {"movement.gravity": 20}, {"impulse.self_kick": 5000}, {"match.flag_touch": 9}]
    paths = [best_run_path(bumpy, {}), *(best_run_path(FIELD, each) for each in changes)]
    assert len(set(paths)) == 5
    same = {"match.capture_limit": 2, "points.kill": 9, "movement.gravity": 26.9}
    assert best_run_path(FIELD, same) == paths[1]


def test_a_best_outlives_a_release_that_adds_a_value_but_not_one_that_changes_it(
    no_bot, monkeypatch
):
    added, earlier = "strider.jump_speed", dict(TUNING_VARS)
    del earlier[added]
    with monkeypatch.context() as patch:
        patch.setattr(best_runs, "TUNING_VARS", earlier)
        ticks = capture(CaptureRun(FIELD, {}), dawdle_ticks=20)
    run = CaptureRun(replace(FIELD, biome="desert"), {})
    assert (run.best.ticks, added in run.best.tuning) == (ticks, False)
    assert CaptureRun(FIELD, {added: 12}).best is None
    assert CaptureRun(FIELD, {"movement.gravity": 20}).best is None
    assert ticks > capture(run) == CaptureRun(FIELD, {}).best.ticks


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:500],
        lambda text: "[" * 100_000,
        lambda text: text.replace('"frame":0', '"frame":9'),
        lambda text: text.replace("250.0", "NaN"),
        lambda text: text.replace('"grab_tick":', '"grab_tick":99'),
    ],
)
def test_a_damaged_best_is_kept_aside_and_the_player_is_told(no_bot, damage):
    capture(CaptureRun(FIELD, {}))
    path = best_run_path(FIELD, {})
    path.write_text(damaged := damage(path.read_text()))
    run = CaptureRun(FIELD, {})
    assert (run.best, "damaged" in run.problem) == (None, True)
    assert capture(run) == load_run(path).ticks
    assert path.with_stem(f"{path.stem}.damaged-1").read_text() == damaged


def test_a_best_from_a_newer_release_is_left_alone(no_bot):
    path = best_run_path(FIELD, {})
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 2}')
    run = CaptureRun(FIELD, {})
    capture(run)
    assert "not saved" in run.problem
    assert "newer format" in run.problem
    assert path.read_text() == '{"version": 2}'


def test_a_best_that_cannot_be_saved_is_still_raced(no_bot, home):
    run = CaptureRun(FIELD, {})
    home.mkdir(exist_ok=True)
    (home / "runs").write_text("in the way")
    ticks = capture(run)
    run.restart()
    assert (run.ghost.ticks, "not saved" in run.problem) == (ticks, True)


def test_a_file_of_version_1_opens(tmp_path):
    poses = [[1, 2, 3.5, 90, True, False, False]] * 2001
    stored = {
        "version": 1,
        "map": "field",
        "tuning": {},
        "frame": 1,
        "grab_tick": 900,
        "poses": poses,
    }
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert format_time(load_run(tmp_path / "run.json").ticks) == "1:04.00"


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_bot_sets_a_time_on_every_built_in_map(name):
    run = run_bot(load_map(name), {})
    assert 0 < run.grab_tick < run.ticks < 120 / TICK_S


def test_the_bot_runs_in_a_process_of_its_own():
    bot, give_up_at = BotRunProcess(FIELD, {"strider.run_speed": 20}), time.monotonic() + 200
    while not (bot.run or bot.failure) and time.monotonic() < give_up_at:
        time.sleep(0.05)
    assert bot.run == run_bot(FIELD, {"strider.run_speed": 20})


def test_the_window_loads_practice_only_when_asked_and_never_the_bots():
    program = """if True:
        import sys, jetfall.client.view.app
        assert not [name for name in sys.modules if ".practice" in name or "pyglet.input" in name]
        import jetfall.client.practice.capture_run, jetfall.client.practice.lesson_match
        assert "jetfall.bots" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)
