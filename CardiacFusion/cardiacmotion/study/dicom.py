"""The DICOM files of one study as planes."""

from collections.abc import Iterable
from pathlib import Path

from cardiacmotion.errors import InputError
from cardiacmotion.study.dicom_headers import Header, MultiFrameError, read_header
from cardiacmotion.study.images import group_images
from cardiacmotion.study.plane import Study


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
    study = group_images(headers.values())
    return Study(study.planes, (*warnings, *study.warnings))
