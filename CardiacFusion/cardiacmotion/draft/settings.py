"""The tunable numbers of drafting.

Lengths are in pixels of a patch, which scale with the heart. Signal runs from 0 in muscle to 1 in blood.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class DraftSettings:
    radius_px: float = 22.0
    """Radius of the cavity at mid-ventricle: a pixel is about 1.2 mm in an adult."""
    muscle_share: float = 0.3
    """The usual signal of muscle over that of blood, until it has been measured."""
    cavity_level: float = 0.6
    """While the cavity is sought, anything brighter is blood alike, so that flow makes no edges."""
    trabecular_level: float = 0.35
    """The same once the muscle's signal is known: the border passes outside blood that is mixed with trabeculae."""
    blur_px: float = 0.7
    """How far the lower level would move even a sharp edge."""
    trabecular_depth: float = 0.2
    """How deep trabeculae may be, as a share of the cavity's radius."""
    endo_stiffness: float = 0.03
    epi_stiffness: float = 0.05
    """Cost of a squared step of half a pixel between neighbouring points of a border."""
    wall_px: float = 6.0
    """The usual thickness of the wall, until it has been measured."""
    wall_spread: float = 0.45
    """How far the thickness strays from the ventricle's usual one, as a share of it."""
    rise_gain: float = 10.0
    fall_gain: float = 5.0
    """The worth of a rise of signal to blood or fat, and of a fall to lung, which also follows thin fat."""
    thickest_wall: float = 1.2
    """Where the wall seems thicker than this many times the slice's median, papillary muscle lies against it."""
    sharing: float = 0.4
    """The weight of neighbouring slices in the evidence for the epicardium."""
    apical_wall: float = 0.7
    """The thickness at the apex, as a share of the usual one."""
    least_edge: float = 0.2
    """With a smaller fall of signal across its border, a slice shows no cavity."""
