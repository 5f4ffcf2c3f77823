"""The definition of every particle effect, and which ones each event spawns."""

import math
from itertools import pairwise

from jetfall.client.view.palette import TEAM_COLOURS, WEAPON_GLOWS, BiomeColours, Rgb, rgb
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.particles import EffectDef, Orientation, ParticleSystem, burst
from jetfall.client.view.world.textures import SpriteShape
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, ZERO
from jetfall.shared.sim.weapons.definitions import Weapon

_FIRE = (EffectKind.SMOKE, EffectKind.FIREBALL, EffectKind.FLASH, EffectKind.SPARK)
_PLASMA = (EffectKind.PLASMA, EffectKind.PLASMA_FLASH, EffectKind.PLASMA_SPARK)
BLASTS: dict[int, tuple[int, ...]] = {
    Weapon.IMPULSE: _PLASMA,
    Weapon.CANNON: (EffectKind.DUST,),
    Weapon.GRENADE: _FIRE,
    Weapon.MORTAR: (*_FIRE, EffectKind.SMOKE, EffectKind.FIREBALL, EffectKind.SPARK),
}
DEATH = (EffectKind.SHARD, EffectKind.SPARK, EffectKind.MUZZLE, EffectKind.DUST)
_ARC_JOINTS = 9


def _effect(
    shape: SpriteShape,
    count: float,
    life_s: float,
    radii: tuple[float, float],
    colours: tuple[Rgb, ...],
    opacity: float = 1.0,
    **rest: float,
) -> EffectDef:
    effect = EffectDef(shape=shape, count=count, life_s=life_s, opacity=opacity, **rest)
    effect.first_radius, effect.last_radius = radii
    effect.first_colour, effect.last_colour = Vec3(*colours[0]), Vec3(*colours[-1])
    return effect


