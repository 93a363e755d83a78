"""The module's self-test, which runs the same in Slicer and on the test host."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest

if TYPE_CHECKING:
    from CardiacFusionLib.logic import CardiacFusionLogic

_TARGET_MM = 1.5


class CardiacFusionTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()

    def runTest(self) -> None:
        self.setUp()
        self.test_the_sample_is_tracked_and_survives_saving()

    def test_the_sample_is_tracked_and_survives_saving(self) -> None:
        slicer.util.selectModule("CardiacFusion")
        widget = slicer.util.getModuleWidget("CardiacFusion")
        logic, panel = widget.logic, widget.panel

        self.delayDisplay("Making the sample")
        panel.study.sample.click()
        logic.job.wait()
        self.assertEqual(list(logic.outlined), ["sa", "2ch", "3ch", "4ch"])

        self.delayDisplay("Running")
        panel.running.run.click()
        logic.job.wait()
        self.assertLess(error_mm(logic), _TARGET_MM)
        measures = logic.result.measures

        self.delayDisplay("Saving and reopening")
        with tempfile.TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
            scene = str(Path(folder) / "scene.mrb")
            self.assertTrue(slicer.mrmlScene.WriteToMRB(scene))
            slicer.mrmlScene.Clear()
            self.assertTrue(slicer.mrmlScene.ReadFromMRB(scene, True))
        self.assertLess(error_mm(logic), _TARGET_MM)
        self.assertEqual(logic.result.measures, measures)
        self.assertFalse(logic.result_is_stale)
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
