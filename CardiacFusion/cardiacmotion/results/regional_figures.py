"""Figures of the 17 segments."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Wedge

from cardiacmotion.arrays import Array
from cardiacmotion.results import bulls_eye
from cardiacmotion.results.regional import GRADES, SEGMENT_CURVES, SEGMENT_MEASURES, Regional
from cardiacmotion.wall.segments import LEVELS, NAMES, bulls_eye_cells

_COLUMNS = 4


def bulls_eyes_figure(regional: Regional, keys: Sequence[str]) -> Figure:
    """Those of the measures, or `score`, that any segment has. Anterior is up, and the septum to the left."""
    keys = [key for key in keys if np.isfinite(regional.values[key]).any()]
    rows = -(-len(keys) // _COLUMNS)
    figure = Figure(figsize=(10, 2.8 * rows))
    grid = figure.add_gridspec(rows, _COLUMNS, left=0, right=1, bottom=0, top=1, wspace=0, hspace=0)
    for index, key in enumerate(keys):
        axes, values = figure.add_subplot(grid[index]), regional.values[key]
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.25, 1.25), aspect="equal")
        axes.set_axis_off()
        measure = SEGMENT_MEASURES.get(key)
        title = f"{measure.label}, {measure.unit}".removesuffix(", ") if measure else "Wall motion"
        axes.text(0, 1.08, title, ha="center", fontsize=9)
        colours, places = bulls_eye.colours_of(key, values), bulls_eye.label_places()
        for n, (inner, outer, first, last) in enumerate(bulls_eye_cells()):
            axes.add_artist(
                Wedge((0, 0), outer, first, last, width=outer - inner, facecolor=colours[n], edgecolor="white")
            )
            axes.text(
                places[n, 0], places[n, 1], bulls_eye.label_of(key, values, n), ha="center", va="center", fontsize=8
            )
        if not measure:
            patches = [Patch(color=bulls_eye.GRADE_COLOURS[n - 1], label=f"{n} {name}") for n, name in GRADES.items()]
            axes.legend(
                handles=patches, loc="lower center", ncols=2, fontsize=6.5, frameon=False, borderpad=0, borderaxespad=0
            )
    return figure


def segment_curves_figure(regional: Regional, name: str, across: str, times: Array) -> Figure:
    figure = Figure(figsize=(10, 2.7))
    margins = {"left": 0.07, "right": 0.99, "bottom": 0.18, "top": 0.9, "wspace": 0.06}
    for axes, (level, indices) in zip(
        figure.subplots(1, 3, sharey=True, gridspec_kw=margins), LEVELS.items(), strict=True
    ):
        for index in indices:
            axes.plot(times, regional.curves[name][:, index], lw=1.2, label=f"{index + 1} {NAMES[index].split()[1]}")
        axes.axhline(0, color="0.6", lw=0.8)
        axes.set(title=level.capitalize(), xlabel=across)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=6.5, labelspacing=0.2)
    figure.axes[0].set_ylabel(SEGMENT_CURVES[name])
    return figure
