import json
import re
from pathlib import Path

import pytest

from jetfall.bots.enums import Controller
from jetfall.bots.state import bot_at
from jetfall.lab.escorts import run_escort_match
from jetfall.lab.gauntlets.gauntlet import Gauntlet, summarise
from jetfall.lab.gauntlets.scene import SHIPPED, load_scene
from jetfall.lab.matches.run import MatchJob
from jetfall.shared.errors import BadInputError
from tests.support.served import jetfall

PAGE = (Path(__file__).parents[4] / "docs" / "gauntlets.md").read_text(encoding="utf-8")
EXAMPLE = re.search("```toml\n(.*?)```", PAGE, re.DOTALL)[1]


def result_of(name, brain, runs):
    gauntlet = Gauntlet(load_scene(str(name)), brain)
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
def test_the_wingman_meets_the_floor_and_an_idle_brain_does_not(name):
    idle, scripted = result_of(name, Controller.IDLE, 12), result_of(name, Controller.SCRIPTED, 40)
    assert idle["pass_rate"] < scripted["floor"] <= scripted["pass_rate"]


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
        ("version = 1", "version = 2", "upgrade"),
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


def test_an_escort_match_sees_whether_the_wingmen_follow():
    def make_idle(state, seat):
        bot_at(state, seat).profile.controller = Controller.IDLE

    def station_share(*prepare):
        jobs = (MatchJob(seed=seed, duration_s=20) for seed in range(1, 5))
        return sum(run_escort_match(job, *prepare)["station_share"] for job in jobs)

    assert station_share() > 2 * station_share(make_idle)
