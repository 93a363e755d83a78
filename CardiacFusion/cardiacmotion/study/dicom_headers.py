"""What the reader needs from one DICOM file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.errors import InvalidDicomError
from pydicom.pixels import pixel_array
from pydicom.tag import Tag

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.study.geometry import Grid
from cardiacmotion.study.images import Image
from cardiacmotion.study.plane import MAX_PIXELS_A_SIDE

_KEYWORDS = (
    "AcquisitionNumber AcquisitionTime Columns HeartRate ImageOrientationPatient ImagePositionPatient "
    "ImageType InstanceNumber NominalInterval NumberOfFrames PatientID PixelSpacing RescaleIntercept "
    "RescaleSlope Rows SamplesPerPixel SOPInstanceUID SequenceName SeriesDescription SeriesNumber "
    "SliceThickness StudyDate TriggerTime"
)
_TAGS = [Tag(keyword) for keyword in _KEYWORDS.split()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Header(Image):
    uid: str
    visit: tuple[str, str]
    """Patient ID and study date. Used to keep studies apart, and never written."""


class MultiFrameError(InputError):
    """The file holds several frames."""


def read_header(path: Path) -> Header | None:
    """The header of a grey-scale image with a place in the patient, or None for any other file."""
    with _reading(path), warnings.catch_warnings(action="ignore"):  # real files are full of invalid values
        try:
            data = pydicom.dcmread(path, stop_before_pixels=True, specific_tags=_TAGS)
        except InvalidDicomError:
            return None
        if (data.get("NumberOfFrames") or 1) > 1:
            raise MultiFrameError(f"{path.name} is multi-frame DICOM; export the study with one frame a file.")
        placed = all(data.get(k) for k in ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"))
        if not placed or not data.get("Rows") or data.get("SamplesPerPixel", 1) != 1:
            return None
        return _header(path, data)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # pydicom and its decoders raise many types on damaged files
        reason = str(error).partition("\n")[0].rstrip(".:")
        raise InputError(f"{path} cannot be read as a DICOM image ({reason}).") from error


def _number(value: Any) -> float | None:
    return None if value in (None, "") else float(value)


def _header(path: Path, data: pydicom.Dataset) -> Header:
    if max(data.Rows, data.Columns) > MAX_PIXELS_A_SIDE:
        raise InputError(f"{path} is larger than the limit of {MAX_PIXELS_A_SIDE} pixels a side.")
    directions = np.array(data.ImageOrientationPatient, float).reshape(2, 3)
    # Pixel Spacing gives the distance between rows first (PS3.3, C.7.6.2).
    spacing_mm = np.array(data.PixelSpacing, float).reshape(2, 1)[::-1]
    origin_mm = np.array(data.ImagePositionPatient, float).reshape(3)
    orthonormal = np.abs(directions @ directions.T - np.eye(2)).max() < 0.01
    if not (orthonormal and (spacing_mm > 0).all() and np.isfinite(origin_mm).all()):
        raise InputError(f"{path} has an impossible position, orientation or pixel spacing.")
    series, rate = _number(data.get("SeriesNumber")), _number(data.get("HeartRate"))
    return Header(
        uid=str(data.get("SOPInstanceUID") or path),
        visit=(str(data.get("PatientID") or ""), str(data.get("StudyDate") or "")),
        series=None if series is None else int(series),
        image_type=tuple(np.atleast_1d(data.get("ImageType") or ()).tolist()),
        description=f"{data.get('SeriesDescription') or ''} {data.get('SequenceName') or ''}",
        grid=Grid(origin_mm, directions * spacing_mm, (data.Rows, data.Columns)),
        thickness_mm=_number(data.get("SliceThickness")) or 5 * float(spacing_mm.mean()),
        trigger_ms=_number(data.get("TriggerTime")),
        beat_ms=_number(data.get("NominalInterval")) or (60000 / rate if rate else None),
        order=(
            str(data.get("AcquisitionTime") or ""),
            _number(data.get("AcquisitionNumber")) or 0.0,
            _number(data.get("InstanceNumber")) or 0.0,
        ),
        read_pixels=partial(_pixels, path, _number(data.get("RescaleSlope")), _number(data.get("RescaleIntercept"))),
    )


def _pixels(path: Path, slope: float | None, intercept: float | None) -> Array:
    with _reading(path):
        return pixel_array(path).astype(np.float32) * (slope or 1.0) + (intercept or 0.0)
