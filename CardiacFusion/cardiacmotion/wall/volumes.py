"""The volumes of the cavity and of the myocardium in each frame, in millilitres."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.fusion import mesh
from cardiacmotion.fusion.heart import FusedHeart
from cardiacmotion.study import curves
from cardiacmotion.study.stack import MIN_SLICES, Stack

# A whole ventricle is over twice as long as its radius, even when it is dilated.
_SHORTEST = 1.4


@dataclass(frozen=True, eq=False)
class Volumes:
    """None stands for what the contours do not cover."""

    cavity_ml: Array | None
    myocardium_ml: Array | None


def measure_volumes(heart: FusedHeart) -> Volumes:
    return _within_surfaces(heart) if heart.has_long_axis else _sum_of_discs(heart)


def _within_surfaces(heart: FusedHeart) -> Volumes:
    angle = 2 * np.pi / mesh.MERIDIANS  # the lattice's rings are polygons inside the smooth surface
    within_ml = mesh.volume(heart.motion.positions_mm) / 1000 * angle / np.sin(angle)
    outlined = [track.contour for track in heart.tracks if "epi" in track.borders_mm]
    has_wall = len(outlined) >= MIN_SLICES or any(not contour.short_axis for contour in outlined)
    return Volumes(within_ml[:, 0], within_ml[:, 1] - within_ml[:, 0] if has_wall else None)


def _sum_of_discs(heart: FusedHeart) -> Volumes:
    """Simpson's method. The surfaces cannot serve: without a long axis their base does not descend."""
    tracks = {track.contour: track for track in heart.tracks}
    stack = Stack.of(list(tracks))
    if not stack.reaches_apex or stack.slabs_mm.sum() < _SHORTEST * heart.radius_mm:
        return Volumes(None, None)
    within_ml = {surface: np.zeros(len(heart.phases)) for surface in ("endo", "epi")}
    for contour, slab_mm in zip(stack.contours, stack.slabs_mm, strict=True):
        for surface, border in tracks[contour].borders_mm.items():
            disc_ml = curves.area(border) * heart.presence[contour] * slab_mm / 1000
            within_ml[surface] += contour.plane.at_phases(disc_ml, heart.phases)
    has_wall = all("epi" in contour.borders_mm for contour in stack.contours)
    return Volumes(within_ml["endo"], within_ml["epi"] - within_ml["endo"] if has_wall else None)
