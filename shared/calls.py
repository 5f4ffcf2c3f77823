"""The quick calls: fixed lines of chat that a player, or a bot, makes without typing."""

from typing import NamedTuple


class QuickCall(NamedTuple):
    text: str
    cue: tuple[int, ...]  # the notes of its sound, in semitones from A
    team_only: bool = True
    is_ping: bool = False  # the caller chooses a place to mark
    marks_caller: bool = False


# The names are in messages and recordings, so they never change.
CALLS = {
    "help": QuickCall("I need help", (12, 7, 12, 7), marks_caller=True),
    "incoming": QuickCall("Incoming", (14, 14, 8)),
    "have_flag": QuickCall("I have the flag", (0, 7, 12, 16)),
    "attacking": QuickCall("I am attacking", (0, 5, 10)),
    "defending": QuickCall("I am defending", (0, -5, 0)),
    "yes": QuickCall("Yes", (3, 10)),
    "no": QuickCall("No", (3, -3)),
    "thanks": QuickCall("Thanks", (10, 7, 3)),
    "on_my_way": QuickCall("On my way", (5, 5, 12)),
    "nice_shot": QuickCall("Nice shot", (7, 11, 14), team_only=False),
    "good_game": QuickCall("Good game", (4, 7, 4, 12), team_only=False),
    "hello": QuickCall("Hello", (9, 6), team_only=False),
    "oops": QuickCall("Oops", (2, 1, 0), team_only=False),
    "look_here": QuickCall("Look here", (17,), is_ping=True),
    "enemy_here": QuickCall("Enemy here", (17, 11), is_ping=True),
}
