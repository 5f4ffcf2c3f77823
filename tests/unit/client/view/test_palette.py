"""Colours that carry meaning stay apart in all colour vision, and shapes back them up."""

from itertools import combinations

import numpy as np
import pytest

from jetfall.client.view import palette
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.world.effect_defs import reset_effects
from jetfall.client.view.world.instances import Instances, build_instances
from jetfall.client.view.world.particles import SPRITE_FLOATS
from jetfall.client.view.world.textures import SpriteShape
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Mode
from tests.unit.client.view.helpers import facing_east, view_of

# Machado, Oliveira and Fernandes (2009), at severity 1, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [
        (0.152286, 1.052583, -0.204868),
        (0.114503, 0.786281, 0.099216),
        (-0.003882, -0.048116, 1.051998),
    ],
    "deuteranopia": [
        (0.367322, 0.860646, -0.227968),
        (0.280085, 0.672501, 0.047413),
        (-0.011820, 0.042940, 0.968881),
    ],
    "tritanopia": [
        (1.255528, -0.076749, -0.178779),
        (-0.078411, 0.930809, 0.147602),
        (0.004733, 0.691367, 0.303900),
    ],
}
TO_XYZ = np.array([(0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505)])
SIGNALS = dict(zip(palette.TEAM_NAMES, palette.TEAM_COLOURS, strict=True)) | {
    name: getattr(palette, name) for name in ("WHITE", "ACCENT", "ENERGY", "GOOD", "DANGER")
}


def as_seen(colour, vision):
    """In CIELAB, where a distance of about 2 is just noticeable."""
    encoded = np.array(colour[:3])
    linear = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    xyz = TO_XYZ @ np.clip(np.array(VISIONS[vision]) @ linear, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array((116 * y - 16, 500 * (x - y), 200 * (y - z)))


def difference(one, other, vision):
    return np.linalg.norm(as_seen(one, vision) - as_seen(other, vision))


def test_the_simulation_confuses_what_dichromats_confuse():
    red, green = palette.rgb(0xD04030), palette.rgb(0x709030)
    assert difference(red, green, "normal") > 70
    assert difference(red, green, "deuteranopia") < 10


@pytest.mark.parametrize("vision", VISIONS)
def test_the_teams_are_far_apart(vision):
    assert difference(*palette.TEAM_COLOURS, vision) > 80


@pytest.mark.parametrize("vision", VISIONS)
def test_no_two_signal_colours_look_alike(vision):
    """But for the two reds: no one shape is ever drawn in both."""
    pairs = set(combinations(SIGNALS, 2)) - {("Red", "DANGER")}
    assert [(a, b) for a, b in pairs if difference(SIGNALS[a], SIGNALS[b], vision) < 20] == []


@pytest.mark.parametrize("vision", VISIONS)
def test_every_signal_colour_is_much_lighter_than_the_panels(vision):
    lightness = {name: as_seen(colour, vision)[0] for name, colour in SIGNALS.items()}
    assert min(lightness.values()) > as_seen(palette.INK, vision)[0] + 40


@pytest.mark.parametrize("own_team", [0, 1])
def test_shape_tells_a_foe_and_their_flag_from_ours(own_team):
    view = view_of(Mode.CTF, Ada=0, Bo=0, Cy=0)
    scene, instances = view.scene, Instances(viewer=own_team, team=own_team, has_markers=True)
    scene.seat, scene.seat_limit = own_team, 3
    reset_effects(instances.effects, palette.BIOMES["alpine"], 1.0)
    other = scene.figures[2]  # on the first team
    other.shown, other.position = True, Vec3(140.0, 100.0, 0.0)
    build_instances(instances, scene, view.arena, facing_east((100.0, 100.0, 2.0)), 0.0)
    shapes = instances.as_numpy()["effects"]["sprites"].reshape(-1, SPRITE_FLOATS)[:, -2]
    marks = {SpriteShape.CHEVRON, SpriteShape.DIAMOND} & set(shapes)
    assert marks == {SpriteShape.DIAMOND if own_team else SpriteShape.CHEVRON}
    assert len({marker.icon for marker in hud_of(scene).markers(view)}) == 2
