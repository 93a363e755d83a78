"""Correct tracked borders with what is known of a ventricle: it is round, and the blood has an edge."""

import numpy as np
from scipy import ndimage

from cardiacmotion.arrays import Array, length
from cardiacmotion.cine.settings import TrackingSettings
from cardiacmotion.study import curves

_PROFILE_PX = np.linspace(-4, 4, 17)
_FAINTEST_EDGE = 0.03
_FREE_END_POINTS = 5


def round_off(track: Array, frame: int, settings: TrackingSettings) -> Array:
    """Smooth the radius of a closed border (frames, n, 2) about its centre, which does not shrink it."""
    spokes = track - track.mean(axis=1, keepdims=True)
    radius = length(spokes)
    change = curves.smooth(radius.T, settings.roundness, closed=True).T - radius
    # The drawn frame's own unevenness is kept until the border has moved away from it.
    change -= (1 - _effect(track, frame, settings, "wrap")) * change[frame]
    return track + spokes * (change / np.maximum(radius, 1e-6))[..., None]


def draw_to_edge(track: Array, images: Array, frame: int, settings: TrackingSettings, *, closed: bool) -> Array:
    """Move the endocardium (frames, n, 2) onto the edge of the blood, where that edge is close by.

    Registration smooths the motion across the wall, and so leaves the endocardium behind the edge.
    """
    mode = "wrap" if closed else "nearest"
    normals = np.array([curves.outward_normals(curves.smooth(b, 3, closed=closed), closed=closed) for b in track])
    across = track[:, :, None] + normals[:, :, None] * _PROFILE_PX[:, None]
    profiles = np.array([curves.sample(image, pixels) for image, pixels in zip(images, across, strict=True)])
    step_px = _PROFILE_PX[1] - _PROFILE_PX[0]
    fall = np.maximum(-ndimage.gaussian_filter1d(profiles, 0.6 / step_px, order=1) / step_px, 0)
    weights = step_px * fall**2 * np.exp(-0.5 * (_PROFILE_PX / settings.edge_reach_px) ** 2)
    weights = ndimage.gaussian_filter1d(weights, settings.edge_pooling, axis=1, mode=mode)
    offset = weights @ _PROFILE_PX / (weights.sum(-1) + _FAINTEST_EDGE**2)
    if not closed:  # the hinges lie on no edge
        index = np.arange(track.shape[1])
        offset *= np.minimum(np.minimum(index, index[::-1]) / _FREE_END_POINTS, 1)
    return track + (_effect(track, frame, settings, mode) * offset)[..., None] * normals


def _effect(track: Array, frame: int, settings: TrackingSettings, mode: str) -> Array:
    moved = ndimage.gaussian_filter1d(length(track - track[frame]), settings.edge_pooling, mode=mode)
    return np.minimum(moved / settings.full_effect_px, 1)
