"""A match from its countdown to its result, in a real window."""

import pytest

from jetfall.client.sources.live import LiveMatch
from jetfall.shared.net.invite import Invite
from jetfall.shared.sim.enums import Phase
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process, xdotool  # noqa: F401


def play_a_short_match():
    seat, tuning = Seat(), {"match.warm_up": 600, "match.time_limit": 5}
    texts = set()
    for name in ("title", "text"):
        draw = getattr(seat.context.canvas, name)

        def noted(text, *rest, draw=draw):
            texts.add(text)
            return draw(text, *rest)

        setattr(seat.context.canvas, name, noted)
    with serving(InputLog(fixed_duration=False, tuning=tuning)) as server:
        invite = Invite((HOST,), server.port, server.pin, PASSWORD)
        screen = seat.app.watch(LiveMatch(invite, "Wren"))
        seat.until(lambda: seat.is_playing and screen.view.scene.own.alive)
        seat.until(lambda: texts & {"You are on Red", "You are on Blue"})

        arms = screen.view.scene.own.arms
        first = arms.weapon
        xdotool("click", 5)  # the wheel, down
        seat.until(lambda: arms.weapon != first)

        world = server.core.game.match.world
        world.match_state.phase_end_tick = world.tick + 100
        seat.until(lambda: screen.view.scene.standing.phase == Phase.PLAYING)
        seat.until(lambda: "Your matches here: 1 drawn" in texts)
        assert {"Match starts in 2", "Go"} <= texts
        seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_player_is_told_the_team_the_start_and_the_result():
    in_process(play_a_short_match)
