"""Bases that are not ring forts: an open outpost, a floating deck and a roofed hall."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from jetfall.shared.maps.generation.forts import station_marker
from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.model import SpawnPoint, Structure, TeamBase

BuiltBase = tuple[TeamBase, list[Structure]]

_DECK_M = 20.0  # the floating deck's top, above the ground under the stand
_DECK_LENGTH_M, _DECK_WIDTH_M = 44.0, 36.0
_APRON_M = (24.0, 28.0, 8.0)  # length, width, rise
_HALL_LENGTH_M, _HALL_WIDTH_M, _HALL_HEIGHT_M = 52.0, 40.0, 15.0
_DOOR_WIDTH_M, _DOOR_HEIGHT_M = 18.0, 12.0
_WALL_M = 2.0
_SIDES = (1, -1)


@dataclass(frozen=True)
class BaseDesign:
    pad_m: float  # the radius of level ground that it needs
    build: Callable[[Placement], BuiltBase]


def _spawns(
    stand: Placement, aheads_m: Sequence[float], asides_m: Sequence[float]
) -> tuple[SpawnPoint, ...]:
    """A block on the ground on each side of the stand."""
    spots = [
        stand.moved(ahead_m, side * aside_m)
        for ahead_m in aheads_m
        for aside_m in asides_m
        for side in _SIDES
    ]
    return tuple(SpawnPoint(spot.point(), stand.yaw) for spot in spots)


def _outpost(stand: Placement) -> BuiltBase:
    """A gantry over an open stand, which can be taken at speed from any side."""
    structures = [stand.box("deck", 5.0, 40.0, 19.0, 21.0)]
    for side in _SIDES:
        leg = stand.moved(0.0, side * 17.0)
        structures += [leg.grounded_box("wall", 6.0, 4.0, 4.0)]
        structures += [leg.box("tower", 3.4, 2.6, 3.5, 30.0)]
    station = stand.moved(-22.0, 22.0)
    base = TeamBase(
        stand.point(), _spawns(stand, (-9.0, -3.0, 3.0, 9.0), (31.0, 36.0)), (station.point(),)
    )
    return base, structures + station_marker(station)


def _floating_deck(stand: Placement) -> BuiltBase:
    """Nothing touches the ground, so skiers pass under it."""
    structures = [stand.box("deck", _DECK_LENGTH_M, _DECK_WIDTH_M, _DECK_M - 2.0, _DECK_M)]
    for part, share, depth_m in (("wall", 0.74, 5.0), ("wall", 0.46, 8.5), ("tower", 0.16, 12.0)):
        size = _DECK_LENGTH_M * share, _DECK_WIDTH_M * share
        structures.append(stand.box(part, *size, _DECK_M - depth_m, _DECK_M - 1.0))
    for ahead in _SIDES:
        for side in _SIDES:
            corner = stand.moved(ahead * _DECK_LENGTH_M / 2, side * _DECK_WIDTH_M / 2)
            top_m = _DECK_M + (6.0 if ahead > 0 else 18.0)
            structures.append(corner.box("tower", 3.0, 3.0, _DECK_M - 7.0, top_m))
    structures += [_apron(stand.turned(degrees)) for degrees in (0, 180)]
    on_deck, on_ground = stand.moved(-17.0), stand.moved(-26.0, 30.0)
    base = TeamBase(
        stand.point(_DECK_M),
        _spawns(stand, (-9.0, -3.0, 3.0, 9.0), (31.0, 36.0)),
        (on_deck.point(_DECK_M), on_ground.point()),
    )
    return base, structures + station_marker(on_ground)


def _apron(stand: Placement) -> Structure:
    """A ramp that hangs from the end of the deck, and catches a skier who arrives too low."""
    middle = stand.moved((_DECK_LENGTH_M + _APRON_M[0]) / 2).turned(180.0)
    at = middle.point(_DECK_M - _APRON_M[2])
    return Structure("ramp", at, _APRON_M, middle.yaw, stand.team, "ramp")


def _hall(stand: Placement) -> BuiltBase:
    """The flag is under the roof, where the lines between two pairs of opposite doors cross."""
    roof_m = _HALL_HEIGHT_M
    structures = [
        stand.box("deck", _HALL_LENGTH_M + 6.0, _HALL_WIDTH_M + 6.0, roof_m - 0.5, roof_m + 1.5),
        stand.box("wall", _HALL_LENGTH_M - 16.0, _HALL_WIDTH_M - 18.0, roof_m + 1.0, roof_m + 6.0),
        stand.box("tower", 8.0, 8.0, roof_m + 5.5, roof_m + 24.0),
        stand.box("deck", 12.0, 12.0, roof_m + 23.5, roof_m + 25.0),
        stand.box("tower", 2.4, 2.4, roof_m + 24.5, roof_m + 44.0),
    ]
    for degrees in (0, 180):
        end, side = stand.turned(degrees), stand.turned(degrees + 90)
        structures += _wall_with_door(end.moved(_HALL_LENGTH_M / 2), _HALL_WIDTH_M)
        structures += _wall_with_door(side.moved(_HALL_WIDTH_M / 2), _HALL_LENGTH_M)
        for hand in _SIDES:
            corner = end.moved(_HALL_LENGTH_M / 2, hand * _HALL_WIDTH_M / 2)
            structures.append(corner.grounded_box("tower", 5.0, 5.0, roof_m + 9.0))
    stations = [stand.moved(-20.0, side * 40.0) for side in _SIDES]
    structures += [each for station in stations for each in station_marker(station)]
    base = TeamBase(
        stand.point(),
        _spawns(stand, (12.0, 17.0, 22.0, 27.0), (33.0, 39.0)),
        tuple(station.point() for station in stations),
    )
    return base, structures


def _wall_with_door(middle: Placement, width_m: float) -> list[Structure]:
    part_m = (width_m - _DOOR_WIDTH_M) / 2
    parts = [middle.moved(0.0, side * (_DOOR_WIDTH_M + part_m) / 2) for side in _SIDES]
    lintel = middle.box("wall", _WALL_M + 1.0, _DOOR_WIDTH_M + 2.0, _DOOR_HEIGHT_M, _HALL_HEIGHT_M)
    return [lintel, *(part.grounded_box("wall", _WALL_M, part_m, _HALL_HEIGHT_M) for part in parts)]


OUTPOST = BaseDesign(48.0, _outpost)
FLOATING_DECK = BaseDesign(56.0, _floating_deck)
HALL = BaseDesign(60.0, _hall)
