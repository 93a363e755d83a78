"""The result folder: its one writer and its one reader. The format is described in docs/results.md."""

import json
import re
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.results.meshes import write_meshes
from cardiacmotion.results.result import MEASURES, CineResult, PlaneResult, Surface
from cardiacmotion.results.staging import holds_only, staged
from cardiacmotion.results.tables import read_table, write_table
from cardiacmotion.study.geometry import Grid

FORMAT_VERSION = 1
REPORT = "report.html"

_OUR_FILES = re.compile(
    r"summary\.json|(tracks|contours|curves)\.csv|images\.npz|report\.html|meshes(/(endo|epi)(\.pvd|_\d+\.vtp))?"
    r"|(.*/)?(\.DS_Store|Thumbs\.db)"
)
_POSITION, _VELOCITY = ["x", "y", "z"], ["vx", "vy", "vz"]


def is_result(folder: Path) -> bool:
    """Whether the folder holds a result and nothing else."""
    marks = (folder / name for name in ("summary.json", "tracks.csv", "images.npz"))
    return all(mark.is_file() for mark in marks) and holds_only(folder, _OUR_FILES)


def write_result(result: CineResult, folder: Path | str, *, overwrite: bool = False) -> None:
    """Write the folder whole or not at all. Raises InputError rather than replace anything unasked."""
    start = time.perf_counter()
    with staged(Path(folder), is_result, overwrite=overwrite) as draft:
        write_table(draft / "tracks.csv", _track_blocks(result))
        write_table(draft / "contours.csv", _contour_blocks(result))
        timing = {"frame": np.arange(len(result.times_ms)), "time_ms": result.times_ms}
        write_table(draft / "curves.csv", [{**timing, **result.curves}])
        write_meshes(result, draft / "meshes")
        images: dict[str, Any] = {plane.name: plane.images for plane in result.planes}
        np.savez(draft / "images.npz", **images)
        summary = _summary(result, round(time.perf_counter() - start, 3))
        (draft / "summary.json").write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_result(folder: Path | str) -> CineResult:
    """Raises InputError if the folder is no result, is damaged, or comes from a later version."""
    folder = Path(folder)
    if not (folder / "summary.json").is_file():
        raise InputError(f"{folder} is not a result folder: it has no summary.json.")
    try:
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        if summary["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a later CardiacMotion; update to open it.")
        return _read(folder, summary)
    except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"The result in {folder} is damaged ({error}).") from error


def _track_blocks(result: CineResult) -> list[dict[str, object]]:
    blocks: list[dict[str, object]] = []
    first = 0
    for name, surface in result.surfaces.items():
        frames, points = surface.sd_mm.shape
        blocks.append(
            {
                "point": first + np.arange(points)[:, None],
                "frame": np.arange(frames),
                "time_ms": result.times_ms,
                "surface": name,
                **dict(zip(_POSITION, surface.positions_mm.T, strict=True)),
                **dict(zip(_VELOCITY, surface.velocities_mm_s.T, strict=True)),
                "sd_mm": surface.sd_mm.T,
            }
        )
        first += points
    return blocks


def _contour_blocks(result: CineResult) -> list[dict[str, object]]:
    return [
        {
            "slice": plane.name,
            "frame": np.arange(len(border))[:, None],
            "surface": surface,
            **dict(zip(_POSITION, np.moveaxis(border, -1, 0), strict=True)),
            "in_ventricle": plane.in_ventricle[:, None],
        }
        for plane in result.planes
        for surface, border in plane.borders_mm.items()
    ]


def _summary(result: CineResult, writing_seconds: float) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": "cine",
        **{key: value and round(value, 5) for key, value in result.measures.items()},
        "warnings": result.warnings,
        "definitions": {key: measure.definition for key, measure in MEASURES.items()},
        "seconds": result.seconds | {"writing": writing_seconds},
        "settings": result.settings,
        "versions": result.versions,
        "meridians": result.surfaces["endo"].meridians,
        "planes": [
            {
                "slice": plane.name,
                "series": plane.series,
                "view": plane.view,
                "times_ms": [None if np.isnan(time_ms) else time_ms for time_ms in plane.times_ms.round(4).tolist()],
                "shift_mm": plane.shift_mm.round(4).tolist(),
                "image_origin_mm": plane.grid.origin_mm.round(6).tolist(),
                "image_steps_mm": plane.grid.steps_mm.round(8).tolist(),
            }
            for plane in result.planes
        ],
    }


def _vectors(rows: Array, columns: list[str]) -> Array:
    return np.ascontiguousarray(structured_to_unstructured(rows[columns]))


def _read(folder: Path, summary: dict[str, Any]) -> CineResult:
    curves = read_table(folder / "curves.csv")
    tracks = read_table(folder / "tracks.csv", ("surface",))
    contours = read_table(folder / "contours.csv", ("slice", "surface"))
    surfaces = {}
    for name in np.unique(tracks["surface"]).tolist():
        rows = tracks[tracks["surface"] == name].reshape(-1, len(curves)).T
        surfaces[name] = Surface(
            _vectors(rows, _POSITION), _vectors(rows, _VELOCITY), rows["sd_mm"], summary["meridians"]
        )
    with np.load(folder / "images.npz") as images:
        planes = [_read_plane(entry, contours, images[entry["slice"]]) for entry in summary["planes"]]
    return CineResult(
        measures={key: summary[key] for key in (*MEASURES, "end_diastole_frame", "end_systole_frame")},
        warnings=summary["warnings"],
        settings=summary["settings"],
        versions=summary["versions"],
        seconds=summary["seconds"],
        times_ms=curves["time_ms"],
        curves={name: curves[name] for name in curves.dtype.names or () if name not in ("frame", "time_ms")},
        surfaces=surfaces,
        planes=planes,
    )


def _read_plane(entry: dict[str, Any], contours: Array, images: Array) -> PlaneResult:
    own = contours[contours["slice"] == entry["slice"]]
    borders = {
        name: own[own["surface"] == name].reshape(len(images), -1) for name in np.unique(own["surface"]).tolist()
    }
    return PlaneResult(
        name=entry["slice"],
        series=entry["series"],
        view=entry["view"],
        times_ms=np.array(entry["times_ms"], float),
        shift_mm=np.array(entry["shift_mm"]),
        grid=Grid(np.array(entry["image_origin_mm"]), np.array(entry["image_steps_mm"]), images.shape[1:]),
        images=images,
        borders_mm={name: _vectors(rows, _POSITION) for name, rows in borders.items()},
        in_ventricle=borders[min(borders)]["in_ventricle"][:, 0] > 0,
    )
