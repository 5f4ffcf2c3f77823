"""The three frames. They share one skeleton, 2.3 m tall, and differ in silhouette."""

from functools import cache

from jetfall.client.view.world.mesh_builder import (
    DARK,
    SHELL,
    STEEL,
    TEAM,
    TEAM_GLOW,
    Bone,
    MeshBuilder,
    Vertices,
)


# fmt: off
def _legs(model: MeshBuilder, apart: float, girth: float) -> None:
    y, g = apart, girth
    model.bone = Bone.THIGH
    model.pair(DARK, "z", (0, y, .58, .07 * g, .07 * g), (0, y * .9, 1.2, .1 * g, .09 * g))
    model.pair(TEAM, "z", (.03, y + .01, .72, .085 * g, .085 * g),
               (.03, y + .02, 1.0, .125 * g, .11 * g), (.01, y + .02, 1.13, .1 * g, .09 * g))
    model.bone = Bone.SHIN
    model.pair(SHELL, "z", (0, y, .14, .07 * g, .07 * g), (-.02, y, .44, .12 * g, .095 * g),
               (.02, y, .6, .09 * g, .085 * g))
    model.pair(STEEL, "z", (.09 * g, y, .5, .03, .05 * g), (.11 * g, y, .62, .05, .07 * g),
               (.1 * g, y, .75, .02, .04 * g))
    model.pair(DARK, "x", (-.13 * g, y, .1, .075 * g, .07), (.06, y, .11, .09 * g, .085),
               (.27 + .04 * g, y, .06, .06 * g, .035))
    model.pair(TEAM_GLOW, "x", (-.22, y, .015, .06 * g, .014), (.34, y, .015, .07 * g, .014),
               (.46, y, .06, .02, .01))


def _arms(model: MeshBuilder, shoulder: float, girth: float) -> None:
    """Both hands are on the weapon, which is carried on the right."""
    y, g = shoulder, girth
    model.bone = Bone.AIM
    model.add(DARK, "z", (-.04, -y - .03, 1.42, .06 * g, .06 * g), (0, -y, 1.76, .075 * g, .07 * g))
    model.add(SHELL, "x", (-.1, -y - .03, 1.43, .06 * g, .06 * g),
              (.05, -y, 1.44, .08 * g, .08 * g), (.27, -.24, 1.46, .05 * g, .05 * g))
    model.add(DARK, "z", (.17, y - .04, 1.44, .06 * g, .06 * g), (0, y, 1.76, .075 * g, .07 * g))
    model.add(STEEL, "y", (.15, y + .02, 1.45, .06 * g, .06 * g),
              (.27, y - .14, 1.45, .09 * g, .08 * g), (.58, -.15, 1.49, .06 * g, .05 * g))
    model.bone = Bone.TORSO


def _trunk(model: MeshBuilder, depth: float, width: float) -> None:
    d, w = depth, width
    model.add(DARK, "z", (0, 0, 1.02, d * .5, w * .35), (0, 0, 1.2, d * .75, w * .75),
              (0, 0, 1.36, d * .6, w * .55), (0, 0, 1.7, d * .7, w * .8), (0, 0, 2.02, .06, .07))
    model.add(STEEL, "z", (0, 0, 1.17, d * .83, w * .82), (0, 0, 1.25, d * .8, w * .76))
    model.add(TEAM, "z", (.01, 0, 1.42, d * .72, w * .62), (.03, 0, 1.7, d, w),
              (0, 0, 1.9, d * .74, w * .84))
    model.add(SHELL, "z", (d * .72, 0, 1.48, .03, w * .2), (d + .01, 0, 1.69, .05, w * .6),
              (d * .7, 0, 1.87, .04, w * .5))
    model.add(TEAM_GLOW, "x", (d, 0, 1.68, .045, .035), (d + .075, 0, 1.68, .035, .025))


def _thruster(model: MeshBuilder, x: float, y: float, radius: float, top: float) -> None:
    r = radius
    model.pair(SHELL, "z", (x - .03, y, 1.42, r, r), (x, y, top - .14, r, r),
               (x + .04, y, top, r * .45, r * .45))
    model.pair(TEAM, "z", (x - .02, y, 1.58, r + .012, r + .012),
               (x, y, top - .18, r + .012, r + .012))
    model.pair(DARK, "z", (x - .05, y, 1.27, r, r), (x - .03, y, 1.43, r * .7, r * .7))
    model.pair(TEAM_GLOW, "z", (x - r - .02, y, 1.5, .015, .03), (x - r, y, top - .2, .015, .03))


