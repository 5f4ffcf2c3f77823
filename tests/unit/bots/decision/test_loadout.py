from collections import Counter

import pytest

from jetfall.lab.matches.run import MatchJob, run_match, summarise
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.match import Retune
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.unit.bots.helpers import Field, nav_of


def loadouts(tuning):
    """What 64 bots ask for, after a retune of the running match."""
    field = Field(nav_of("highland"), [])
    field.tick()
    field.match.apply(Retune(tuning))
    field.seat_bots(range(64))
    field.tick()
    return [field.world.players[seat].loadout for seat in range(64)]


def carriers(weapon, tuning):
    return sum(loadout.weapons >> weapon & 1 for loadout in loadouts(tuning))


def kill_shares(runs, **tuning):
    jobs = [MatchJob(seed=700 + run, tuning=tuning) for run in range(runs)]
    return summarise([run_match(job) for job in jobs])["weapon_kill_shares"]


@pytest.mark.parametrize(
    ("weapon", "better", "worse"),
    [
        (Weapon.LANCE, {"lance.damage": 1.6}, {"lance.reach": 5}),
        (Weapon.CANNON, {"cannon.damage": 0.3}, {"cannon.spread": 10}),
        (Weapon.SHOCK, {"shock.reach": 100}, {"shock.cycle": 10}),
        (Weapon.GRENADE, {"grenade.speed": 300, "grenade.arming": 0}, {"grenade.radius": 2}),
    ],
)
def test_a_weapon_is_carried_more_the_better_it_is(weapon, better, worse):
    assert carriers(weapon, better) > carriers(weapon, {}) > carriers(weapon, worse)


@pytest.mark.parametrize("weapon", [weapon for weapon in Weapon if weapon != Weapon.IMPULSE])
def test_nobody_asks_for_a_harmless_weapon(weapon):
    assert carriers(weapon, {f"{weapon.name.lower()}.damage": 0}) == 0


def test_a_harmless_impulse_launcher_is_kept_only_for_jumps():
    assert carriers(Weapon.IMPULSE, {"impulse.damage": 0}) > 0
    assert carriers(Weapon.IMPULSE, {"impulse.damage": 0, "impulse.self_kick": 0}) == 0


def test_a_role_leaves_its_usual_frame_only_for_a_much_better_one():
    def frames(tuning):
        return Counter(loadout.frame for loadout in loadouts(tuning))

    assert frames({}) == {Frame.STRIDER: 56, Frame.RANGER: 4, Frame.BULWARK: 4}
    assert frames({"strider.jet_acceleration": 32}) == frames({})
    assert frames({"strider.health": 0.1})[Frame.STRIDER] == 0
    assert frames({"bulwark.health": 0.2})[Frame.BULWARK] == 0


def test_every_weapon_kills_in_a_few_matches():
    """Too few kills to hold the 3% of docs/figures.md, but a weapon that is out of use shows."""
    shares = kill_shares(6)
    assert min(shares.values()) > 0.015 and max(shares.values()) < 0.6


def test_a_stronger_weapon_kills_more():
    assert kill_shares(2, **{"lance.damage": 1.6})["lance"] > 0.15