# fmt: off
def _definitions(biome: BiomeColours) -> dict[int, EffectDef]:
    glow, puff, ring, star, beam, chevron, blot, column = SpriteShape
    streak, flat = Orientation.STREAK, Orientation.FLAT
    white, black, soot = (rgb(0xFFFFFF),), (rgb(0x0A1020),), (rgb(0x4A4650), rgb(0x9A98A4))
    fire, plasma = (rgb(0xFFC23E), rgb(0xE8401A)), (rgb(0x8AE8FF), rgb(0x2F7BFF))
    dust = (biome.patch_ground, biome.peak)
    impulse, cannon, lance, shock, grenade, mortar = ((each,) for each in WEAPON_GLOWS)
    return {
        EffectKind.FLAME: _effect(glow, 1, 1, (.26, .26), white, light=.4, orientation=streak),
        EffectKind.EXHAUST: _effect(puff, 34, .7, (.12, .6), white, .26, scatter=1.2, drag=3),
        EffectKind.SPRAY: _effect(puff, 46, .6, (.12, .75), dust, .5, scatter=3, lift=-5, drag=2),
        EffectKind.SHADOW: _effect(blot, 1, 1, (1, 1), black, .42, orientation=flat),
        EffectKind.CHEVRON: _effect(chevron, 1, 1, (1, 1), white),
        EffectKind.BEACON: _effect(column, 1, 1, (1, 1), white, .8, light=.45, orientation=streak),
        EffectKind.HALO: _effect(ring, 1, 1, (1, 1), white, .9, light=.6, orientation=flat),
        EffectKind.MOTE: _effect(glow, 150, .45, (.02, .02), white, .4, light=.6,
            orientation=streak),
        EffectKind.DUST: _effect(puff, 3, .5, (.2, .9), dust, .7, scatter=3, lift=3, drag=3),
        EffectKind.SMOKE: _effect(puff, 13, 1.5, (1, 2.7), soot, .8, scatter=20, lift=9, drag=3.6,
                            shrinks=True),
        EffectKind.FIREBALL: _effect(puff, 18, .65, (1, 2.6), fire, light=.22, scatter=24, lift=14,
                               drag=6, shrinks=True),
        EffectKind.SPARK: _effect(glow, 22, .8, (.16, .06), fire, light=.7, scatter=36, lift=-24,
                            drag=1.6, orientation=streak, stretch_s=.03),
        EffectKind.SHARD: _effect(chevron, 22, 1.2, (.26, .18), (rgb(0xE4E8F0), rgb(0x5F6A7E)),
                            scatter=11, lift=-20, drag=.6),
        EffectKind.FLASH: _effect(star, 1, .2, (5, 11), fire, light=1),
        EffectKind.SHOCKWAVE: _effect(ring, 1, .42, (1, 14), fire, .7, light=.7, orientation=flat),
        EffectKind.PLASMA: _effect(puff, 18, .45, (.6, 1.4), plasma, .7, light=.35, scatter=23,
            lift=8,
                             drag=6.5, shrinks=True),
        EffectKind.PLASMA_FLASH: _effect(star, 1, .2, (3, 7), plasma, light=.6),
        EffectKind.PLASMA_WAVE: _effect(ring, 1, .38, (.6, 7.5), plasma, .8, light=.35,
            orientation=flat),
        EffectKind.PLASMA_SPARK: _effect(glow, 18, .6, (.14, .05), plasma, light=.7, scatter=30,
                                   lift=-18, drag=2, orientation=streak, stretch_s=.03),
        EffectKind.LANCE_BEAM: _effect(beam, 1, .7, (.1, .04), lance, light=.55,
            orientation=streak),
        EffectKind.SHOCK_ARC: _effect(beam, 1, .28, (.06, .03), shock, light=.6,
            orientation=streak),
        EffectKind.MUZZLE: _effect(star, 1, .09, (.5, .9), fire[:1], light=.9),
        **{EffectKind.MUZZLE_FLASH + weapon: _effect(star, 1, .08, (.3, .55), (colour,), light=.6)
           for weapon, colour in enumerate(WEAPON_GLOWS)},
        EffectKind.SCORCH: _effect(blot, 1, 3, (2, 2.6), black, .35, orientation=flat),
        **{EffectKind.WAKE + team: _effect(glow, 24, .7, (.34, .1), (colour[:3],), .7, light=.2,
                                     orientation=streak) for team,
                                     colour in enumerate(TEAM_COLOURS)},
        EffectKind.PROJECTILE + Weapon.IMPULSE: _effect(glow, 1, 1, (.9, .9), impulse, light=.5),
        EffectKind.PROJECTILE + Weapon.CANNON: _effect(glow, 1, 1, (.09, .09), cannon, light=.6,
            orientation=streak,
                                           stretch_s=.009),
        EffectKind.PROJECTILE + Weapon.GRENADE: _effect(glow, 1, 1, (.5, .5), grenade, light=.5),
        EffectKind.PROJECTILE + Weapon.MORTAR: _effect(glow, 1, 1, (1, 1), mortar, light=.5),
        EffectKind.TRAIL + Weapon.IMPULSE: _effect(glow, 40, .4, (.4, .1), plasma, .8, light=.35,
                                             orientation=streak),
        EffectKind.TRAIL + Weapon.GRENADE: _effect(puff, 60, .8, (.14, .6), soot[1:], .5,
            scatter=.7),
        EffectKind.TRAIL + Weapon.MORTAR: _effect(puff, 55, 1.4, (.3, 1.2), (*mortar, soot[1]), .55,
                                            scatter=1),
    }
# fmt: on


def reset_effects(effects: ParticleSystem, biome: BiomeColours, density: float) -> None:
    effects.particle_count, effects.density = 0, density
    for kind, effect in _definitions(biome).items():
        effects.definitions[kind] = effect


def spawn_effects(
    effects: ParticleSystem, kinds: tuple[int, ...], at: Vec3, velocity: Vec3 = ZERO
) -> None:
    for kind in kinds:
        burst(effects, kind, at, velocity, UP)


def draw_beam(effects: ParticleSystem, weapon: int, start: Vec3, end: Vec3) -> None:
    """A Lance leaves a straight beam, and a Shock Lance a jagged arc."""
    kind, points = EffectKind.LANCE_BEAM, [start, end]
    if weapon == Weapon.SHOCK:
        kind, points = EffectKind.SHOCK_ARC, []
        for joint in range(_ARC_JOINTS + 1):
            share, phase = joint / _ARC_JOINTS, joint * 2.4 + end.x
            stray = Vec3(math.sin(phase), math.cos(phase * 1.7), math.sin(phase * 2.3))
            points.append(start + (end - start) * share + stray * (1.5 * share * (1 - share)))
    for near, far in pairwise(points):
        burst(effects, kind, (near + far) * 0.5, ZERO, (far - near) * 0.5)
    spawn_effects(effects, (EffectKind.MUZZLE, EffectKind.DUST), end)
