from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.tuning_vars import TUNING_VARS, changes_in, make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon


def test_each_tuning_variable_changes_its_own_value_and_no_other():
    for name, variable in TUNING_VARS.items():
        value = variable.low if variable.default != variable.low else variable.high
        assert changes_in(make_tuning({name: value})) == {name: value}


def test_a_name_reaches_the_field_that_kernels_read():
    tuning = make_tuning({"ranger.ammo_grenade": 7, "mortar.bounce": 0.5, "match.respawn": 9})
    assert tuning.frames[Frame.RANGER].ammo[Weapon.GRENADE] == 7
    assert (tuning.weapons[Weapon.MORTAR].bounce, tuning.match.respawn) == (0.5, 9)
