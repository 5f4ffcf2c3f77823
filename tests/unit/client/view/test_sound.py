import numpy as np
import pytest

from jetfall.client.view.sound.mixer import Loop, all_sounds, ear_gains, placing, stereo_bytes
from jetfall.client.view.sound.movement import loop_gains
from jetfall.client.view.sound.own_state import OwnStateSounds
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.records import MoveFlags
from tests.unit.client.view.helpers import Played, facing_east, view_of


def test_a_sound_is_louder_in_the_nearer_ear_and_fades_with_distance():
    loudness, pan = placing(facing_east(), Vec3(0.0, 20.0, 0.0))
    left, right = np.frombuffer(stereo_bytes(np.ones(1), ear_gains(pan)), "<i2")
    assert left > 3 * right
    assert placing(facing_east(), Vec3(0.0, 200.0, 0.0))[0] < loudness / 3


def test_every_sound_is_audible_and_does_not_clip():
    assert all(0.1 < np.abs(wave).max() <= 1.0 for wave in all_sounds().values())


def test_a_loop_runs_on_across_its_end():
    samples = np.arange(2000, dtype="<i2").tobytes()
    loop = Loop(samples)
    assert b"".join(loop.get_audio_data(1500 * 4).data for _ in range(2)) == samples * 3


@pytest.mark.parametrize(
    ("name", "flags"),
    [("jet", MoveFlags.JETTING), ("glide", MoveFlags.GLIDING | MoveFlags.GROUNDED)],
)
def test_another_player_is_heard_to_come_pass_and_go(name, flags):
    scene = view_of(Mode.CTF).scene
    scene.seat_limit, other = 2, scene.figures[1]
    other.shown, other.move_flags, other.velocity = True, flags, Vec3(0.0, -40.0, 0.0)

    def heard(north):
        other.position = Vec3(10.0, north, 0.0)
        return loop_gains(scene, facing_east(), False)[name]

    far, left, right = heard(150.0), heard(20.0), heard(-20.0)
    assert 0.01 < far[0] < left[0] / 8
    assert left[0] > 3 * left[1] and right[1] > 3 * right[0]
    other.move_flags = MoveFlags.GLIDING  # in the air, with no jets
    assert heard(5.0) == (0, 0)


def test_only_the_projectiles_of_others_are_heard_passing():
    scene = view_of(Mode.CTF).scene
    scene.missile_count, scene.missiles[0].position = 1, Vec3(0.0, -3.0, 0.0)
    assert loop_gains(scene, facing_east(), False)["projectile"] == (0, 0)
    scene.missiles[0].owner = 1
    left, right = loop_gains(scene, facing_east(), False)["projectile"]
    assert right > 0.5 and right > 2 * left


def test_each_change_of_the_own_state_sounds_once():
    scene, played = view_of(Mode.CTF).scene, Played()
    own, sounds = scene.own, OwnStateSounds(played)
    own.health, own.arms.weapon = scene.tuning.frames[0].health, Weapon.CANNON

    def heard(is_fire_held=False, ticks=3):
        played.clear()
        for _ in range(ticks):
            scene.own_tick += 1
            sounds.update(scene, is_fire_held)
        return played

    own.body.velocity = Vec3(0.0, 0.0, -20.0)
    assert heard() == []
    own.body.velocity, own.body.grounded = Vec3(0.0, 0.0, 0.0), True
    assert heard() == ["landing"]
    own.arms.spin_ticks, own.arms.ammo[Weapon.CANNON] = 1, 1
    assert heard(True) == ["spin_up"]
    own.arms.ammo[Weapon.CANNON] = 0
    assert heard(True) == ["empty"]
    own.health *= 0.2
    assert heard(ticks=1000) == ["low_health"] * 4
