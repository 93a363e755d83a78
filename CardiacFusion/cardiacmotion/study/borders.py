"""Masks of the cavity and the myocardium as smooth sub-pixel borders."""

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, dot, length, unit
from cardiacmotion.study import curves
from cardiacmotion.study.geometry import Grid, axes_about, towards_apex

POINTS = 64
_DENSE = 400
_SMOOTHING_PX = 2.5
_CORNER_PX = 3.0


def closed_border(mask: Array, grid: Grid) -> Array:
    """(POINTS, 3): a short-axis border. Its start and direction depend on the patient, not on the pixels."""
    x, y, _ = axes_about(towards_apex(grid.normal))
    points = grid.to_patient(_smoothed(_dense_outline(mask), closed=True))
    flat = (points - points.mean(0)) @ np.column_stack([x, y])
    start = int(np.argmax(unit(flat)[:, 0]))
    points = np.roll(points, -start, axis=0)
    if curves.signed_area(flat) < 0:
        points = np.roll(points[::-1], 1, axis=0)
    return curves.resample(points, POINTS, closed=True)


def open_borders(cavity: Array, wall: Array, grid: Grid) -> dict[str, Array]:
    """Long-axis borders, each (POINTS, 3) from one mitral hinge round the apex to the other."""
    ring = _dense_outline(cavity)
    lined = curves.sample(ndimage.binary_dilation(wall), ring) > 0.75
    opening = _longest_run(~lined)
    if not 0.04 < len(opening) / _DENSE < 0.35:
        opening = _flat_end(ring)
    borders = {"endo": _to_hinges(_without(ring, opening), ring[opening])}
    if wall.any():
        borders["epi"] = _open_epicardium(_dense_outline(cavity | wall), borders["endo"])
    hinges = grid.to_patient(borders["endo"][[0, -1]])
    forward = (hinges[0] - hinges[1]) @ [1.0, 1.0, -1.0] > 0
    return {
        surface: curves.resample(grid.to_patient(_smoothed(line, closed=False)), POINTS, closed=False)[
            :: 1 if forward else -1
        ]
        for surface, line in borders.items()
    }


def _dense_outline(mask: Array) -> Array:
    ring = curves.resample(curves.outline(mask), _DENSE, closed=True)
    return ring if curves.signed_area(ring) > 0 else ring[::-1]


def _smoothed(line: Array, *, closed: bool) -> Array:
    step_px = float(curves.arc_length(line)) / len(line)
    return curves.smooth(line, min(_SMOOTHING_PX / step_px, len(line) / 16), closed=closed)


def _longest_run(flags: Array) -> Array:
    """Indices of the longest stretch of true values in a circular array."""
    shift = int(np.argmin(flags))
    runs, count = ndimage.label(np.roll(flags, -shift))
    if not count:
        return np.array([], int)
    return (np.flatnonzero(runs == np.bincount(runs)[1:].argmax() + 1) + shift) % len(flags)


def _without(ring: Array, opening: Array) -> Array:
    return np.roll(ring, -opening[-1], axis=0)[: len(ring) - len(opening) + 2]


def _to_hinges(line: Array, opening: Array) -> Array:
    """Pixels round the corners at the hinges. Carry both ends straight on to the line of the opening."""
    per_px = len(line) / float(curves.arc_length(line))
    near, far = round(_CORNER_PX * per_px), round(2 * _CORNER_PX * per_px)
    middle = opening[len(opening) // 6 : -len(opening) // 6]
    normal = np.linalg.svd(middle - middle.mean(0), full_matrices=False)[2][1]
    hinges = []
    for end in (line, line[::-1]):
        way = unit(end[near] - end[far])
        reach = (middle.mean(0) - end[near]) @ normal / (way @ normal + 1e-9)
        corner = end[near] + reach * way
        hinges.append(corner if length(corner - end[0]) < _CORNER_PX and reach > 0 else end[0])
    return np.vstack([hinges[0], line[near:-near], hinges[1]])


def _flat_end(ring: Array) -> Array:
    """The base of a cavity that no wall marks: the longest straight stretch that faces along the ventricle."""
    centred = ring - ring.mean(0)
    spread, axes = np.linalg.eigh(centred.T @ centred / len(ring))
    rounded = _smoothed(ring, closed=True)
    normals = curves.outward_normals(rounded, closed=True)
    tolerance = max(1.0, 0.08 * np.sqrt(spread[0]))
    runs = [
        _longest_run((np.abs((ring - rounded[i]) @ normals[i]) < tolerance) & (normals @ normals[i] > 0.7))
        for i in np.flatnonzero(np.abs(normals @ axes[:, 1]) > 0.75)
    ]
    return max(runs, key=len)


def _open_epicardium(ring: Array, endo: Array) -> Array:
    """Leave out the mitral opening, and the cut ends of the wall on either side of it."""
    middle = endo[[0, -1]].mean(0)
    upward = unit((endo[0] - endo[-1])[::-1] * [1, -1])
    upward *= np.sign(upward @ (middle - endo.mean(0)))
    normals = curves.outward_normals(_smoothed(ring, closed=True), closed=True)
    first, last = (int(np.argmin(length(ring - hinge))) for hinge in endo[[-1, 0]])
    between = (np.arange(len(ring)) - first) % len(ring) <= (last - first) % len(ring)
    return _without(ring, _longest_run(between | (dot(normals, upward) > 0.7)))
