from jetfall.shared.sim.codes import Frame, Weapon
from jetfall.shared.sim.knobs import KNOBS, changes_in, make_tuning


def test_each_knob_changes_its_own_value_and_no_other():
    for name, knob in KNOBS.items():
        value = knob.low if knob.default != knob.low else knob.high
        assert changes_in(make_tuning({name: value})) == {name: value}


def test_a_name_reaches_the_field_that_kernels_read():
    tuning = make_tuning({"ranger.ammo_grenade": 7, "mortar.bounce": 0.5, "match.respawn": 9})
    assert tuning.frames[Frame.RANGER].ammo[Weapon.GRENADE] == 7
    assert (tuning.weapons[Weapon.MORTAR].bounce, tuning.match.respawn) == (0.5, 9)
