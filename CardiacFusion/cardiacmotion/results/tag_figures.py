"""Figures of a tag result."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from cardiacmotion.results.tag_result import TagResult, TagSlice

_PANELS = {
    "Along the mid-wall, %": ("circumferential_percent", "longitudinal_percent"),
    "Radial strain, %": ("radial_percent",),
    "Rotation, °": ("rotation_deg",),
}
_COLUMNS = 5


def tag_curves_figure(result: TagResult) -> Figure:
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    for axes, (title, names) in zip(figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for index, each in enumerate(result.slices):
            for name in filter(each.curves.__contains__, names):
                axes.plot(
                    100 * each.phases, each.curves[name], f"C{index % 10}", label=each.name.removeprefix("tagged-")
                )
        axes.axhline(0, color="0.6", lw=0.8)
        axes.set(title=title, xlabel="% of the beat")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, fontsize=8)
    return figure


def tag_overlay_figure(found: TagSlice) -> Figure:
    """The tags and their grid at the start, half-way to the peak, at the peak and later; and the peak's strain map."""
    along = found.curves[found.along]
    peak = int(np.argmin(np.nan_to_num(along)))
    figure = Figure(figsize=(10, 10 / _COLUMNS), facecolor="black")
    panels = figure.subplots(1, _COLUMNS, gridspec_kw={"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0.02})
    for axes, frame in zip(panels, [0, peak // 2, peak, (peak + 2 * len(along)) // 3, peak], strict=True):
        axes.imshow(found.images[frame], cmap="gray", vmin=0, vmax=255)
        axes.autoscale(False)
        (_strain_map if axes is panels[-1] else _tags)(axes, found, frame)
        axes.text(0.03, 0.97, f"{found.name} {frame}", color="yellow", fontsize=8, va="top", transform=axes.transAxes)
        axes.set_axis_off()
    return figure


def _tags(axes: Axes, found: TagSlice, frame: int) -> None:
    pixels = found.grid.to_pixels(found.positions_mm[frame])
    axes.add_collection(LineCollection(list(pixels[found.edges]), colors="#ffd94a", linewidths=0.5))
    axes.scatter(
        pixels[:, 0], pixels[:, 1], c=np.where(found.existence[frame] > 0.5, "#46d17a", "#ff3b30"), s=5, zorder=3
    )


def _strain_map(axes: Axes, found: TagSlice, frame: int) -> None:
    round_once = np.arange(found.trusted.shape[1] + found.short_axis) % found.trusted.shape[1]
    columns, rows = np.moveaxis(found.grid.to_pixels(found.wall_mm[frame][:, round_once]), -1, 0)
    strain = found.strains[found.along][frame][:, round_once]
    drawn = axes.pcolormesh(columns, rows, strain, shading="gouraud", cmap="RdBu_r", vmin=-30, vmax=30)
    bar = axes.figure.colorbar(drawn, cax=axes.inset_axes((0.2, 0.1, 0.6, 0.03)), orientation="horizontal")
    bar.set_ticks([-30, 0, 30], labels=["-30", "0", "30%"], color="yellow", fontsize=7)
