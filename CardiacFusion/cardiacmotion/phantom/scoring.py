"""Score a result against the exact motion of the synthetic heart that it was made from."""

import numpy as np

from cardiacmotion.arrays import Array, length
from cardiacmotion.phantom.scan import Scan
from cardiacmotion.results.result import CineResult


def errors_mm(result: CineResult, scan: Scan) -> Array:
    """(frames, points): how far each tracked point is from the tissue that it marked at the contoured frame."""
    positions_mm = np.concatenate([surface.positions_mm for surface in result.surfaces.values()], axis=1)
    frame, phases = result.settings["frame"], scan.planes[0].phases
    return length(positions_mm - scan.heart.follow(positions_mm[frame], phases[frame], phases))


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
