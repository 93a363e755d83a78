"""Synthetic studies on disk, and ways to rewrite them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import SimpleITK

from cardiacmotion.analysis import CineSettings, analyse_cine
from cardiacmotion.phantom.files import write_study
from cardiacmotion.phantom.heart import make_heart
from cardiacmotion.phantom.scan import Protocol, Scan, scan
from cardiacmotion.study.geometry import Grid

SMALL = Protocol(slices=8, frames=20, shape=(112, 120))


@dataclass(frozen=True)
class Written:
    scan: Scan
    dicom: Path
    contours: list[Path]

    @classmethod
    def of(cls, scanned, folder, frame=0):
        return cls(scanned, *write_study(scanned, folder, frame))

    @classmethod
    def make(cls, folder, seed=0, *, frame=0, heart=None, base=SMALL, **protocol):
        return cls.of(scan(heart or make_heart(seed), replace(base, **protocol), seed), folder, frame)

    def analyse(self, contours=None, **settings):
        return analyse_cine([self.dicom], contours or self.contours, CineSettings(**settings))


def transposed_and_flipped(plane):
    """The same plane with rows and columns swapped and the new rows reversed."""
    grid = plane.grid
    origin = grid.to_patient(np.array([grid.shape[1] - 1, 0]))
    turned = Grid(origin, np.array([grid.steps_mm[1], -grid.steps_mm[0]]), grid.shape[::-1])
    return replace(plane, grid=turned, read_frame=lambda frame: plane.read_frame(frame).T[::-1])


def relabelled(files, folder, change, suffix=".nrrd"):
    """Copies of label maps whose voxels have gone through `change`. A fourth axis makes layers."""
    copies = []
    for file in files:
        image = SimpleITK.ReadImage(file)
        voxels = change(SimpleITK.GetArrayFromImage(image))
        copy = SimpleITK.GetImageFromArray(voxels, isVector=voxels.ndim == 4)
        copy.CopyInformation(image)
        copies.append(folder / (file.stem + suffix))
        SimpleITK.WriteImage(copy, copies[-1])
    return copies
