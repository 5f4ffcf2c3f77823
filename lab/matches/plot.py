"""A match from above, a panel for each stretch of time, to show why a wave failed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import BinaryIO, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LightSource
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from jetfall.lab.matches.telemetry import Row
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.arena_builder import corners_of
from jetfall.shared.maps.model import GameMap

_PANEL_S = 20.0
_MAX_PANELS = 24
_COLUMNS = 3
_PANEL_INCHES = 6.5
_MARGIN_M = 170.0
_FOOTPRINT = [0, 2, 6, 4]  # the lower corners of a structure, in turn
_TEAM_COLOURS = ("#c62828", "#1565c0")
# The width and the dashes of a track.
_STYLES: dict[str, tuple[float, Literal["-", "--", ":"]]] = {
    "carrying": (2.8, "-"),
    "attacking": (1.0, "-"),
    "rallying": (0.6, "--"),
    "defending or chasing": (0.9, ":"),
}
_STYLE_OF = {"carry": "carrying", "hold": "carrying", "rally": "rallying", "refit": "rallying"}
_STYLE_OF |= dict.fromkeys(("grab", "break", "escort", "fetch"), "attacking")
_MARKERS = {"death": "x", "carrier killed": "X", "captured": "*"}


def plot_match(game_map: GameMap, rows: Sequence[Row], out: BinaryIO) -> None:
    timed = [row for row in rows if "time_s" in row]
    duration_s = max((row["time_s"] for row in timed), default=_PANEL_S)
    panel_s = max(_PANEL_S, ceil(duration_s / _MAX_PANELS))
    count = ceil(duration_s / panel_s)
    columns = min(count, _COLUMNS)
    stands = np.array([base.stand[:2] for base in game_map.bases])
    low, high = stands.min(axis=0) - _MARGIN_M, stands.max(axis=0) + _MARGIN_M
    aspect = np.clip((high - low)[1] / (high - low)[0], 0.5, 1.2)
    size = columns * _PANEL_INCHES, ceil(count / columns) * (_PANEL_INCHES * aspect + 0.2) + 0.5
    figure = Figure(figsize=size, layout="constrained")
    shade = LightSource().hillshade(game_map.heights[::-1], dx=CELL_M, dy=CELL_M)
    for index in range(count):
        axes = figure.add_subplot(ceil(count / columns), columns, index + 1)
        start_s, end_s = index * panel_s, (index + 1) * panel_s
        axes.imshow(shade, "gray", vmin=-1.5, extent=(0, game_map.size_m[0], 0, game_map.size_m[1]))
        _draw_structures(axes, game_map)
        _draw_play(axes, [row for row in timed if start_s < row["time_s"] <= end_s])
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
        axes.set_title(f"{start_s:g} to {end_s:g} s", fontsize=10)
    figure.legend(handles=_legend(), loc="outside lower center", ncols=4)
    figure.savefig(out, format="png", dpi=100)


def _draw_structures(axes: Axes, game_map: GameMap) -> None:
    outlines = [np.array(corners_of(each))[_FOOTPRINT, :2] for each in game_map.structures]
    axes.add_collection(PolyCollection(outlines, color="#444", alpha=0.35, linewidth=0))
    for base, colour in zip(game_map.bases, _TEAM_COLOURS, strict=True):
        axes.plot(*base.stand[:2], "s", color=colour, markersize=4)


def _draw_play(axes: Axes, rows: list[Row]) -> None:
    tracks = defaultdict(list)
    for row in rows:
        colour = _TEAM_COLOURS[row["team"]]
        if row["kind"] == "bot":
            tracks[colour, row["seat"], row["life"]].append(row)
        elif row["kind"] == "death":
            axes.plot(*row["position"][:2], _MARKERS["death"], color=colour, markersize=8)
        elif row["ending"] in ("killed", "captured"):
            marker = _MARKERS["captured" if row["ending"] == "captured" else "carrier killed"]
            axes.plot(*row["position"][:2], marker, color=colour, markersize=14, mec="k", zorder=3)
    for (colour, _, _), track in tracks.items():
        for style, part in groupby(track, _style_of):
            x, y, _ = np.array([row["position"] for row in part]).T
            axes.plot(x, y, color=colour, linewidth=_STYLES[style][0], linestyle=_STYLES[style][1])


def _style_of(row: Row) -> str:
    return _STYLE_OF.get(row["intention"], "defending or chasing")


def _legend() -> list[Line2D]:
    lines = [
        Line2D([], [], color="k", linewidth=width, linestyle=dashes, label=name)
        for name, (width, dashes) in _STYLES.items()
    ]
    marks = [Line2D([], [], color="k", ls="", marker=m, label=name) for name, m in _MARKERS.items()]
    return lines + marks
