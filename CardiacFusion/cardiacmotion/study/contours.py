"""The user's contours of one frame, matched to the cine planes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length
from cardiacmotion.errors import InputError
from cardiacmotion.study.borders import closed_border, open_borders
from cardiacmotion.study.geometry import Grid
from cardiacmotion.study.labelmaps import lay_on_planes, read_label_map
from cardiacmotion.study.plane import Plane
from cardiacmotion.study.tissues import Masks, cavity_and_wall

_MIN_PIXELS = 5
_MOST_OBLIQUE = np.sin(np.radians(35.0))


@dataclass(frozen=True, eq=False)
class Contour:
    """The borders of the left ventricle in one plane."""

    plane: Plane
    borders_mm: dict[str, Array]
    """`endo` and `epi`, or one of them, each (points, 3). Long-axis borders run from hinge to hinge."""

    @property
    def short_axis(self) -> bool:
        """Short-axis borders are closed, and long-axis ones open."""
        return self.plane.view == "sa"

    @property
    def outer_mm(self) -> Array:
        return self.borders_mm["epi" if "epi" in self.borders_mm else "endo"]

    @property
    def radius_mm(self) -> float:
        """Half the width of the ventricle here, to the epicardium. A missing wall adds a typical one."""
        centred = self.outer_mm - self.outer_mm.mean(0)
        narrow = np.linalg.svd(centred, compute_uv=False)[1] * np.sqrt(2 / len(centred))
        radius = length(centred).mean() if self.short_axis else narrow
        return float(radius) * (1.0 if "epi" in self.borders_mm else 1.3)


def read_contours(files: Iterable[Path | str], planes: Sequence[Plane]) -> tuple[list[Contour], list[str]]:
    """The contours in the files, in the order of the planes, and warnings.

    Raises InputError if a file cannot be read, lies on no cine plane or has labels that cannot be told apart.
    """
    cine = [plane for plane in planes if plane.kind == "cine"]
    if not cine:
        raise InputError("The input holds no cine series with trigger times; `cardiacmotion list` shows what it holds.")
    drawn: dict[Plane, Masks] = {}
    warnings: list[str] = []
    for file in dict.fromkeys(map(Path, files)):
        masks, notes = lay_on_planes(read_label_map(file), cine)
        warnings += notes
        for plane, labels in masks.items():
            earlier = drawn.setdefault(plane, {})
            if len(earlier) > 1 and len(labels) > 1:
                raise InputError(f"{plane.name} is outlined in both {min(earlier)[0]} and {file}; give only one.")
            earlier.update(labels)
    # Slices from the same files share their labels, so that a clear slice settles an unclear one.
    groups: dict[tuple[object, ...], list[Plane]] = {}
    for plane in filter(drawn.__contains__, cine):
        key = ("sa", *sorted({file for file, _, _ in drawn[plane]})) if plane.view == "sa" else (plane,)
        groups.setdefault(key, []).append(plane)
    found: dict[Plane, Contour] = {}
    for group in groups.values():
        grids, crops = zip(*(_cropped(plane.grid, drawn[plane]) for plane in group), strict=True)
        tissues = cavity_and_wall(crops, short_axis=group[0].view == "sa")
        for plane, grid, (cavity, wall) in zip(group, grids, tissues, strict=True):
            if borders := _borders(cavity, wall, grid, short_axis=plane.view == "sa"):
                found[plane] = Contour(plane, borders)
    if not any("endo" in contour.borders_mm for contour in found.values()):
        raise InputError("The contours hold no left-ventricular cavity.")
    _check_directions(list(found))
    return [found[plane] for plane in cine if plane in found], warnings


def _check_directions(planes: list[Plane]) -> None:
    """Whatever is not short axis is taken for a long-axis view, so it must run along the ventricle."""
    across = [plane.grid.normal for plane in planes if plane.view == "sa"]
    for plane in planes:
        if across and plane.view == "other" and abs(plane.grid.normal @ across[0]) > _MOST_OBLIQUE:
            raise InputError(
                f"Series {plane.series} is outlined, but is neither parallel to the short-axis stack "
                "nor a long-axis view; leave its contour out."
            )


def _cropped(grid: Grid, masks: Masks) -> tuple[Grid, Masks]:
    box = ndimage.find_objects(np.any(list(masks.values()), axis=0).astype(np.uint8))[0]
    crops = {label: np.pad(mask[box], 3) for label, mask in masks.items()}
    corner = np.array([box[1].start, box[0].start]) - 3
    return replace(grid, origin_mm=grid.to_patient(corner), shape=next(iter(crops.values())).shape), crops


def _borders(cavity: Array, wall: Array, grid: Grid, *, short_axis: bool) -> dict[str, Array]:
    has_cavity, has_wall = cavity.sum() >= _MIN_PIXELS, wall.sum() >= _MIN_PIXELS
    if not short_axis:
        return open_borders(cavity, wall, grid) if cavity.sum() >= 10 * _MIN_PIXELS else {}
    masks = {"endo": cavity if has_cavity else None, "epi": cavity | wall if has_wall else None}
    return {surface: closed_border(mask, grid) for surface, mask in masks.items() if mask is not None}
