"""Joining by pasted text, and coming back after a restart, in a real window."""

import time
from dataclasses import replace

import pytest

from jetfall.client.settings import PlayerSettings, save_settings
from jetfall.shared.net.invite import Invite, format_invite
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import copy, display, in_process, xdotool  # noqa: F401
from tests.support.served import Served

FRAME_S = 1 / 40  # a test mostly waits, and leaves the processor to others


class Seat:
    """Draws the window's frames itself, and so sees which page is open."""

    def __init__(self, name="Wren"):
        from jetfall.cli.commands.play import open_app

        if name:
            save_settings(PlayerSettings(name=name))
        self.app = open_app()
        self.context = self.app.context
        xdotool("windowfocus", "--sync", self.context.window.native._window)

    @property
    def page(self):
        return type(self.context.pages[-1]).__name__ if self.context.pages else None

    @property
    def is_playing(self):
        return bool(getattr(self.app.screen, "view", None))

    def until(self, is_true, within_s=30):
        give_up_at = time.monotonic() + within_s
        while not is_true():
            assert time.monotonic() < give_up_at, f"it never happened; the page is {self.page}"
            next_frame_at = time.monotonic() + FRAME_S
            self.app.frame()
            time.sleep(max(0.0, next_frame_at - time.monotonic()))

    def enter(self, text):
        page = self.context.pages[-1]
        with copy(text):
            xdotool("key", "Delete", "ctrl+v", "Return")
            self.until(lambda: page._text == text)


def join_with_an_outdated_invite():
    with serving(InputLog()) as server:
        invite, seat = Invite((HOST,), server.port, server.pin, PASSWORD), Seat()
        new, old = format_invite(invite), format_invite(replace(invite, password="outdated"))
        seat.context.settings.recent = [old]
        seat.app.show_menu()
        xdotool("key", "Down", "Return")
        seat.until(lambda: seat.page == "JoinPage")
        seat.enter(f"jetfall join {old} --name Ada")
        seat.until(lambda: seat.page == "AskPassword")
        seat.enter(f"not {old} but {new}")
        seat.until(lambda: "2 different invites" in seat.context.pages[-1]._problem)
        seat.enter(f"Bo: sorry, it is {new[:30]}\n{new[30:]} now!")
        seat.until(lambda: seat.is_playing)
        assert seat.context.settings.recent == [new]
        seat.app.close()


@pytest.mark.usefixtures("display")
def test_the_password_prompt_takes_a_new_invite_which_replaces_the_old_row():
    in_process(join_with_an_outdated_invite)


def wait_out_a_restart():
    def is_told():
        return "Reconnecting" in seat.context.status

    with Served("--bots", 0, "--no-record") as first:
        seat, port = Seat(), first.invite.port
        seat.app.show_menu()
        seat.app.join(first.invite)
        seat.until(lambda: seat.is_playing)
        xdotool("key", "Escape")
        seat.until(lambda: seat.page)
        first.stop()
        seat.until(is_told)
    with Served("--bots", 0, "--no-record", port=port) as second:
        seat.until(lambda: seat.is_playing and not seat.context.status)
        own = seat.app.screen.view.scene.own
        xdotool("key", "Escape", "keydown", "w")
        seat.until(lambda: own.alive and max(map(abs, own.body.velocity[:2])) > 5)
        xdotool("keyup", "w", "key", "Escape")
        seat.until(lambda: seat.page)
        second.stop()
        seat.until(is_told)
    xdotool("key", "Up", "Up", "Return")  # Leave match
    seat.until(lambda: seat.page == "MainMenu")
    seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_player_in_the_menu_is_told_of_a_restart_and_may_wait_or_leave():
    in_process(wait_out_a_restart)
