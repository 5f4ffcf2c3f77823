"""What a map file and a packed map say besides the heights, and how that becomes a map."""

from dataclasses import asdict
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StrictStr,
    ValidationError,
    model_validator,
)

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_SOLIDS, MAX_SPAWNS_PER_TEAM, MAX_STATIONS_PER_TEAM, TEAMS
from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.heightfield import Heights, quantised
from jetfall.shared.maps.model import (
    BIOMES,
    MAX_MAP_NAME_CHARS,
    PARTS,
    GameMap,
    Point,
    SpawnPoint,
    Structure,
    TeamBase,
)
from jetfall.shared.maps.validation import check_heights, check_playable
from jetfall.shared.util.spelling import nearest_name
from jetfall.shared.util.text import clean_text

MAX_COORDINATE_M = 10_000.0
MIN_STRUCTURE_M, MAX_STRUCTURE_M = 0.05, 2000.0
_MAX_PATH_CHARS = 100  # of a key in a message; it may hold the name of a group

Metres = Annotated[float, Field(strict=True, ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
_Extent = Annotated[float, Field(strict=True, ge=MIN_STRUCTURE_M, le=MAX_STRUCTURE_M)]
Degrees = Annotated[float, Field(strict=True, ge=-360.0, le=360.0)]
Place = Annotated[list[Metres], Field(min_length=2, max_length=3)]  # without z: on the ground
Team = Annotated[StrictInt, Field(ge=0, lt=TEAMS)]


class StrictTable(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            raise ValueError("it must be a table")
        for key in table:
            if key not in cls.model_fields:
                nearest = nearest_name(str(key), cls.model_fields)
                raise ValueError(f"there is no key {key!s:.40}; did you mean {nearest}?")
        return table


class SpawnTable(StrictTable):
    at: Place
    yaw: Degrees = 0.0


class BaseTable(StrictTable):
    stand: Place
    spawns: Annotated[list[SpawnTable], Field(min_length=1, max_length=MAX_SPAWNS_PER_TEAM)]
    stations: Annotated[list[Place], Field(max_length=MAX_STATIONS_PER_TEAM)]


class StructureTable(StrictTable):
    shape: Literal["box", "ramp"] = "box"
    at: Place
    size: Annotated[list[_Extent], Field(min_length=3, max_length=3)]
    yaw: Degrees = 0.0
    team: Team | None = None
    part: Literal[PARTS] = "block"  # type: ignore[valid-type]


class MapSchema(StrictTable):
    name: Annotated[StrictStr, Field(max_length=MAX_MAP_NAME_CHARS)]
    biome: Literal[BIOMES] = "alpine"  # type: ignore[valid-type]
    area: Annotated[list[Metres], Field(min_length=4, max_length=4)]
    bases: Annotated[list[BaseTable], Field(min_length=TEAMS, max_length=TEAMS)]
    structures: Annotated[list[StructureTable], Field(max_length=MAX_SOLIDS)] = []


_T = TypeVar("_T", bound=StrictTable)


def parse(table_type: type[_T], document: object) -> _T:
    try:
        return table_type.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
    where, value = clean_text(path.lstrip("."), _MAX_PATH_CHARS), first["input"]
    if first["type"] == "missing":
        raise BadInputError(f"{where} is missing")
    if isinstance(value, str | float):
        where += f" = {value!r:.40}"
    cause = first["msg"].removeprefix("Value error, ").replace(" after validation", "")
    raise BadInputError(f"{where}: {cause[0].lower()}{cause[1:]}".removeprefix(": "))


def map_to_document(game_map: GameMap) -> dict[str, Any]:
    return {
        "name": game_map.name,
        "biome": game_map.biome,
        "area": game_map.area,
        "bases": [asdict(base) for base in game_map.bases],
        "structures": [asdict(structure) for structure in game_map.structures],
    }


def map_from(schema: MapSchema, raw_heights: Heights) -> GameMap:
    """Refuses a map that cannot be played."""
    check_heights(raw_heights)
    heights = quantised(raw_heights)
    west, south, east, north = schema.area
    first, second = (_base(base, heights) for base in schema.bases)
    game_map = GameMap(
        name=clean_text(schema.name, MAX_MAP_NAME_CHARS) or "unnamed",
        heights=heights,
        area=(west, south, east, north),
        bases=(first, second),
        structures=tuple(_structure(each, heights) for each in schema.structures),
        biome=schema.biome,
    )
    check_playable(game_map)
    return game_map


def _point(place: list[float], heights: NDArray[np.float32]) -> Point:
    x, y, *z = place
    return x, y, z[0] if z else Placement(heights, x, y).ground_m


def _base(base: BaseTable, heights: NDArray[np.float32]) -> TeamBase:
    return TeamBase(
        stand=_point(base.stand, heights),
        spawns=tuple(SpawnPoint(_point(spawn.at, heights), spawn.yaw) for spawn in base.spawns),
        stations=tuple(_point(station, heights) for station in base.stations),
    )


def _structure(source: StructureTable, heights: NDArray[np.float32]) -> Structure:
    at, (length, width, height) = _point(source.at, heights), source.size
    return Structure(
        source.shape, at, (length, width, height), source.yaw, source.team, source.part
    )
