"""Single images grouped into planes by geometry, and into frames by trigger time."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.study.geometry import Grid
from cardiacmotion.study.kinds import kind_of
from cardiacmotion.study.plane import Plane, Study

_STAND_IN_BEAT_MS = 1000.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Image:
    """One frame of one plane, from a file or from memory."""

    series: int | None
    grid: Grid
    thickness_mm: float
    trigger_ms: float | None
    order: tuple[str | float, ...]
    """Sorts images as they were acquired."""
    read_pixels: Callable[[], Array]
    """Gives float32 (rows, columns)."""
    beat_ms: float | None = None
    image_type: tuple[str, ...] = ()
    description: str = ""
    is_phase: bool = False
    """Known to be one of a beat's frames, in `order`, even with no trigger time."""


def group_images(images: Iterable[Image]) -> Study:
    """The planes of the images, with their kinds but no views yet."""
    planes, warnings = [], []
    for group in _same_plane(images):
        *earlier, latest = _acquisitions(group)
        planes.append(_plane(latest))
        if earlier and planes[-1].kind != "other":
            warnings.append(f"A slice of series {latest[0].series} was acquired again; the later one is used.")
    return Study(tuple(planes), tuple(warnings))


def _same_plane(images: Iterable[Image]) -> list[list[Image]]:
    """UIDs play no part: scanners and anonymisers issue a new one for each image."""
    by_series: dict[tuple[object, ...], list[Image]] = defaultdict(list)
    for image in images:
        by_series[image.series, image.image_type, image.grid.shape].append(image)
    groups = []
    for members in by_series.values():
        corners = np.array([[0, 0], [1, 0], [0, 1]]) * members[0].grid.shape[::-1]
        places = np.array([member.grid.to_patient(corners).ravel() for member in members])
        left = np.arange(len(members))
        while left.size:
            tolerance_mm = 0.2 * members[left[0]].grid.spacing_mm.min()
            same = np.abs(places[left] - places[left[0]]).max(axis=1) <= tolerance_mm
            groups.append([members[i] for i in left[same]])
            left = left[~same]
    return groups


def _acquisitions(group: list[Image]) -> list[list[Image]]:
    """The separate passes through the beat in one plane of one series, earliest first."""
    group = sorted(group, key=lambda image: image.order)
    times = np.array([image.trigger_ms or 0.0 for image in group])
    if not times.any():
        return [group]
    passes = np.split(np.arange(len(group)), np.flatnonzero(np.diff(times) <= 0) + 1)
    if not all(np.ptp(times[indices]) > 0.7 * np.ptp(times) for indices in passes):
        return [group]
    return [[group[i] for i in indices] for indices in passes]


def _plane(images: list[Image]) -> Plane:
    images = sorted(images, key=lambda image: image.trigger_ms or 0.0)
    first = images[0]
    times_ms = np.array([image.trigger_ms or 0.0 for image in images])
    timed = bool(times_ms.any()) or not first.is_phase
    plane = Plane(
        series=first.series,
        grid=first.grid,
        thickness_mm=first.thickness_mm,
        times_ms=times_ms if timed else np.linspace(0, _STAND_IN_BEAT_MS, len(images), endpoint=False),
        nominal_beat_ms=first.beat_ms,
        read_frame=lambda frame: images[frame].read_pixels(),
        timed=timed,
    )
    return replace(plane, kind=kind_of(plane, first.image_type, first.description))
