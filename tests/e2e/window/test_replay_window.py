"""The replay's keys and bar, in a real window on a virtual screen."""

import pytest

from tests.e2e.window.test_join_window import Seat
from tests.support.display import display, in_process, texts_drawn_on  # noqa: F401


def check_that_a_seek_forgets(screen, press):
    """A step of one tick keeps the killer and the smoke. Another player or time does not."""
    from jetfall.client.view.hud.feed import Death
    from jetfall.client.view.world.effect_defs import DEATH, spawn_effects

    effects, death = screen.context.renderer.instances.effects, Death(killer_seat=1)
    for key, is_death_kept, is_smoke_kept in (("COMMA", 1, 1), ("E", 0, 1), ("_2", 0, 0)):
        screen.feed.death = death
        spawn_effects(effects, DEATH, screen.camera_controller.camera.eye)
        press(key)
        assert (screen.feed.death is death, effects.particle_count > 0) == (
            is_death_kept,
            is_smoke_kept,
        )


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
    check_that_a_seek_forgets(screen, press)
    press("ESCAPE")
    width, height = app.context.window.size
    do(WindowEvent("move", x=width - 5, y=height - 5), WindowEvent("press", "MOUSE_LEFT"))
    assert playback.has_ended
    app.close()


@pytest.mark.usefixtures("display")
def test_keys_and_the_bar_steer_a_replay():
    in_process(watch)


def seek_into_damage():
    from jetfall.client.view.window import WindowEvent
    from jetfall.shared.recording.reader import Recording
    from jetfall.shared.util.folders import home_folder
    from tests.support.recordings import VERSION_1, rewrite

    with Recording(VERSION_1) as recording:
        last = recording.state_blocks[-1]

    def damage(block):
        is_last = (block.kind, block.tick) == (last.kind, last.tick)
        return block._replace(blob=block.blob[:9]) if is_last else block

    home_folder().mkdir(parents=True, exist_ok=True)
    path = rewrite(VERSION_1, home_folder() / "damaged.jfr", damage)
    seat = Seat()
    app, texts = seat.app, texts_drawn_on(seat.context.canvas)
    width, height = app.context.window.size
    by_keys = [WindowEvent("press", key) for key in ["SPACE", "_9", "RIGHT"]]
    by_the_bar = [
        WindowEvent("press", "ESCAPE"),
        WindowEvent("move", x=width - 5, y=height - 5),
        WindowEvent("press", "MOUSE_LEFT"),
    ]
    for events in (by_keys, by_the_bar):
        app.show_menu()
        app.replay(path)
        seat.until(lambda: getattr(app.screen, "has_started", False) and app.screen.view)
        texts.clear()
        app.context.window.events.extend(events)
        for _ in range(len(events) + 2):
            app.frame()
        assert "The replay cannot go on" in texts, texts
        assert "damaged.jfr" in "".join(texts)
    app.close()


@pytest.mark.usefixtures("display")
def test_a_seek_into_a_damaged_block_names_the_file_and_leaves_the_game_running():
    in_process(seek_into_damage)
