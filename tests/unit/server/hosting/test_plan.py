import pytest

from jetfall.server.hosting.plan import MatchOptions, MatchPlanner, ServeOptions
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode


def planner(configs=(), **options):
    return MatchPlanner(ServeOptions(**options), configs, (), None)


def test_a_lone_match_keeps_its_name_and_seed_and_many_get_their_own():
    [lone] = planner(name="Club", seed=5).first_matches(1)
    assert (lone.settings.name, lone.settings.seed) == ("Club", 5)
    many = [plan.settings for plan in planner(name="x" * 64).first_matches(12)]
    assert len({each.name for each in many}) == len({each.seed for each in many}) == 12
    assert many[-1].name == "x" * 61 + " 12"


def test_an_added_match_obeys_its_options_then_its_config_then_the_command_line(tmp_path):
    first, own = tmp_path / "first.toml", tmp_path / "own.toml"
    first.write_text("[movement]\ngravity = 15\n[variants.A]\n[variants.B]\n")
    own.write_text('[server]\nbots = 6\nmode = "rabbit"\ndifficulty = "easy"\n')
    serving = planner([str(first)], bots=16, modes=["deathmatch"], max_players=20, variant="B")

    plain = serving.another_match(MatchOptions(), 4)
    assert (plain.settings.name, plain.settings.bots) == ("Jetfall 5", 16)
    assert plain.start == ("B", {"movement.gravity": 15})

    added = serving.another_match(MatchOptions(config=str(own), difficulty="hard"), 5).settings
    assert (added.difficulty, added.bots, added.modes) == ("hard", 6, (Mode.RABBIT,))
    assert (added.max_players, added.tuning) == (20, {})


def test_a_config_that_no_match_would_take_is_refused():
    with pytest.raises(BadInputError, match="3 configs, for --matches 2"):
        planner(["a", "b", "c"]).first_matches(2)
