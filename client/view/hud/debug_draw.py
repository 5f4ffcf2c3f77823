"""Lines and labels at places in the world, drawn over everything. For debug views."""

import math
from itertools import pairwise

from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.labels import draw_label
from jetfall.client.view.palette import WHITE, Colour
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import Canvas
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP

ViewPoint = tuple[float, float, float]
_NEAR_M = 0.3
_SIDES = 8
_FLATTEST = 0.15
_OUTLINE = [
    Vec3(math.cos(k * math.tau / _SIDES), math.sin(k * math.tau / _SIDES), 0.0)
    for k in range(_SIDES + 1)
]


class DebugDraw:
    def __init__(self, canvas: Canvas, camera: Camera) -> None:
        self.canvas, self.camera = canvas, camera
        self.marker_places: list[tuple[float, float]] = []  # on the screen, in this frame

    def line(self, start: Vec3, end: Vec3, colour: Colour = WHITE, weight: float = 1.5) -> None:
        near, far = sorted(map(self.camera.to_view_space, (start, end)), key=lambda seen: seen[2])
        if far[2] <= _NEAR_M:
            return
        if near[2] < _NEAR_M:
            share = (_NEAR_M - near[2]) / (far[2] - near[2])
            near = Vec3(*near) + (Vec3(*far) - Vec3(*near)) * share
        self.canvas.line(*self._on_screen(near), *self._on_screen(far), colour, weight)

    def disc(self, at: Vec3, radius: float, colour: Colour) -> None:
        """A disc that lies level."""
        if (seen := self.camera.to_view_space(at))[2] > radius:
            width = radius / seen[2] / self.camera.half_height * self.canvas.height
            flatness = abs(self.camera.eye.z - at.z) / math.hypot(*seen)
            size = width, width * max(_FLATTEST, flatness)
            self.canvas.stretched(icons.DISC, *self._on_screen(seen), size, colour)

    def label(self, at: Vec3, text: str, colour: Colour = WHITE) -> None:
        if (seen := self.camera.to_view_space(at))[2] > _NEAR_M:
            draw_label(self.canvas, text, *self._on_screen(seen), 13, colour)

    def cylinder(self, feet: Vec3, radius: float, height: float, colour: Colour = WHITE) -> None:
        rise = UP * height
        for index, (one, other) in enumerate(pairwise(feet + way * radius for way in _OUTLINE)):
            self.line(one, other, colour)
            self.line(one + rise, other + rise, colour)
            if index % 2:
                self.line(one, one + rise, colour)

    def _on_screen(self, seen: ViewPoint) -> tuple[float, float]:
        (right, up, ahead), camera, canvas = seen, self.camera, self.canvas
        x = (1 + right / ahead / camera.half_width) * canvas.width / 2
        return x, (1 - up / ahead / camera.half_height) * canvas.height / 2
