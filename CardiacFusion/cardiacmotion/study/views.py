"""Name the views from their geometry. Descriptions are often missing or wrong."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.study.geometry import TYPICAL_AXIS, are_parallel, axes_about, towards_apex
from cardiacmotion.study.plane import Plane, View

# Usual direction of each view's normal about the axis, from superior (see `axes_about`), in degrees.
LONG_AXIS_ANGLES: dict[View, float] = {"2ch": 90.0, "3ch": 142.0, "4ch": 18.0}
# A long-axis plane is tilted against the short axis's normal by less than 25 degrees.
_MAX_TILT = np.sin(np.radians(25.0))
_SAME_VIEW_COSINE = np.cos(np.radians(12.0))
# How far a long-axis plane may pass from the others' common line, as a fraction of the field of view.
_MAX_MISS = 0.03


def name_views(planes: Sequence[Plane]) -> tuple[Plane, ...]:
    """The planes with `view` and `name` set: cine first, the short axis from base to apex."""
    named: list[Plane] = []
    for kind in ("cine", "tagged", "other"):
        members = sorted((plane for plane in planes if plane.kind == kind), key=_acquired)
        views = _views(members) if members and kind != "other" else {}
        views |= {plane: plane.view for plane in members if plane.view_given}
        stack = [plane for plane in members if views.get(plane) == "sa"]
        if stack:
            axis = towards_apex(stack[0].grid.normal)
            stack.sort(key=lambda plane: round(float(plane.grid.origin_mm @ axis), 1))
        prefix = "tagged-" if kind == "tagged" else ""
        named += [replace(plane, view="sa", name=f"{prefix}sa{i:02d}") for i, plane in enumerate(stack)]
        rest = [replace(plane, view=views.get(plane, "other")) for plane in members if plane not in stack]
        named += [replace(plane, name=prefix + plane.view) for plane in sorted(rest, key=lambda p: p.view)]
    seen: Counter[str] = Counter()
    for i, plane in enumerate(named):
        seen[plane.name] += 1
        if seen[plane.name] > 1:
            named[i] = replace(plane, name=f"{plane.name}-{seen[plane.name]}")
    return tuple(named)


def parallel_stacks(planes: Iterable[Plane]) -> list[list[Plane]]:
    stacks: list[list[Plane]] = []
    for plane in planes:
        for stack in stacks:
            if are_parallel(plane.grid.normal, stack[0].grid.normal):
                stack.append(plane)
                break
        else:
            stacks.append([plane])
    return stacks


def _acquired(plane: Plane) -> tuple[float, ...]:
    return (plane.series or 0, *plane.grid.origin_mm)


def _views(planes: list[Plane]) -> dict[Plane, View]:
    stack = _short_axis_stack(planes)
    axis = towards_apex(stack[0].grid.normal) if stack else _shared_direction(planes)
    tilt = _MAX_TILT if stack or len(planes) > 1 else np.sqrt(0.5)
    upright = [plane for plane in planes if abs(plane.grid.normal @ axis) < tilt]
    views: dict[Plane, View] = dict.fromkeys(stack, "sa")
    return views | _chambers(_through_one_line(upright, axis, stack or planes), axis)


def _short_axis_stack(planes: list[Plane]) -> list[Plane]:
    """The parallel planes that are many and face along the heart. A lone slice must face well along it."""

    def score(stack: list[Plane]) -> float:
        normal = stack[0].grid.normal
        slices = len({round(float(plane.grid.origin_mm @ normal), 1) for plane in stack})
        facing = abs(float(normal @ TYPICAL_AXIS))
        return (0.1 + facing**2) * min(slices, 6) if slices >= 3 or facing > 0.7 else 0.0

    best = max(parallel_stacks(planes), key=score)
    return best if score(best) > 0 else []


def _shared_direction(planes: list[Plane]) -> Array:
    """The direction that lies in all planes, drawn to the typical axis where they leave it open."""
    normals = np.array([plane.grid.normal for plane in planes])
    scatter = normals.T @ normals - 0.05 * np.outer(TYPICAL_AXIS, TYPICAL_AXIS)
    return towards_apex(np.linalg.eigh(scatter)[1][:, 0])


def _through_one_line(planes: list[Plane], axis: Array, around: list[Plane]) -> list[Plane]:
    """The most planes that share a line along the axis. Right-ventricular views miss that line."""
    middle = np.mean([plane.grid.centre_mm for plane in around], axis=0)
    field_mm = around[0].grid.field_mm
    best, best_score = planes, 0.0
    for a, b in combinations(planes, 2):
        normals = np.array([a.grid.normal, b.grid.normal, axis])
        direction = unit(np.cross(normals[0], normals[1]))
        if abs(normals[0] @ normals[1]) > _SAME_VIEW_COSINE or abs(direction @ axis) < 0.85:
            continue
        point = np.linalg.solve(normals, [normals[0] @ a.grid.origin_mm, normals[1] @ b.grid.origin_mm, axis @ middle])
        line = point + np.outer([-0.08, 0.08], direction) * field_mm
        members = [p for p in planes if np.abs(p.grid.distance_mm(line)).max() < _MAX_MISS * field_mm]
        score = len(members) + float(abs(direction @ axis) - 0.2 * length(point - middle) / field_mm)
        if score > best_score:
            best, best_score = members, score
    return best


def _chambers(planes: list[Plane], axis: Array) -> dict[Plane, View]:
    """Give each direction about the axis the nearest free name. Repeats of a view share its name."""
    leaders: list[Plane] = []
    leader_of = {}
    for plane in planes:
        alike = (other for other in leaders if abs(other.grid.normal @ plane.grid.normal) > _SAME_VIEW_COSINE)
        leader_of[plane] = next(alike, plane)
        if leader_of[plane] is plane:
            leaders.append(plane)
    x, y, _ = axes_about(axis) @ np.reshape([plane.grid.normal for plane in leaders], (-1, 3)).T
    misfit = (np.degrees(np.arctan2(y, x))[:, None] - list(LONG_AXIS_ANGLES.values()) + 90) % 180 - 90
    names = list(LONG_AXIS_ANGLES)
    chosen = {leaders[i]: names[j] for i, j in zip(*linear_sum_assignment(misfit**2), strict=True)}
    return {plane: chosen.get(leader, "other") for plane, leader in leader_of.items()}
