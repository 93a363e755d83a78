"""Where an image lies in the patient: the only conversion between pixels and patient coordinates."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.arrays import Array, reject, unit

# Base to apex in a typical adult, in LPS: to the left, the front and the feet.
TYPICAL_AXIS = unit(np.array([0.62, -0.63, -0.47]))
_PARALLEL_COSINE = np.cos(np.radians(2.0))


@dataclass(frozen=True, eq=False)
class Grid:
    """A 2D pixel grid in patient LPS millimetres. Pixel coordinates are (column, row), from zero."""

    origin_mm: Array
    """Centre of pixel (0, 0)."""
    steps_mm: Array
    """(2, 3): the step to the next column and the step to the next row."""
    shape: tuple[int, int]
    """(rows, columns), as in the pixel array."""

    @property
    def spacing_mm(self) -> Array:
        return np.linalg.norm(self.steps_mm, axis=1)

    @property
    def field_mm(self) -> float:
        """The longer side of the image."""
        return float((self.spacing_mm * self.shape[::-1]).max())

    @property
    def normal(self) -> Array:
        return unit(np.cross(*self.steps_mm))

    @property
    def centre_mm(self) -> Array:
        return self.to_patient((np.array(self.shape[::-1]) - 1) / 2)

    def to_patient(self, pixels: Array) -> Array:
        """(..., 2) pixels to (..., 3) patient positions: equation (7) of Punithakumar 2020."""
        return self.origin_mm + pixels @ self.steps_mm

    def to_pixels(self, points_mm: Array) -> Array:
        """(..., 3) patient positions, projected on the plane, to (..., 2) pixels."""
        return (points_mm - self.origin_mm) @ np.linalg.pinv(self.steps_mm)

    def project(self, points_mm: Array) -> Array:
        """The nearest places in the plane."""
        return self.to_patient(self.to_pixels(points_mm))

    def distance_mm(self, points_mm: Array) -> Array:
        """Signed distance from the plane along its normal."""
        return (points_mm - self.origin_mm) @ self.normal

    def pixel_centres_mm(self) -> Array:
        """(rows, columns, 3)."""
        return self.to_patient(np.moveaxis(np.indices(self.shape)[::-1], 0, -1))


def are_parallel(normal: Array, other: Array) -> bool:
    """Whether two unit normals belong to parallel planes, whichever way they point."""
    return bool(abs(normal @ other) > _PARALLEL_COSINE)


def towards_apex(direction: Array) -> Array:
    """The direction or its opposite, whichever points to the apex of a heart in the usual position."""
    return direction if direction @ TYPICAL_AXIS >= 0 else -direction


def axes_about(axis: Array) -> Array:
    """(3, 3): right-handed rows x, y and `axis`, with x as close to superior as the axis allows."""
    up = np.array([0.0, 0.0, 1.0]) if abs(axis[2]) < 0.95 else np.array([0.0, -1.0, 0.0])
    x = unit(reject(up, axis))
    return np.array([x, np.cross(axis, x), axis])
