"""One imaging plane with its frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from cardiacmotion.arrays import Array
from cardiacmotion.study.geometry import Grid

Kind = Literal["cine", "tagged", "other"]
View = Literal["sa", "2ch", "3ch", "4ch", "other"]

MAX_PIXELS_A_SIDE, MAX_FRAMES = 2048, 300


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane of a study. Pixels stay on disk until asked for."""

    series: int | None
    grid: Grid
    thickness_mm: float
    times_ms: Array
    """Trigger time of each frame, ascending."""
    nominal_beat_ms: float | None
    read_frame: Callable[[int], Array] = field(repr=False)
    """Frame index to float32 (rows, columns)."""
    kind: Kind = "cine"
    view: View = "other"
    name: str = ""
    """Unique in the study: `sa00` is the most basal short-axis slice, `2ch` a long-axis view."""
    timed: bool = True
    """False where only the order of the frames is known. `times_ms` then gives their phases and nothing more."""
    view_given: bool = False
    """The user has named the view, so it is not told from the geometry."""

    @property
    def frames(self) -> int:
        return len(self.times_ms)

    def read_frames(self) -> Array:
        """float32 (frames, rows, columns)."""
        return np.array([self.read_frame(frame) for frame in range(self.frames)])

    def in_memory(self) -> "Plane":
        """The plane with its pixels read, so that a damaged file is found now."""
        return replace(self, read_frame=self.read_frames().__getitem__)

    @property
    def _step_ms(self) -> float:
        gaps_ms = np.diff(self.times_ms)  # a gap counts for more than one step where frames are missing
        return float(gaps_ms.sum() / np.maximum(np.rint(gaps_ms / np.median(gaps_ms)), 1).sum())

    @property
    def _span_ms(self) -> float:
        return float(np.ptp(self.times_ms)) + self._step_ms

    @property
    def covers_beat(self) -> bool:
        """Whether the last frame leads on to the first, which prospective gating does not give."""
        return (self.nominal_beat_ms or 0.0) < self._span_ms + 0.75 * self._step_ms

    @property
    def beat_ms(self) -> float:
        """Length of the beat. The frames of a whole beat give it more exactly than the header."""
        if self.covers_beat or self.nominal_beat_ms is None:
            return self._span_ms
        return self.nominal_beat_ms

    @property
    def known_times_ms(self) -> Array:
        """The trigger times, or NaN where the input does not give them."""
        return self.times_ms if self.timed else np.full(self.frames, np.nan)

    @property
    def phases(self) -> Array:
        """Each frame's time as a fraction of the beat."""
        return self.times_ms / self.beat_ms

    def frame_at(self, phase: float) -> int:
        """The frame nearest to a phase, round the cycle."""
        return int(np.argmin(np.abs((self.phases - phase + 0.5) % 1.0 - 0.5)))

    def frame_matching(self, other: "Plane", frame: int) -> int:
        """The frame that goes with one of another plane's."""
        return frame if self.frames == other.frames else self.frame_at(other.phases[frame])

    def at_phases(self, values: Array, phases: Array) -> Array:
        """One value a frame, interpolated round the cycle to other phases."""
        return np.interp(phases, self.phases, values, period=1.0)


def clock_of(planes: Sequence[Plane]) -> Plane:
    """The plane whose frames stand for all: of the usual short-axis slices, the one of median beat."""
    planes = [plane for plane in planes if plane.view == "sa"] or planes
    counts = [plane.frames for plane in planes]
    frames = max(counts, key=lambda count: (counts.count(count), count))
    usual = sorted((plane for plane in planes if plane.frames == frames), key=lambda plane: plane.beat_ms)
    return usual[len(usual) // 2]


@dataclass(frozen=True)
class Study:
    planes: tuple[Plane, ...]
    warnings: tuple[str, ...] = ()
