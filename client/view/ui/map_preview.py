"""Pictures of the built-in maps for menus and votes, drawn away from the window's thread."""

from concurrent.futures import Future
from functools import cache

from PIL import Image

from jetfall.client.view.background import in_background
from jetfall.client.view.palette import ACCENT, MUTED, WELL
from jetfall.client.view.ui.canvas import MIDDLE, Canvas, Painter
from jetfall.client.view.ui.widgets import Box, Ui
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.maps.preview.overview import thumbnail_image

ASPECT = 1.5
_SIZE_PX = (600, 400)


@cache
def _painter(name: str) -> Future[Painter]:
    def make() -> Painter:
        image = thumbnail_image(BUILT_IN[name].make(), _SIZE_PX).convert("RGBA")
        return lambda width, height: image.resize((width, height), Image.Resampling.BILINEAR)

    return in_background(make)


def draw_map_picture(canvas: Canvas, name: str, x: float, y: float, width: float) -> None:
    """From its top left corner. It is blank until the picture is ready."""
    height = width / ASPECT
    canvas.rect(x, y, width, height, WELL)
    if name not in BUILT_IN:
        canvas.text("No preview", x + width / 2, y + height / 2, 15, MUTED, MIDDLE)
    elif (painter := _painter(name)).done():
        canvas.picture(painter.result(), x + width / 2, y + height / 2, (width, height))


def draw_map_card(ui: Ui, name: str, box: Box, summary_if_unknown: str = "") -> None:
    """The picture, and under it what the map is like."""
    draw_map_picture(ui.canvas, name, box.x, box.y, box.width)
    below = box._replace(y=box.y + box.width / ASPECT + 8)
    if known := BUILT_IN.get(name):
        ui.paragraph(f"For {known.players} players", below, 15, ACCENT)
        below = below._replace(y=below.y + 22)
    ui.paragraph(known.summary if known else summary_if_unknown, below, 15)
