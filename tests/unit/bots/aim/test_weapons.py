import pytest

from jetfall.bots.enums import Engagement
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.state import bot_at
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Button, EventKind, Frame
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Retune
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.unit.bots.helpers import Field, plain

TOUGH = {"strider.health": 20, "match.protection": 0}


def range_for(distance_m, seed=1, difficulty="normal"):
    """A bot that is told to stay put, facing a person."""
    field = Field(plain(), [0], people=[1], seed=seed, difficulty=difficulty)
    field.match.apply(Retune(TOUGH))
    field.tick()
    field.put(0, 400, 400)
    field.put(1, 400 + distance_m, 400)
    field.crew.order(0, MoveGoal(field=NO_FIELD, position=Vec3(401, 400, 0), pace=0.0))
    return field


def damage_by(field, weapon):
    hits = [event for event in events_since(field.world.events, 0) if event.kind == EventKind.HIT]
    return sum(hit.amount for hit in hits if hit.target == 1 and hit.detail == weapon)


@pytest.mark.parametrize(
    ("weapon", "distance_m"),
    [
        *((Weapon.IMPULSE, 40), (Weapon.CANNON, 25), (Weapon.LANCE, 100)),
        *((Weapon.SHOCK, 8), (Weapon.GRENADE, 80), (Weapon.MORTAR, 160)),
    ],
)
def test_every_weapon_is_used_and_hits(weapon, distance_m):
    field = range_for(distance_m, difficulty="hard")
    field.pawn(0).body.frame = Frame.BULWARK if weapon == Weapon.MORTAR else Frame.STRIDER
    field.pawn(0).arms.carried, field.pawn(0).arms.ammo[Weapon.MORTAR] = 1 << weapon, 10
    assert field.run(90, lambda: damage_by(field, weapon) > 0)


def test_a_live_retune_changes_the_weapon_that_is_drawn():
    field = range_for(40)
    arms = field.pawn(0).arms
    arms.carried = 1 << Weapon.IMPULSE | 1 << Weapon.CANNON
    field.match.apply(Retune({**TOUGH, "impulse.damage": 0}))
    field.run(4)
    assert damage_by(field, Weapon.CANNON) > 0 and arms.ammo[Weapon.IMPULSE] == 15
    field.match.apply(Retune({**TOUGH, "cannon.damage": 0}))
    field.run(1)
    rounds = arms.ammo[Weapon.CANNON]
    field.run(4)
    assert arms.ammo[Weapon.CANNON] == rounds and arms.ammo[Weapon.IMPULSE] < 15


def test_a_target_that_glides_across_is_led():
    damage = 0.0
    for seed in range(6):
        field = range_for(50, seed, "hard")
        field.pawn(0).arms.carried = 1 << Weapon.IMPULSE
        field.put(1, 450, 360)
        field.pawn(1).body.velocity, field.pawn(1).body.jump_held = Vec3(0, 30, 0), True
        field.match.inputs.seats[1].buttons = Button.JUMP
        field.run(1.8)
        damage += damage_by(field, Weapon.IMPULSE)
    assert damage > 6 * 0.15  # an unled shot would land 15 m behind


@pytest.mark.parametrize(("difficulty", "reaction_s"), [("easy", 0.6), ("normal", 0.3)])
def test_no_shot_comes_before_the_reaction_time(difficulty, reaction_s):
    field = range_for(30, difficulty=difficulty)
    tally = field.world.players[0].tally
    assert not field.run(reaction_s, lambda: tally.shots)
    assert field.run(2, lambda: tally.shots)


def test_hard_bots_do_more_harm_than_easy_ones():
    def damage(difficulty):
        fields = [range_for(35, seed, difficulty) for seed in range(3)]
        for field in fields:
            field.pawn(0).arms.carried = 1 << Weapon.CANNON
            field.run(10)
        return sum(damage_by(field, Weapon.CANNON) for field in fields)

    assert damage("hard") > 2 * damage("easy")


def test_a_dry_tank_brings_panic_until_it_is_well_refilled():
    field = range_for(30)
    combat, body = bot_at(field.crew.state, 0).decision.combat, field.pawn(0).body
    field.pawn(0).arms.carried = 1 << Weapon.CANNON
    field.run(1)
    body.energy = 1.0
    assert field.run(1, lambda: combat.engagement == Engagement.PANIC)
    assert field.run(20, lambda: combat.engagement == Engagement.ENGAGE)
    assert body.energy > 0.35 * 60


def test_a_bot_that_is_outnumbered_and_low_disengages():
    field = Field(plain(), [0], people=[1, 3])
    field.match.apply(Retune({**TOUGH, "strider.recharge": 0, "strider.jet_drain": 0}))
    field.tick()
    field.put(1, 190, 430)
    field.put(3, 190, 440)
    field.pawn(0).body.energy = 18.0
    assert field.run(
        2, lambda: bot_at(field.crew.state, 0).decision.combat.engagement == Engagement.DISENGAGE
    )
