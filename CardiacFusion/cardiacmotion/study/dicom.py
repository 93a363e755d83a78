"""DICOM files grouped into planes by geometry, and into frames by trigger time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from cardiacmotion.errors import InputError
from cardiacmotion.study.dicom_headers import Header, MultiFrameError, read_header
from cardiacmotion.study.kinds import kind_of
from cardiacmotion.study.plane import Plane, Study


def read_dicom(files: Iterable[Path]) -> Study:
    """The planes in the files, with their kinds but no views yet. Files that are not images are passed over."""
    headers: dict[tuple[object, ...], Header] = {}
    multi_frame: list[MultiFrameError] = []
    for path in files:
        try:
            if header := read_header(path):
                # A copy repeats all of these. Anonymisers may give different images one UID.
                headers[header.uid, header.order, header.trigger_ms, *header.grid.origin_mm] = header
        except MultiFrameError as error:
            multi_frame.append(error)
    if multi_frame and not headers:
        raise multi_frame[0]
    if len({header.visit for header in headers.values()}) > 1:
        raise InputError("The input holds more than one patient or visit; give the files of one study.")
    warnings = [f"{len(multi_frame)} multi-frame DICOM files were left out."] if multi_frame else []
    planes = []
    for group in _same_plane(headers.values()):
        *earlier, latest = _acquisitions(group)
        planes.append(_plane(latest))
        if earlier and planes[-1].kind != "other":
            warnings.append(f"A slice of series {latest[0].series} was acquired again; the later one is used.")
    return Study(tuple(planes), tuple(warnings))


def _same_plane(headers: Iterable[Header]) -> list[list[Header]]:
    """UIDs play no part: scanners and anonymisers issue a new one for each image."""
    by_series: dict[tuple[object, ...], list[Header]] = defaultdict(list)
    for header in headers:
        by_series[header.series, header.image_type, header.grid.shape].append(header)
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


def _acquisitions(group: list[Header]) -> list[list[Header]]:
    """The separate passes through the beat in one plane of one series, earliest first."""
    group = sorted(group, key=lambda header: header.order)
    times = np.array([header.trigger_ms or 0.0 for header in group])
    if not times.any():
        return [group]
    passes = np.split(np.arange(len(group)), np.flatnonzero(np.diff(times) <= 0) + 1)
    if not all(np.ptp(times[indices]) > 0.7 * np.ptp(times) for indices in passes):
        return [group]
    return [[group[i] for i in indices] for indices in passes]


def _plane(headers: list[Header]) -> Plane:
    headers = sorted(headers, key=lambda header: header.trigger_ms or 0.0)
    first = headers[0]
    plane = Plane(
        series=first.series,
        grid=first.grid,
        thickness_mm=first.thickness_mm,
        times_ms=np.array([header.trigger_ms or 0.0 for header in headers]),
        nominal_beat_ms=first.beat_ms,
        read_frame=lambda frame: headers[frame].read_pixels(),
    )
    return replace(plane, kind=kind_of(plane, first.image_type, first.description))
