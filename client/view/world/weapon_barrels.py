"""The parts in which weapon models differ. A barrel runs along x, 0.1 m above the grip's top."""

from jetfall.client.view.palette import Colour
from jetfall.client.view.world.mesh_builder import (
    DARK,
    SHELL,
    STEEL,
    TEAM,
    Bone,
    MeshBuilder,
    polygon,
)


# fmt: off
def impulse(model: MeshBuilder, glow: Colour) -> None:
    """A charged disc lies between two prongs."""
    model.add(DARK, "x", (.1, 0, .06, .07, .04), (.45, 0, .06, .09, .03), (.62, 0, .07, .04, .015))
    model.tube(glow, "z", (.36, 0, .1, .1, .1), (.36, 0, .118, .125, .125), (.36, 0, .134, .1, .1))
    model.tube(STEEL, "z", (.36, 0, .13, .065, .065), (.36, 0, .152, .05, .05))
    model.add(TEAM, "x", (.12, 0, .14, .05, .028), (.24, 0, .162, .038, .016),
              (.38, 0, .162, .018, .008))
    model.pair(SHELL, "x", (.125, .04, .1, .02, .03), (.28, .135, .1, .026, .042),
               (.52, .135, .1, .026, .036), (.78, .075, .1, .01, .014))
    model.pair(TEAM, "x", (.3, .137, .14, .016, .006), (.5, .137, .136, .016, .006))
    model.pair(glow, "x", (.53, .106, .105, .005, .012), (.74, .07, .102, .004, .007))


def cannon(model: MeshBuilder, glow: Colour) -> None:
    model.tube(SHELL, "x", (.12, 0, .1, .06, .06), (.17, 0, .1, .092, .092),
               (.32, 0, .1, .092, .092), (.35, 0, .1, .075, .075))
    model.tube(TEAM, "x", (.21, 0, .1, .096, .096), (.27, 0, .1, .096, .096))
    model.tube(DARK, "y", (.16, -.07, -.04, .09, .09), (.16, .09, -.04, .09, .09))
    model.bone = Bone.SPINNING
    model.tube(glow, "x", (.34, 0, .1, .03, .03), (.74, 0, .1, .022, .022))
    for y, z in polygon(5) * .05:
        model.add(STEEL, "x", (.34, y, .1 + z, .017, .017), (.86, y, .1 + z, .015, .015))
    for x in (.52, .76):
        model.tube(DARK, "x", (x, 0, .1, .076, .076), (x + .04, 0, .1, .076, .076))


def lance(model: MeshBuilder, glow: Colour) -> None:
    model.add(SHELL, "x", (.12, 0, .095, .048, .048), (.46, 0, .095, .036, .04),
              (.56, 0, .1, .02, .022))
    model.pair(TEAM, "x", (.18, .045, .095, .006, .022), (.44, .036, .095, .006, .014))
    model.tube(DARK, "x", (.5, 0, .1, .016, .016), (1.1, 0, .1, .013, .013))
    for x in (.6, .7, .8, .9):
        model.tube(glow, "x", (x, 0, .1, .028, .028), (x + .025, 0, .1, .028, .028))
    model.add(STEEL, "x", (1.0, 0, .1, .028, .034), (1.16, 0, .1, .014, .02))
    model.add(DARK, "z", (.16, 0, .13, .05, .012), (.16, 0, .2, .035, .012))
    model.tube(DARK, "x", (.02, 0, .215, .032, .032), (.08, 0, .215, .024, .024),
               (.26, 0, .215, .024, .024), (.34, 0, .215, .038, .038))
    model.tube(glow, "x", (.015, 0, .215, .022, .022), (.03, 0, .215, .022, .022))


def shock(model: MeshBuilder, glow: Colour) -> None:
    model.tube(glow, "x", (.14, 0, .1, .046, .046), (.44, 0, .1, .046, .046),
               (.6, 0, .1, .004, .004))
    for x in (.16, .23, .3, .37):
        model.tube(DARK, "x", (x, 0, .1, .068, .068), (x + .035, 0, .1, .068, .068))
    model.pair(SHELL, "x", (.36, .06, .1, .014, .03), (.5, .12, .1, .02, .034),
               (.8, .04, .1, .004, .008))
    model.add(TEAM, "x", (.36, 0, .16, .028, .014), (.5, 0, .21, .026, .018),
              (.74, 0, .14, .006, .004))


def grenade(model: MeshBuilder, glow: Colour) -> None:
    model.tube(DARK, "x", (.14, 0, .06, .09, .09), (.36, 0, .06, .09, .09))
    for y, z in polygon(6) * .082:
        model.tube(STEEL, "x", (.16, y, .06 + z, .036, .036), (.34, y, .06 + z, .036, .036))
        model.tube(glow, "x", (.148, y, .06 + z, .02, .02), (.17, y, .06 + z, .024, .024))
    model.add(SHELL, "x", (.35, 0, .1, .07, .08), (.44, 0, .11, .06, .062),
              (.62, 0, .11, .055, .055))
    model.add(TEAM, "x", (.48, 0, .11, .063, .064), (.55, 0, .11, .061, .062))
    model.tube(DARK, "x", (.6, 0, .11, .05, .05), (.7, 0, .11, .066, .066))
    model.add(DARK, "z", (.6, 0, .15, .02, .008), (.6, 0, .22, .006, .005))


def mortar(model: MeshBuilder, glow: Colour) -> None:
    model.tube(STEEL, "x", (.1, 0, .1, .06, .06), (.2, 0, .11, .11, .11), (.72, 0, .11, .105, .105))
    model.add(SHELL, "x", (.2, 0, .12, .1, .1), (.25, 0, .12, .122, .118),
              (.46, 0, .12, .122, .118))
    model.add(TEAM, "x", (.33, 0, .12, .126, .122), (.41, 0, .12, .126, .122))
    for x in (.5, .57):
        model.tube(glow, "x", (x, 0, .11, .116, .116), (x + .03, 0, .11, .116, .116))
    model.tube(DARK, "x", (.66, 0, .11, .112, .112), (.72, 0, .11, .145, .145),
               (.84, 0, .11, .145, .145))
# fmt: on
