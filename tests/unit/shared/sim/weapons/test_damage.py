"""What projectiles do to players: direct hits, splash, cover, knockback, kills and assists."""

import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, EventKind, Frame, Phase
from jetfall.shared.sim.match import StartPhase
from jetfall.shared.sim.state import Projectile
from jetfall.shared.sim.weapons.definitions import IMPACT, Weapon
from tests.support import arenas
from tests.unit.shared.sim.helpers import FLAT, Game, M, angle, armed, ticks

DAMAGE = (0.5, 0.0825, 0.4, 0.45, 0.4, 1.0)
TAKEN = ((1, 1.2, 1.1, 1, 1.2, 1.3), (0.8, 1, 1.1, 1, 1, 1), (0.6, 0.6, 0.7, 1, 0.8, 0.7))
MASS = (90, 130, 180)
STURDY = {f"{frame.name.lower()}.health": 5 for frame in Frame}


def burst(game, owner, weapon, x, y=M):
    """An armed projectile of the owner's meets the ground here."""
    owner.projectiles.count = 1
    owner.projectiles.items[0] = Projectile(
        position=(x, y, 0.1),
        velocity=(0, 0, -50),
        weapon=weapon,
        born_tick=game.world.tick - 50,
        age_ticks=50,
    )
    game.run(1)


def duel(arena=FLAT, tuning=None, team=1, frame=Frame.STRIDER):
    game = Game(arena, tuning)
    return game, game.join(M - 60), game.join(team=team, frame=frame)


@pytest.mark.parametrize("weapon", Weapon)
@pytest.mark.parametrize("frame", Frame)
def test_a_direct_hit_does_the_weapons_damage_times_the_frames_share(weapon, frame):
    at_once = {"cannon.spin_up": 0, "grenade.arming": 0, "mortar.arming": 0}
    game, shooter = armed(weapon, tuning=STURDY | at_once)
    victim = game.join(M + 12, team=1, frame=frame).hold(yaw=angle(180))
    shooter.shoot((M + 12, M, 1.3))
    game.run(ticks(0.3))
    assert 5 - victim.health == approx(DAMAGE[weapon] * TAKEN[frame][weapon], abs=1e-3)
    assert (shooter.tally.shots, shooter.tally.hits) == (1, 1)
    assert shooter.tally.damage == approx(5 - victim.health, abs=1e-3)


def test_two_good_impulse_hits_kill_a_strider():
    game, shooter, victim = duel()
    burst(game, shooter, Weapon.IMPULSE, M - 2.5)
    assert victim.alive
    burst(game, shooter, Weapon.IMPULSE, M - 2.5)
    assert not victim.alive
    assert (shooter.tally.kills, victim.tally.deaths) == (1, 1)


@pytest.mark.parametrize("buttons", [0, Button.JUMP, Button.JUMP | Button.JET])
def test_an_impulse_jump_leaves_a_strider_about_26_percent_of_its_health(buttons):
    game, jumper = armed(Weapon.IMPULSE)
    jumper.tap(Button.FIRE | buttons, pitch=angle(-90))
    assert jumper.health / 0.66 == approx(0.26, abs=0.02)
    assert jumper.velocity.z == approx(4475 / 90 + (6 if buttons else 0), abs=1)
    assert game.watch(3, lambda: jumper.grounded) == [False] * 3


@pytest.mark.parametrize(
    ("weapon", "radius", "kick"),
    [(Weapon.IMPULSE, 7.5, 2000), (Weapon.GRENADE, 15, 1500), (Weapon.MORTAR, 19, 2500)],
)
@pytest.mark.parametrize("part", [0, 0.5, 0.99, 1.01])
@pytest.mark.parametrize("frame", [Frame.STRIDER, Frame.BULWARK])
def test_splash_falls_to_12_percent_at_the_edge_and_knockback_to_zero(
    weapon, radius, kick, part, frame
):
    game, shooter, victim = duel(tuning=STURDY, frame=frame)
    skin_m = game.world.tuning.frames[frame].width / 2 + 0.001
    burst(game, shooter, weapon, M - skin_m - radius * part)
    share = 1 - 0.88 * part if part < 1 else 0
    assert 5 - victim.health == approx(DAMAGE[weapon] * TAKEN[frame][weapon] * share, abs=1e-3)
    assert victim.speed == approx(kick * max(0, 1 - part) / MASS[frame], abs=0.02)
    assert (victim.velocity.x > 0) == (part < 1)