def _strider(model: MeshBuilder) -> None:
    """Slight, with a beaked helmet and swept wings."""
    _legs(model, .14, .92)
    _arms(model, .3, .9)
    _trunk(model, .16, .24)
    model.pair(SHELL, "y", (0, .2, 1.86, .1, .05), (0, .33, 1.83, .12, .08),
               (-.04, .44, 1.8, .05, .025))
    model.add(STEEL, "x", (-.3, 0, 2.24, .015, .015), (-.1, 0, 2.14, .11, .12),
              (.07, 0, 2.11, .11, .13), (.22, 0, 2.03, .035, .04))
    model.add(TEAM_GLOW, "x", (.02, 0, 2.13, .118, .035), (.19, 0, 2.095, .066, .026))
    model.add(TEAM, "x", (-.36, 0, 2.35, .008, .012), (-.08, 0, 2.27, .022, .05),
              (.1, 0, 2.22, .02, .02))
    model.add(STEEL, "z", (-.2, 0, 1.42, .05, .08), (-.23, 0, 1.86, .09, .14))
    _thruster(model, -.28, .15, .07, 1.9)
    model.pair(TEAM, "y", (-.28, .16, 1.76, .035, .14), (-.42, .46, 1.98, .025, .12),
               (-.58, .7, 2.3, .008, .025))
    model.pair(SHELL, "y", (-.3, .16, 1.56, .025, .09), (-.52, .54, 1.5, .008, .02))


def _ranger(model: MeshBuilder) -> None:
    """Square-shouldered, with two tall tanks and an aerial."""
    _legs(model, .18, 1.2)
    _arms(model, .38, 1.2)
    _trunk(model, .21, .31)
    model.pair(TEAM, "y", (0, .26, 1.86, .14, .08), (0, .42, 1.83, .18, .13),
               (0, .56, 1.74, .13, .08))
    model.pair(SHELL, "y", (0, .3, 1.94, .1, .03), (0, .5, 1.92, .12, .03))
    model.add(STEEL, "z", (.04, 0, 1.96, .11, .1), (.02, 0, 2.06, .16, .14),
              (.01, 0, 2.22, .15, .135), (-.01, 0, 2.3, .09, .08))
    model.add(TEAM_GLOW, "z", (.08, 0, 2.11, .112, .125), (.08, 0, 2.18, .108, .122))
    model.add(DARK, "z", (.14, 0, 1.97, .04, .05), (.15, 0, 2.09, .05, .07))
    model.add(DARK, "z", (-.05, .15, 2.1, .025, .02), (-.14, .17, 2.58, .007, .007))
    model.add(TEAM, "z", (-.28, 0, 1.36, .08, .12), (-.31, 0, 1.92, .13, .16))
    _thruster(model, -.36, .24, .115, 2.16)
    model.pair(SHELL, "z", (0, .32, .96, .08, .02), (0, .27, 1.22, .13, .035))


def _bulwark(model: MeshBuilder) -> None:
    """A walking wall: the head is sunk between huge pauldrons."""
    _legs(model, .24, 1.65)
    _arms(model, .48, 1.6)
    _trunk(model, .3, .4)
    model.pair(TEAM, "y", (0, .27, 1.95, .2, .14), (0, .5, 1.92, .28, .24),
               (0, .7, 1.8, .21, .17))
    model.pair(SHELL, "y", (0, .36, 2.12, .17, .04), (0, .58, 2.12, .19, .05),
               (0, .73, 1.96, .14, .03))
    model.pair(TEAM_GLOW, "y", (.265, .42, 1.92, .015, .025), (.265, .57, 1.9, .015, .025))
    model.add(STEEL, "z", (0, 0, 1.86, .25, .26), (-.05, 0, 2.04, .21, .23))
    model.add(DARK, "z", (.1, 0, 1.92, .17, .15), (.09, 0, 2.12, .17, .15), (.05, 0, 2.21, .1, .1))
    model.add(TEAM_GLOW, "z", (.18, 0, 2.05, .095, .12), (.18, 0, 2.09, .095, .12))
    model.add(SHELL, "z", (.24, 0, .84, .025, .07), (.24, 0, 1.24, .045, .16))
    model.add(TEAM, "z", (-.38, 0, 1.3, .12, .2), (-.42, 0, 1.9, .19, .28), (-.36, 0, 2.2, .1, .2))
    _thruster(model, -.5, .3, .15, 2.3)
# fmt: on


@cache
def frame_model(frame: int, is_coarse: bool) -> Vertices:
    model = MeshBuilder(is_coarse)
    (_strider, _ranger, _bulwark)[frame](model)
    return model.rows()
