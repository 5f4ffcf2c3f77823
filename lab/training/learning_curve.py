"""Plots the learning curve, with a panel for each curriculum step, since their fitnesses differ."""

from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from typing import Annotated

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pydantic import BaseModel, Field

_PANEL_INCHES = 3.2


class Generation(BaseModel):
    lesson: Annotated[str, Field(pattern=r"^[a-z ]{1,40}$")]
    fitness: Annotated[float, Field(ge=-1e6, le=1e6)]


def plot_curve(history: Sequence[Generation], x_label: str, y_label: str) -> bytes:
    """As a PNG."""
    numbered = groupby(enumerate(history, 1), lambda each: each[1].lesson)
    steps = [(name, list(generations)) for name, generations in numbered]
    figure = Figure((_PANEL_INCHES * len(steps), _PANEL_INCHES), layout="constrained")
    for place, (name, generations) in enumerate(steps, 1):
        axes = figure.add_subplot(1, len(steps), place, title=name, xlabel=x_label)
        numbers = [number for number, _ in generations]
        axes.plot(numbers, [each.fitness for _, each in generations], marker=".")
        axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True))
    figure.supylabel(y_label, fontsize="medium")
    picture = BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
