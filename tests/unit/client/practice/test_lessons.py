"""Each lesson is passed by doing what it says, and not by the mistake that it is about."""

import math
from collections import deque
from itertools import pairwise

import pytest

from jetfall.client.actions import ACTIONS
from jetfall.client.practice import course
from jetfall.client.practice.lesson_match import LessonMatch
from jetfall.client.practice.lessons import LESSONS
from jetfall.client.practice.seats import OTHER_SEAT
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Frame
from jetfall.shared.sim.math.angles import QUARTER_TURN, RADIANS_PER_STEP, TURN
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.messages import ChooseLoadout


def passes(match, decide, seconds=40, late_s=0.0):
    """`late_s` is the player's reaction time."""
    lesson, queue = match.lesson, deque([Input()] * round(late_s / TICK_S))
    for _ in range(round(seconds / TICK_S)):
        queue.append(decide(lesson, lesson.pawn.body))
        match.tick(queue.popleft())
        if lesson.is_passed or lesson.failure:
            break
    return lesson.is_passed


def aimed(body, point, **rest):
    east, north, up = point - body.position
    angles = math.atan2(north, east), math.atan2(up - 2.07, math.hypot(east, north))
    yaw, pitch = (round(angle / RADIANS_PER_STEP) for angle in angles)
    return Input(yaw=yaw % TURN, pitch=pitch, **rest)


def runs(lesson, body):
    return Input(forward=1)


def glides(lesson, body):
    return Input(forward=1, buttons=Button.JUMP * (body.position.x > lesson.start.x + 10))


def jets_up(lesson, body):
    is_near, is_low = course.PLATFORM.x - body.position.x < 42, body.position.z < 57
    return Input(forward=not is_near, buttons=Button.JET * (is_near and is_low))


def follows_the_cues(lesson, body):
    controls = glides(lesson, body)
    controls.buttons |= Button.JET * lesson.advice.count("{jet}")
    return controls


def glides_down_and_runs_up(lesson, body):
    is_fast = body.velocity.x > 15 or body.velocity.z < -1
    return Input(forward=1, buttons=Button.JUMP * is_fast)


def impulse_jumps(lesson, body):
    return Input(pitch=-QUARTER_TURN, buttons=Button.JUMP | Button.FIRE)


def shoots(ahead_m):
    def decide(lesson, body):
        feet = lesson.world.players[OTHER_SEAT].pawn.body.position
        return aimed(body, feet._replace(y=feet.y - ahead_m, z=44.0), buttons=Button.FIRE)

    return decide


def walks_up_and_shoots(lesson, body):
    if body.position.x < lesson.target_start.x - 15:
        return Input(forward=1)
    return shoots(0)(lesson, body)


AS_TAUGHT = {
    "glide": glides,
    "jets": jets_up,
    "hills": follows_the_cues,
    "impulse_jump": impulse_jumps,
    "lead": shoots(ahead_m=12),
    "station": runs,
    "grab": glides,
}
MISTAKES = [
    ("glide", runs),
    ("jets", lambda *_: Input(forward=1, buttons=Button.JET)),
    ("hills", runs),
    ("hills", glides),
    ("hills", glides_down_and_runs_up),
    ("hills", lambda *_: Input(forward=1, buttons=Button.JET)),
    ("impulse_jump", lambda *_: Input(buttons=Button.JUMP | Button.JET | Button.FIRE)),
    ("lead", shoots(ahead_m=0)),
    ("lead", walks_up_and_shoots),
    ("grab", runs),
]


def test_following_the_instructions_passes_every_lesson_in_turn_whatever_the_loadout():
    match = LessonMatch("glide")
    match.send(ChooseLoadout(Frame.BULWARK, 0))
    for name in LESSONS:
        assert match.name == name
        assert passes(match, AS_TAUGHT[name]), name
        for _ in range(round(4.1 / TICK_S)):
            match.tick(Input())
    assert match.passed == list(LESSONS)


