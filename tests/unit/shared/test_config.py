import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from jetfall.shared.config import (
    MAX_CONFIG_BYTES,
    MAX_VARIANTS,
    Config,
    ServerSettings,
    config_text,
    load_config,
    pair_rotation,
)
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.tuning_vars import TUNING_VARS, changes_in, make_tuning
from jetfall.shared.util.files import save_bytes

EXAMPLE = Path(__file__).parents[3] / "examples" / "lateral-jets.toml"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "server.toml"
        path.write_bytes(text.encode(encoding))
        return load_config(path)

    return load


def test_an_empty_file_gives_the_defaults(load):
    assert load("") == Config()
    assert (Config().tuning, Config().variants, Config().server.maps) == ({}, {}, [])


def test_a_config_is_frozen():
    with pytest.raises(ValidationError):
        Config().server.bots = 3


def test_tables_become_flat_names(load):
    config = load("[strider]\nrun_speed = 16\n[match]\nfriendly_fire = true\n[server]\nbots = 4")
    assert config.tuning == {"strider.run_speed": 16.0, "match.friendly_fire": 1}
    assert config.server.bots == 4


@pytest.mark.parametrize("heading", ["", "[variants.a]\n", "[start]\n"])
def test_a_full_name_in_quotes_is_the_same_as_without(load, heading):
    quoted = heading + '"lance.damage" = 1\nlance.cycle = 2\n'
    assert load(quoted) == load(quoted.replace('"', "")) != load("")
    with pytest.raises(BadInputError, match=r"lance\.damage is given twice"):
        load(quoted + "lance.damage = 1")


def test_the_example_has_the_shipped_values_as_a_and_a_cheaper_b():
    config = load_config(EXAMPLE)
    tunings = {name: make_tuning(config.tuning | own) for name, own in config.variants.items()}
    assert {name: changes_in(tuning) for name, tuning in tunings.items()} == {
        "A": {},
        "B": {"strider.lateral_jet_control": 1.0, "strider.lateral_energy_discount": 0.1},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    text = EXAMPLE.read_text(encoding="utf-8") + "# 45° flanks\n"
    assert load(text.replace("\n", "\r\n"), encoding) == load_config(EXAMPLE)


def test_a_legacy_code_page_is_named_as_the_cause(load):
    with pytest.raises(BadInputError, match="save it as UTF-8"):
        load('[server]\nname = "Café"', "cp1252")


def test_map_files_are_found_from_the_config_file(load, tmp_path):
    config = load("[server]\nmaps = ['tallow', 'random:3', 'maps\\mine.toml', '../up.toml']")
    files = [tmp_path / "maps" / "mine.toml", tmp_path.parent / "up.toml"]
    assert config.server.maps == ["tallow", "random:3", *(str(file.resolve()) for file in files)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[strider]\nrun_sped = 3", "did you mean strider.run_speed?"),
        ("[stridr]\nrun_speed = 3", "did you mean strider?"),
        ("[Server]\nbots = 3", "did you mean server?"),
        ("gravity = 20", "did you mean movement.gravity?"),
        ("bots = 2", "did you mean server.bots?"),
        ("[server]\nmax_player = 3", "did you mean server.max_players?"),
        ("[server]\ntime_limit = 300", "did you mean match.time_limit?"),
        ("[variants.B.strider]\nmas = 50", "in variant B, there is no tuning value 'strider.mas'"),
        ("[variants.B.rangr]\nmass = 50", "did you mean variants.B.ranger?"),
        ("[movement]\ngravity = 0", "movement.gravity must be from 1 to 60 m/s², not 0"),
        ("[movement]\ngravity = nan", "must be from 1 to 60"),
        ("[movement]\ngravity = '9,8'", "must be a number"),
        ("[match]\ncapture_limit = 2.5", "whole number"),
        ("[server]\nbots = 500", "server.bots must be from 0 to 128, not 500"),
        ("[server]\nmax_players = 0", "from 1 to 128"),
        ("[server]\nbots = 'many'", "server.bots = 'many'"),
        ("[server]\nmaps = 'tallow'", "valid list"),
        ('[server]\nmaps = ["maps\\new.toml"]', "a path with /"),
        ("[server]\nrotate_variants = true", "no [variants] table"),
        ("[variants.A]\n[start]\nvariant = 'C'", "no variant 'C'; choose A"),
        ("[variants.A]\n[start]\nvariant = 1", "a name in quotes"),
        ("[variants.A]\n[start]\nvariant = 'A'\nmovement.gravity = 9", "not both"),
        ("[start.movement]\ngravity = 0", "from 1 to 60"),
        ("[start]\nvarient = 'A'", "did you mean start.variant?"),
        ("[server]\nmode = 'tag'", "one of ctf, deathmatch, rabbit, not 'tag'"),
        ("[server]\nmode = []", "at least 1 item"),
        ("[server]\nmaps = ['a', 'b', 'c']\nmode = ['ctf', 'rabbit']", "3 maps and 2 modes"),
        ("[variants.A]\nmode = 1", "variants.A.mode must be a name"),
        ("strider = 3", "strider must be a table"),
        ("[[server]]", "server must be a table"),
        ('[variants."\\u001b[2J"]', "plain characters"),
        ("".join(f"[variants.v{n}]\n" for n in range(MAX_VARIANTS + 1)), "the limit is 16"),
        ("version = 4\n[novelty]", "upgrade Jetfall"),
        ("version = 'one'", "version must be 3"),
        ("[strider]\nmass = 1,5", "it is not valid TOML: Expected newline"),
        ("[strider]\r\nmass =\xa015\r\n", "(at line 2, column 7): 'mass =\\xa015'"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("a = " + "9" * 5000, "not valid TOML", id="long number"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "at most 256 KB", id="huge"),
    ],
)
def test_a_mistake_gets_one_line_with_the_file_and_the_cause(load, text, message):
    with pytest.raises(BadInputError, match=re.escape(message)) as raised:
        load(text)
    assert "server.toml: " in str(raised.value)
    assert str(raised.value).isprintable()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInputError, match=r"absent\.toml: cannot read"):
        load_config(tmp_path / "absent.toml")


