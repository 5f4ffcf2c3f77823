import json

import numpy as np
from PIL import Image
from typer.testing import CliRunner

from jetfall.cli.main import app
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.preview.overview import preview_image
from jetfall.shared.maps.preview.relief import relief_image
from tests.unit.shared.maps.helpers import loaded, same_map, small_map


def run(*words):
    return CliRunner().invoke(app, ["map", *map(str, words), "--json"])


def test_relief_has_north_at_the_top_and_high_ground_light():
    heights = small_map().heights
    heights[-5:, :5] = 60.0
    image = relief_image(small_map(heights=heights))
    assert image.shape == (21, 33, 3) and image.dtype == np.uint8
    assert (image[0, 0] > image[-1, 0]).all() and (image[0, 0] > image[0, -1]).all()


def test_a_route_is_drawn_where_it_runs():
    route = np.array([(100.0, 140.0, 10.0), (150.0, 140.0, 10.0)])
    plain, routed = (np.asarray(preview_image(small_map(), each)) for each in ([], [(0, route)]))
    rows, columns = np.nonzero((plain != routed).any(axis=2)[:, :1200])
    pixels_per_m, top_m = 1200 / 256, 80.0 + 128.0
    assert abs(rows.mean() - (top_m - 140.0) * pixels_per_m) < 2.0
    assert abs(columns.mean() - 125.0 * pixels_per_m) < 2.0


def test_generate_and_export_write_the_map_that_its_name_loads(tmp_path):
    assert json.loads(run("generate", "--seed", 5, "--out", tmp_path / "a").stdout)["seed"] == 5
    assert run("export", "random:5", "--out", tmp_path / "b").exit_code == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert same_map(load_map(str(tmp_path / "a")), loaded("random:5"))


def test_an_imported_image_is_previewed_and_never_overwritten(tmp_path):
    image, heights = tmp_path / "in.png", ("--min-height", -20, "--max-height", 90)
    Image.linear_gradient("L").save(image)
    assert isinstance(run("import", image, *heights, "--out", image).exception, BadInputError)
    assert run("import", image, *heights, "--out", tmp_path / "map.toml").exit_code == 0
    assert run("preview", tmp_path / "map.toml", "--out", tmp_path / "out.png").exit_code == 0
    with Image.open(tmp_path / "out.png") as preview:
        assert preview.size == (1800, 1200)
