"""Tests of a build with the manual's Rail Gun and a Flak Gun. test_new_weapon.py runs them."""

import numpy as np
from pytest import approx

from jetfall.client.actions import ACTIONS
from jetfall.client.view.palette import BIOMES
from jetfall.client.view.sound.mixer import all_sounds, firing_sound
from jetfall.client.view.ui.icons import WEAPON_ICONS
from jetfall.client.view.world.effect_defs import reset_effects
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.particles import ParticleSystem
from jetfall.netbench.links import Link
from jetfall.server.reports import tables
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from jetfall.shared.sim.enums import EventKind, Frame
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import ChooseLoadout
from tests.support.recordings import Recorded
from tests.support.scenarios import Corrections, ServerLog, Wanderer, network
from tests.unit.shared.sim.helpers import M, armed

NEW = (Weapon.RAIL, Weapon.FLAK)


def test_they_are_predicted_exactly():
    net = network("highland", tuning={"ranger.health": 20})
    peer = net.join("Ada", Link.of(120), Wanderer(3, NEW))
    net.run_until(lambda: peer.core.dialer.connection)
    peer.core.send(ChooseLoadout(Frame.RANGER, sum(1 << weapon for weapon in NEW)))
    corrections, log = Corrections(peer), ServerLog(net)
    net.run_until(lambda: peer.is_playing)
    net.server.game.move_to_team(peer.session.member, 0)  # a new life, in the chosen frame
    net.run(40)
    assert Weapon.RAIL in {event.detail for event in log.of(EventKind.BEAM)}
    assert Weapon.FLAK in {event.detail for event in log.of(EventKind.HIT)}
    assert len(corrections) > 1000 and max(corrections) == 0.0


def test_the_hitscan_weapon_follows_its_own_definition_and_not_the_shock_lances():
    game, shooter = armed(Weapon.RAIL)
    victim = game.join(M + 100, team=1)  # it faces away, and so is open to a backstab
    game.run(10)
    recharge = game.world.tuning.frames[shooter.frame].recharge * TICK_S
    energy, health = shooter.energy, victim.health
    shooter.shoot(shooter.position + Vec3(0, 100, 50))
    assert energy - shooter.energy == approx(20, abs=2 * recharge)  # for a miss too
    game.run(50)
    shooter.shoot(victim.position + Vec3(0, 0, 1.2))
    assert [hit.detail for hit in game.events(EventKind.HIT)] == [Weapon.RAIL]
    assert (health - victim.health, victim.speed) == (approx(0.3, abs=1e-3), 0)


def test_bots_hit_with_them_and_the_recording_has_it(tmp_path):
    net = Recorded(tmp_path, bots=16)
    log = ServerLog(net)

    def have_hit():
        return {hit.detail for hit in log.of(EventKind.HIT) if hit.actor != hit.target} >= {*NEW}

    while not have_hit():
        assert net.world.tick * TICK_S < 240
        net.run(5)
    (path,) = net.finish()
    report = ReportData()
    report.add(path)
    assert {"Rail Gun", "Flak Gun"} <= {use.weapon for use in tables.weapons(report) if use.damage}
    with Recording(path) as recording:
        ammo = np.concatenate([chunk.players["ammo_flak"] for chunk in recording.chunks()])
        assert {29, 30} <= set(ammo) or {39, 40} <= set(ammo)
        assert verify(recording) == (recording.ticks, None)


def test_the_window_has_a_key_an_icon_a_sound_and_a_beam_for_it():
    effects = ParticleSystem()
    reset_effects(effects, BIOMES["alpine"], 1.0)
    assert effects.definitions[EffectKind.SHOT + Weapon.RAIL].first_colour == (
        0x5C / 255,
        1,
        0xD0 / 255,
    )
    assert ACTIONS["weapon_7"].key == "_7"
    assert WEAPON_ICONS[Weapon.RAIL](140, 52).getbbox()
    assert 0.1 < np.abs(all_sounds()[firing_sound(Weapon.RAIL)]).max() <= 1