@pytest.mark.parametrize(("wall_m", "reaches"), [(4, False), (0.3, True)])
def test_cover_blocks_both_splash_and_knockback(wall_m, reaches):
    game, shooter, victim = duel(arenas.flat(arenas.box(M - 1.5, M, 0.2, 20, wall_m)))
    burst(game, shooter, Weapon.MORTAR, M - 8)
    assert (victim.health < 0.65, victim.speed > 0) == (reaches, reaches)


def test_a_ridge_is_cover_too():
    game, shooter, victim = duel(arenas.shaped(lambda x, y: (x == M - 8) * 6.0))
    burst(game, shooter, Weapon.MORTAR, M - 17)
    assert (victim.health, victim.speed) == (approx(0.66, abs=1e-3), 0)


def crossing(lead_ticks):
    """An Impulse round meets a target that crosses its line at 100 m/s, or passes behind it."""
    game, shooter = armed(Weapon.IMPULSE, tuning={"movement.gravity": 1})
    victim = game.join(team=1)
    shooter.put(M, M, 100)
    victim.put(M + 31.5, M - 100 * TICK_S * lead_ticks, 101, velocity=(0, 100, 0))
    shooter.tap(Button.FIRE)
    game.run(14)
    return victim


def test_a_projectile_meets_a_fast_target_between_ticks_and_pushes_it_away_from_the_impact():
    victim = crossing(10.17)
    assert victim.health == approx(0.16, abs=1e-3)
    assert victim.velocity[:2] == approx((2000 / 90, 100), abs=3)


def test_a_projectile_passes_behind_a_fast_target():
    assert crossing(9.5).health == approx(0.66, abs=1e-3)


@pytest.mark.parametrize("friendly_fire", [0, 1])
def test_teammates_are_damaged_and_pushed_only_with_friendly_fire(friendly_fire):
    game, shooter, mate = duel(tuning={"match.friendly_fire": 1} if friendly_fire else {}, team=0)
    burst(game, shooter, Weapon.MORTAR, M - 2)
    assert (not mate.alive, mate.speed > 0) == (friendly_fire, friendly_fire)
    assert (shooter.tally.kills, shooter.tally.score) == (0, 0)


def test_a_projectile_passes_through_a_teammate():
    game, shooter, _ = duel(team=0)
    enemy = game.join(M + 20, team=1)
    shooter.shoot((M, M, 1.5))
    game.run(ticks(1))
    assert game.events(EventKind.BLAST)[0].target == enemy.seat


def test_protection_stops_damage_until_it_runs_out():
    game, shooter, victim = duel(tuning={"match.protection": 2})
    burst(game, shooter, Weapon.MORTAR, M - 2)
    assert victim.health == approx(0.66, abs=1e-3)
    game.run(ticks(2))
    victim.put(M, M)
    burst(game, shooter, Weapon.MORTAR, M - 2)
    assert not victim.alive


def test_protection_ends_on_firing():
    game, shooter, victim = duel(tuning={"match.protection": 2})
    victim.tap(Button.FIRE)
    burst(game, shooter, Weapon.MORTAR, M - 2)
    assert not victim.alive


