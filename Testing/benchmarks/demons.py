"""A peer to run beside us: SimpleITK's diffeomorphic demons, pair by pair, on a crop round the contour."""

import time
from itertools import pairwise

import numpy as np
import SimpleITK

from cardiacmotion.study import curves


def register(fixed, moving):
    """Two levels of 20 iterations, with the field smoothed by 1.5 pixels. Returns (rows, columns, 2)."""
    demons = SimpleITK.DiffeomorphicDemonsRegistrationFilter()
    demons.SetNumberOfIterations(20)
    demons.SetStandardDeviations(1.5)
    pair = [SimpleITK.GetImageFromArray(image) for image in (fixed, moving)]
    coarse = demons.Execute(*(SimpleITK.BinShrink(image, [2, 2]) for image in pair))
    return SimpleITK.GetArrayFromImage(demons.Execute(*pair, SimpleITK.Resample(coarse, pair[0])))


def carry(contour, start, end):
    """The endocardium of frame `start` carried forwards to frame `end`, and the seconds that each pair took."""
    plane = contour.plane
    points = plane.grid.to_pixels(contour.borders_mm.get("endo", contour.outer_mm))
    low, high = np.maximum(points.min(0).astype(int) - 16, 0), points.max(0).astype(int) + 17
    frames = [plane.read_frame(k % plane.frames) for k in range(start, start + (end - start) % plane.frames + 1)]
    crops = [frame[low[1] : high[1], low[0] : high[0]] for frame in frames]
    began = time.perf_counter()
    for pair in pairwise(crops):
        field = register(*pair)
        points = points + np.column_stack([curves.sample(field[..., axis], points - low) for axis in (0, 1)])
    return plane.grid.to_patient(points), (time.perf_counter() - began) / (len(crops) - 1)
