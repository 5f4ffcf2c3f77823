"""A team's base: an eight-sided ring round the stand, with its tower, stations and spawns."""

import math
from dataclasses import dataclass

from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.model import SpawnPoint, Structure, TeamBase

RING_M = 22.0  # from the stand to the middle of a wall
GAP_M = 10.0
RAMP_WIDTH_M = 8.0
RAMP_GRADIENT = 1 / 3

_SIDE_DEGREES = 45
_SIDE_M = 2 * RING_M * math.tan(math.radians(_SIDE_DEGREES / 2))
_WALL_THICKNESS_M = 1.6
_POST_DEPTH_M, _POST_WIDTH_M = 4.0, 5.0
_DECK_EDGE_M = RING_M + _POST_DEPTH_M / 2
_LEVEL_MARGIN_M = 12.0  # more than a cell's diagonal, so that the triangles under a fort are level
_SPAWNS_AHEAD_M = (-16.0, -9.0, -2.0, 5.0)
_SPAWNS_ASIDE_M = (46.0, 53.0)
_STATION_AT_M = (-26.0, 40.0)


@dataclass(frozen=True)
class FortStyle:
    gates: tuple[int, ...]  # in degrees to the left of the way that the fort faces
    tower: int
    deck_m: float = 0.0  # the bunker under the ring; each gate then has a ramp
    wall_m: float = 5.0

    @property
    def pad_m(self) -> float:
        """The radius of level ground that it needs."""
        ramp_end_m = _DECK_EDGE_M + self.deck_m / RAMP_GRADIENT
        return max(ramp_end_m, math.hypot(*_STATION_AT_M)) + _LEVEL_MARGIN_M

    def build(self, placement: Placement) -> tuple[TeamBase, list[Structure]]:
        return build_fort(placement, self)


RING = FortStyle(gates=(0, 180), tower=90)
BUNKER = FortStyle(gates=(0, 90), tower=270, deck_m=12.0, wall_m=3.5)
PODIUM = FortStyle(gates=(0, 90, 180, 270), tower=135, deck_m=4.0, wall_m=3.0)
CROWN = FortStyle(gates=(45, 180, 315), tower=90, wall_m=7.0)


def build_fort(placement: Placement, style: FortStyle) -> tuple[TeamBase, list[Structure]]:
    """The plot is the stand's, in the middle of a level pad."""
    structures = _ring(placement, style) + _tower(placement.turned(style.tower), style)
    structures += _bunker(placement, style) if style.deck_m else _pylons(placement)
    ahead_m, aside_m = _STATION_AT_M
    stations = [placement.moved(ahead_m, side * aside_m) for side in (1, -1)]
    structures += [each for station in stations for each in station_marker(station)]
    structures += _cover(placement, style)
    base = TeamBase(
        stand=placement.point(style.deck_m),
        spawns=_spawns(placement, style),
        stations=tuple(station.point() for station in stations),
    )
    return base, structures


def _ring(placement: Placement, style: FortStyle) -> list[Structure]:
    top_m = style.deck_m + style.wall_m
    structures = []
    for degrees in range(0, 360, _SIDE_DEGREES):
        side = placement.turned(degrees).moved(RING_M)
        if degrees in style.gates:
            structures += _gate_posts(side, top_m)
            continue
        structures.append(side.grounded_box("wall", _WALL_THICKNESS_M, _SIDE_M, top_m))
        if (degrees + _SIDE_DEGREES) % 360 not in style.gates:
            corner = side.moved(0.0, _SIDE_M / 2).turned(_SIDE_DEGREES / 2)
            structures.append(corner.grounded_box("tower", 3.0, 3.0, top_m + 2.0))
    return structures


def _gate_posts(gate: Placement, wall_top_m: float) -> list[Structure]:
    structures = []
    for side in (1, -1):
        post = gate.moved(0.0, side * (GAP_M + _POST_WIDTH_M) / 2)
        # A little deeper than the deck is wide, so that their faces are not drawn in one plane.
        shaft = post.grounded_box("wall", _POST_DEPTH_M + 0.6, _POST_WIDTH_M, wall_top_m + 3.0)
        structures += [shaft, post.box("tower", 2.6, 2.6, wall_top_m + 2.5, wall_top_m + 8.0)]
    return structures


def _tower(toward: Placement, style: FortStyle) -> list[Structure]:
    """It stands astride a wall, and its shelf looks down into the ring."""
    tower, floor_m = toward.moved(RING_M + 2.0), style.deck_m
    return [
        tower.grounded_box("wall", 10.0, 11.0, floor_m + 9.0),
        tower.box("tower", 7.0, 7.0, floor_m + 8.5, floor_m + 30.0),
        tower.moved(-3.0).box("deck", 14.0, 13.0, floor_m + 13.0, floor_m + 14.0),
        tower.box("deck", 10.0, 10.0, floor_m + 29.5, floor_m + 31.5),
        tower.box("tower", 1.6, 1.6, floor_m + 31.0, floor_m + 44.0),
    ]


def _bunker(placement: Placement, style: FortStyle) -> list[Structure]:
    structures = [placement.grounded_box("deck", 2 * _DECK_EDGE_M, 2 * _DECK_EDGE_M, style.deck_m)]
    for degrees in style.gates:
        edge = placement.turned(degrees).moved(_DECK_EDGE_M)
        structures.append(edge.ramp_down(RAMP_GRADIENT, RAMP_WIDTH_M, style.deck_m))
    for degrees in range(0, 360, 90):
        corner = placement.turned(degrees).moved(_DECK_EDGE_M - 1.5, _DECK_EDGE_M - 1.5)
        structures.append(corner.grounded_box("wall", 6.0, 6.0, style.deck_m + 1.5))
        structures.append(corner.box("tower", 2.4, 2.4, style.deck_m + 1.0, style.deck_m + 12.0))
    return structures


def _pylons(placement: Placement) -> list[Structure]:
    """They mark the lane through the ring from afar, and stand well clear of it."""
    spots = [
        placement.moved(ahead_m, left_m) for ahead_m in (46.0, -46.0) for left_m in (20.0, -20.0)
    ]
    feet = [spot.grounded_box("wall", 3.6, 3.6, 2.5) for spot in spots]
    return feet + [spot.box("tower", 1.8, 1.8, 2.0, 17.0) for spot in spots]


def station_marker(station: Placement) -> list[Structure]:
    behind = station.moved(-5.0)
    return [behind.grounded_box("wall", 1.4, 7.0, 4.0), behind.box("tower", 2.0, 2.0, 3.5, 8.0)]


def _cover(placement: Placement, style: FortStyle) -> list[Structure]:
    """Low walls before the fort, out of the way of its gates."""
    ahead_m, aside_m = (30.0, 31.0) if 0 in style.gates else (38.0, 8.0)
    spots = [placement.moved(ahead_m, side * aside_m).turned(side * 35.0) for side in (1, -1)]
    return [spot.grounded_box("block", 1.6, 7.0, 2.2) for spot in spots]


def _spawns(placement: Placement, style: FortStyle) -> tuple[SpawnPoint, ...]:
    """Two blocks beside the ring; they stand ahead of a ramp that would hide the field."""
    spawns = []
    for ahead_m in _SPAWNS_AHEAD_M:
        for aside_m in _SPAWNS_ASIDE_M:
            for side, degrees in ((1, 90), (-1, 270)):
                past_ramp_m = 26.0 if style.deck_m and degrees in style.gates else 0.0
                spot = placement.moved(ahead_m + past_ramp_m, side * aside_m)
                spawns.append(SpawnPoint(spot.point(), placement.yaw))
    return tuple(spawns)
