"""The module's self-test, which runs the same in Slicer and on the test host."""

from typing import TYPE_CHECKING

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest

if TYPE_CHECKING:
    from CardiacFusionLib.logic import CardiacFusionLogic

_TARGET_MM = 1.5


class CardiacFusionTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_the_sample_is_tracked_and_survives_saving()

    def test_the_sample_is_tracked_and_survives_saving(self) -> None:
        from CardiacMotionSlicer.testing import check_before_and_after_saving, run_sample

        logic = run_sample(self, "CardiacFusion").logic
        self.assertEqual(list(logic.outlined), ["sa", "2ch", "3ch", "4ch"])
        check_before_and_after_saving(self, logic, error_mm, _TARGET_MM)
        self.delayDisplay("Passed")


def error_mm(logic: "CardiacFusionLogic") -> float:
    """RMS distance of the models' points, as the browser shows them, from the sample's exact motion."""
    import numpy as np
    from scipy.interpolate import RBFInterpolator

    truth = logic.sample_motion_mm * [-1, -1, 1]  # to RAS, apart from the code under test
    shown = []
    for frame in range(len(truth)):
        logic.go_to_frame(frame)
        surfaces = [logic.result.nodes.get(name) for name in ("endo", "epi")]
        shown.append(np.concatenate([slicer.util.arrayFromModelPoints(surface) for surface in surfaces]))
    exact = RBFInterpolator(truth[0], truth.swapaxes(0, 1), neighbors=30)(shown[0]).swapaxes(0, 1)
    return float(np.sqrt(((shown - exact) ** 2).sum(-1).mean()))
