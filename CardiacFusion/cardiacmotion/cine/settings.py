"""The tunable numbers of in-plane tracking.

Lengths are in pixels of the window (see `window.PIXELS_A_RADIUS`); signal runs from 0 in muscle to 1 in blood.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class RegistrationSettings:
    stiffness: float = 0.008
    """Cost of (mu - 1)^2 + gamma^2. Small, because it makes the registration under-read all motion."""
    bending: float = 0.12
    """Cost of the gradients of mu and gamma. It leaves even contraction and rotation free."""
    jacobian_limit: float = 4.0
    """The Jacobian between two frames stays between this and its reciprocal."""
    pyramid: tuple[tuple[int, float], ...] = ((1, 2.5), (1, 1.2), (2, 0.6))
    """Coarse to fine: image pixels a mesh cell, and blur. Each level takes one Gauss-Newton step."""
    modes: float = 0.5
    """Share of the mesh's sine modes that may move. Finer ones add nothing but time."""
    iterations: int = 8
    """Conjugate-gradient iterations a step."""
    background_px: float = 6.0
    background_removed: float = 0.6
    """Share of the local mean that is subtracted, since flow changes the brightness of whole regions."""


@dataclass(frozen=True)
class TrackingSettings:
    registration: RegistrationSettings = RegistrationSettings()
    darkest: float = -0.2
    brightest_sa: float = 0.8
    """Signal outside these is clipped, so that fat and the swirl of the blood do not outweigh the wall."""
    brightest_la: float = 1.0
    """The long axis needs the contrast between blood, leaflets and fat to follow the hinges."""
    hinge_depth_px: float = 1.5
    """A hinge moves with the muscle this far beside it; the valve and the blood at the hinge move otherwise."""
    roundness: float = 5.0
    """Short-axis borders are smoothed over this many of their 64 points, against the pull of papillary muscles."""
    edge_reach_px: float = 1.0
    """How far a border looks for its edge. Further away lie compacted trabeculae, or fat."""
    edge_pooling: float = 3.0
    """Points along the border over which the edge is averaged; twice as many for the fainter epicardium."""
    profile_steps: int = 3
    """Of the epicardium towards its edge, each of at most a pixel."""
    full_effect_px: float = 2.0
    """Smoothing and the edge take full effect after this much motion, so that a still wall stays as drawn."""
    wall_gain: float = 1.28
    """The most that the wall's area in a plane is expected to grow: that of muscle which shortens by 22%."""
    excess_undone: float = 0.75
    """The share of any further growth that is taken for compacted trabeculae."""
