"""A map file's `groups`, `placements` and `mirror`, and their expansion to plain structures."""

from typing import Annotated, TypeVar

from pydantic import Field, StrictBool, StrictStr

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_SOLIDS, TEAMS
from jetfall.shared.maps.formats.schema import (
    BaseTable,
    Degrees,
    MapSchema,
    Place,
    SpawnTable,
    StrictTable,
    StructureTable,
    Team,
    parse,
)
from jetfall.shared.maps.generation.placement import Placement, round_to_mm
from jetfall.shared.maps.heightfield import Heights
from jetfall.shared.util.spelling import nearest_name

MAX_GROUPS = 256

_Group = Annotated[list[StructureTable], Field(min_length=1, max_length=MAX_SOLIDS)]


class _GroupPlacement(StrictTable):
    group: StrictStr
    at: Place
    yaw: Degrees = 0.0
    team: Team | None = None


_Oriented = TypeVar("_Oriented", SpawnTable, StructureTable, _GroupPlacement)


class UnexpandedMap(MapSchema):
    bases: Annotated[list[BaseTable], Field(min_length=1, max_length=TEAMS)]
    mirror: StrictBool = False
    groups: Annotated[dict[str, _Group], Field(default_factory=dict, max_length=MAX_GROUPS)]
    placements: Annotated[list[_GroupPlacement], Field(default_factory=list, max_length=MAX_SOLIDS)]


def expanded(schema: UnexpandedMap, heights: Heights) -> MapSchema:
    """The file's own structures come first, then those of its placements, then the copies."""
    if schema.mirror and len(schema.bases) != 1:
        raise BadInputError("mirror = true makes the second base, so give only one [[bases]]")
    if not schema.mirror and len(schema.bases) != TEAMS:
        raise BadInputError("bases[1] is missing; give two [[bases]], or one and mirror = true")
    groups = [_group(schema, index) for index in range(len(schema.placements))]
    _check_count(len(schema.structures) + sum(map(len, groups)))
    bases, structures = list(schema.bases), list(schema.structures)
    for group, placement in zip(groups, schema.placements, strict=True):
        structures += _placed(group, placement, heights)
    if schema.mirror:
        turn = _HalfTurn(schema.area)
        bases.append(turn.base(bases[0]))
        copies = [turn.turned(each) for each in schema.structures]
        for group, placement in zip(groups, schema.placements, strict=True):
            copies += _placed(group, turn.turned(placement), heights)
        taken = set(map(_space, structures))
        structures += [_of_other_team(each) for each in copies if _space(each) not in taken]
        _check_count(len(structures))
    # Parsed again, since a placement or a copy may have left the range of a coordinate.
    lists = {
        "bases": [each.model_dump() for each in bases],
        "structures": [each.model_dump() for each in structures],
    }
    return parse(MapSchema, schema.model_dump(include=set(MapSchema.model_fields)) | lists)


def _check_count(count: int) -> None:
    if count > MAX_SOLIDS:
        raise BadInputError(f"with its placements and copies it has over {MAX_SOLIDS} structures")


def _group(schema: UnexpandedMap, index: int) -> list[StructureTable]:
    name = schema.placements[index].group
    if name in schema.groups:
        return schema.groups[name]
    advice = "define it under [groups]"
    if schema.groups:
        advice = f"did you mean {nearest_name(name, schema.groups)!r:.40}?"
    raise BadInputError(f"placements[{index}]: there is no group {name!r:.40}; {advice}")


def _placed(
    group: list[StructureTable], placement: _GroupPlacement, heights: Heights
) -> list[StructureTable]:
    x, y, *z = placement.at
    origin = Placement(heights, x, y, placement.yaw)
    floor_m, placed = z[0] if z else origin.ground_m, []
    for each in group:
        ahead_m, left_m, *above_m = each.at
        spot = origin.moved(ahead_m, left_m).turned(each.yaw)
        at = [spot.x, spot.y, *(round_to_mm(floor_m + metres) for metres in above_m)]
        team = placement.team if each.team is None else each.team
        placed.append(each.model_copy(update={"at": at, "yaw": spot.yaw, "team": team}))
    return placed


def _of_other_team(structure: StructureTable) -> StructureTable:
    team = None if structure.team is None else 1 - structure.team
    return structure.model_copy(update={"team": team})


def _space(structure: StructureTable) -> tuple[object, ...]:
    """Equal for two that fill the same space. A half turn leaves a box as it is."""
    yaw = round_to_mm(structure.yaw % (180.0 if structure.shape == "box" else 360.0))
    return structure.shape, yaw, *structure.size, *map(round_to_mm, structure.at)


class _HalfTurn:
    """About the middle of the play area."""

    def __init__(self, area: list[float]) -> None:
        self._area = area

    def base(self, base: BaseTable) -> BaseTable:
        spawns = [self.turned(spawn) for spawn in base.spawns]
        stations = [self._place(station) for station in base.stations]
        return base.model_copy(
            update={"stand": self._place(base.stand), "spawns": spawns, "stations": stations}
        )

    def turned(self, table: _Oriented) -> _Oriented:
        yaw = round_to_mm((table.yaw + 180.0) % 360.0)
        return table.model_copy(update={"at": self._place(table.at), "yaw": yaw})

    def _place(self, place: list[float]) -> list[float]:
        (west, south, east, north), (x, y, *z) = self._area, place
        return [round_to_mm(west + east - x), round_to_mm(south + north - y), *z]
