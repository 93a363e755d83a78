"""The tunable numbers of tag tracking. Lengths are in tag periods, so none assumes a size."""

from dataclasses import dataclass
from typing import Literal

from cardiacmotion.study.selection import Selection

Method = Literal["tdmcmc", "pf", "harp"]


@dataclass(frozen=True)
class RegistrationSettings:
    window: float = 0.45
    """Sigma of the window in which the tags' phase is measured. A wall is only one or two periods thick."""
    stiffness: tuple[float, ...] = (4.0, 0.5)
    """For each step, the cost of bending the change from the prediction. Stiff first, so that no part slips a tag."""
    bending: float = 0.03
    """Cost of bending the whole displacement, which lets a part that has slipped come back."""
    plausibility: float = 1.0
    """Of two fields that fit alike, how strongly the less bent is preferred."""
    steadiness: float = 0.6
    """And how strongly the one nearer to the last frame's."""


@dataclass(frozen=True)
class SamplerSettings:
    samples: int = 100_000
    """A frame, as in the paper. The standard filter shares them among the tags."""
    birth: float = 0.1
    """The probability of this move, and that of a death."""
    sharpness: float = 0.5
    """Weight of the templates' log-likelihood. The t-value itself is too flat to locate a tag."""
    threshold: float = 2.7
    """The t-value at which a tag is as likely to exist as not."""
    walk: float = 0.08
    turn: float = 0.1
    """Standard deviations of a tag's step and turn from frame to frame, beyond the registration's."""
    spring: float = 0.12
    """Standard deviation of the distance between neighbours."""
    persistence: float = 0.9
    """The probability that a tag that exists, or does not, stays so."""


@dataclass(frozen=True)
class TagSettings:
    method: Method = "tdmcmc"
    seed: int = 0
    selection: Selection = Selection()
    insertions_mm: tuple[float, ...] = ()
    """As in `analysis.CineSettings`."""
    registration: RegistrationSettings = RegistrationSettings()
    sampler: SamplerSettings = SamplerSettings()
