"""How every effect looks, and which ones each happening sets off."""

import math
from itertools import pairwise

from jetfall.client.view.palette import TEAM_COLOURS, WEAPON_GLOWS, Biome, Rgb, rgb
from jetfall.client.view.world.kinds import Kind
from jetfall.client.view.world.particles import Effects, Lie, Recipe, burst
from jetfall.client.view.world.textures import Shape
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.codes import Weapon
from jetfall.shared.sim.vectors import UP, ZERO

_FIRE = (Kind.SMOKE, Kind.FIREBALL, Kind.FLASH, Kind.SPARK)
_PLASMA = (Kind.PLASMA, Kind.PLASMA_FLASH, Kind.PLASMA_SPARK)
BLASTS: dict[int, tuple[int, ...]] = {
    Weapon.IMPULSE: _PLASMA,
    Weapon.CANNON: (Kind.DUST,),
    Weapon.GRENADE: _FIRE,
    Weapon.MORTAR: (*_FIRE, Kind.SMOKE, Kind.FIREBALL, Kind.SPARK),
}
DEATH = (Kind.SHARD, Kind.SPARK, Kind.MUZZLE, Kind.DUST)
_ARC_JOINTS = 9


def _recipe(
    shape: Shape,
    count: float,
    life_s: float,
    radii: tuple[float, float],
    colours: tuple[Rgb, ...],
    opacity: float = 1.0,
    **rest: float,
) -> Recipe:
    recipe = Recipe(shape=shape, count=count, life_s=life_s, opacity=opacity, **rest)
    recipe.first_radius, recipe.last_radius = radii
    recipe.first_colour, recipe.last_colour = Vec3(*colours[0]), Vec3(*colours[-1])
    return recipe


