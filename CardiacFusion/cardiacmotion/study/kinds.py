"""Tell cine from tagged and other series."""

import re

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array
from cardiacmotion.study.plane import Kind, Plane

MIN_FRAMES = 8
LONGEST_BEAT_MS = 3000.0
# The magnitude images of a flow series differ from cine only in name once private elements are gone.
_FLOW = re.compile(r"flow|venc|through.?p|in.?plane|(?<![a-z])pc(?![a-z])", re.IGNORECASE)
_NOT_MAGNITUDE = {"P", "PHASE", "VELOCITY", "PHASE MAP", "VELOCITY MAP", "MAG"}
# Tag peaks reach a twentieth of the mean signal or more; anatomy has none above a thousandth.
_TAG_PEAK = 0.012
_LONGEST_TAG_PERIOD_PX = 14.0


def kind_of(plane: Plane, image_type: tuple[str, ...] = (), description: str = "") -> Kind:
    times = plane.times_ms
    beats = plane.frames >= MIN_FRAMES and (np.diff(times) > 0).all() and times[-1] < LONGEST_BEAT_MS
    if not beats or _NOT_MAGNITUDE.intersection(image_type[2:]) or _FLOW.search(description):
        return "other"
    return "tagged" if tag_strength(plane.read_frame(0)) > _TAG_PEAK else "cine"


def tag_strength(image: Array) -> float:
    """Height of the sharpest high-frequency peak of the spectrum, as a fraction of the mean signal.

    The tagging attributes are often absent, so the grid is looked for in the image.
    """
    rows, columns = image.shape
    spectrum = np.abs(np.fft.fft2((image - image.min()) * np.outer(np.hanning(rows), np.hanning(columns))))
    frequency = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.fftfreq(columns))
    peaks = spectrum - 3 * ndimage.uniform_filter(spectrum, 9, mode="wrap")
    return float(peaks[frequency > 1 / _LONGEST_TAG_PERIOD_PX].max(initial=0) / max(spectrum[0, 0], 1e-9))
