"""Accuracy on the real studies, beside demons started from the same label maps."""

import numpy as np

from benchmarks import demons
from benchmarks.table import print_table
from cardiacmotion.analysis import CineSettings, analyse_cine
from cardiacmotion.study import curves
from cardiacmotion.study.contours import read_contours
from cardiacmotion.study.reading import read_study
from support.real_studies import DATA, GE, SIEMENS


def ef_by_area(diastolic, systolic, names):
    return float(
        100 * (1 - sum(curves.area(systolic[n]) for n in names) / sum(curves.area(diastolic[n]) for n in names))
    )


def row(study):
    planes = read_study([study.dicom])
    result = analyse_cine(planes, study.contours, CineSettings(study.contoured_frame))
    contours = read_contours(study.contours, planes.planes)[0]
    drawn = {contour.plane.name: contour.borders_mm["endo"] for contour in contours}
    peer = {c.plane.name: demons.carry(c, study.contoured_frame, study.end_systole)[0] for c in contours}
    ours = study.systolic_borders(result)
    diastolic, systolic = (
        {name: points for (name, at, surface), points in study.reference().items() if (at, surface) == (frame, "endo")}
        for frame in (study.contoured_frame, study.end_systole)
    )
    names = [name for name in systolic if name.startswith("sa")]
    errors = [study.endocardial_error_mm(borders) for borders in (drawn, peer, ours)]
    efs = [ef_by_area(diastolic, systolic, names), ef_by_area(drawn, peer, names), ef_by_area(drawn, ours, names)]
    return [study.name, *errors, *(f"{ef:.1f}" for ef in efs), result.measures["mapse_mm"] or ""]


def run():
    if not DATA.is_dir():
        print("The real studies are absent; set CARDIACMOTION_DATA to their folder.")
        return
    rows = [row(study) for study in (*GE, SIEMENS)]
    rows.insert(3, ["GE, mean", *np.mean([each[1:4] for each in rows[:3]], axis=0), *[""] * 4])
    errors = ["No tracking, mm", "Demons, mm", "Ours, mm"]
    print_table(["Study", *errors, "EF %, reference", "EF %, demons", "EF %, ours", "MAPSE, mm"], rows)
