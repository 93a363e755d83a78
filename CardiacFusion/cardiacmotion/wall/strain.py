"""Global engineering strain, (L - L0) / L0, between the fused surfaces."""

import numpy as np

from cardiacmotion.arrays import Array, dot, length
from cardiacmotion.fusion import mesh
from cardiacmotion.study import curves

# The apical cap has no circumference to speak of, and the rim is not all muscle.
_RINGS = slice(4, -1)


def global_strains(lattices_mm: Array, reference: int) -> dict[str, Array]:
    """Curves in per cent from (frames, 2, rings, meridians, 3) lattices, against the frame `reference`.

    `longitudinal` and `circumferential` are those of the mid-wall; `radial` is the change of wall thickness.
    """
    middle = lattices_mm.mean(axis=1)
    thickness = dot(lattices_mm[:, 1] - lattices_mm[:, 0], mesh.normals(middle))
    lengths = {
        "longitudinal": curves.arc_length(middle.swapaxes(1, 2)),
        "circumferential": length(middle - np.roll(middle, 1, axis=2)).sum(-1)[:, _RINGS],
        "radial": thickness.mean(-1)[:, _RINGS],
    }
    return {name: 100 * (values / values[reference] - 1).mean(axis=1) for name, values in lengths.items()}
