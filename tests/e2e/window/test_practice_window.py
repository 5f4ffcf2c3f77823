"""Practice, the comforts and a stand-in gamepad, in a real window."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from jetfall.client.settings import load_settings
from jetfall.client.sources.live import LiveMatch
from jetfall.shared.net.invite import Invite
from jetfall.shared.sim.enums import Button, Frame
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_menus import press
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process, texts_drawn_on, xdotool  # noqa: F401
from tests.support.gamepads import Pad, Ports
from tests.support.served import jetfall

pytestmark = pytest.mark.usefixtures("display")


def take_a_lesson_and_start_a_run():
    seat = Seat()
    seat.app.show_menu()
    press(seat, *["Down"] * 3, "Return", until="PracticePage")
    xdotool("key", *["Down"] * 5, "Return")  # Stations
    seat.until(lambda: seat.is_playing, 180)  # it may compile
    lessons = seat.app.screen.source
    settings, texts = seat.context.settings, texts_drawn_on(seat.context.canvas)
    xdotool("key", "b")  # no host would get a bookmark
    seat.until(lambda: "Not in practice" in texts)
    # Save a Bulwark as the first preset, choose the second, and then the first by its key.
    press(seat, "l", until="LoadoutPage")
    press(
        seat,
        "Right",
        "Right",
        "Return",
        *["Down"] * 8,
        "Return",
        "Right",
        "Return",
        "Escape",
        until=None,
    )
    assert (settings.frame, load_settings()[0].presets[0].frame) == (Frame.RANGER, Frame.BULWARK)
    xdotool("key", "F7", "keydown", "w")
    seat.until(lambda: load_settings()[0].lessons_passed == ["station"])
    assert lessons.player.pawn.body.frame == Frame.BULWARK
    xdotool("keyup", "w", "key", "r")
    seat.until(lambda: lessons.name == "grab")

    press(seat, "Escape", "Up", "Up", "Return", until="PracticePage")  # Leave practice
    xdotool("key", "Right", "Right", "Right", "Down", "Return")  # the third map
    seat.until(lambda: seat.is_playing)
    run, view = seat.app.screen.source, seat.app.screen.view
    seat.until(lambda: run.ghost, 180)
    assert (view.game_map.name, run.ticks, run.ghost_name) == ("cinder", 0, "Bot")
    xdotool("key", "space")
    ghost = view.scene.figures[1]
    seat.until(lambda: ghost.shown and math.dist(ghost.position, view.scene.own.body.position) > 3)
    xdotool("key", "r")
    seat.until(lambda: run.ticks == 0)
    controls = seat.app.screen.controls
    seat.until(lambda: xdotool("mousemove_relative", 0, 10) or controls.pitch < -0.05)
    seat.app.close()


def test_a_player_passes_a_lesson_and_races_a_bots_ghost():
    in_process(take_a_lesson_and_start_a_run)


def play_with_a_gamepad():
    seat, ports = Seat(), Ports()
    seat.context.gamepads.follow(ports)
    seat.app.show_menu()
    pad = ports.plug_in(Pad())

    def tap(*buttons, until):
        pad.tap(*buttons)
        seat.until(lambda: not seat.context.window.events and seat.page == until)

    tap("dpup", "dpup", "a", until="function")  # Settings
    tap("dpup", "dpup", "a", "dpup", "dpup", "a", until="KeysPage")  # Gamepad, Buttons
    tap(*["dpdown"] * 4, "a", "x", "b", "b", "b", until="MainMenu")  # Jump, on X
    assert load_settings()[0].buttons == {"jump": "PAD_X", "throw": "PAD_LEFTSHOULDER"}

    with serving(InputLog()) as server:
        invite = Invite((HOST,), server.port, server.pin, PASSWORD)
        screen = seat.app.watch(LiveMatch(invite, "Wren"))
        seat.until(lambda: seat.is_playing and screen.view.scene.own.alive)
        yaw, arms = screen.controls.yaw, screen.view.scene.own.arms
        pad.set(lefty=-1, rightx=0.6, lefttrigger=1, righttrigger=1, x=True)
        pad.tap("rightstick")
        everything = Button.JET | Button.FIRE | Button.JUMP | Button.ZOOM
        seat.until(lambda: server.latest()[:2] == (1, everything) and server.latest().shots)
        assert screen.controls.yaw < yaw
        assert seat.context.label_for("jet") == "LT"
        ports.unplug(pad)
        seat.until(lambda: server.latest()[:2] == (0, 0))

        pad = ports.plug_in(Pad())
        pad.set(back=True, rightshoulder=True)
        seat.until(lambda: arms.weapon == 1 and "scores" in screen.controls.held)
        pad.set(back=False)
        tap("dpup", "a", "a", until=None)  # a quick call
        seat.until(lambda: server.chat)
        tap("dpdown", until="LoadoutPage")
        tap(*["dpdown"] * 3, "dpright", "a", "b", until=None)
        seat.until(lambda: server.core.game.match.world.players[0].loadout.frame == Frame.RANGER)
        tap("start", "dpup", "dpup", "a", until="MainMenu")  # Leave match
    seat.app.close()


def test_a_gamepad_works_the_menus_and_plays_and_can_be_unplugged():
    in_process(play_with_a_gamepad)


def draw_much_at_once():
    from pyglet.app import platform_event_loop

    from jetfall.client.view.benchmarks.frames import capture_frame

    seat, painted = Seat(), []
    canvas = seat.context.canvas

    def slow_painter(number):
        def paint(width, height):
            painted.append(number)
            sum(range(2_000_000))
            return Image.new("RGBA", (width, height))

        return paint

    painters = [slow_painter(number) for number in range(12)]
    seat.context.set_pages(lambda _: [canvas.picture(each, 9, 9, (9, 9)) for each in painters])
    seat.app.frame()
    assert 0 < len(painted) < len(painters)
    assert not canvas.is_complete
    seat.until(lambda: canvas.is_complete)
    assert painted == list(range(12))

    def square(_):
        with canvas.scaled(1.25):
            canvas.rect(canvas.width - 80, canvas.height - 80, 80, 80, (1.0, 0.0, 1.0, 1.0))
        canvas.rect(0, 0, 80, 80, (1.0, 0.0, 1.0, 1.0))

    seat.context.set_pages(square)
    is_square = (np.asarray(capture_frame(seat.app)) == (255, 0, 255)).all(axis=2)
    assert (is_square[-200:, -200:].sum(), is_square[:200, :200].sum()) == (100 * 100, 80 * 80)

    # Each sound that ends writes to this pipe, which would block the audio once it was full.
    platform_event_loop.notify()
    seat.until(lambda: not platform_event_loop._notification_device.poll(), within_s=5)
    seat.app.close()


def test_the_canvas_spreads_its_painting_over_frames_and_scales_the_hud():
    in_process(draw_much_at_once, reads_pixels=True)


@pytest.mark.screens
def test_the_benchmark_opens_every_screen_and_leaves_the_home_alone(home):
    result = json.loads(jetfall("bench", "client", "--bots=4", "--seconds=1", "--json").stdout)
    assert result["screens_opened"] > 30
    assert result["first_open_ms"] >= result["first_open_cpu_ms"] > 0
    assert not home.exists()
