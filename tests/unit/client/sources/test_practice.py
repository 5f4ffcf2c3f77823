import math

from jetfall.client.sources.practice import Practice
from jetfall.client.sources.practice_course import FINISHED
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.angles import QUARTER_TURN, RADIANS_PER_STEP
from jetfall.shared.sim.state import Input


class Pupil:
    def __init__(self):
        self.practice, self.now = Practice(), 0.0
        self.view = self.practice.advance(Input(), self.now)

    def passes(self, decide, seconds):
        passed, end = self.practice.passed, self.now + seconds
        while self.practice.passed == passed and self.now < end:
            self.now += TICK_S
            self.practice.advance(decide(self.view.scene.own.body), self.now)
        return self.practice.passed > passed


def glide(body):
    return Input(forward=1, buttons=Button.JUMP * (body.position.z < 85))


def test_running_passes_no_lesson():
    assert not Pupil().passes(lambda body: Input(forward=1), 40)


def test_following_the_instructions_finishes_the_course():
    pupil = Pupil()
    goal = pupil.view.game_map.bases[1].stand

    def hop(body):
        is_low = 770 < body.position.x < 792 and body.position.z < 59
        return Input(
            forward=body.position.x < 792 and not (is_low and body.velocity.x > 7),
            buttons=Button.JET * is_low,
        )

    def to_flag(body):
        east, north = goal[0] - body.position.x, goal[1] - body.position.y
        return Input(forward=1, yaw=round(math.atan2(north, east) / RADIANS_PER_STEP))

    assert pupil.passes(glide, 20)
    pupil.practice.retry()
    assert pupil.passes(hop, 20)
    pupil.practice.retry()
    assert pupil.passes(lambda _: Input(pitch=-QUARTER_TURN, buttons=Button.JUMP | Button.FIRE), 5)
    assert pupil.passes(to_flag, 40)
    assert pupil.practice.lesson is FINISHED
