"""What a spectator is told of the view: whom it follows, and in first person, how they fare."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera_controller import CameraController, carriers_in
from jetfall.client.view.hud.gauges import draw_health_and_speed
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.palette import MUTED, PANEL, WHITE
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import MIDDLE, Canvas
from jetfall.shared.sim.enums import NOBODY


def draw_spectating(canvas: Canvas, view: MatchView, camera_controller: CameraController) -> None:
    x, y = canvas.width / 2, canvas.height - 160
    name, colour = (
        ("", WHITE) if camera_controller.is_free else player_label(view, camera_controller.followed)
    )
    heading = "Following" if name else "Free camera"
    if name and camera_controller.follows_carrier:
        heading = "Following the carrier" if carriers_in(view.scene) else "Waiting for a carrier"
    canvas.band(x, y - 16, 200, 54 if name else 32, PANEL)
    canvas.title(heading, x, y, 10, MUTED if name else WHITE, MIDDLE)
    canvas.text(name, x, y + 21, 19, colour, MIDDLE)
    draw_watched_player(canvas, view.scene, camera_controller.viewer)


def draw_watched_player(canvas: Canvas, scene: Scene, seat: int) -> None:
    """Through another's eyes. A client is not sent their energy or ammunition."""
    if seat != NOBODY:
        player = scene.figures[seat]
        canvas.picture(icons.RETICLE, canvas.width / 2, canvas.height / 2, (38, 38))
        draw_health_and_speed(canvas, player.health, math.hypot(*player.velocity))
