"""The maps' previews, in a real window."""

import numpy as np
import pytest

from jetfall.shared.maps.catalog import BUILT_IN
from tests.e2e.window.test_join_window import Seat
from tests.support.display import display, in_process, xdotool  # noqa: F401

PREVIEW = (960, 255, 1220, 420)


def choose_each_map():
    from jetfall.client.view.benchmarks.frames import capture_frame
    from jetfall.client.view.screens.menu.local_match import BotsPage

    def shows_a_new_picture():
        pixels = np.asarray(capture_frame(seat.app).crop(PREVIEW), float)
        is_new = pixels.std() > 20 and all(abs(pixels - each).mean() > 8 for each in seen)
        seen.extend([pixels] * bool(is_new))
        return is_new

    seat, seen = Seat(), []
    seat.context.set_pages(BotsPage(print))
    xdotool("key", "Down")
    for _ in BUILT_IN:
        seat.until(shows_a_new_picture)
        xdotool("key", "Right")
    seat.app.close()


@pytest.mark.usefixtures("display")
def test_the_menu_shows_a_different_picture_for_each_map():
    in_process(choose_each_map, reads_pixels=True)
