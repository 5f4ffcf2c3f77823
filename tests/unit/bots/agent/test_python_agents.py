"""Users' Python bots, in each place that takes one."""

import logging
import sys
import textwrap
from pathlib import Path

import pytest

from jetfall.bots.agent import python_file
from jetfall.bots.api import Sense
from jetfall.bots.enums import Controller
from jetfall.bots.policy.registry import load_brain, load_policies
from jetfall.lab.duels import Combatant, DuelJob, run_duel, summarise_duels
from jetfall.lab.matches.run import MatchJob, new_game, run_match
from jetfall.server.admin.config_export import _brain_choices
from jetfall.shared.config import load_config
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import TURN, signed_angle

GLIDER = str(Path(__file__).parents[4] / "examples" / "glider.py")
HEAD = "from jetfall.bots.api import *\nclass Mine(Agent):\n"


@pytest.fixture
def bot_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(body, name="mine.py", encoding="utf-8"):
        text = HEAD + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        (tmp_path / name).write_text(text, encoding)
        return str(tmp_path / name)

    return write


def play(brains, ticks, bots=2):
    game = new_game(MatchJob(bots=bots, brains=tuple(brains)))
    for _ in range(ticks):
        game.tick()
    return game


def test_the_example_takes_flags_and_fights():
    run = run_match(MatchJob(bots=6, duration_s=120, brains=(GLIDER,)))
    assert run["grabs"] >= 1 and run["kills"] >= 1


@pytest.mark.parametrize(
    "answer",
    [
        "Action(forward=0.2, right=-3, jet=seen[0], weapon=Weapon.CANNON)",
        "[2, 0, 0, 1, 0, 1 + Weapon.CANNON]",
        "__import__('numpy').array([2, 0, 0, 1, 0, 2, 5, 5, 0, 0])",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_action_becomes_the_input_of_that_bot_alone(bot_file, answer, encoding):
    file = bot_file(f"def act(self, seen): return {answer}", encoding=encoding)
    game = play([f"Alder={file}"], 5)
    cmd = game.match.inputs.seats[0]
    assert (cmd.forward, cmd.right, cmd.buttons, cmd.weapon) == (1, -1, Button.JET, 1)
    assert game.crew.state.profiles.seats[1].controller == Controller.SCRIPTED


def test_it_turns_no_faster_than_a_bot_may(bot_file):
    game = play([bot_file("def act(self, seen): return Action(turn=1e9)")], 5)
    before = game.match.inputs.seats[0].yaw
    game.tick()
    degrees = signed_angle(game.match.inputs.seats[0].yaw - before) * 360 / TURN
    most = game.crew.state.profiles.seats[0].skill.turn_degrees_per_s * TICK_S
    assert degrees == pytest.approx(most, abs=0.1)


def test_it_is_reset_for_each_life_and_asked_once_a_step(bot_file):
    file = bot_file("""
        ticks_per_step, calls = 4, []
        def reset(self, seed): self.calls.append(seed)
        def act(self, seen): self.calls.append(seen); return Action()
    """)
    game, calls = play([file], 41, bots=1), load_brain(file).agent_class.calls
    assert [isinstance(each, int) for each in calls] == [True] + [False] * 10
    assert all(seen[Sense.ALIVE] == 1 for seen in calls[1:]) and calls[1] is not calls[2]
    game.move_to_team(game.roster.members[0], 1)
    for _ in range(200):
        game.tick()
    assert len({each for each in calls if isinstance(each, int)}) == 2


def test_a_match_with_a_random_bot_repeats_from_its_seed(bot_file):
    file = bot_file("""
        def reset(self, seed): self.random = __import__("random").Random(seed)
        def act(self, seen): return Action(forward=1, turn=self.random.uniform(-9, 9))
    """)
    jobs = [MatchJob(bots=2, duration_s=3, brains=(file,), seed=seed) for seed in (1, 1, 2)]
    first, again, other = (run_match(job)["state_hash"] for job in jobs)
    assert first == again != other


def test_in_a_duel_it_does_damage_only_if_it_fires(bot_file):
    def dealt(fire):
        body = f"facing = Facing.ENEMY\ndef act(self, seen): return Action(1, fire={fire})"
        job = DuelJob(Combatant(bot_file(body, f"{fire}.py")), Combatant("idle"), 20)
        return summarise_duels([run_duel(job)])["dealt_per_min"]

    assert dealt(True) > 1 and dealt(False) == 0


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("return 1 / 0", "line 4: ZeroDivisionError"),
        ("raise SystemExit", "line 4: SystemExit"),
        ("while True: pass", "line 4: CallTimeout: it did not return"),
        ("pass", "act must return an Action, or 4 or 6 or 10 choices, not None"),
        ("return [3, 0, 0, 0]", "forward has the choices 0 to 2, not 3"),
        ("return [0.5] * 4", "cannot be interpreted as an integer"),
        ("return Action(weapon=99)", "99 is not a valid Weapon"),
    ],
)
def test_a_failure_ends_a_headless_match_and_is_named(bot_file, monkeypatch, line, problem):
    monkeypatch.setattr(python_file, "MAX_CALL_S", 0.2 if "while" in line else 20)
    with pytest.raises(RunFailedError, match=rf"the bot mine\.py failed: .*{problem}"):
        run_match(MatchJob(bots=2, brains=(bot_file(f"def act(self, seen):\n    {line}"),)))


