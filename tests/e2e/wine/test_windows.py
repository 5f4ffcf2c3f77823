"""What differs on Windows, checked under Wine."""

from pathlib import Path

import pytest

from jetfall.shared.net.invite import format_invite
from tests.support.display import display  # noqa: F401
from tests.support.served import Served
from tests.support.wine import wine_python  # noqa: F401

pytestmark = pytest.mark.kits
CHECKS = Path(__file__).with_name("on_windows.py")


@pytest.fixture
def check(wine_python, display):  # noqa: F811
    def run(*arguments):
        done = wine_python.run(CHECKS, *arguments)
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize(
    "name",
    [
        "full_screen_keeps_the_focus_and_vertical_sync",
        "the_clipboard_keeps_text",
        "the_search_for_gamepads_works",
        "a_taken_port_is_named",
        "the_event_loop_has_a_fine_timer",
    ],
)
def test_on_windows(check, name):
    check(name)


def test_the_connection_outlasts_a_held_title_bar(check):
    with Served("--bots", 0, "--no-record") as served:
        check("the_connection_outlasts_a_held_title_bar", format_invite(served.invite))
