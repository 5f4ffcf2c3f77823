from dataclasses import replace

import pytest

from jetfall.client.settings import PlayerSettings
from jetfall.client.view.help.descriptions import describe_station, describe_weapon
from jetfall.client.view.help.hints import MAX_SHOWINGS, QUIET_S, Hints
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Frame, Mode
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.unit.client.view.helpers import view_of


def test_a_weapon_is_described_by_the_tuning_in_force():
    usual = describe_weapon(make_tuning(), Weapon.IMPULSE, Frame.STRIDER)
    assert "95 m/s" in usual
    assert "Strider 2, Ranger 3, Bulwark 5" in usual
    changes = {"impulse.speed": 120, "impulse.damage": 0.66, "bulwark.damage_taken_impulse": 0}
    tuned = describe_weapon(make_tuning(changes), Weapon.IMPULSE, Frame.STRIDER)
    assert "120 m/s" in tuned
    assert "Strider 1, Ranger 3, Bulwark never" in tuned


def test_a_description_says_who_may_carry_it_and_what_it_costs():
    assert "Only for a Bulwark" in describe_weapon(make_tuning(), Weapon.MORTAR, Frame.RANGER)
    assert "3 times the damage from behind" in describe_weapon(make_tuning(), Weapon.SHOCK, 0)


def test_a_station_is_described_by_the_tuning_in_force():
    tuning = make_tuning({"match.station_reach": 8, "match.station_repair": 0.11})
    assert "8 m" in describe_station(tuning, Frame.RANGER)
    assert "10.0 s" in describe_station(tuning, Frame.RANGER)
    assert "repaired" not in describe_station(make_tuning({"match.station_repair": 0}), 0)


def fit_player():
    view = view_of(Mode.CTF, Ada=0)
    own = view.scene.own
    own.health, own.body.energy, own.arms.ammo[0], own.body.grounded = 0.66, 60, 5, True
    return view


def hints_for(held, settings, seconds=3.0, view=None):
    """The player holds these keys on level ground. Returns the times and hints that came."""
    view, hints, seen = view or fit_player(), Hints(settings), []
    buttons = sum(Button[name.upper()] for name in held - {"forward"})
    controls = Input(forward="forward" in held, buttons=buttons)
    for tick in range(round(seconds / TICK_S)):
        move_body(view.scene.own.body, controls, view.scene.tuning, view.arena)
        before = hints.shown
        hints.update(view, held, tick * TICK_S)
        if hints.shown and not before:
            seen.append((tick * TICK_S, hints.shown))
    return seen


@pytest.mark.parametrize(
    ("held", "words"), [({"forward", "jet"}, "lift"), ({"forward", "jump"}, "no push")]
)
def test_a_beginners_mistake_gets_its_hint(held, words):
    ((_, hint),) = hints_for(held, PlayerSettings())
    assert words in hint.text


@pytest.mark.parametrize("held", [set(), {"forward"}, {"jet"}, {"jump"}])
def test_other_play_gets_none(held):
    assert hints_for(held, PlayerSettings()) == []


def test_a_hurt_player_is_shown_a_station_only_if_one_is_near():
    for away_m, count in ((50.0, 1), (400.0, 0)):
        view = fit_player()
        view.scene.own.health, at = 0.2, view.scene.own.body.position + Vec3(away_m, 0.0, 0.0)
        bases = [replace(base, stations=(at,)) for base in view.game_map.bases]
        view = view._replace(game_map=replace(view.game_map, bases=bases))
        assert [hint.place.x for _, hint in hints_for(set(), PlayerSettings(), view=view)] == [
            at.x
        ] * count


def test_hints_are_far_apart_and_stop_for_good():
    settings = PlayerSettings()
    times = [at for at, _ in hints_for({"forward", "jump"}, settings, seconds=5 * QUIET_S)]
    assert len(times) == MAX_SHOWINGS
    assert times[1] - times[0] >= QUIET_S
    saved = PlayerSettings.model_validate_json(settings.model_dump_json())
    assert hints_for({"forward", "jump"}, saved) == []
