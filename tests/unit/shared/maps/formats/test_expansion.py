import numpy as np
import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.formats.map_file import write_map_file
from jetfall.shared.maps.formats.packing import pack_map, unpack_map
from jetfall.shared.maps.model import SpawnPoint, TeamBase
from tests.unit.shared.maps.helpers import FUZZ_RUNS, damaged, same_map

HEAD = """
version = 2
name = "halves"
area = [8, 8, 248, 152]
mirror = true
structures = [
  { at = [128, 80], size = [4, 6, 5], yaw = 30 },
  { shape = "ramp", at = [60, 30], size = [9, 4, 3], yaw = 270, team = 0 },
]
placements = [
  { group = "post", at = [80, 120], yaw = 90, team = 0 },
  { group = "post", at = [100, 40, 50] },
]

[groups]
post = [{ at = [0, 0, 2], size = [2, 2, 9] }, { at = [16, 8], size = [1, 3, 2], yaw = 300 }]

[[bases]]
stand = [40, 80]
stations = [[40, 100]]
spawns = [{ at = [48, 60], yaw = 10 }]
"""
# The ground rises 1 m in every 8 to the east.
TERRAIN = "[terrain]\ncolumns = 33\nrows = 21\nheights = '''\n{}'''".format(
    (" ".join(map(str, range(33))) + "\n") * 21
)


@pytest.fixture
def load(tmp_path):
    def load(old="", new=""):
        assert old in HEAD
        (tmp_path / "map.toml").write_text(HEAD.replace(old, new, 1) + TERRAIN)
        return load_map(str(tmp_path / "map.toml"))

    return load


def test_the_second_base_is_a_half_turn_of_the_first_on_its_own_ground(load):
    assert load().bases[1] == TeamBase(
        (216.0, 80.0, 27.0), (SpawnPoint((208.0, 100.0, 26.0), 190.0),), ((216.0, 60.0, 27.0),)
    )


def test_a_group_is_turned_moved_and_coloured_by_each_placement(load):
    assert [(each.at, each.yaw, each.team) for each in load().structures[2:6]] == [
        ((80.0, 120.0, 12.0), 90.0, 0),
        ((72.0, 136.0, 9.0), 30.0, 0),
        ((100.0, 40.0, 52.0), 0.0, None),
        ((116.0, 48.0, 14.5), 300.0, None),
    ]


def test_copies_change_team_and_a_box_in_the_middle_stands_once(load):
    assert [(each.at, each.yaw, each.team) for each in load().structures[6:]] == [
        ((196.0, 130.0, 24.5), 90.0, 1),
        ((176.0, 40.0, 24.0), 270.0, 1),  # 2 m above its own placement's ground
        ((184.0, 24.0, 23.0), 210.0, 1),
        ((156.0, 120.0, 52.0), 180.0, None),
        ((140.0, 112.0, 17.5), 120.0, None),
    ]


def test_the_expanded_map_survives_packing_and_export(load, tmp_path):
    write_map_file(game_map := load(), tmp_path / "plain.toml")
    assert same_map(load_map(str(tmp_path / "plain.toml")), game_map)
    assert same_map(unpack_map(pack_map(game_map)), game_map)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("mirror = true", "", r"bases\[1\] is missing; .* mirror = true"),
        ("mirror = true", 'mirror = "yes"', "valid boolean"),
        ("[[bases]]", "[[bases]]\nstand=[9,9]\nstations=[]\nspawns=[{at=[9,9]}]\n[[bases]]", "one"),
        ('"post"', '"psot"', r"placements\[0\]: there is no group 'psot'; did you mean 'post'"),
        ("post = ", "# ", r"no group 'post'; define it under \[groups\]"),
        ("post = [{ at", '"\\u001b" = [{ ta', r"groups\.[^\x1b]*no key ta"),
        ("[16, 8]", "[9990, 8]", r"structures\[3\].at\[1\].* 10000"),
        ("stand = [40, 80]", "stand = [40, 80, 5]", r"bases\[1\].stand .* under the ground"),
        ("placements = [", "placements = [" + '{group="post", at=[9,9]},' * 600, "over 1024"),
        ("placements = [", "placements = [" + '{group="post", at=[9,9]},' * 300, "over 1024"),
    ],
    ids=range(10),
)
def test_a_mistake_gets_its_cause(load, old, new, cause):
    with pytest.raises(BadInputError, match=cause):
        load(old, new)


def test_a_damaged_file_gives_a_map_or_one_clear_line(tmp_path):
    rng, path, refusals = np.random.default_rng(1), tmp_path / "map.toml", 0
    for _ in range(FUZZ_RUNS):
        path.write_bytes(damaged(rng, HEAD.encode()) + TERRAIN.encode())
        try:
            unpack_map(pack_map(load_map(str(path))))
        except BadInputError as error:
            assert str(error).isprintable() and "map.toml" in str(error)
            refusals += 1
    assert 0 < refusals < FUZZ_RUNS
