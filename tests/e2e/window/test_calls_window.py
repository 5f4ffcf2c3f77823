"""Quick calls, a ping, muting, a refusal and the respawn key, in a real window."""

import pytest

from jetfall.client.sources.live import LiveMatch
from jetfall.shared.net.invite import Invite
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process, xdotool  # noqa: F401


def talk_while_running():
    seat = Seat()
    seat.context.settings.wingmen = 2
    with serving(InputLog(bots=4, tuning={"match.protection": 30})) as server:
        screen = seat.app.watch(
            LiveMatch(Invite((HOST,), server.port, server.pin, PASSWORD), "Wren")
        )
        seat.until(lambda: seat.is_playing and screen.view.scene.own.alive and screen.view.link)
        game, own_seat = server.core.game, screen.view.scene.seat
        input = game.match.inputs.seats[own_seat]

        def made():
            return [chat.call for chat in server.chat if chat.seat == own_seat]

        xdotool("keydown", "w", "key", "z", "3")
        seat.until(lambda: screen.is_choosing and input.forward)
        xdotool("key", "3")
        seat.until(lambda: made() == ["thanks"])
        assert (input.forward, input.weapon, screen.is_choosing) == (1, 0, False)
        assert all(game.crew.leader_of(bot) != own_seat for bot in game.crew.seats)

        screen.controls.pitch = -0.5
        seat.app.frame()
        xdotool("keyup", "w", "key", "c")
        seat.until(lambda: "Wren" in [ping.name for ping in screen.feed.pings])

        xdotool("key", "l", "Down", "Down", "Return")  # Spectate
        seat.until(lambda: seat.context.status == "This server does not allow spectators")
        xdotool("key", "Escape", "Escape", *["Up"] * 3, "Return", "Right")  # Mute
        seat.until(lambda: seat.context.settings.calls_from == "people")

        xdotool("key", "Escape", "Escape")
        seat.until(lambda: not seat.page)
        xdotool("keydown", "r")
        seat.until(lambda: not screen.view.scene.own.alive)
        xdotool("keyup", "r")
        assert game.match.world.players[own_seat].tally.deaths == 1
        seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_player_calls_and_pings_on_the_move_is_told_of_a_refusal_and_respawns():
    in_process(talk_while_running)
