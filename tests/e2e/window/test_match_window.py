"""A match from its countdown to its result, in a real window."""

import pytest

from jetfall.client.sources.live import LiveMatch
from jetfall.shared.net.invite import Invite
from jetfall.shared.sim.enums import Phase
from jetfall.shared.wire.messages import Display, PanelRow
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import display, in_process, texts_drawn_on, xdotool  # noqa: F401


def check_right_column(seat, screen, heights):
    """A vote, the net graph and an award do not cover each other."""
    from jetfall.client.view.hud.awards import Award

    screen.plugin_ui.take(Display([], [], [PanelRow(1, "Shuffle?", [], 0, "Aye", "Nay")]))
    screen.hud.net_graph.is_shown = True
    seat.until(lambda: "Up" in heights)
    screen.feed.add_award(Award("Streak", "3 kills"))
    seat.app.frame()
    assert heights["Aye"] + 20 < heights["Network"] < heights["Up"] + 20 < heights["Streak"]
    screen.plugin_ui.take(Display([], [], []))
    screen.hud.net_graph.is_shown = False


def play_a_short_match():
    seat, tuning = Seat(), {"match.warm_up": 600, "match.time_limit": 5}
    texts = texts_drawn_on(seat.context.canvas)
    with serving(InputLog(fixed_duration=False, tuning=tuning)) as server:
        invite = Invite((HOST,), server.port, server.pin, PASSWORD)
        screen = seat.app.watch(LiveMatch(invite, "Wren"))
        seat.until(lambda: seat.is_playing and screen.view.scene.own.alive)
        seat.until(lambda: texts.keys() & {"You are on Red", "You are on Blue"})
        check_right_column(seat, screen, texts)

        arms = screen.view.scene.own.arms
        first = arms.weapon
        xdotool("click", 5)  # the wheel, down
        seat.until(lambda: arms.weapon != first)

        world = server.core.game.match.world
        world.match_state.phase_end_tick = world.tick + 100
        seat.until(lambda: screen.view.scene.standing.phase == Phase.PLAYING)
        seat.until(lambda: "Your matches here: 1 drawn" in texts)
        assert {"Match starts in 2", "Go"} <= texts.keys()
        seat.app.close()


@pytest.mark.usefixtures("display")
def test_a_player_is_told_the_team_the_start_and_the_result():
    in_process(play_a_short_match)
