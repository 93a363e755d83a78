"""The module's self-test, which runs the same in Slicer and on the test host."""

from typing import TYPE_CHECKING

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest

if TYPE_CHECKING:
    from TagTrackingLib.logic import TagTrackingLogic

_TARGET_MM = 1.0
_SYSTOLE = range(2, 11, 2)


class TagTrackingTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_the_samples_tags_are_tracked_and_survive_saving()

    def test_the_samples_tags_are_tracked_and_survive_saving(self) -> None:
        from CardiacMotionSlicer.testing import check_before_and_after_saving, run_sample

        logic = run_sample(self, "TagTracking").logic
        check_before_and_after_saving(self, logic, error_mm, _TARGET_MM)
        self.delayDisplay("Passed")


def error_mm(logic: "TagTrackingLogic") -> float:
    """RMS distance, within their planes, of the tissue under the shown tags in systole from where they started."""
    import numpy as np
    from scipy.interpolate import RBFInterpolator

    truth = logic.sample_motion_mm * [-1, -1, 1]  # to RAS, apart from the code under test
    squares = []
    for stack in logic.study.used.values():
        tags, normal = logic.result.nodes.get(f"tags{stack.number}"), stack.planes[0].grid.normal * [-1, -1, 1]
        logic.go_to_frame(0)
        start = slicer.util.arrayFromMarkupsControlPoints(tags)
        for frame in _SYSTOLE:
            logic.go_to_frame(frame)
            now = slicer.util.arrayFromMarkupsControlPoints(tags)
            apart = RBFInterpolator(truth[frame], truth[0], neighbors=30)(now) - start
            squares.append((apart**2).sum(1) - (apart @ normal) ** 2)
    return float(np.sqrt(np.concatenate(squares).mean()))
