"""The module's self-test, which runs the same in Slicer and on the test host."""

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest


class RegionalWallTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_the_samples_segments_are_normal_and_an_overruled_one_survives_saving()

    def test_the_samples_segments_are_normal_and_an_overruled_one_survives_saving(self) -> None:
        from CardiacMotionSlicer.testing import run_sample, save_and_reopen

        run_sample(self, "CardiacFusion")
        slicer.util.selectModule("RegionalWall")
        widget = slicer.util.getModuleWidget("RegionalWall")
        self.assertEqual(widget.logic.regional.values["score"].tolist(), [1] * 17)
        widget.panel.segments.eye.buttons[8].click()
        widget.logic.set_score(widget.logic.segment, 3)
        save_and_reopen(self)
        self.assertEqual(widget.logic.regional.overruled, (9,))
        self.assertEqual(widget.logic.regional.measures["abnormal_segments"], 1)
        self.assertTrue(widget.logic.saved.regions.get("shape.wall").GetDisplayVisibility())
        self.delayDisplay("Passed")
