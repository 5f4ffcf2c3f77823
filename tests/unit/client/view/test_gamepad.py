"""No real gamepad is involved: see `tests.support.gamepads`."""

import math
from collections import deque
from itertools import pairwise

import pytest

from jetfall.client.actions import ACTIONS, BUTTON_LABELS, CHOICE_BUTTONS
from jetfall.client.settings import PlayerSettings
from jetfall.client.view.gamepad import TURN_DEGREES_PER_S, Gamepads, turn_rate
from tests.support.gamepads import Pad, Ports


class Player:
    def __init__(self, **settings):
        self.pad, self.events = Pad(), deque()
        self.ports, self.gamepads = (
            Ports(self.pad),
            Gamepads(self.events, PlayerSettings(**settings)),
        )
        self.gamepads.follow(self.ports)

    def heard(self, elapsed_s=0.0, has_focus=True, is_in_menu=False):
        self.gamepads.update(elapsed_s, has_focus, is_in_menu)
        heard = [event[:2] if event.text else event for event in self.events]
        self.events.clear()
        return heard


def test_a_tap_between_two_frames_is_not_lost_and_start_is_escape():
    player = Player()
    player.pad.tap("a", "start", "dpleft")
    names = "PAD_A", "ESCAPE", "PAD_DPAD_LEFT"
    assert player.heard() == [(kind, name) for name in names for kind in ("press", "release")]


def test_a_trigger_that_trembles_at_its_threshold_is_one_press():
    player = Player()
    for value in (0.1, 0.31, 0.28, 0.33, 0.27, 1.0, 0.0):
        player.pad.set(lefttrigger=value)
    assert player.heard() == [("press", "PAD_LEFTTRIGGER"), ("release", "PAD_LEFTTRIGGER")]


@pytest.mark.parametrize(
    ("x", "y", "ways"),
    [(0.2, -0.2, []), (0.2, -0.9, ["UP"]), (-0.7, -0.7, ["LEFT", "UP"]), (0.0, 0.6, ["DOWN"])],
)
def test_the_left_stick_moves_in_eight_directions(x, y, ways):
    player = Player()
    for step in range(1, 11):
        player.pad.set(leftx=x * step / 10, lefty=y * step / 10)
    assert sorted(player.heard()) == [("press", f"PAD_STICK_{way}") for way in ways]


def test_a_drifting_stick_turns_nothing_and_a_full_tilt_turns_by_the_time():
    player = Player()
    player.pad.set(rightx=0.1, righty=-0.1)
    assert player.heard(1.0) == []
    player.pad.set(rightx=1.0, righty=0.0)
    assert player.heard(0.5)[0].right == pytest.approx(TURN_DEGREES_PER_S / 2)
    player.pad.set(rightx=0.0, righty=-1.0)
    assert player.heard(0.5)[0].up > 0


def test_the_response_starts_from_zero_and_is_fine_near_the_middle():
    settings = PlayerSettings(stick_dead_zone=0.2, stick_sensitivity=2.0)
    rates = [turn_rate((tilt / 100, 0.0), settings)[0] for tilt in range(20, 96)]
    steps = [after - before for before, after in pairwise(rates)]
    assert (rates[0], rates[-1]) == (0, pytest.approx(2 * TURN_DEGREES_PER_S))
    assert 0 < steps[0] < steps[-1] / 10
    assert steps == sorted(steps)
    assert math.hypot(*turn_rate((1.0, 1.0), settings)) <= rates[-1]  # some sticks reach a corner


def test_unplugging_lets_go_of_everything_and_plugging_in_again_works_once():
    player = Player()
    player.pad.set(righttrigger=1.0, rightx=1.0)
    player.heard()
    player.ports.unplug(player.pad)
    assert player.heard(1.0) == [("release", "PAD_RIGHTTRIGGER")]
    assert (player.gamepads.news, player.pad.device.is_open) == ("Gamepad disconnected", False)
    player.ports.plug_in(player.pad).tap("x")
    assert player.heard() == [("press", "PAD_X"), ("release", "PAD_X")]


def test_a_button_is_down_while_either_of_two_gamepads_holds_it():
    player = Player()
    player.pad.set(a=True)
    player.ports.plug_in(Pad()).tap("a")
    assert player.heard() == [("press", "PAD_A")]


def test_a_gamepad_that_cannot_be_opened_is_named_and_left_out():
    def refuse(*_):
        raise PermissionError("Permission denied")

    player, locked = Player(), Pad()
    locked.device.open = refuse
    player.ports.plug_in(locked)
    assert "Permission denied" in player.gamepads.news
    assert len(player.gamepads.names) == 1


@pytest.mark.parametrize(
    ("error", "news"),
    [(FileNotFoundError(), ""), (ValueError("no WMI"), "Gamepads are not available: no WMI")],
)
def test_a_search_that_fails_does_not_end_the_game(monkeypatch, error, news):
    def fail():
        raise error

    monkeypatch.setattr("pyglet.input.ControllerManager", fail)
    gamepads = Gamepads(deque(), PlayerSettings())
    gamepads.search()
    assert gamepads.news == news


def test_nothing_is_heard_from_behind_another_window_or_when_turned_off():
    player = Player()
    player.pad.set(b=True, rightx=1.0)
    assert player.heard(1.0, has_focus=False) == [("press", "PAD_B"), ("release", "PAD_B")]
    off = Player(gamepad=False)
    off.heard()
    off.pad.set(b=True, rightx=1.0)
    assert off.heard(1.0) == []


def test_a_held_direction_repeats_only_if_it_began_in_a_menu():
    player, down = Player(), ("press", "PAD_DPAD_DOWN")
    player.pad.set(dpdown=True)
    assert player.heard(1.0, is_in_menu=True) == [down]
    player.pad.set(dpdown=False)
    player.pad.set(dpdown=True)
    heard = [each for _ in range(60) for each in player.heard(1 / 60, is_in_menu=True)]
    assert 6 < heard.count(down) < 11


def test_the_usual_buttons_exist_are_distinct_and_leave_the_menus_their_choices():
    buttons = [action.button for action in ACTIONS.values() if action.button]
    assert len(set(buttons)) == len(buttons)
    assert {*buttons} <= BUTTON_LABELS.keys() - {"PAD_START"}
    assert not {ACTIONS[name].button for name in ("calls", "orders")} & CHOICE_BUTTONS.keys()


def test_binding_a_button_swaps_buttons_and_leaves_the_keys():
    settings = PlayerSettings()
    assert settings.bind("jump", "PAD_X") == ["throw"]
    assert (settings.action_of("PAD_X"), settings.action_of("SPACE")) == ("jump", "jump")
    assert (settings.button_for("throw"), settings.keys) == ("PAD_LEFTSHOULDER", {})
