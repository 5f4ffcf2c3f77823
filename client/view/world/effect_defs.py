"""The definition of every particle effect but the weapons' own."""

import math
from itertools import pairwise

from jetfall.client.view.palette import TEAM_COLOURS, BiomeColours, rgb
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.particles import (
    EffectDef,
    Orientation,
    ParticleSystem,
    burst,
    define_effect,
)
from jetfall.client.view.world.textures import SpriteShape
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, ZERO

DEATH = (EffectKind.SHARD, EffectKind.SPARK, EffectKind.MUZZLE, EffectKind.DUST)
_ARC_JOINTS = 9


# fmt: off
def _definitions(biome: BiomeColours) -> dict[int, EffectDef]:
    glow, puff, ring, star, _, chevron, blot, column, diamond = SpriteShape
    streak, flat = Orientation.STREAK, Orientation.FLAT
    white, black, soot = (rgb(0xFFFFFF),), (rgb(0x0A1020),), (rgb(0x4A4650), rgb(0x9A98A4))
    fire, plasma = (rgb(0xFFC23E), rgb(0xE8401A)), (rgb(0x8AE8FF), rgb(0x2F7BFF))
    dust = (biome.patch_ground, biome.peak)
    effect = define_effect
    return {
        EffectKind.FLAME: effect(glow, 1, 1, (.26, .26), white, light=.4, orientation=streak),
        EffectKind.EXHAUST: effect(puff, 34, .7, (.12, .6), white, .26, scatter=1.2, drag=3),
        EffectKind.SPRAY: effect(puff, 46, .6, (.12, .75), dust, .5, scatter=3, lift=-5, drag=2),
        EffectKind.SHADOW: effect(blot, 1, 1, (1, 1), black, .42, orientation=flat),
        EffectKind.CHEVRON: effect(chevron, 1, 1, (1, 1), white),
        EffectKind.FOE_DIAMOND: effect(diamond, 1, 1, (1, 1), white),
        EffectKind.BEACON: effect(column, 1, 1, (1, 1), white, .8, light=.45, orientation=streak),
        EffectKind.HALO: effect(ring, 1, 1, (1, 1), white, .9, light=.6, orientation=flat),
        EffectKind.MOTE: effect(glow, 150, .45, (.02, .02), white, .4,
            light=.6, orientation=streak),
        EffectKind.DUST: effect(puff, 3, .5, (.2, .9), dust, .7, scatter=3, lift=3, drag=3),
        EffectKind.SMOKE: effect(puff, 13, 1.5, (1, 2.7), soot, .8,
            scatter=20, lift=9, drag=3.6, shrinks=True),
        EffectKind.FIREBALL: effect(puff, 18, .65, (1, 2.6), fire,
            light=.22, scatter=24, lift=14, drag=6, shrinks=True),
        EffectKind.SPARK: effect(glow, 22, .8, (.16, .06), fire,
            light=.7, scatter=36, lift=-24, drag=1.6, orientation=streak, stretch_s=.03),
        EffectKind.SHARD: effect(puff, 22, 1.2, (.26, .18), (rgb(0xE4E8F0), rgb(0x5F6A7E)),
            scatter=11, lift=-20, drag=.6),
        EffectKind.FLASH: effect(star, 1, .2, (5, 11), fire, light=1),
        EffectKind.SHOCKWAVE: effect(ring, 1, .42, (1, 14), fire, .7, light=.7, orientation=flat),
        EffectKind.PLASMA: effect(puff, 18, .45, (.6, 1.4), plasma, .7,
            light=.35, scatter=23, lift=8, drag=6.5, shrinks=True),
        EffectKind.PLASMA_FLASH: effect(star, 1, .2, (3, 7), plasma, light=.6),
        EffectKind.PLASMA_WAVE: effect(ring, 1, .38, (.6, 7.5), plasma, .8,
            light=.35, orientation=flat),
        EffectKind.PLASMA_SPARK: effect(glow, 18, .6, (.14, .05), plasma,
            light=.7, scatter=30, lift=-18, drag=2, orientation=streak, stretch_s=.03),
        EffectKind.MUZZLE: effect(star, 1, .09, (.5, .9), fire[:1], light=.9),
        EffectKind.SCORCH: effect(blot, 1, 3, (2, 2.6), black, .35, orientation=flat),
        **{
            EffectKind.WAKE + team: effect(glow, 24, .7, (.34, .1), (colour[:3],), .7,
                light=.2, orientation=streak)
            for team, colour in enumerate(TEAM_COLOURS)
        },
    }
# fmt: on


def _weapon_definitions() -> dict[int, EffectDef]:
    definitions = {}
    for weapon, visuals in VISUALS.items():
        colour, shot = rgb(visuals.colour), visuals.shot.clone()
        shot.first_colour = shot.last_colour = Vec3(*colour)
        flash = define_effect(SpriteShape.STAR, 1, 0.08, (0.3, 0.55), (colour,), light=0.6)
        definitions[EffectKind.SHOT + weapon] = shot
        definitions[EffectKind.TRAIL + weapon] = visuals.trail
        definitions[EffectKind.MUZZLE_FLASH + weapon] = flash
    return definitions


def reset_effects(effects: ParticleSystem, biome: BiomeColours, density: float) -> None:
    effects.particle_count, effects.density = 0, density
    for kind, effect in (_definitions(biome) | _weapon_definitions()).items():
        effects.definitions[kind] = effect


def spawn_effects(
    effects: ParticleSystem, kinds: tuple[int, ...], at: Vec3, velocity: Vec3 = ZERO
) -> None:
    for kind in kinds:
        burst(effects, kind, at, velocity, UP)


def draw_beam(effects: ParticleSystem, weapon: int, start: Vec3, end: Vec3) -> None:
    kind, points = EffectKind.SHOT + weapon, [start, end]
    if VISUALS[weapon].is_jagged:
        points = []
        for joint in range(_ARC_JOINTS + 1):
            share, phase = joint / _ARC_JOINTS, joint * 2.4 + end.x
            stray = Vec3(math.sin(phase), math.cos(phase * 1.7), math.sin(phase * 2.3))
            points.append(start + (end - start) * share + stray * (1.5 * share * (1 - share)))
    for near, far in pairwise(points):
        burst(effects, kind, (near + far) * 0.5, ZERO, (far - near) * 0.5)
    spawn_effects(effects, (EffectKind.MUZZLE, EffectKind.DUST), end)
