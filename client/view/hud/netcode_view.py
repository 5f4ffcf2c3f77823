"""Shows where the server has the player, and the rewound hitboxes of the last hitscan shot."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.palette import ACCENT, DANGER, ENERGY, PANEL, WHITE
from jetfall.client.view.ui.canvas import MIDDLE
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.state import Event

_MAX_HITBOXES = 4  # those nearest the hitscan shot's line


class NetcodeView:
    def __init__(self) -> None:
        self.is_shown = False
        self._ray: tuple[Vec3, Vec3] | None = None
        self._hitboxes: list[tuple[Vec3, int, bool]] = []  # feet, frame, whether it was struck
        self._caption = "Fire a hitscan weapon to see its rewound hitboxes"

    def update(self, events: list[Event], scene: Scene) -> None:
        """A shot names the instant that was on the screen, and the server rewinds to it."""
        for event in events:
            if event.kind == EventKind.BEAM and event.actor == scene.seat:
                self._ray = event.position, event.vector
                self._hitboxes = _hitboxes_near(scene, event)
                back_ticks = scene.own_tick - scene.tick
                self._caption = f"Last shot: rewound {back_ticks * TICK_S * 1000:.0f} ms"
                self._caption += ", beyond the server's window" * (back_ticks > MAX_REWIND_TICKS)

    def draw(self, debug_draw: DebugDraw, scene: Scene) -> None:
        if scene.seat == NOBODY:
            return
        frames, canvas = scene.tuning.frames, debug_draw.canvas
        own = frames[scene.own.body.frame]
        debug_draw.cylinder(scene.server_position, own.width / 2, own.height * 0.6, ENERGY)
        debug_draw.label(scene.server_position + UP * own.height * 0.3, "server", ENERGY)
        if self._ray:
            debug_draw.line(*self._ray, WHITE)
        for feet, frame, is_hit in self._hitboxes:
            colour = DANGER if is_hit else ACCENT
            debug_draw.cylinder(feet, frames[frame].width / 2, frames[frame].height, colour)
        behind_m = math.dist(scene.server_position, scene.own.body.position)
        canvas.band(canvas.width / 2, 84, 330, 46, PANEL)
        canvas.title(
            f"Server has you {behind_m:.1f} m back", canvas.width / 2, 98, 10, ENERGY, MIDDLE
        )
        canvas.text(self._caption, canvas.width / 2, 117, 14, WHITE, MIDDLE)


def _hitboxes_near(scene: Scene, beam: Event) -> list[tuple[Vec3, int, bool]]:
    def detour_m(seat: int) -> float:
        at = scene.figures[seat].position
        return math.dist(beam.position, at) + math.dist(at, beam.vector)

    seats = [seat for seat in range(scene.seat_limit) if scene.figures[seat].shown]
    nearest = sorted(set(seats) - {scene.seat}, key=detour_m)[:_MAX_HITBOXES]
    return [(scene.figures[s].position, scene.figures[s].frame, s == beam.target) for s in nearest]
