from itertools import pairwise

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.sim.enums import Button, EventKind, Frame
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import ChooseLoadout
from tests.support.scenarios import (
    UNPROTECTED,
    Corrections,
    ServerLog,
    Wanderer,
    enter,
    network,
    place,
)

TOUGH = {f"{frame.name.lower()}.health": 20 for frame in Frame}
KITS = [
    (Frame.STRIDER, (Weapon.IMPULSE, Weapon.LANCE, Weapon.SHOCK)),
    (Frame.STRIDER, (Weapon.CANNON, Weapon.GRENADE, Weapon.IMPULSE)),
    (Frame.RANGER, (Weapon.IMPULSE, Weapon.CANNON, Weapon.SHOCK, Weapon.GRENADE)),
    (Frame.BULWARK, (Weapon.IMPULSE, Weapon.CANNON, Weapon.SHOCK, Weapon.GRENADE, Weapon.MORTAR)),
]


@pytest.mark.parametrize(("frame", "weapons"), KITS)
def test_alone_on_a_clean_link_every_frame_and_weapon_needs_no_correction(frame, weapons):
    net = network("highland", tuning=TOUGH)
    peer = net.join("Ada", Link.of(120), Wanderer(frame + 3, weapons))
    net.run_until(lambda: peer.core.dialer.connection)
    peer.core.send(ChooseLoadout(frame, sum(1 << weapon for weapon in weapons)))
    corrections, log = Corrections(peer), ServerLog(net)
    net.run_until(lambda: peer.is_playing)
    net.server.game.move_to_team(peer.session.member, 0)  # a new life, in the chosen frame
    net.run(120)
    fired = log.of(EventKind.SHOT) + log.of(EventKind.BEAM)
    assert peer.on_server.pawn.body.frame == frame
    assert {event.detail for event in fired} == set(weapons)
    assert len([hit for hit in log.of(EventKind.HIT) if hit.detail == Weapon.IMPULSE]) > 1
    assert len(corrections) > 3500
    assert max(corrections) == 0.0


def test_prediction_stays_exact_on_a_bad_link():
    net = network("highland", seed=3, tuning=TOUGH)
    peer = enter(net, link=Link.of(150, 20, 3), player=Wanderer(1, [Weapon.IMPULSE]))
    net.run(3)
    corrections = Corrections(peer)
    net.run(120)
    assert sum(metres > 0 for metres in corrections) <= 3


def test_a_blast_from_another_is_a_push_and_is_smoothed_on_screen():
    net = network(tuning={**UNPROTECTED, **TOUGH})
    victim, shooter = enter(net, link=Link.of(150)), enter(net, "Bo")
    place(net, victim, 500, 500)
    place(net, shooter, 503, 500)
    net.run(1)
    corrections, drawn = Corrections(victim), []
    shooter.controls.pitch, shooter.controls.buttons = -16384, Button.FIRE
    for _ in range(200):
        net.run(0.005)
        drawn.append(victim.scene.own.body.position.x)
    assert corrections.pushes == 1
    assert max(corrections) == 0.0
    assert drawn[0] - drawn[-1] > 3
    assert max(abs(b - a) for a, b in pairwise(drawn)) < 0.4


def test_a_change_of_tuning_needs_no_correction():
    net = network("highland")
    peer = enter(net, link=Link.of(100, 10), player=Wanderer())
    corrections = Corrections(peer)
    for gravity in (10, 40, 20):
        net.server.game.retune({"movement.gravity": gravity})
        net.run(1)
    net.run(3)
    assert peer.scene.tuning.movement.gravity == net.world.tuning.movement.gravity == 20
    assert max(corrections) == 0.0


@pytest.mark.parametrize("weapons", [[Weapon.CANNON], [Weapon.CANNON, Weapon.GRENADE]])
def test_any_number_of_rounds_in_flight_leaves_the_impulse_jump_exact(weapons):
    tuning = {"match.weapon_switch": 0, "cannon.spin_up": 0, "grenade.gravity": 0}
    for name in ("cannon", "grenade"):
        tuning |= {f"{name}.lifetime": 20, f"{name}.cycle": 0.1, f"strider.ammo_{name}": 999}
    net = network(tuning=TOUGH | tuning)
    peer = enter(net, link=Link.of(100))
    carried = sum(1 << weapon for weapon in [Weapon.IMPULSE, *weapons])
    peer.core.send(ChooseLoadout(Frame.STRIDER.value, carried))
    net.run(0.5)
    net.server.game.move_to_team(peer.session.member, 0)
    net.run(0.5)
    corrections, log = Corrections(peer), ServerLog(net)
    peer.controls.pitch, peer.controls.buttons = 2000, Button.FIRE
    for tick in range(600):
        peer.controls.weapon = weapons[tick % len(weapons)]
        net.run(0.032)
    assert peer.on_server.projectiles.count > 190
    peer.controls.weapon, peer.controls.pitch = Weapon.IMPULSE, -16384
    net.run(3)
    assert any(hit.detail == Weapon.IMPULSE for hit in log.of(EventKind.HIT))
    assert max(corrections) == 0.0
