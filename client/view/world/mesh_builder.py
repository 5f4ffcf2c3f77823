"""Builds faceted models from lofts. In a model, x is ahead, y to the left and z up."""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jetfall.client.view.palette import Colour, Rgb, rgb

Vertices = NDArray[np.float32]
Section = tuple[float, float, float, float, float]  # its middle, then its two half-widths
MODEL_LAYOUT = (3, 3, 4, 1)
POSITION, NORMAL, PAINT, BONE = slice(0, 3), slice(3, 6), slice(6, 10), 10


class Bone(IntEnum):
    """The right leg's bones each follow the left's."""

    TORSO = 0
    AIM = 1
    THIGH = 2
    SHIN = 4
    SPINNING = 6


def plain(colour: Rgb) -> Colour:
    return (*colour, 0.0)


def glowing(colour: Rgb) -> Colour:
    return (*colour, 2.0)


TEAM: Colour = (0.95, 0.95, 0.95, 1.0)
TEAM_GLOW: Colour = (1.0, 1.0, 1.0, 3.0)
SHELL, STEEL, DARK = (plain(rgb(code)) for code in (0xB9C0CC, 0x586378, 0x272D3B))

_BOX = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_CUT = 0.6
BEVELLED = np.array(
    [(1, _CUT), (_CUT, 1), (-_CUT, 1), (-1, _CUT), (-1, -_CUT), (-_CUT, -1), (_CUT, -1), (1, -_CUT)]
)
_SECTION_AXES = {"x": [1, 2], "y": [0, 2], "z": [0, 1]}
_SMALL_PART_M = 0.085


def polygon(sides: int) -> NDArray[np.float64]:
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


ROUND = polygon(12)


def facets(triangles: ArrayLike, paint: ArrayLike, bone: int = 0) -> Vertices:
    """Rows of `MODEL_LAYOUT`. `paint` is one for all, or one for each triangle."""
    corners = np.asarray(triangles, np.float32)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    rows = np.empty((len(corners), 3, sum(MODEL_LAYOUT)), np.float32)
    rows[..., POSITION], rows[..., NORMAL] = corners, normals[:, None]
    rows[..., PAINT], rows[..., BONE] = np.reshape(paint, (-1, 1, 4)), bone
    return rows.reshape(-1, sum(MODEL_LAYOUT))


def loft(axis: str, sections: ArrayLike, outline: NDArray[np.float64]) -> NDArray[np.float64]:
    """The triangles of a closed skin over sections that stand across an axis."""
    given = np.asarray(sections, np.float64)
    rings = np.repeat(given[:, None, :3], len(outline), axis=1)
    rings[..., _SECTION_AXES[axis]] += outline * given[:, None, 3:]
    beside = np.roll(rings, -1, axis=1)
    first, last = rings[0], rings[-1]
    pieces = [
        (rings[:-1], beside[:-1], beside[1:]),
        (rings[:-1], beside[1:], rings[1:]),
        (first[:1].repeat(len(first) - 2, 0), first[2:], first[1:-1]),
        (last[:1].repeat(len(last) - 2, 0), last[1:-1], last[2:]),
    ]
    triangles = np.concatenate([np.stack(piece, axis=-2).reshape(-1, 3, 3) for piece in pieces])
    is_inside_out = np.linalg.det(triangles).sum() < 0
    return triangles[:, ::-1] if is_inside_out else triangles


class MeshBuilder:
    """A coarse model, for the distance, has square sections and no small parts."""

    def __init__(self, is_coarse: bool = False) -> None:
        self.bone: int = Bone.TORSO
        self._is_coarse = is_coarse
        self._parts: list[Vertices] = []

    def add(
        self,
        paint: Colour,
        axis: str,
        *sections: Section,
        outline: NDArray[np.float64] = BEVELLED,
        paired: bool = False,
    ) -> None:
        """A `paired` part is given on the left, and mirrored on the right."""
        if self._is_coarse:
            if max(max(section[3:]) for section in sections) < _SMALL_PART_M:
                return
            outline = _BOX * 0.92
        triangles = loft(axis, sections, outline)
        self._parts.append(facets(triangles, paint, self.bone))
        if paired:
            bone = self.bone + (self.bone in (Bone.THIGH, Bone.SHIN))
            self._parts.append(facets(triangles[:, ::-1] * (1, -1, 1), paint, bone))

    def pair(self, paint: Colour, axis: str, *sections: Section) -> None:
        self.add(paint, axis, *sections, paired=True)

    def tube(self, paint: Colour, axis: str, *sections: Section) -> None:
        self.add(paint, axis, *sections, outline=ROUND)

    def rows(self) -> Vertices:
        return np.concatenate(self._parts)