# fmt: off
def _recipes(biome: Biome) -> dict[int, Recipe]:
    glow, puff, ring, star, beam, chevron, blot, column = Shape
    streak, flat = Lie.STREAK, Lie.FLAT
    white, black, soot = (rgb(0xFFFFFF),), (rgb(0x0A1020),), (rgb(0x4A4650), rgb(0x9A98A4))
    fire, plasma = (rgb(0xFFC23E), rgb(0xE8401A)), (rgb(0x8AE8FF), rgb(0x2F7BFF))
    dust = (biome.patch_ground, biome.peak)
    impulse, cannon, lance, shock, grenade, mortar = ((each,) for each in WEAPON_GLOWS)
    return {
        Kind.FLAME: _recipe(glow, 1, 1, (.26, .26), white, light=.4, lie=streak),
        Kind.EXHAUST: _recipe(puff, 34, .7, (.12, .6), white, .26, scatter=1.2, drag=3),
        Kind.SPRAY: _recipe(puff, 46, .6, (.12, .75), dust, .5, scatter=3, lift=-5, drag=2),
        Kind.SHADOW: _recipe(blot, 1, 1, (1, 1), black, .42, lie=flat),
        Kind.CHEVRON: _recipe(chevron, 1, 1, (1, 1), white),
        Kind.BEACON: _recipe(column, 1, 1, (1, 1), white, .8, light=.45, lie=streak),
        Kind.HALO: _recipe(ring, 1, 1, (1, 1), white, .9, light=.6, lie=flat),
        Kind.MOTE: _recipe(glow, 150, .45, (.02, .02), white, .4, light=.6, lie=streak),
        Kind.DUST: _recipe(puff, 3, .5, (.2, .9), dust, .7, scatter=3, lift=3, drag=3),
        Kind.SMOKE: _recipe(puff, 13, 1.5, (1, 2.7), soot, .8, scatter=20, lift=9, drag=3.6,
                            withers=True),
        Kind.FIREBALL: _recipe(puff, 18, .65, (1, 2.6), fire, light=.22, scatter=24, lift=14,
                               drag=6, withers=True),
        Kind.SPARK: _recipe(glow, 22, .8, (.16, .06), fire, light=.7, scatter=36, lift=-24,
                            drag=1.6, lie=streak, stretch_s=.03),
        Kind.SHARD: _recipe(chevron, 22, 1.2, (.26, .18), (rgb(0xE4E8F0), rgb(0x5F6A7E)),
                            scatter=11, lift=-20, drag=.6),
        Kind.FLASH: _recipe(star, 1, .2, (5, 11), fire, light=1),
        Kind.SHOCKWAVE: _recipe(ring, 1, .42, (1, 14), fire, .7, light=.7, lie=flat),
        Kind.PLASMA: _recipe(puff, 18, .45, (.6, 1.4), plasma, .7, light=.35, scatter=23, lift=8,
                             drag=6.5, withers=True),
        Kind.PLASMA_FLASH: _recipe(star, 1, .2, (3, 7), plasma, light=.6),
        Kind.PLASMA_WAVE: _recipe(ring, 1, .38, (.6, 7.5), plasma, .8, light=.35, lie=flat),
        Kind.PLASMA_SPARK: _recipe(glow, 18, .6, (.14, .05), plasma, light=.7, scatter=30,
                                   lift=-18, drag=2, lie=streak, stretch_s=.03),
        Kind.LANCE_BEAM: _recipe(beam, 1, .7, (.1, .04), lance, light=.55, lie=streak),
        Kind.SHOCK_ARC: _recipe(beam, 1, .28, (.06, .03), shock, light=.6, lie=streak),
        Kind.MUZZLE: _recipe(star, 1, .09, (.5, .9), fire[:1], light=.9),
        **{Kind.DISCHARGE + weapon: _recipe(star, 1, .08, (.3, .55), (colour,), light=.6)
           for weapon, colour in enumerate(WEAPON_GLOWS)},
        Kind.SCORCH: _recipe(blot, 1, 3, (2, 2.6), black, .35, lie=flat),
        **{Kind.WAKE + team: _recipe(glow, 24, .7, (.34, .1), (colour[:3],), .7, light=.2,
                                     lie=streak) for team, colour in enumerate(TEAM_COLOURS)},
        Kind.SHOT + Weapon.IMPULSE: _recipe(glow, 1, 1, (.9, .9), impulse, light=.5),
        Kind.SHOT + Weapon.CANNON: _recipe(glow, 1, 1, (.09, .09), cannon, light=.6, lie=streak,
                                           stretch_s=.009),
        Kind.SHOT + Weapon.GRENADE: _recipe(glow, 1, 1, (.5, .5), grenade, light=.5),
        Kind.SHOT + Weapon.MORTAR: _recipe(glow, 1, 1, (1, 1), mortar, light=.5),
        Kind.TRAIL + Weapon.IMPULSE: _recipe(glow, 40, .4, (.4, .1), plasma, .8, light=.35,
                                             lie=streak),
        Kind.TRAIL + Weapon.GRENADE: _recipe(puff, 60, .8, (.14, .6), soot[1:], .5, scatter=.7),
        Kind.TRAIL + Weapon.MORTAR: _recipe(puff, 55, 1.4, (.3, 1.2), (*mortar, soot[1]), .55,
                                            scatter=1),
    }
# fmt: on


def reset_effects(effects: Effects, biome: Biome, density: float) -> None:
    effects.particle_count, effects.density = 0, density
    for kind, recipe in _recipes(biome).items():
        effects.recipes[kind] = recipe


def set_off(effects: Effects, kinds: tuple[int, ...], at: Vec3, velocity: Vec3 = ZERO) -> None:
    for kind in kinds:
        burst(effects, kind, at, velocity, UP)


def draw_ray(effects: Effects, weapon: int, start: Vec3, end: Vec3) -> None:
    """A Lance leaves a straight beam, and a Shock Lance a jagged arc."""
    kind, points = Kind.LANCE_BEAM, [start, end]
    if weapon == Weapon.SHOCK:
        kind, points = Kind.SHOCK_ARC, []
        for joint in range(_ARC_JOINTS + 1):
            share, phase = joint / _ARC_JOINTS, joint * 2.4 + end.x
            stray = Vec3(math.sin(phase), math.cos(phase * 1.7), math.sin(phase * 2.3))
            points.append(start + (end - start) * share + stray * (1.5 * share * (1 - share)))
    for near, far in pairwise(points):
        burst(effects, kind, (near + far) * 0.5, ZERO, (far - near) * 0.5)
    set_off(effects, (Kind.MUZZLE, Kind.DUST), end)
