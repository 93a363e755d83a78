"""Figures of a cine result."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardiacmotion.arrays import Array
from cardiacmotion.results.result import CineResult, PlaneResult, Surface
from cardiacmotion.results.sections import cut_by_plane

COLOURS = {"endo": "#ff5a4f", "epi": "#46d17a"}
_FUSED = "#ffd94a"
_PANELS = {
    "Volume, ml": {"cavity_ml": "cavity", "myocardium_ml": "myocardium"},
    "Mitral descent, mm": {"mitral_descent_mm": "ring"},
    "Global strain, %": {"gls_percent": "longitudinal", "gcs_percent": "circumferential", "grs_percent": "radial"},
}


def curves_figure(result: CineResult) -> Figure:
    panels = {title: lines for title, lines in _PANELS.items() if lines.keys() & result.curves.keys()}
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    label, times = result.time_axis
    for index, (title, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(_PANELS), index + 1)
        for name in filter(result.curves.__contains__, lines):
            axes.plot(times, result.curves[name], label=lines[name])
        axes.axvline(times[result.measures["end_systole_frame"]], color="0.6", lw=0.8, ls=":")
        axes.axhline(0, color="0.6", lw=0.8)
        axes.set(title=title, xlabel=label)
        axes.spines[["top", "right"]].set_visible(False)
        if len(lines) > 1:
            axes.legend(frameon=False, fontsize=8)
    return figure


def overlay_figure(result: CineResult, planes: Sequence[PlaneResult], columns: int) -> Figure:
    """The planes at end-diastole above end-systole: tracked borders as lines, and the fused wall as dots."""
    height = 10 / columns * max(plane.images.shape[1] / plane.images.shape[2] for plane in planes)
    figure = Figure(figsize=(10, 2 * height), facecolor="black")
    grid = figure.add_gridspec(2, columns, left=0, right=1, bottom=0, top=1, wspace=0.02, hspace=0.02)
    for column, plane in enumerate(planes):
        for row, (key, label) in enumerate([("end_diastole_frame", "ED"), ("end_systole_frame", "ES")]):
            _overlay(figure.add_subplot(grid[row, column]), result, plane, result.measures[key], label)
    return figure


def _overlay(axes: Axes, result: CineResult, plane: PlaneResult, frame: int, label: str) -> None:
    own = round(frame * len(plane.images) / len(result.times_ms)) % len(plane.images)
    axes.imshow(plane.images[own], cmap="gray", vmin=0, vmax=255, interpolation="bicubic")
    axes.autoscale(False)
    if plane.in_ventricle[own]:
        for name, border in plane.borders_mm.items():
            line = plane.grid.to_pixels(border[own])
            axes.plot(*(np.vstack([line, line[:1]]) if plane.view == "sa" else line).T, color=COLOURS[name], lw=1)
        for surface in result.surfaces.values():
            axes.plot(*_section(surface, frame, plane).T, ".", color=_FUSED, ms=1.2)
    note = "" if plane.in_ventricle[own] else ", above the base"
    axes.text(0.03, 0.97, f"{plane.name} {label}{note}", color="white", fontsize=8, va="top", transform=axes.transAxes)
    axes.set_axis_off()


def _section(surface: Surface, frame: int, plane: PlaneResult) -> Array:
    positions_mm = surface.positions_mm[frame : frame + 1] - plane.shift_mm
    return plane.grid.to_pixels(cut_by_plane(positions_mm, surface.triangles, plane.grid)[0])
