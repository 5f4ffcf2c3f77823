import numpy as np
import pytest
from PIL import Image

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.formats.map_file import MAX_MAP_FILE_BYTES, write_map_file
from jetfall.shared.maps.formats.packing import pack_map, unpack_map
from tests.unit.shared.maps.helpers import FUZZ_RUNS, damaged, loaded, same_map, small_map


@pytest.fixture
def path(tmp_path):
    write_map_file(small_map(), tmp_path / "map.toml")
    return tmp_path / "map.toml"


def edited(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return load_map(str(path))


@pytest.mark.parametrize("spec", ["highland", "tallow", "aerie", "vesper", "random:5"])
def test_an_exported_map_loads_back_the_same(path, spec):
    write_map_file(loaded(spec), path)
    assert same_map(load_map(str(path)), loaded(spec))
    assert pack_map(load_map(str(path))) == pack_map(loaded(spec))


def test_a_version_1_file_still_opens(path):
    assert same_map(edited(path, "version = 2", "version = 1"), small_map())


def test_a_name_with_quotes_and_accents_survives(path):
    write_map_file(small_map(name='Zoë\'s "pit" \\'), path)
    assert load_map(str(path)).name == 'Zoë\'s "pit" \\'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_map(path, encoding):
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert same_map(load_map(str(path)), small_map())


def test_the_first_height_is_the_north_west_corner_and_any_decimals_pack_exactly(path):
    game_map = edited(path, "'''\n10.00 ", "'''\n12.3456\t")
    assert game_map.heights[-1, 0] == pytest.approx(12.3456, abs=0.02)
    assert same_map(unpack_map(pack_map(game_map)), game_map)


def test_an_image_can_replace_the_heights_and_places_follow_the_ground(path):
    Image.fromarray(np.tile(np.arange(33, dtype=np.uint16), (21, 1))).save(path.parent / "a.png")
    head = path.read_text().partition("heights = '''")[0]
    path.write_text(head + 'image = "a.png"\nmin_height = 0\nmax_height = 64\n')
    game_map = load_map(str(path))
    assert [base.stand for base in game_map.bases] == [(40.0, 80.0, 10.0), (216.0, 80.0, 54.0)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("biome", "boime", "no key boime; did you mean biome"),
        ("stations", "station", r"bases\[0\]: there is no key station; did you mean stations"),
        ("size =", "Size =", r"structures\[0\]: .* did you mean size"),
        ("[terrain]", "[terain]", "did you mean terrain"),
        ('"alpine"', '"alpin"', "'alpine', 'desert', 'tundra', 'volcanic' or 'dusk'"),
        ("version = 2", "version = 3\nwater = 3", "upgrade Jetfall"),
        ("version = 2", "", "version is missing"),
        ("yaw = 30.0", "yaw = nan", r"structures\[0\].yaw = nan: .*finite"),
        ("yaw = 30.0", 'yaw = "30"', "valid number"),
        ("team = 1 }", "team = 2 }", "less than 2"),
        ("[4.0, 6.0, 5.0]", "[4.0, 0, 5.0]", r"size\[1\].* 0.05"),
        ("stand = [40.0, 80.0]", "stand = [40, 80, 0]", "under the ground"),
        ("rows = 21", "rows = 22", "has 21 rows, but terrain.rows is 22"),
        ("rows = 21", "rows = 99999999999", "9 to 1025"),
        ("rows = 21", 'rows = 21\nimage = "a.png"', "either heights, or image"),
        ("'''\n10.00 ", "'''\n", "row 1 of terrain.heights needs 33 numbers"),
        ("'''\n10.00 ", "'''\n10,5 ", "row 1 .*10,5"),
        ("'''\n10.00 10.00", "'''\n10 nan", "row 1, column 2 is nan"),
        ("10.00\n'''", "1", "truncated"),
    ],
)
def test_a_mistake_gets_the_file_and_the_cause(path, old, new, cause):
    with pytest.raises(BadInputError, match=rf"map\.toml: .*{cause}"):
        edited(path, old, new)


def test_a_file_cut_anywhere_is_refused(path):
    data = path.read_bytes().rstrip()
    for length in range(0, len(data), 37):
        path.write_bytes(data[:length])
        with pytest.raises(BadInputError, match=r"truncated|missing|needs either"):
            load_map(str(path))


def test_an_oversized_file_is_refused(path):
    path.write_bytes(b"#" * (MAX_MAP_FILE_BYTES + 1))
    with pytest.raises(BadInputError, match="at most 24 MB"):
        load_map(str(path))


def test_an_image_given_as_a_map_points_to_import(path):
    Image.new("L", (9, 9)).save(path, "PNG")
    with pytest.raises(BadInputError, match="jetfall map import"):
        load_map(str(path))


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(BadInputError, match="cannot write"):
        write_map_file(small_map(), tmp_path / "folder")
    assert [each.name for each in tmp_path.iterdir()] == ["folder"]


def test_a_damaged_file_gives_a_usable_map_or_one_clear_line(path):
    rng, refusals = np.random.default_rng(0), 0
    head, mark, heights = path.read_bytes().partition(b"heights = ")
    for run in range(FUZZ_RUNS):
        parts = (damaged(rng, head), heights) if run % 4 else (head, damaged(rng, heights))
        path.write_bytes(mark.join(parts))
        try:
            assert np.isfinite(build_arena(load_map(str(path))).max_height)
        except BadInputError as error:
            assert str(error).isprintable()
            refusals += 1
    assert 0 < refusals < FUZZ_RUNS


def test_the_examples_in_the_manual_load(path, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "maps.md").read_text(encoding="utf-8")
    path.write_text(page.partition("```toml")[2].partition("```")[0])
    Image.linear_gradient("L").save(path.parent / "hills.png")
    assert load_map(str(path)).bases[0].stand == (200.0, 512.0, 38.0)
    path.write_text(page.split("```toml")[2].partition("```")[0])
    assert len(load_map(str(path)).structures) == 12
