"""The replay's keys and bar, in a real window on a virtual screen."""

import pytest

from tests.support.display import display, in_process  # noqa: F401


def watch():
    """Runs in a process of its own, which has the screen."""
    from jetfall.cli.commands.play import open_app
    from jetfall.client.sources.replay import ReplaySource
    from jetfall.client.view.screens.replay import ReplayScreen
    from jetfall.client.view.window import WindowEvent
    from jetfall.shared.recording.reader import Recording
    from tests.support.recordings import MARKUP_NAME, VERSION_1

    source, app = ReplaySource(Recording(VERSION_1)), open_app()
    screen, playback = app.watch(source, ReplayScreen), source.playback

    def do(*events):
        app.context.window.events.extend(events)
        app.frame()

    def press(*keys):
        do(*(WindowEvent(kind, key) for key in keys for kind in ("press", "release")))

    while screen.view is None:
        app.frame()
    assert playback.time_s == 0  # it waited for the map
    press("SPACE", "_5", "PERIOD", "UP")
    assert playback.time_s == pytest.approx(playback.length_s / 2 + 0.032) and playback.speed == 2
    camera, player = screen.camera_controller.camera, playback.scene.figures[playback.seat]
    assert camera.eye[:2] == pytest.approx(player.position[:2])
    press("V")
    assert camera.eye[:2] != pytest.approx(player.position[:2])
    press("V")
    before = camera.eye
    do(WindowEvent("press", "W"))
    assert screen.camera_controller.is_free and camera.eye != before
    press("E", "N")
    assert playback.roster[playback.scene.seat].name == MARKUP_NAME and not playback.is_paused
    press("ESCAPE")
    width, height = app.context.window.size
    do(WindowEvent("move", x=width - 5, y=height - 5), WindowEvent("press", "MOUSE_LEFT"))
    assert playback.has_ended
    app.close()


@pytest.mark.usefixtures("display")
def test_keys_and_the_bar_steer_a_replay():
    in_process(watch)
