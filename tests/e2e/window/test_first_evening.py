"""A new player's whole path: a name, practice, a match, its end, and its replay from the menu."""

import pytest

from jetfall.shared.net.invite import Invite, format_invite
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.match import Teleport
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_menus import press
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process, texts_drawn_on, xdotool  # noqa: F401


class Newcomer(Seat):
    """Notes every text that is drawn. Its window has the smallest size."""

    def __init__(self):
        super().__init__(name="")
        self.context.window.native.set_size(640, 360)
        self.texts = texts_drawn_on(self.context.canvas)

    def reads(self, *texts):
        self.texts.clear()
        self.until(lambda: self.texts.keys() >= set(texts))


def practise(seat):
    press(seat, *["Down"] * 3, "Return", until="PracticePage")
    xdotool("key", "Return")
    seat.until(lambda: seat.is_playing, 180)  # it may compile
    xdotool("keydown", "w")
    seat.until(lambda: any(seat.app.screen.view.scene.own.body.velocity[:2]))
    xdotool("keyup", "w")
    press(seat, "Escape", "Up", "Up", "Return", until="PracticePage")
    press(seat, "Escape", until="MainMenu")


def win_a_match(seat, server):
    press(seat, "Down", "Return", until="JoinPage")
    seat.enter(format_invite(Invite((HOST,), server.port, server.pin, PASSWORD)))
    seat.until(lambda: seat.is_playing and seat.app.screen.view.scene.own.alive)
    screen, match = seat.app.screen, server.core.game.match
    scene, (home, away) = screen.view.scene, screen.view.game_map.bases
    match.apply(Teleport(scene.seat, tuple(away.stand)))
    grabbed_at = scene.tick
    seat.until(lambda: scene.tick > grabbed_at + 64)
    match.apply(Teleport(scene.seat, tuple(home.stand)))

    seat.reads("Winning capture", "Ada", "Red wins", "Skip")
    replayed = screen.match_end.replay.playback.scene
    assert scene.standing.phase == Phase.OVER
    seat.until(lambda: replayed.standing.flags[1].carrier == scene.seat)
    seat.until(lambda: screen.match_end.may_be_skipped)
    xdotool("key", "space")
    seat.reads("Best player: Ada")
    assert replayed.standing.phase == Phase.PLAYING  # so it did not run to its end
    press(seat, "Escape", "Up", "Up", "Return", until="MainMenu")


def watch_it_again(seat):
    press(seat, *["Down"] * 4, "Return", until="ReplaysPage")
    seat.reads("highland", "Won 1-0", "Page 1 of 1")
    xdotool("key", "Return")
    seat.reads("As Ada")
    playback = seat.app.screen.playback
    assert playback.scene.seat != NOBODY and playback.recording.defect is None
    xdotool("key", "f", "v")
    seat.reads("Behind Ada (carrier view)", "Red wins")
    press(seat, "Escape", "Up", "Return", until="ReplaysPage")


def spend_a_first_evening():
    seat = Newcomer()
    seat.app.show_menu()
    seat.app.ask_name()
    press(seat, *"Ada", "Return", until="MainMenu")
    practise(seat)
    tuning = {"match.warm_up": 0, "match.capture_limit": 1, "match.intermission": 60}
    with serving(InputLog(fixed_duration=False, tuning=tuning)) as server:
        win_a_match(seat, server)
    watch_it_again(seat)
    seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_new_player_practises_wins_a_match_and_watches_it_again():
    in_process(spend_a_first_evening)
