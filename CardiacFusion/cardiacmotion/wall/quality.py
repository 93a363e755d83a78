"""What a user should know before trusting a result."""

import numpy as np

from cardiacmotion.arrays import length
from cardiacmotion.fusion.heart import FusedHeart

# In radii of the ventricle; a radius is about 35 mm.
_LARGE_SHIFT, _POOR_FIT, _POOR_TRACK = 0.17, 0.06, 0.08
_BEAT_SPREAD = 1.35


def doubts(heart: FusedHeart) -> list[str]:
    warnings = [*_of_planes(heart)]
    if stopped := [track.contour.plane.name for track in heart.tracks if not track.periodic]:
        warnings.append(
            f"The frames of {', '.join(stopped)} stop short of the whole beat, so their drift is not corrected "
            "and late filling is not seen."
        )
    beats_ms = [track.contour.plane.beat_ms for track in heart.tracks if track.contour.plane.timed]
    if len(beats_ms) < len(heart.tracks):
        warnings.append("Some images have no trigger times, so their frames are taken to be evenly spread over a beat.")
    elif max(beats_ms) > _BEAT_SPREAD * min(beats_ms):
        warnings.append(f"The beat varies from {min(beats_ms):.0f} to {max(beats_ms):.0f} ms between planes.")
    if len(heart.tracks) == 1:
        warnings.append("One long-axis view is all there is, so the ventricle is taken to be round.")
    return warnings


def _of_planes(heart: FusedHeart) -> list[str]:
    warnings = []
    for index, (contour, shift_mm) in enumerate(heart.shape.shifts_mm.items()):
        name, misfit_mm = contour.plane.name, heart.shape.misfits_mm[contour]
        gaps_mm = np.ma.masked_invalid(np.abs(heart.motion.gaps_mm[:, heart.points.plane == index]))
        worst_mm = gaps_mm.mean(axis=1).filled(0).max() if gaps_mm.size else 0.0
        steps_ms = np.diff(contour.plane.times_ms)
        if steps_ms.max() > 1.6 * np.median(steps_ms):
            warnings.append(f"{name} lacks a frame after frame {steps_ms.argmax()}; its motion is interpolated there.")
        if length(shift_mm) > _LARGE_SHIFT * heart.radius_mm:
            warnings.append(f"{name} was moved by {length(shift_mm):.1f} mm to line up with the other planes.")
        if misfit_mm > _POOR_FIT * heart.radius_mm:
            warnings.append(f"The contour of {name} lies {misfit_mm:.1f} mm from those of the other planes; check it.")
        elif worst_mm > _POOR_TRACK * heart.radius_mm:
            warnings.append(f"The tracking of {name} is doubtful: it strays {worst_mm:.1f} mm from the fused wall.")
    return warnings
