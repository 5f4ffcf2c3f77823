"""The TOML map file that a person edits. docs/maps.md describes it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tomli_w
from pydantic import StrictInt, StrictStr

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import CELL_M, MAX_TERRAIN_POINTS
from jetfall.shared.maps.formats.expansion import UnexpandedMap, expanded
from jetfall.shared.maps.formats.schema import Metres, StrictTable, map_from, parse
from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.heightfield import ScalarField, quantised
from jetfall.shared.maps.importing.elevation_image import read_elevation
from jetfall.shared.maps.model import GameMap, Point, Structure
from jetfall.shared.maps.validation import check_heights, check_terrain_size
from jetfall.shared.util.files import check_version, errors_naming, read_toml, save_bytes

MAP_FILE_VERSION = 2  # version 1 is the same, less mirror, groups, placements and two biomes
MAX_MAP_FILE_BYTES = 24 * 1024 * 1024  # the largest terrain takes 8 MB
_IF_NOT_TEXT = "save it as UTF-8, or use `jetfall map import` for an image"


class _Terrain(StrictTable):
    columns: StrictInt
    rows: StrictInt
    heights: StrictStr | None = None
    image: StrictStr | None = None
    min_height: Metres | None = None
    max_height: Metres | None = None


class _MapFile(UnexpandedMap):
    version: StrictInt
    terrain: _Terrain


def read_map_file(path: Path) -> GameMap:
    with errors_naming(path):
        document = read_toml(path, MAX_MAP_FILE_BYTES, _IF_NOT_TEXT)
        if not document:
            raise BadInputError("it is empty or truncated")
        check_version(document.get("version", MAP_FILE_VERSION), MAP_FILE_VERSION)
        schema = parse(_MapFile, document)
        heights = _heights(schema.terrain, path.parent)
        check_heights(heights)
        return map_from(expanded(schema, quantised(heights)), heights)


def write_map_file(game_map: GameMap, path: Path) -> None:
    """Write a file that loads back the same. A failure leaves an old file as it was."""
    sections = (_preamble, _structures, _bases, _terrain)
    save_bytes(path, "".join(f"{line}\n" for each in sections for line in each(game_map)).encode())


def _heights(terrain: _Terrain, folder: Path) -> ScalarField:
    check_terrain_size(terrain.rows, terrain.columns)
    image, low_m, high_m = terrain.image, terrain.min_height, terrain.max_height
    if terrain.heights is not None and (image, low_m, high_m) == (None, None, None):
        return _read_rows(terrain.heights, terrain.rows, terrain.columns)
    if terrain.heights is not None or image is None or low_m is None or high_m is None:
        raise BadInputError("terrain needs either heights, or image, min_height and max_height")
    elevation = read_elevation(folder / image.replace("\\", "/"))
    return elevation.resampled((terrain.rows, terrain.columns), low_m, high_m)[0]


def _read_rows(text: str, rows: int, columns: int) -> ScalarField:
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) != rows:
        raise BadInputError(f"terrain.heights has {len(lines)} rows, but terrain.rows is {rows}")
    heights = np.empty((rows, columns))
    for row, line in enumerate(lines):
        where, words = f"row {row + 1} of terrain.heights", line.split(None, MAX_TERRAIN_POINTS)
        if len(words) != columns:
            raise BadInputError(f"{where} needs {columns} numbers with spaces between them")
        try:
            heights[row] = words
        except ValueError as error:
            raise BadInputError(f"{where}: {error}") from None
    return heights[::-1]


def _numbers(values: tuple[float, ...]) -> str:
    return str([float(value) for value in values])


def _place(game_map: GameMap, point: Point) -> str:
    x, y, z = point
    return _numbers((x, y) if z == Placement(game_map.heights, x, y).ground_m else point)


def _preamble(game_map: GameMap) -> Iterator[str]:
    yield "# A Jetfall map, in metres: x runs east and y north from the south-west corner."
    yield "# A place is [x, y, z], or [x, y] on the ground. Yaw is in degrees from east to north."
    head = {"version": MAP_FILE_VERSION, "name": game_map.name, "biome": game_map.biome}
    yield tomli_w.dumps(head).rstrip()
    yield f"area = {_numbers(game_map.area)}  # west, south, east, north"


def _structure(each: Structure) -> str:
    team = "" if each.team is None else f", team = {each.team}"
    return (
        f'  {{ shape = "{each.shape}", part = "{each.part}", at = {_numbers(each.at)}, '
        f"size = {_numbers(each.size)}, yaw = {float(each.yaw)}{team} }},"
    )


def _structures(game_map: GameMap) -> Iterator[str]:
    yield "\n# at: the middle of the underside. size: length, width, height. Ramps rise along yaw."
    yield "structures = ["
    yield from map(_structure, game_map.structures)
    yield "]"


def _bases(game_map: GameMap) -> Iterator[str]:
    for team, base in enumerate(game_map.bases):
        yield f"\n[[bases]]  # team {team}"
        yield f"stand = {_place(game_map, base.stand)}"
        yield f"stations = [{', '.join(_place(game_map, each) for each in base.stations)}]"
        yield "spawns = ["
        for spawn in base.spawns:
            yield f"  {{ at = {_place(game_map, spawn.at)}, yaw = {float(spawn.yaw)} }},"
        yield "]"


def _terrain(game_map: GameMap) -> Iterator[str]:
    rows, columns = game_map.heights.shape
    yield f"\n[terrain]\ncolumns = {columns}\nrows = {rows}"
    yield f"# Points {CELL_M:g} m apart, north first. Or give image, min_height and max_height."
    yield "heights = '''"
    row_format = " ".join(["%.2f"] * columns)
    yield from (row_format % tuple(row) for row in game_map.heights[::-1].tolist())
    yield "'''"