def test_in_a_server_the_script_takes_over_from_a_bot_that_fails(bot_file, caplog, capsys):
    with caplog.at_level(logging.ERROR):
        game = play([bot_file("def act(self, seen): print('hello'); 1 / 0")], 100, bots=4)
    assert game.bot_errors == 1 and "mine.py failed: line 3" in caplog.text
    assert all(any(game.match.world.players[seat].pawn.body.velocity) for seat in range(4))
    assert capsys.readouterr()[:2] == ("", "hello\n")


def test_a_bot_that_has_failed_gets_no_new_seat_until_the_next_match(bot_file):
    game = play([bot_file("def act(self, seen): 1 / 0")], 5, bots=2)
    game.wanted_players = 4
    game.between_ticks()
    for _ in range(50):
        game.tick()
    assert (len(game.roster.bots), game.bot_errors) == (4, 1)


def test_the_host_can_swap_it_for_the_script_and_back(bot_file):
    file = bot_file("def act(self, seen): return Action(right=1)")
    game = play([file], 5)
    for brain, controller in (("scripted", Controller.SCRIPTED), (file, Controller.AGENT)):
        game.set_brain(brain)
        game.tick()
        assert game.crew.state.profiles.seats[0].controller == controller
    assert _brain_choices(game.policies) == []


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("pass", "Mine must define act"),
        ("def act(self, seen) pass", "line 3: SyntaxError"),
        ("act = 0\nfacing = 'route'", "facing must be one of"),
        ("act = 0\nticks_per_step = 0", "ticks_per_step must be"),
    ],
)
def test_a_bad_file_is_refused(bot_file, body, problem):
    with pytest.raises(BadInputError, match=f"cannot load the bot .*{problem}"):
        load_brain(bot_file(body))


def test_it_imports_a_module_beside_it(bot_file, tmp_path):
    (tmp_path / "beside_mine.py").write_text("TICKS = 7")
    file = bot_file("act = 0\nticks_per_step = __import__('beside_mine').TICKS")
    assert load_brain(file).agent_class.ticks_per_step == 7


@pytest.mark.parametrize("module", ["two_versions.py", "versions/__init__.py", "versions/inner.py"])
def test_two_versions_of_one_each_get_their_own_modules(bot_file, tmp_path, module):
    name = module.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    for ticks in (2, 3):
        (beside := tmp_path / f"v{ticks}" / module).parent.mkdir(parents=True)
        if "/" in module:
            beside.with_name("__init__.py").touch()
        beside.write_text(f"ticks_per_step = {ticks}")
        file = bot_file(f"act = 0\nfrom {name} import ticks_per_step", f"v{ticks}/mine.py")
        assert load_brain(file).agent_class.ticks_per_step == ticks


def test_neither_a_config_nor_a_compiled_loop_takes_one(tmp_path):
    (tmp_path / "config.toml").write_text('[server]\nbrains = ["Alder=mine.PY"]')
    with pytest.raises(BadInputError, match="a config never loads code"):
        load_config(tmp_path / "config.toml")
    with pytest.raises(BadInputError, match="runs only in match"):
        load_policies(GLIDER)
