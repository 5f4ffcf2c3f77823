"""How each weapon looks and sounds: one row for each definition. See docs/extending.md."""

from collections.abc import Callable
from typing import NamedTuple

from jetfall.client.view.palette import Colour, rgb
from jetfall.client.view.sound.synth import Wave, hiss, struck, sweep
from jetfall.client.view.world import weapon_barrels as barrels
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.mesh_builder import MeshBuilder
from jetfall.client.view.world.particles import EffectDef, Orientation, define_effect
from jetfall.client.view.world.textures import SpriteShape
from jetfall.shared.sim.weapons.definitions import Weapon


class Explosion(NamedTuple):
    effects: tuple[int, ...]
    wave: int  # the ring that spreads over the ground
    sound: str


class WeaponVisuals(NamedTuple):
    barrel: Callable[[MeshBuilder, Colour], None]  # adds to the receiver that all models share
    colour: int  # 0xRRGGBB, of the model's lights, the muzzle flash and the shot
    sound: Callable[[], Wave]
    shot: EffectDef  # the projectile, or a hitscan weapon's beam
    trail: EffectDef = EffectDef()
    explosion: Explosion | None = None  # with none, a projectile only raises dust
    is_jagged: bool = False  # the beam
    recoil: float = 1.0
    icon_tilt: float = 0.0  # the icon is the model from the side, tipped by this to show its top


PLASMA = Explosion(
    (EffectKind.PLASMA, EffectKind.PLASMA_FLASH, EffectKind.PLASMA_SPARK),
    EffectKind.PLASMA_WAVE,
    "pulse",
)
FIRE = Explosion(
    (EffectKind.SMOKE, EffectKind.FIREBALL, EffectKind.FLASH, EffectKind.SPARK),
    EffectKind.SHOCKWAVE,
    "blast",
)
BIG_FIRE = FIRE._replace(
    effects=(*FIRE.effects, EffectKind.SMOKE, EffectKind.FIREBALL, EffectKind.SPARK)
)
_WHITE = (rgb(0xFFFFFF),)
_SMOKE = rgb(0x9A98A4)


# fmt: off
def orb(radius_m: float) -> EffectDef:
    return define_effect(SpriteShape.GLOW, 1, 1, (radius_m, radius_m), _WHITE, light=.5)


def tracer(radius_m: float) -> EffectDef:
    return define_effect(SpriteShape.GLOW, 1, 1, (radius_m, radius_m), _WHITE, light=.6,
                         orientation=Orientation.STREAK, stretch_s=.009)


def beam(life_s: float, radii_m: tuple[float, float], light: float = .55) -> EffectDef:
    return define_effect(SpriteShape.BEAM, 1, life_s, radii_m, _WHITE, light=light,
                         orientation=Orientation.STREAK)


VISUALS: dict[int, WeaponVisuals] = {
    Weapon.IMPULSE: WeaponVisuals(
        barrels.impulse, 0x55D8FF,
        lambda: struck(sweep(.45, 900, 110, 2) + hiss(.45, 500, 2500) * .5, .6),
        shot=orb(.9), explosion=PLASMA, icon_tilt=.7,
        trail=define_effect(SpriteShape.GLOW, 40, .4, (.4, .1), (rgb(0x8AE8FF), rgb(0x2F7BFF)), .8,
                            light=.35, orientation=Orientation.STREAK),
    ),
    Weapon.CANNON: WeaponVisuals(
        barrels.cannon, 0xFFD060,
        lambda: struck(sweep(.13, 320, 70, 4) + hiss(.13, 300, 3500) * 1.5, .4),
        shot=tracer(.09), recoil=.3,
    ),
    Weapon.LANCE: WeaponVisuals(
        barrels.lance, 0xFF4F8B,
        lambda: struck(sweep(.7, 3200, 420, 3) + sweep(.7, 2100, 415), .45),
        shot=beam(.7, (.1, .04)),
    ),
    Weapon.SHOCK: WeaponVisuals(
        barrels.shock, 0xB995FF,
        lambda: struck(sweep(.4, 90, 60, 9) * hiss(.4, 1500, 6000), .6, 3),
        shot=beam(.28, (.06, .03), light=.6), is_jagged=True,
    ),
    Weapon.GRENADE: WeaponVisuals(
        barrels.grenade, 0xFFA23E,
        lambda: struck(sweep(.25, 340, 90) + hiss(.25, 100, 700) * .6, .6),
        shot=orb(.5), explosion=FIRE,
        trail=define_effect(SpriteShape.PUFF, 60, .8, (.14, .6), (_SMOKE,), .5, scatter=.7),
    ),
    Weapon.MORTAR: WeaponVisuals(
        barrels.mortar, 0x8CFF6A,
        lambda: struck(sweep(.7, 170, 42, 2) + hiss(.7, 40, 400), .8),
        shot=orb(1), explosion=BIG_FIRE,
        trail=define_effect(SpriteShape.PUFF, 55, 1.4, (.3, 1.2), (rgb(0x8CFF6A), _SMOKE), .55,
                            scatter=1),
    ),
}
# fmt: on

if _missing := [weapon.name for weapon in Weapon if weapon not in VISUALS]:
    raise LookupError(f"VISUALS has no row for {', '.join(_missing)}")
