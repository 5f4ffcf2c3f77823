from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.wire.messages import RosterRow, ScoreRow
from tests.support.arenas import MIDDLE_M, made_up_map
from tests.unit.shared.sim.helpers import FLAT, Game


class Played(list):
    """Stands in for the mixer, and lists the names of the sounds."""

    def play(self, name, loudness=1.0, pan=0.0):
        self.append(name)

    def play_at(self, name, point, camera):
        self.append(name)


def facing_east(eye=(0.0, 0.0, 0.0)):
    camera = Camera()
    camera.aim(Vec3(*eye), 0.0, 0.0)
    camera.set_lens(90.0, 16 / 9)
    return camera


def view_of(mode, **scores):
    """From seat 0, in the middle of the map. Seats alternate between the teams."""
    world = Game(mode=mode).world
    scene = Scene(standing=world.match_state, tuning=world.tuning, own_tick=1000.0)
    scene.own.alive, scene.own.body.position = True, Vec3(MIDDLE_M, MIDDLE_M, 0.0)
    roster = {seat: RosterRow(seat, name, seat % 2, False) for seat, name in enumerate(scores)}
    rows = {seat: ScoreRow(seat, score) for seat, score in enumerate(scores.values())}
    return MatchView(scene, made_up_map(), FLAT, "", roster, rows, {})
