import pytest

from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.state import bot_at
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.match import Retune
from jetfall.shared.sim.math.angles import QUARTER_TURN
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.unit.bots.helpers import Field, plain

PLACES = {0: (400, 380), 2: (400, 420), 4: (410, 440)}


def firing_squad(difficulty, seed=1, places=PLACES):
    """Bots that are told to stay put, with a person about 70 m before them who looks away."""
    field = Field(plain(), list(places), people=[1], seed=seed, difficulty=difficulty)
    field.match.apply(Retune({"strider.health": 20, "strider.ammo_cannon": 999}))
    field.tick()
    field.put(1, 470, 400)
    for seat, (x, y) in places.items():
        field.put(seat, x, y)
        field.pawn(seat).arms.carried = 1 << Weapon.CANNON
        field.crew.order(seat, MoveGoal(field=NO_FIELD, position=Vec3(x + 1, y, 0), pace=0.0))
    return field


def attackers_by_tick(field, seconds):
    ticks = []
    for _ in range(round(seconds / TICK_S)):
        field.tick()
        inputs = field.match.inputs.seats
        ticks.append({seat for seat in field.crew.seats if inputs[seat].buttons & Button.FIRE})
    return ticks


@pytest.mark.parametrize(("difficulty", "slots"), [("easy", 1), ("normal", 2), ("hard", 3)])
@pytest.mark.parametrize("seed", range(3))
def test_no_more_distant_bots_attack_a_person_than_there_are_slots(difficulty, slots, seed):
    ticks = attackers_by_tick(firing_squad(difficulty, seed), 20)
    assert max(map(len, ticks)) == slots


def test_a_slot_passes_to_a_bot_that_has_waited():
    ticks = attackers_by_tick(firing_squad("easy"), 12)
    assert len(set().union(*ticks[: round(7 / TICK_S)])) == 1
    assert len(set().union(*ticks)) == 2


def test_bots_that_are_close_fight_back_without_a_slot():
    field = firing_squad("easy", places={0: (455, 395), 2: (455, 405)})
    assert {0, 2} in attackers_by_tick(field, 3)


def test_a_bot_that_is_aimed_at_fights_back_without_a_slot():
    field = firing_squad("easy", places={0: (400, 400), 2: (470, 330)})
    field.match.inputs.seats[2].yaw = QUARTER_TURN
    attackers_by_tick(field, 2)
    (waiting,) = (seat for seat in (0, 2) if bot_at(field.crew.state, seat).decision.slot.waits)
    field.match.inputs.seats[1].yaw = QUARTER_TURN * (2 if waiting == 0 else 3)
    assert {0, 2} in attackers_by_tick(field, 2)