def test_the_dead_respawn_whole_at_their_base_after_3_s():
    game, shooter, victim = duel()
    victim.tap(Button.FIRE | Button.JET)
    burst(game, shooter, Weapon.MORTAR, M - 2)
    assert game.run_until(lambda: victim.alive) == ticks(3)
    assert victim.position == approx(game.arena.bases[1].spawns[0].position, abs=0.02)
    assert (victim.life, victim.speed, victim.energy, victim.arms.ammo[0]) == (2, 0, 60, 15)


@pytest.mark.parametrize(("wait_s", "assists"), [(1, 1), (9, 0)])
def test_recent_damage_earns_an_assist_and_the_killer_gets_none(wait_s, assists):
    game, helper, victim = duel()
    killer = game.join(M - 70)
    for attacker in (helper, killer, helper):
        burst(game, attacker, Weapon.IMPULSE, M - 7.5)
    game.run(ticks(wait_s))
    burst(game, killer, Weapon.MORTAR, victim.position.x - 2)
    assert (helper.tally.assists, helper.tally.kills) == (assists, 0)
    assert (killer.tally.assists, killer.tally.kills) == (0, 1)


def test_damage_in_warm_up_earns_no_assist_in_the_match():
    game, helper, victim = duel()
    killer = game.join(M - 70)
    burst(game, helper, Weapon.IMPULSE, M - 7.5)
    game.apply(StartPhase(Phase.PLAYING))
    game.run(1)
    victim.put(M, M)
    burst(game, killer, Weapon.MORTAR, M - 2)
    assert (killer.tally.kills, helper.tally.assists) == (1, 0)


def test_a_death_by_ones_own_projectile_is_nobodys_kill():
    game, shooter, _ = duel()
    burst(game, shooter, Weapon.MORTAR, M - 60)
    assert (shooter.tally.deaths, shooter.tally.kills, shooter.tally.damage) == (1, 0, 0)


def fall(game, victim):
    victim.put(M, M, 0.5, velocity=(0, 0, -149))
    game.run(2)
    return IMPACT


def own_blast(game, victim):
    burst(game, victim, Weapon.MORTAR, victim.position.x, victim.position.y)
    return Weapon.MORTAR


@pytest.mark.parametrize("suicide", [fall, own_blast])
@pytest.mark.parametrize(("wait_s", "is_earned"), [(1, True), (9, False)])
def test_a_suicide_is_a_kill_for_the_enemy_who_did_damage_last(suicide, wait_s, is_earned):
    game, first, victim = duel(tuning={"strider.health": 0.3})
    last = game.join(M - 70)
    burst(game, first, Weapon.IMPULSE, M - 7.5)
    burst(game, last, Weapon.GRENADE, victim.position.x - 14)
    game.run(ticks(wait_s))
    cause = suicide(game, victim)
    [kill] = game.events(EventKind.KILL)
    expected = (last.seat, Weapon.GRENADE) if is_earned else (victim.seat, cause)
    assert (kill.actor, kill.detail) == expected
    assert (last.tally.kills, last.tally.assists, first.tally.assists) == (is_earned, 0, is_earned)
    assert (victim.tally.deaths, victim.tally.kills) == (1, 0)


def test_a_team_kill_stays_the_teammates():
    game, enemy, victim = duel(tuning={"match.friendly_fire": 1})
    teammate = game.join(M + 70, team=1)
    burst(game, enemy, Weapon.IMPULSE, M - 7.5)
    burst(game, teammate, Weapon.MORTAR, victim.position.x)
    assert [kill.actor for kill in game.events(EventKind.KILL)] == [teammate.seat]
    assert (enemy.tally.kills, enemy.tally.assists) == (0, 1)


def test_after_the_match_nothing_damages_and_the_tallies_stand():
    game, shooter, victim = duel()
    game.apply(StartPhase(Phase.OVER))
    shooter.shoot(victim.position + Vec3(0, 0, 1))
    game.run(ticks(1))
    assert game.events(EventKind.BLAST)[0].target == victim.seat
    assert victim.health == approx(0.66, abs=1e-3)
    assert not any(bytes(shooter.tally))
