"""Where the world is seen from."""

import math

from jetfall.shared.compiled.record import Record
from jetfall.shared.compiled.vector import Vec3

_WIDESCREEN = 16 / 9


class Camera(Record):
    eye: Vec3
    forward: Vec3
    right: Vec3
    up: Vec3
    half_width: float  # of the view, one metre ahead
    half_height: float

    def aim(self, eye: Vec3, yaw: float, pitch: float) -> None:
        """Angles are in radians."""
        east, north, level, rise = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        self.eye = eye
        self.forward = Vec3(east * level, north * level, rise)
        self.right = Vec3(north, -east, 0.0)
        self.up = Vec3(-east * rise, -north * rise, level)

    def set_lens(self, field_of_view: float, aspect: float, zoom: float = 1.0) -> None:
        """The field is in degrees across a 16:9 screen. A wider screen sees more."""
        self.half_height = math.tan(math.radians(field_of_view) / 2) / _WIDESCREEN / zoom
        self.half_width = self.half_height * aspect

    def to_view_space(self, point: Vec3) -> tuple[float, float, float]:
        """How far a point is to the right, above and ahead."""
        x, y, z = point - self.eye
        (rx, ry, _), (ux, uy, uz), (fx, fy, fz) = self.right, self.up, self.forward
        return x * rx + y * ry, x * ux + y * uy + z * uz, x * fx + y * fy + z * fz
