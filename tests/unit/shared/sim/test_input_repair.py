"""Corners of input repair, with the late inputs handed straight to the simulation."""

from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REPAIR_TICKS
from jetfall.shared.sim.enums import Button, EventKind, Frame, Mode
from jetfall.shared.sim.match import Outfit
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.unit.shared.sim.helpers import Game, M, alone, angle, armed


def hold_back(game, player, inputs, stays_late=False):
    """The ticks run on a repeated input, and then the real ones all arrive."""
    player.input.is_repeated = True
    game.run(len(inputs) - player.checkpoint.ticks)
    for place, input in enumerate(inputs):
        late = game.inputs.late[place]
        late.seat, late.input = player.seat, input
        late.input.late_ticks = len(inputs) - place
    game.inputs.late_count, player.input.is_repeated = len(inputs), stays_late
    game.run(1)
    game.inputs.late_count = 0


def test_a_short_step_and_a_shifted_muzzle_do_not_add_up_to_a_shot_from_cover():
    game = Game(arenas.flat(arenas.box(502, 495, 1, 10, 8)))  # whose edge is at y = 500
    cheat, enemy = game.join(500, 499.3, weapon=Weapon.LANCE), game.join(600, 500, team=1)
    game.run(30)
    health, lance = enemy.health, {"weapon": Weapon.LANCE}
    steps = [1] * 3 + [0] * 5 + [-1] * 3 + [0] * 5
    inputs = [Input(forward=step, yaw=angle(90), **lance) for step in steps]
    muzzle = Vec3(500, 500.09, cheat.eye.z)
    inputs[6] = Input(
        buttons=Button.FIRE, pitch=angle(-0.3), has_muzzle=True, muzzle=muzzle, **lance
    )
    hold_back(game, cheat, inputs)
    assert enemy.health == health


def test_a_refused_repair_leaves_no_frame_with_anothers_weapons():
    game = Game(arenas.flat(arenas.box(133, 156, 1, 14, 8)))
    player = game.join(128, 160)  # at a station, behind a wall
    game.join(170, 160, team=1)
    game.run(20)
    game.apply(Outfit(player.seat, Frame.BULWARK, 1 << Weapon.MORTAR))
    hold_back(game, player, [Input(forward=1, yaw=angle(90))] * 23)
    assert player.position.y == approx(160)
    assert (player.frame == Frame.BULWARK) == bool(player.arms.carried >> Weapon.MORTAR & 1)


def test_a_crash_that_was_repaired_away_pays_for_no_later_damage():
    game, honest = alone()
    honest.tap(Button.FIRE, pitch=angle(-90))
    game.run(5)
    game = Game(tuning={"match.protection": 3})
    cheat = game.join().put(M, M, 18, velocity=(0, 0, -40))
    hold_back(game, cheat, [Input(buttons=Button.JET)] * 22, stays_late=True)
    for tick in range(400):
        jump = Input(buttons=Button.FIRE * (tick == 394), pitch=angle(-90))
        hold_back(game, cheat, [jump], stays_late=True)
    assert cheat.health == approx(honest.health, abs=0.01)


def test_a_resupply_arms_no_input_from_before_it():
    game = Game(mode=Mode.DEATHMATCH)
    player, period = game.join(), ticks_in(game.world.tuning.match.resupply)
    game.run_until(lambda: game.world.tick % period == period - 10)
    player.arms.ammo[Weapon.IMPULSE] = 0
    hold_back(game, player, [Input(buttons=Button.FIRE * (tick == 2)) for tick in range(20)])
    assert not game.events(EventKind.SHOT)
    assert player.arms.ammo[Weapon.IMPULSE] > 0


def test_a_silent_players_cannon_spins_down():
    game, player = armed(Weapon.CANNON)
    player.hold(Button.FIRE)
    game.run(40)
    player.hold(is_repeated=True)
    game.run(MAX_REPAIR_TICKS + 1)
    assert (player.arms.spin_ticks, player.buttons) == (0, 0)


def test_a_dead_rabbits_last_round_still_hurts_a_chaser():
    game = Game(mode=Mode.RABBIT)
    rabbit, centre = game.join(), game.world.centre
    rabbit.put(centre.x, centre.y)
    game.run(3)
    chaser = game.join(centre.x + 60, centre.y)
    game.run(200)
    health = chaser.health
    rabbit.shoot(chaser.position + Vec3(0, 0, 1))
    rabbit.pawn.alive, rabbit.pawn.respawn_tick = False, game.world.tick + 150
    game.run(40)
    assert chaser.health < health
    assert rabbit.team == chaser.team
