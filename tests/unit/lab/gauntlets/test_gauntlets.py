import cmath
import json
import math
import re
from pathlib import Path

import pytest

from jetfall.bots.enums import Controller
from jetfall.bots.policy.registry import load_brain, load_policies
from jetfall.bots.state import bot_at
from jetfall.lab.escorts import run_escort_match
from jetfall.lab.gauntlets.gauntlet import Gauntlet, summarise
from jetfall.lab.gauntlets.scene import SHIPPED, load_scene
from jetfall.lab.matches.run import MatchJob
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from tests.support.served import jetfall

PAGE = (Path(__file__).parents[4] / "docs" / "gauntlets.md").read_text(encoding="utf-8")
EXAMPLE = re.search("```toml\n(.*?)```", PAGE, re.DOTALL)[1]
PYTHON_BOT = """
from jetfall.bots.api import Action, Agent

class Mine(Agent):
    def act(self, seen):
        return {}
"""
VERSION_1 = Path(__file__).parents[3] / "fixtures" / "release-0.1.0" / "gauntlet.toml"


def result_of(name, runs, controller=Controller.SCRIPTED, brain="scripted"):
    gauntlet = Gauntlet(load_scene(str(name)), controller)
    gauntlet.brain = load_policies(brain)
    return summarise(gauntlet.scene, [gauntlet.run(seed) for seed in range(1, runs + 1)])


def saved(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    return str(path)


def test_the_page_lists_twelve_with_their_floors():
    listed = {name: float(floor) for name, floor in re.findall(r"\| `([a-z-]+)` \| (0\.\d)", PAGE)}
    assert listed == {name: load_scene(name).floor for name in SHIPPED}
    assert len(listed) == 12
    assert min(listed.values()) >= 0.7


@pytest.mark.parametrize("name", SHIPPED)
def test_both_wingmen_meet_the_floor_and_an_idle_brain_does_not(name):
    # The script is too near these floors for 40 runs to tell.
    runs = 80 if name in ("keep-station", "cover-the-leader") else 40
    idle, scripted = result_of(name, 12, Controller.IDLE), result_of(name, runs)
    assert idle["pass_rate"] < scripted["floor"] <= scripted["pass_rate"]
    assert scripted["floor"] <= result_of(name, 40, brain="wingman")["pass_rate"]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scene_varies_by_seed(name):
    scenes = [load_scene(name).for_seed(seed) for seed in range(0, 200, 10)]
    assert len({scene.map for scene in scenes}) > 3
    assert len({(scene.bearing, scene.delay) for scene in scenes}) == len(scenes)
    weapons = {player.weapon for scene in scenes for player in (scene.wingman, *scene.enemies)}
    assert name == "keep-station" or len(weapons - {None}) > 1


def test_a_run_has_the_bearing_range_and_time_that_its_seed_draws(tmp_path):
    gauntlet = Gauntlet(load_scene(saved(tmp_path, EXAMPLE)))
    for seed in range(3):
        scene = gauntlet.scene.for_seed(seed)
        (enemy,), tick = scene.enemies, round((scene.delay + scene.enemies[0].enters) / TICK_S)
        gauntlet.begin(seed)
        gauntlet.play_until(tick)
        leader, entered = (
            gauntlet.world.players[1].pawn.body.clone(),
            gauntlet.world.players[2].pawn,
        )
        assert not entered.alive
        gauntlet.play_until(tick + 1)
        offset = complex(*(entered.body.position - leader.position)[:2])
        bearing = math.degrees(cmath.phase(offset / complex(*leader.velocity[:2])))
        assert (abs(offset), bearing) == pytest.approx((enemy.at[0], enemy.bearing), abs=2)


def test_a_file_of_version_1_runs_as_it_was_written():
    scene = load_scene(str(VERSION_1))
    assert scene.version == 1 and scene.for_seed(5) == scene
    assert result_of(VERSION_1, 10)["pass_rate"] >= scene.floor


def test_a_wingman_net_of_version_1_still_plays():
    net = str(VERSION_1.with_name("wingman-net.json"))
    played, scripted = (result_of("fire-in-reach", 10, brain=each) for each in (net, "scripted"))
    assert played["pass_rate"] >= 0.8 and played["means"] != scripted["means"]


def test_a_seed_decides_a_run_whatever_ran_before():
    gauntlet = Gauntlet(load_scene("cover-the-leader"))
    first, other, again = (gauntlet.run(seed) for seed in (7, 8, 7))
    assert first == again != other


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_scene(tmp_path, encoding):
    clean = load_scene(saved(tmp_path, EXAMPLE))
    assert load_scene(saved(tmp_path, EXAMPLE.replace("\n", "\r\n"), encoding)) == clean


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("duration", "durration", "did you mean duration"),
        ("enters", "enter", "in enemies.1, there is no key enter; did you mean enters"),
        ("version = 2", "version = 3", "upgrade"),
        ("[60, 120]", "[60]", "in enemies.1.at.1, between takes two numbers"),
        ("[60, 120]", "[60, 5000]", "4000"),
        ('"cannon"]', '"canon"]', "canon"),
        ('["impulse", "cannon"]', "[]", "1 to 32"),
        ("floor = 0.7", "floor = { between = [0, 1] }", "floor cannot vary"),
        ("[0, 4]", "[0, 230]", "add up to at most 240"),
        ('"leader"\nat = [{', '"enemy"\nat = [{', "placed from elsewhere"),
        ("floor = 0.7", "", "floor is missing"),
        ("floor = 0.7", "floor = nan", "floor"),
        ("duration = 20", "duration = 1e9", "240"),
        ('"leash_share"', '"leash"', "leash_share"),
        ("at_least = 0.5", "", "at_least or at_most"),
        ("route = [{ at = [500, 100] }]", "", "go together"),
        ("[leader]", "[leader", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    with pytest.raises(BadInputError, match=words):
        load_scene(saved(tmp_path, EXAMPLE.replace(old, new)))


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(BadInputError, match="did you mean keep-station"):
        load_scene("keep-staton")


def test_the_command_fails_under_a_floor(tmp_path):
    impossible = saved(tmp_path, EXAMPLE.replace("at_least = 0.5", "at_least = 2"))
    done = jetfall("gauntlet", "flag-to-return", impossible, "--runs", "3", "--json")
    rows = [(each["name"], each["pass_rate"]) for each in json.loads(done.stdout)["gauntlets"]]
    assert (done.returncode, rows) == (1, [("flag-to-return", 1.0), ("mine", 0.0)])


def test_a_python_bot_plays_the_wingman(tmp_path):
    def median_gap_m(brain):
        gauntlet = Gauntlet(load_scene("fire-in-reach"))
        gauntlet.brain = load_brain(str(brain))
        return gauntlet.run(1)["median_gap_m"]

    for name, action in (("still", "Action()"), ("runner", "Action(forward=1)")):
        (tmp_path / f"{name}.py").write_text(PYTHON_BOT.format(action))
    assert median_gap_m(tmp_path / "still.py") < 15 < median_gap_m(tmp_path / "runner.py")


def test_an_escort_match_sees_whether_the_wingmen_follow():
    def make_idle(state, seat):
        bot_at(state, seat).profile.controller = Controller.IDLE

    def station_share(*prepare):
        jobs = (MatchJob(seed=seed, duration_s=20) for seed in range(1, 5))
        return sum(run_escort_match(job, *prepare)["station_share"] for job in jobs)

    assert station_share() > 2 * station_share(make_idle)
