"""Weapon models: one receiver, and each weapon's barrel. The origin is at the top of the grip."""

from functools import cache

from jetfall.client.view.palette import Colour, rgb
from jetfall.client.view.world.mesh_builder import (
    BONE,
    DARK,
    POSITION,
    SHELL,
    STEEL,
    TEAM,
    TEAM_GLOW,
    Bone,
    MeshBuilder,
    Vertices,
    glowing,
)
from jetfall.client.view.world.weapon_visuals import VISUALS

_CARRIED_AT = (0.3, -0.22, 1.5)


# fmt: off
def _receiver(model: MeshBuilder, glow: Colour) -> None:
    model.add(DARK, "z", (-.05, 0, -.15, .035, .024), (0, 0, .04, .04, .027))
    model.add(STEEL, "x", (-.26, 0, .05, .03, .05), (-.12, 0, .08, .05, .058),
              (.24, 0, .08, .05, .055))
    model.add(SHELL, "x", (-.17, 0, .115, .035, .02), (-.09, 0, .125, .06, .04),
              (.1, 0, .125, .064, .044), (.14, 0, .12, .055, .035))
    model.add(TEAM, "x", (-.08, 0, .162, .022, .006), (.1, 0, .166, .026, .007))
    model.pair(DARK, "x", (-.07, .058, .118, .006, .016), (.08, .061, .118, .006, .018))
    for x in (-.15, -.125, -.1):
        model.add(DARK, "x", (x, 0, .175 + x * .25, .026, .012),
                  (x + .012, 0, .178 + x * .25, .028, .012))
    model.pair(DARK, "z", (.085, .02, .16, .014, .005), (.095, .02, .195, .005, .004))
    model.pair(DARK, "x", (-.2, .038, .045, .006, .01), (-.11, .051, .062, .005, .01),
               (.2, .051, .062, .005, .01))
    for x in (-.05, -.01, .03):
        model.pair(glow, "x", (x, .065, .118, .004, .009), (x + .028, .065, .118, .004, .009))


def _forearms(model: MeshBuilder) -> None:
    model.bone = Bone.TORSO
    model.add(DARK, "x", (-.12, -.01, -.06, .04, .045), (.04, 0, -.04, .046, .055))
    model.add(SHELL, "x", (-.65, -.16, -.3, .08, .08), (-.12, -.01, -.07, .05, .055))
    model.add(DARK, "x", (.26, .02, -.02, .055, .04), (.4, .01, 0, .06, .04))
    model.add(SHELL, "x", (-.25, .38, -.52, .085, .085), (.14, .14, -.15, .07, .065),
              (.27, .04, -.04, .05, .048))
    model.add(TEAM, "x", (.06, .19, -.22, .08, .076), (.15, .135, -.142, .074, .07))
    model.add(TEAM_GLOW, "x", (.18, .11, -.115, .068, .064), (.19, .102, -.107, .067, .063))
# fmt: on


def _build(weapon: int, is_coarse: bool = False) -> MeshBuilder:
    model, glow = MeshBuilder(is_coarse), glowing(rgb(VISUALS[weapon].colour))
    _receiver(model, glow)
    VISUALS[weapon].barrel(model, glow)
    return model


@cache
def gun_model(weapon: int) -> Vertices:
    return _build(weapon).rows()


def gun_viewmodel(weapon: int) -> Vertices:
    model = _build(weapon)
    _forearms(model)
    return model.rows()


def gun_on_player(weapon: int) -> Vertices:
    rows = gun_model(weapon).copy()
    rows[:, POSITION] += _CARRIED_AT
    rows[:, BONE] = Bone.AIM
    return rows