@pytest.mark.parametrize("name", LESSONS)
def test_doing_nothing_passes_no_lesson(name):
    assert not passes(LessonMatch(name), lambda *_: Input())


@pytest.mark.parametrize(("name", "decide"), MISTAKES)
def test_the_usual_mistake_does_not_pass(name, decide):
    assert not passes(LessonMatch(name), decide, seconds=60)


@pytest.mark.parametrize(
    ("name", "buttons", "advice"),
    [
        ("glide", Button.JUMP, "Let go of {jump}"),
        ("hills", Button.JUMP, "Let go of {jump}"),
        ("jets", Button.JET, "Let go of {forward}"),
    ],
)
def test_a_player_who_gets_nowhere_is_told_what_to_let_go_of(name, buttons, advice):
    match = LessonMatch(name)
    assert not passes(match, lambda *_: Input(forward=1, buttons=buttons), seconds=1.5)
    assert advice in match.lesson.advice


@pytest.mark.parametrize("late_s", [0.25, 0.5, 0.75])
def test_a_slow_reaction_to_the_cues_still_chains_the_hills(late_s):
    assert passes(LessonMatch("hills"), follows_the_cues, late_s=late_s)


@pytest.mark.parametrize("degrees_off", [-1, 0, 1])
def test_shots_near_the_star_hit_and_the_last_hit_has_no_star(degrees_off):
    def at_the_star(lesson, body):
        controls = aimed(body, lesson.goal, buttons=Button.FIRE) if lesson.goal else Input()
        controls.pitch += round(degrees_off * TURN / 360)
        return controls

    match = LessonMatch("lead")
    assert not passes(match, at_the_star, seconds=8)
    assert (match.lesson.progress, match.lesson.goal) == ("2 of 3 hits", None)


def test_a_failed_attempt_says_why_and_starts_again():
    match = LessonMatch("hills")
    first = match.lesson
    assert not passes(match, runs)
    assert first.failure.startswith("Too slow")
    for _ in range(round(4.1 / TICK_S)):
        match.tick(Input())
    assert (match.name, match.lesson is first) == ("hills", False)
    assert math.dist(match.player.pawn.body.position, first.start) < 1


def test_the_station_gives_the_chosen_frame():
    match = LessonMatch("station")
    match.send(ChooseLoadout(Frame.BULWARK, 0))
    assert passes(match, runs)
    assert match.player.pawn.body.frame == Frame.BULWARK


@pytest.mark.parametrize("degrees", [-4, -1.5, 0, 1, 3])
def test_a_glide_that_is_never_let_go_meets_no_wall(degrees):
    match = LessonMatch("glide")
    match.after_tick = lambda *_: None  # the lesson neither ends nor heals
    body, health, speeds = match.player.pawn.body, match.player.pawn.health, []
    for _ in range(round(60 / TICK_S)):
        is_gliding = bool(speeds) or body.position.x > course.SLOPE_TOP.x + 10
        yaw = round(degrees * TURN / 360) % TURN
        match.tick(Input(forward=1, yaw=yaw, buttons=Button.JUMP * is_gliding))
        speeds += [math.hypot(*body.velocity)] * is_gliding
    assert max(speeds) > 60
    assert max(before - after for before, after in pairwise(speeds)) < 3
    assert match.player.pawn.health == health


@pytest.mark.parametrize("name", LESSONS)
def test_instructions_name_only_actions_and_values_that_exist(name):
    lesson = LessonMatch(name).lesson
    text = lesson.instructions.format(**ACTIONS, tuning=lesson.world.tuning, lesson=lesson)
    assert "Action(" in text


def test_a_pause_stops_the_world_and_does_not_catch_up():
    match = LessonMatch("glide")
    match.advance(Input(), 1.0)
    tick, match.is_paused = match.world.tick, True
    for frame in range(10):
        match.advance(Input(), 1.0 + frame / 10)
    match.is_paused = False
    match.advance(Input(), 1.9 + TICK_S)
    assert match.world.tick == tick + 1
