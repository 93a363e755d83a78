"""The 17 segments' measures in memory, and in a result folder."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.results.measure import Measure
from cardiacmotion.results.opening import listed
from cardiacmotion.results.tables import read_table, write_table
from cardiacmotion.wall.segments import NAMES

TABLES = "segments.csv", "segment_curves.csv"
FILES = "|".join(map(re.escape, TABLES))
GRADES = {1: "normal", 2: "hypokinetic", 3: "akinetic", 4: "dyskinetic"}
ORIENTED_BY = {
    "markups": "the insertion points that were given",
    "label": "the right ventricle's label",
    "images": "the right ventricle's blood in the images",
    "geometry": "the usual position of a heart in the chest, which can be half a segment off",
}
STRAINS = {"circumferential": -1, "longitudinal": -1, "radial": 1}
"""With the sign that each has in systole."""
SEGMENT_CURVES = {
    **{f"{name}_percent": f"{name.capitalize()} strain, %" for name in STRAINS},
    "thickness_mm": "Wall thickness, mm",
    "motion_mm": "Radial motion, mm",
}


def _strain_measures(name: str) -> dict[str, Measure]:
    layer = "across the wall" if name == "radial" else "of the mid-wall"
    title, strain = name.capitalize(), f"Engineering strain {layer}"
    return {
        f"{name}_peak_percent": Measure(f"{title} strain, peak", "%", f"{strain}, at its peak."),
        f"{name}_es_percent": Measure(f"{title} strain, end-systolic", "%", f"{strain}, at end-systole."),
        f"{name}_systolic_rate_per_s": Measure(f"{title} strain rate, systolic", "/s", "The peak before end-systole."),
        f"{name}_diastolic_rate_per_s": Measure(
            f"{title} strain rate, early diastolic", "/s", "The peak in the first two thirds of diastole."
        ),
    }


SEGMENT_MEASURES = {
    **{key: measure for name in STRAINS for key, measure in _strain_measures(name).items()},
    "thickness_ed_mm": Measure("Wall thickness, end-diastolic", "mm", "Along the wall's normal."),
    "thickness_es_mm": Measure("Wall thickness, end-systolic", "mm", "Along the wall's normal."),
    "thickening_mm": Measure("Wall thickening", "mm", "From end-diastole to end-systole."),
    "thickening_percent": Measure("Wall thickening, relative", "%", "Of the end-diastolic thickness."),
    "thickening_radius_percent": Measure("Wall thickening over radius", "%", "Of the distance to the axis."),
    "motion_peak_mm": Measure("Radial motion, peak", "mm", "Towards the end-diastolic axis."),
    "motion_es_mm": Measure("Radial motion, end-systolic", "mm", "Towards the end-diastolic axis."),
    "shortening_percent": Measure("Radial shortening", "%", "End-systolic motion over the distance to the axis."),
    "time_to_peak_ms": Measure("Time to peak", "ms", "From end-diastole to the peak of circumferential strain."),
    "distance_entropy": Measure("Entropy of radial distance", "", "Differential, of the distance over its maximum."),
    "volume_entropy": Measure("Entropy of segment volume", "", "Differential, of the volume over its maximum."),
    "p_abnormal": Measure("Probability of abnormal motion", "", "From the classifier."),
}
REGIONAL_MEASURES = {
    "dyssynchrony_ms": Measure(
        "Dyssynchrony", "ms", "Standard deviation of the times to peak, among segments 1 to 16."
    ),
    "abnormal_segments": Measure("Abnormal segments", "", "Of those that are measured."),
}


@dataclass(frozen=True, eq=False)
class Regional:
    """Arrays have the 17 segments last, and NaN for what is not measured."""

    values: dict[str, Array]
    """The keys of SEGMENT_MEASURES, and `score`: a key of GRADES."""
    overall: dict[str, float | None]
    """Those keys that the whole wall has too."""
    curves: dict[str, Array]
    """Some keys of SEGMENT_CURVES, each (frames, 17)."""
    oriented_by: str
    """A key of ORIENTED_BY."""
    insertions_mm: Array
    """(2, 3): the anterior and the inferior."""
    calibration: str
    """What the classifier was fitted on."""
    overruled: tuple[int, ...] = ()
    """The numbers of the segments whose score is the user's."""

    @property
    def abnormal(self) -> Array:
        return np.where(np.isnan(self.values["score"]), np.nan, self.values["score"] > 1)

    @property
    def measures(self) -> dict[str, float | None]:
        times_ms = self.values["time_to_peak_ms"][:16]
        return {
            "dyssynchrony_ms": float(np.nanstd(times_ms, ddof=1)) if np.isfinite(times_ms).sum() >= 6 else None,
            "abnormal_segments": int(np.nansum(self.abnormal)) if np.isfinite(self.abnormal).any() else None,
        }


def write_regional(regional: Regional | None, folder: Path, times_ms: Array) -> dict[str, Any]:
    """Write the two tables, and return the summary's entries."""
    with (folder / "segments.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["segment", "name", *SEGMENT_MEASURES, "abnormal", "score", "grade"])
        for index, name in enumerate(NAMES):
            table.writerow(
                [index + 1, name, *(_cells(regional, index) if regional else [""] * (len(SEGMENT_MEASURES) + 3))]
            )
    if not regional:
        return dict.fromkeys(REGIONAL_MEASURES) | {"segments": None}
    where = {"segment": np.arange(1, 18)[:, None], "frame": np.arange(len(times_ms)), "time_ms": times_ms}
    write_table(folder / "segment_curves.csv", [where | {name: curve.T for name, curve in regional.curves.items()}])
    numbers = regional.measures | {f"global_{key}": value for key, value in regional.overall.items()}
    about = {"oriented_by": regional.oriented_by, "insertions_mm": listed(regional.insertions_mm)}
    about |= {"calibration": regional.calibration, "overruled": list(regional.overruled)}
    return {key: value and round(value, 5) for key, value in numbers.items()} | {"segments": about}


def read_regional(folder: Path, summary: dict[str, Any]) -> Regional | None:
    about = summary["segments"]
    if not about:
        return None
    with (folder / "segments.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    curves = read_table(folder / "segment_curves.csv").reshape(17, -1).T
    return Regional(
        values={key: np.array([float(row.get(key) or "nan") for row in rows]) for key in (*SEGMENT_MEASURES, "score")},
        overall={key: summary[f"global_{key}"] for key in SEGMENT_MEASURES if f"global_{key}" in summary},
        curves={name: curves[name] for name in SEGMENT_CURVES if name in (curves.dtype.names or ())},
        oriented_by=about["oriented_by"],
        insertions_mm=np.array(about["insertions_mm"]),
        calibration=about["calibration"],
        overruled=tuple(about["overruled"]),
    )


def _cells(regional: Regional, index: int) -> list[str]:
    numbers = (regional.values[key][index] for key in SEGMENT_MEASURES)
    score = int(np.nan_to_num(regional.values["score"][index]))
    verdict = [str(int(score > 1)), str(score), GRADES[score]] if score else [""] * 3
    return [*("" if np.isnan(number) else f"{number:.4f}" for number in numbers), *verdict]
