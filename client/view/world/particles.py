"""A pool of particles, and the list of sprites that one frame draws."""

import math

from jetfall.client.view.camera import Camera
from jetfall.client.view.palette import Rgb
from jetfall.client.view.world.effect_kinds import EFFECT_KINDS
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into
from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.rng import hash_random
from jetfall.shared.sim.math.vectors import UP, clamp, dot, length, lerp

MAX_PARTICLES = 4096  # any more are not emitted
MAX_SPRITES = 6144
SPRITE_LAYOUT = (4, 4, 4, 2)
SPRITE_FLOATS = sum(SPRITE_LAYOUT)
_SMALLEST_SHARE = 0.0012  # of the view's height; anything smaller is not drawn


class Orientation(KernelEnum):
    FACING = 0
    STREAK = 1  # along its axis, which is half its length
    FLAT = 2  # across its axis


class EffectDef(Record):
    """A kind of particle. Pairs of values run from its birth to its death."""

    count: float  # in a burst, or in a second
    life_s: float
    first_radius: float
    last_radius: float
    first_colour: Vec3
    last_colour: Vec3
    opacity: float
    light: float  # 1 adds to what is behind it, and 0 covers it
    scatter: float  # m/s, any way
    lift: float  # m/s², upward
    drag: float  # 1/s
    shrinks: bool  # it ends by shrinking, not by fading
    shape: int
    orientation: int
    stretch_s: float  # a streak is as long as this much of its travel


def define_effect(
    shape: int,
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


class Particle(Record):
    kind: int
    age: float  # from 0 to 1
    pace: float
    turn: float
    position: Vec3
    velocity: Vec3
    axis: Vec3


class ParticleSystem(Record):
    density: float
    rng_counter: int
    definitions: Array[EffectDef] = array(EFFECT_KINDS)
    particle_count: int
    particles: Array[Particle] = array(MAX_PARTICLES)
    sprite_count: int
    sprites: Array[F32] = array(MAX_SPRITES * SPRITE_FLOATS)


@kernel
def next_random(effects: ParticleSystem) -> float:
    effects.rng_counter += 1
    return hash_random(effects.rng_counter, 1, 2)


@kernel
def emit(effects: ParticleSystem, kind: int, position: Vec3, velocity: Vec3, axis: Vec3) -> None:
    if effects.particle_count == MAX_PARTICLES:
        return
    particle, scatter = effects.particles[effects.particle_count], effects.definitions[kind].scatter
    effects.particle_count += 1
    stray = Vec3(next_random(effects) - 0.5, next_random(effects) - 0.5, next_random(effects) - 0.5)
    particle.kind, particle.age, particle.turn = kind, 0.0, next_random(effects) - 0.5
    particle.pace = (1.0 + (0.6 * particle.turn if scatter else 0.0)) / effects.definitions[
        kind
    ].life_s
    particle.position, particle.axis = position, axis
    particle.velocity = velocity + stray * (scatter * next_random(effects) ** 0.4 / length(stray))


@entry
def burst(effects: ParticleSystem, kind: int, position: Vec3, velocity: Vec3, axis: Vec3) -> None:
    for _ in range(math.ceil(effects.definitions[kind].count * effects.density)):
        emit(effects, kind, position, velocity, axis)


@kernel
def stream(
    effects: ParticleSystem,
    kind: int,
    position: Vec3,
    travel: Vec3,
    velocity: Vec3,
    elapsed_s: float,
) -> None:
    """Emit at the effect's rate, along the `travel` that ended at `position`."""
    due = effects.definitions[kind].count * effects.density * elapsed_s
    for _ in range(int(due + next_random(effects))):
        emit(effects, kind, position - travel * next_random(effects), velocity, UP)


@kernel
def add_sprite(
    effects: ParticleSystem,
    effect: EffectDef,
    at: Vec3,
    axis: Vec3,
    radius: float,
    tint: Vec3,
    fade: float,
) -> None:
    if effects.sprite_count < MAX_SPRITES:
        place = (at.x, at.y, at.z, radius, axis.x, axis.y, axis.z, float(effect.orientation))
        look = (tint.x, tint.y, tint.z, effect.opacity * fade, float(effect.shape), effect.light)
        for index, value in enumerate(place + look):
            effects.sprites[effects.sprite_count * SPRITE_FLOATS + index] = value
        effects.sprite_count += 1


@kernel
def is_in_view(camera: Camera, point: Vec3, radius: float) -> bool:
    offset = point - camera.eye
    ahead = dot(offset, camera.forward) + radius
    return (
        abs(dot(offset, camera.right)) < ahead * camera.half_width + radius
        and abs(dot(offset, camera.up)) < ahead * camera.half_height + radius
    )


@kernel
def _show(effects: ParticleSystem, particle: Particle, camera: Camera) -> None:
    effect, age = effects.definitions[particle.kind], particle.age
    grown = 1.0 - (1.0 - age) ** 3
    radius = effect.first_radius + (effect.last_radius - effect.first_radius) * grown
    axis, fade = particle.axis, min(1.0, 1.6 * (1.0 - age))
    range_m = length(particle.position - camera.eye)
    if effect.shrinks:
        radius, fade = radius * min(1.0, 2.0 * (1.0 - age)) ** 0.7, min(1.0, 2.5 * fade)
    if effect.orientation == Orientation.FACING:
        axis = Vec3(particle.turn * (1.0 + age), 0.0, 0.0)
        fade *= clamp(range_m / radius - 1.3, 0.0, 1.0)  # or it would blind the player
    elif effect.stretch_s:
        axis = particle.velocity * effect.stretch_s
    reach = radius + length(axis)
    is_speck = reach < range_m * camera.half_height * _SMALLEST_SHARE
    if fade > 0.0 and not is_speck and is_in_view(camera, particle.position, reach):
        tint = lerp(effect.first_colour, effect.last_colour, age)
        add_sprite(effects, effect, particle.position, axis, radius, tint, fade)


@kernel
def advance_particles(effects: ParticleSystem, camera: Camera, elapsed_s: float) -> None:
    """The survivors keep their order, so that overlapping smoke does not flicker."""
    kept = 0
    for index in range(effects.particle_count):
        particle = effects.particles[index]
        effect = effects.definitions[particle.kind]
        _show(effects, particle, camera)
        particle.age += particle.pace * elapsed_s
        slowed = particle.velocity * (1.0 / (1.0 + effect.drag * elapsed_s))
        particle.velocity = slowed + UP * (effect.lift * elapsed_s)
        particle.position += particle.velocity * elapsed_s
        if particle.age < 1.0:
            if kept != index:
                copy_into(effects.particles[kept], particle)
            kept += 1
    effects.particle_count = kept
