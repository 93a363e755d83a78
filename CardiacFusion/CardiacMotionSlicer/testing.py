"""Steps that the modules' self-tests share."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import slicer


def run_sample(test: Any, module: str) -> Any:
    """In an empty scene, press a module's Sample and Run. Returns its widget."""
    slicer.mrmlScene.Clear()
    slicer.util.selectModule(module)
    widget = slicer.util.getModuleWidget(module)
    for message, button in (("Making the sample", widget.panel.study.sample), ("Running", widget.panel.running.run)):
        test.delayDisplay(message)
        button.click()
        widget.logic.job.wait()
    return widget


def check_before_and_after_saving(test: Any, logic: Any, error_mm: Callable[[Any], float], target_mm: float) -> None:
    """The result is near the sample's exact motion, and is the same in the reopened scene."""
    test.assertLess(error_mm(logic), target_mm)
    measures = logic.result.measures
    save_and_reopen(test)
    test.assertLess(error_mm(logic), target_mm)
    test.assertEqual(logic.result.measures, measures)
    test.assertFalse(logic.result_is_stale)


def save_and_reopen(test: Any) -> None:
    test.delayDisplay("Saving and reopening")
    with tempfile.TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
        scene = str(Path(folder) / "scene.mrb")
        test.assertTrue(slicer.mrmlScene.WriteToMRB(scene))
        slicer.mrmlScene.Clear()
        test.assertTrue(slicer.mrmlScene.ReadFromMRB(scene, True))
