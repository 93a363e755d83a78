"""Accuracy against the exact motion of synthetic hearts, on seeds that no setting was chosen with."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.table import print_table
from cardiacmotion.fusion.settings import FusionSettings
from cardiacmotion.phantom.heart import Lesion, make_heart
from cardiacmotion.phantom.scan import Protocol
from cardiacmotion.phantom.scoring import errors_mm, rms
from support.synthetic import Written

SEEDS = range(100, 108)
FUSED = {"fused": {}}
BASELINES = {
    "`--views sa`": {"views": "sa"},
    "`--views la`": {"views": "la"},
    "`--literal`": {"fusion": FusionSettings(literal=True)},
}
# Name to how a seed's study is made, and the runs on it.
CASES = {
    "normal": (lambda seed: {}, FUSED | BASELINES),
    "3 mm shifts": (lambda seed: {"shift_mm": 3.0}, FUSED | {"`--no-align`": {"fusion": FusionSettings(align=False)}}),
    "akinetic lesion": (lambda seed: {"heart": make_heart(seed, lesion=Lesion(45.0 * seed))}, FUSED),
    "half the motion": (lambda seed: {"heart": make_heart(seed, vigour=0.5)}, FUSED),
    "three times the noise": (lambda seed: {"noise": 0.105}, FUSED),
}


def score(result, scan):
    heart, measures, errors = scan.heart, result.measures, errors_mm(result, scan)
    sd_mm = np.concatenate([surface.sd_mm for surface in result.surfaces.values()], axis=1)
    (edv, wall), (esv, _) = heart.volumes_ml(0), heart.volumes_ml(heart.end_systole)
    return [
        rms(errors),
        100 * np.mean(errors < 2 * sd_mm),
        sd_mm.mean(),
        100 * (measures["edv_ml"] / edv - 1),
        100 * (measures["mass_g"] / (1.05 * wall) - 1),
        measures["ef_percent"] - 100 * (1 - esv / edv),
        (measures["mapse_mm"] or np.nan) - heart.mapse_mm(),
    ]


def run():
    rows = []
    for case, (options, runs) in CASES.items():
        scores = {name: [] for name in runs}
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                study = Written.make(Path(folder), seed, base=Protocol(), **options(seed))
                for name, settings in runs.items():
                    scores[name].append(score(study.analyse(**settings), study.scan))
        for name, table in scores.items():
            error, within, sd_mm, *biases = np.mean(table, axis=0)
            signed = ["" if np.isnan(bias) else f"{bias:+.1f}" for bias in biases]
            rows.append([case, name, error, np.max(table, axis=0)[0], f"{within:.0f}", sd_mm, *signed])
    errors = ["RMS, mm", "Worst heart, mm", "Within 2 `sd_mm`, %", "Mean `sd_mm`"]
    print_table(["Hearts", "Run", *errors, "EDV, %", "Mass, %", "EF, points", "MAPSE, mm"], rows)