def test_a_config_made_in_code_is_checked_too():
    with pytest.raises(BadInputError, match="from 1 to 60"):
        Config(tuning={"movement.gravity": 99})


def test_a_saved_config_loads_back_equal(tmp_path):
    maps = ["tallow", str(tmp_path / "maps" / "mine.toml"), "elsewhere/other.toml"]
    config = Config(
        tuning={name: variable.high for name, variable in TUNING_VARS.items()},
        variants={"as is": {}, "léger": {"strider.mass": 70.5}},
        server=ServerSettings(name='Ünï "code"', maps=maps, bots=0, rotate_variants=True),
    )
    for each in (Config(), config):
        save_bytes(tmp_path / "saved.toml", config_text(each, tmp_path).encode())
        assert load_config(tmp_path / "saved.toml") == each
    assert '"./maps/mine.toml"' in (tmp_path / "saved.toml").read_text(encoding="utf-8")


def test_saving_over_a_folder_is_refused_clearly_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(BadInputError, match="it is a folder"):
        save_bytes(tmp_path / "taken", b"version = 1")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_modes_of_a_rotation_and_of_variants_are_kept_when_saved(load):
    config = load(
        "[server]\nmode = ['Rabbit', 'ctf']\n[variants.A]\nmode = 'deathmatch'\npoints.kill = 5"
    )
    assert (config.variant_modes, config.variants) == (
        {"A": Mode.DEATHMATCH},
        {"A": {"points.kill": 5}},
    )
    assert pair_rotation(["tallow"], config.modes(None)) == (
        ["tallow"] * 2,
        (Mode.RABBIT, Mode.CTF),
    )
    assert load(config_text(config)) == config
    with pytest.raises(BadInputError, match="--mode cannot go with variant A"):
        config.modes(["ctf"])


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_version_plays_capture_the_flag(load, version):
    assert load(f"version = {version}\n[server]\nbots = 4").modes(None) == ["ctf"]
