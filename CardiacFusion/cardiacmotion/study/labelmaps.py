"""Label maps and Segment Editor files, laid on the planes of a study by geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.errors import InputError
from cardiacmotion.study.curves import sample
from cardiacmotion.study.geometry import Grid, are_parallel
from cardiacmotion.study.itk_images import place_of, placed_image
from cardiacmotion.study.plane import Plane

MAX_VOXELS = 512**3
MAX_LABELS = 64

Label = tuple[str, int, int]
"""File, layer and value."""


@dataclass(frozen=True, eq=False)
class LabelMap:
    path: Path
    voxels: Array
    """(layers, k, j, i) whole numbers."""
    origin_mm: Array
    steps_mm: Array
    """(3, 3): the steps along i, j and k in LPS."""

    def slices(self, axis: int) -> list[tuple[Grid, Array]]:
        """The slices across i, j or k (0, 1, 2), each as its grid and (layers, rows, columns) labels."""
        steps = np.delete(self.steps_mm, axis, axis=0)
        stack = np.moveaxis(self.voxels, 3 - axis, 0)
        return [
            (Grid(self.origin_mm + index * self.steps_mm[axis], steps, labels.shape[1:]), labels)
            for index, labels in enumerate(stack)
        ]


def read_label_map(path: Path) -> LabelMap:
    """Read a 3D label map in any format that ITK knows. Layers of a .seg.nrrd are its components."""
    if not path.is_file():
        raise InputError(f"The contour file {path} does not exist.")
    reader = SimpleITK.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        size = reader.GetSize()
        if len(size) < 3 or np.prod(size[3:]) > 1:
            raise InputError(f"{path} has {len(size)} dimensions; contours must be a 3D label map of one frame.")
        if np.prod(size, dtype=float) * reader.GetNumberOfComponents() > MAX_VOXELS:
            raise InputError(f"{path} is larger than the limit of {MAX_VOXELS:,} voxels.")
        image = reader.Execute()
    except RuntimeError as error:
        raise InputError(f"{path} cannot be read as a label map; it is damaged or not NRRD or NIfTI.") from error
    voxels = SimpleITK.GetArrayFromImage(image).reshape(*size[2::-1], -1)
    if voxels.dtype.kind == "f":
        voxels = np.rint(np.nan_to_num(voxels)).astype(np.int32)
    values = np.unique(voxels[voxels != 0])
    if not values.size:
        raise InputError(f"{path} is empty: nothing is outlined in it.")
    if values.size > MAX_LABELS:
        raise InputError(f"{path} holds {values.size} different values, so it is an image, not a label map.")
    return LabelMap(path, np.moveaxis(voxels, -1, 0), *place_of(image))


def lay_on_planes(label_map: LabelMap, planes: Sequence[Plane]) -> tuple[dict[Plane, dict[Label, Array]], list[str]]:
    """The mask of each label on the pixels of each plane that it was drawn on, and warnings.

    A plane takes the nearest parallel slice of the map. Of two planes that take the same slice, the
    nearer one keeps it, or the later series if they are in one place.
    """
    masks: dict[Plane, dict[Label, Array]] = {}
    warnings = []
    for axis, normal in _slice_directions(label_map, planes)[:1]:
        slices = label_map.slices(axis)
        spacing_mm = abs(label_map.steps_mm[axis] @ normal)
        claims: dict[int, list[tuple[float, Plane]]] = {}
        for plane in planes:
            if are_parallel(plane.grid.normal, normal):
                gaps_mm = np.abs([plane.grid.distance_mm(grid.centre_mm) for grid, _ in slices])
                if gaps_mm.min() <= min(spacing_mm, plane.thickness_mm) / 2 + 0.1 * plane.thickness_mm:
                    claims.setdefault(int(gaps_mm.argmin()), []).append((gaps_mm.min(), plane))
        for index, rivals in claims.items():
            nearest_mm = min(gap for gap, _ in rivals)
            tied = [plane for gap, plane in rivals if gap < nearest_mm + 0.1 * plane.thickness_mm]
            plane = max(tied, key=lambda plane: plane.series or 0)
            if found := _resample(label_map.path, *slices[index], plane.grid):
                masks[plane] = found
                if len(tied) > 1:
                    warnings.append(f"{plane.name} was acquired again; the later series, {plane.series}, is used.")
        unused = sum(labels.any() for index, (_, labels) in enumerate(slices) if index not in claims)
        if unused and masks and spacing_mm > 0.9 * next(iter(masks)).thickness_mm:
            warnings.append(f"{unused} outlined slices of {label_map.path.name} have no cine images.")
    if not masks:
        raise InputError(
            f"The contours in {label_map.path} lie on none of the cine planes; check that they were drawn "
            "on this study and saved with its geometry."
        )
    return masks, warnings


def _slice_directions(label_map: LabelMap, planes: Sequence[Plane]) -> list[tuple[int, Array]]:
    """The map's axes that some plane faces, with their normals. The coarsest, the one drawn on, is first."""
    steps = label_map.steps_mm
    normals = [unit(np.cross(*np.delete(steps, axis, axis=0))) for axis in range(3)]
    sizes = label_map.voxels.shape[:0:-1]
    order = sorted(range(3), key=lambda axis: (sizes[axis] > 1, -round(float(length(steps[axis])), 2), -axis))
    anisotropic = sizes[order[0]] == 1 or length(steps[order[0]]) > 2 * length(steps[order[1]])
    return [
        (axis, normals[axis])
        for axis in (order[:1] if anisotropic else order)
        if any(are_parallel(plane.grid.normal, normals[axis]) for plane in planes)
    ]


def _resample(path: Path, source: Grid, labels: Array, target: Grid) -> dict[Label, Array]:
    pixels = source.to_pixels(target.pixel_centres_mm()) + 1
    masks = {
        (str(path), layer, int(value)): sample(np.pad(image == value, 1), pixels) >= 0.5
        for layer, image in enumerate(labels)
        for value in np.unique(image[image != 0])
    }
    return {label: mask for label, mask in masks.items() if mask.any()}


def write_label_map(path: Path, labels: Array, planes: Sequence[Plane]) -> None:
    """Write (planes, rows, columns) labels with the geometry of evenly spaced parallel planes."""
    grid = planes[0].grid
    across = planes[1].grid.origin_mm - grid.origin_mm if planes[1:] else grid.normal * planes[0].thickness_mm
    image = placed_image(labels.astype(np.uint8), grid, across)
    SimpleITK.WriteImage(image, str(path), useCompression=True)
