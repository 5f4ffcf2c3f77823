import math

import pytest

from jetfall.client.core.scene import RenderPlayer
from jetfall.client.view.camera_controller import CameraController
from jetfall.client.view.controls import Controls
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Mode
from jetfall.shared.sim.math.angles import QUARTER_TURN
from tests.unit.client.view.helpers import view_of


class Spectator:
    """Four players stand in a row, and look north and a little down."""

    def __init__(self):
        self.view, self.controls = view_of(Mode.CTF, Ada=0, Bo=0, Cy=0, Di=0), Controls()
        self.scene, self.controller = self.view.scene, CameraController()
        self.scene.seat, self.scene.seat_limit = NOBODY, 4
        for seat in range(4):
            self.scene.figures[seat] = RenderPlayer(shown=True, yaw=QUARTER_TURN, pitch=-1000)
            self.scene.figures[seat].position = Vec3(400.0 + 20 * seat, 400.0, 0.0)
        self.wait(1)

    def wait(self, seconds):
        for _ in range(round(seconds * 20)):
            self.controller.keep_to_carrier(self.scene, 0.05)
            self.controller.update(self.view, self.controls, (90.0, 16 / 9), 0.05)
        return self.controller.followed

    def press(self, action):
        assert self.controller.take_spectator_action(action, self.scene, self.controls)
        return self.wait(0.05)

    def carry(self, *seats):
        for flag, seat in zip(self.scene.standing.flags, seats, strict=True):
            flag.carrier = seat


def test_first_person_looks_from_the_players_eyes_and_orbits_while_they_are_dead():
    spectator = Spectator()
    controller, camera = spectator.controller, spectator.controller.camera
    assert controller.viewer == NOBODY and math.dist(camera.eye[:2], (400, 400)) > 3
    spectator.press("jet")
    assert spectator.press("fire") == controller.viewer == 1
    assert camera.eye[:2] == (420, 400) and 1.5 < camera.eye.z < 2.5
    assert camera.forward == pytest.approx((0, 0.995, -0.096), abs=0.01)
    spectator.scene.figures[1].shown = False
    spectator.wait(1)
    assert controller.viewer == NOBODY and 3 < math.dist(camera.eye[:2], (420, 400)) < 8
    spectator.scene.figures[1].shown = True
    assert spectator.wait(0.05) == controller.viewer == 1


def test_the_carrier_view_moves_on_with_the_flag_after_showing_the_carrys_end():
    spectator = Spectator()
    assert spectator.press("spot") == 0
    spectator.carry(NOBODY, 2)
    assert spectator.wait(2) == 2
    spectator.carry(3, 2)
    assert spectator.wait(5) == 2
    spectator.carry(3, NOBODY)
    assert (spectator.wait(1), spectator.wait(1)) == (2, 3)
    assert spectator.press("fire") == 0 == spectator.wait(3)


def test_with_two_carriers_the_key_goes_to_each_and_then_off():
    spectator = Spectator()
    spectator.carry(3, 2)
    spectator.press("jump")
    assert [spectator.press("spot") for _ in range(3)] == [3, 2, 2]
    assert not (spectator.controller.follows_carrier or spectator.controller.is_free)


def test_the_next_player_after_free_flight_is_seen_from_behind():
    spectator = Spectator()
    spectator.press("jump")
    spectator.controls.yaw += 2.0
    assert spectator.press("fire") == 1 and not spectator.controller.is_free
    assert spectator.controller.camera.forward[:2] == pytest.approx((0, 0.98), abs=0.01)
