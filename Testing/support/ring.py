"""The test of table 1 of Smal 2011: a tagged ring that contracts and turns. Lengths are in pixels."""

from dataclasses import dataclass

import numpy as np

from cardiacmotion.study.geometry import Grid
from cardiacmotion.study.plane import Plane

NOISE_DB = {"18.06 dB": (18.06,) * 2, "12.04 dB": (12.04,) * 2, "8.51 dB": (8.51,) * 2, "6.02 dB": (6.02,) * 2}
NOISE_DB["fading"] = (18.06, 6.02)


@dataclass(frozen=True)
class Ring:
    inner: float = 26.0
    outer: float = 48.0
    period: float = 8.0
    angle_deg: float = 45.0
    narrowing: float = 0.33
    """Of the inner radius. The wall keeps its area."""
    turn_deg: float = 12.0
    """At the inner edge; the outer turns less."""
    frames: int = 30
    shape: tuple[int, int] = (176, 256)
    centre: tuple[float, float] = (126.3, 89.6)
    pixel_mm: float = 1.0
    pool: float = 0.0
    around: float = 0.0
    """The signal within the ring, and that of still, tagged tissue round it."""

    @property
    def grid(self):
        return Grid(np.array([-100.0, -80.0, 20.0]), self.pixel_mm * np.eye(3)[:2], self.shape)

    def carry(self, points, frame, *, back=False):
        """Where tissue that started at complex `points` from the centre is in a frame, or the reverse."""
        effort = np.sin(np.pi * (frame / self.frames) ** 0.8) ** 2
        lost = self.inner**2 * (1 - (1 - self.narrowing * effort) ** 2)
        radius = np.sqrt(np.maximum(np.abs(points) ** 2 + (lost if back else -lost), 0))
        start = radius if back else np.abs(points)
        turn = np.radians(self.turn_deg) * effort**1.3 * (1 - 0.4 * (start - self.inner) / (self.outer - self.inner))
        return radius * np.exp(1j * (np.angle(points) + (-turn if back else turn)))

    def crossings(self):
        """Complex places of all the crossings near the ring."""
        reach = np.arange(-int(self.outer / self.period) - 2, int(self.outer / self.period) + 3)
        return ((reach + 0.3 + 1j * (reach[:, None] - 0.15)) * self._step).ravel()

    def plane(self, decibels=(18.06, 18.06), seed=0, *, lines=(1, 1j), series=1):
        """Rician noise, with the tags' contrast that many dB above sigma in the first and the last frame."""
        rows, columns = np.indices(self.shape)
        pixels = columns - self.centre[0] + 1j * (rows - self.centre[1])
        pixels = pixels + np.array([-1 - 1j, -1 + 1j, 1 - 1j, 1 + 1j])[:, None, None] / 4
        near = np.abs(pixels) <= self.outer
        contrasts, rng, images = 10 ** (np.linspace(*decibels, self.frames) / 20), np.random.default_rng(seed), []
        for frame, contrast in enumerate(contrasts / contrasts[0]):
            start = pixels.copy()
            start[near] = self.carry(pixels[near], frame, back=True)
            signal = np.where(np.abs(start) < self.inner, self.pool, self._tagged(start, contrast, lines))
            outside = self.around * self._tagged(pixels, contrast, lines) * ~near
            signal = np.where(np.abs(start) > self.outer, outside, signal).mean(0)
            real, imaginary = rng.standard_normal((2, *self.shape)) / contrasts[0]
            images.append(np.rint(400 * np.hypot(signal + real, imaginary)).astype(np.float32))
        return Plane(series, self.grid, 8.0, 30.0 * np.arange(self.frames), None, images.__getitem__, kind="tagged")

    def score(self, positions_mm):
        """The RMSE of (frames, tags, 3) tracks, and the share found of the crossings 2 px or more within the wall.

        Each track is held to the crossing nearest its start.
        """
        tracks = (self.grid.to_pixels(positions_mm) - self.centre) @ [1, 1j]
        crossings = self.crossings()
        nearest = np.abs(tracks[0, :, None] - crossings).argmin(1)
        truth = np.array([self.carry(crossings[nearest], frame) for frame in range(self.frames)])
        inside = np.flatnonzero(
            np.abs(np.abs(crossings) - (self.inner + self.outer) / 2) <= (self.outer - self.inner) / 2 - 2
        )
        return float(np.sqrt(np.mean(np.abs(tracks - truth) ** 2))), float(np.isin(inside, nearest).mean())

    @property
    def _step(self):
        return self.period * np.exp(1j * np.radians(self.angle_deg))

    def _tagged(self, points, contrast, lines):
        places = points / self._step - (0.3 - 0.15j)
        kept = [1 - np.square(np.square(np.cos(np.pi * (places / way).real.astype(np.float32)))) for way in lines]
        return 1 - contrast * (1 - np.prod(kept, axis=0))
