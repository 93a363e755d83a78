"""A cine result in memory. Positions are patient LPS millimetres; frames count from zero."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array, length
from cardiacmotion.results.measure import Measure
from cardiacmotion.results.regional import Regional
from cardiacmotion.study.geometry import Grid
from cardiacmotion.study.plane import View

_STRAIN = "Peak engineering strain, dL/L0 from end-diastole,"
MEASURES = {
    "edv_ml": Measure("End-diastolic volume", "ml", "Within the endocardium, at its fullest."),
    "esv_ml": Measure("End-systolic volume", "ml", "Within the endocardium, at its emptiest."),
    "ef_percent": Measure("Ejection fraction", "%", "The share of the end-diastolic volume that is ejected."),
    "mass_g": Measure("Myocardial mass", "g", "At end-diastole, at 1.05 g/ml."),
    "mapse_mm": Measure("MAPSE", "mm", "Peak descent of the mitral ring along the axis, averaged round the ring."),
    "gls_percent": Measure("Global longitudinal strain", "%", f"{_STRAIN} of the mid-wall."),
    "gcs_percent": Measure("Global circumferential strain", "%", f"{_STRAIN} of the mid-wall."),
    "grs_percent": Measure("Global radial strain", "%", f"{_STRAIN} of the whole wall's thickness."),
}


def listed_points(lattices: Array) -> Array:
    """(frames, rings, meridians, ...) arrays whose ring 0 is the apex, in the order of a Surface."""
    frames, rings, meridians, *rest = lattices.shape
    return lattices[:, ::-1].reshape(frames, -1, *rest)[:, : (rings - 1) * meridians + 1]


@dataclass(frozen=True, eq=False)
class Surface:
    """Material points, as (frames, points, ...): rings of `meridians` points from the base down, then the apex."""

    positions_mm: Array
    velocities_mm_s: Array
    sd_mm: Array
    meridians: int

    @classmethod
    def from_lattices(cls, positions_mm: Array, velocities_mm_s: Array, sd_mm: Array) -> "Surface":
        return cls(listed_points(positions_mm), listed_points(velocities_mm_s), listed_points(sd_mm), sd_mm.shape[2])

    @property
    def triangles(self) -> Array:
        """(n, 3) point indices, anticlockwise seen from outside. The base is open."""
        apex = self.positions_mm.shape[1] - 1
        here = np.arange(apex).reshape(-1, self.meridians)
        beside = np.roll(here, -1, axis=1)
        below, below_beside = (np.minimum(index + self.meridians, apex) for index in (here, beside))
        upper, lower = np.stack([here, below, beside], -1), np.stack([beside, below, below_beside], -1)[:-1]
        return np.concatenate([upper, lower]).reshape(-1, 3)

    def scalars(self, reference: int) -> dict[str, Array]:
        """What a surface is coloured by, each (frames, points). Displacement is from the frame `reference`."""
        return {
            "displacement_mm": length(self.positions_mm - self.positions_mm[reference]),
            "speed_mm_s": length(self.velocities_mm_s),
            "sd_mm": self.sd_mm,
        }


@dataclass(frozen=True, eq=False)
class PlaneResult:
    """One tracked plane at its own frames, in its own coordinates. Add `shift_mm` to reach those of the surfaces."""

    name: str
    series: int | None
    view: View
    thickness_mm: float
    times_ms: Array
    phases: Array
    shift_mm: Array
    grid: Grid
    images: Array
    """uint8 (frames, rows, columns) on `grid`: the heart alone, for checking the tracking."""
    borders_mm: dict[str, Array]
    """Surface to (frames, points, 3)."""
    in_ventricle: Array
    """(frames,): false where the base has descended past the slice."""
    frame: int
    periodic: bool
    drift_mm: dict[str, Array]
    wall_share: Array
    """These four as in `cine.track.PlaneTrack`, so that the planes can be fused again."""


@dataclass(frozen=True, eq=False)
class CineResult:
    measures: dict[str, Any]
    """The keys of MEASURES, None where the input cannot give one; `end_diastole_frame`; `end_systole_frame`."""
    warnings: list[str]
    settings: dict[str, Any]
    versions: dict[str, str]
    seconds: dict[str, float]
    times_ms: Array
    phases: Array
    """Each frame's time as a fraction of the beat."""
    curves: dict[str, Array]
    surfaces: dict[str, Surface]
    planes: list[PlaneResult]
    reaches: dict[str, bool]
    """Whether the contours reach the `base` and the `apex`."""
    right_ventricle_mm: Array | None
    """A point in the middle of the septum, if the right ventricle was labelled."""
    regional: Regional | None = None

    @property
    def timed(self) -> bool:
        """False where the input has no trigger times. Times and velocities are then NaN."""
        return bool(np.isfinite(self.times_ms).all())

    @property
    def time_axis(self) -> tuple[str, Array]:
        """The label and values to draw the curves against."""
        return ("Time, ms", self.times_ms) if self.timed else ("Frame", np.arange(len(self.times_ms), dtype=float))


def nearest_frames(phases: Array, wanted: Array) -> Array:
    """For each of the `wanted` phases, the frame of `phases` that goes with it, as `Plane.frame_matching` has it."""
    if len(phases) == len(wanted):
        return np.arange(len(phases))
    return np.abs((wanted[:, None] - phases + 0.5) % 1 - 0.5).argmin(1)
