"""Steps that the modules' self-tests share."""

import tempfile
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


def save_and_reopen(test: Any) -> None:
    test.delayDisplay("Saving and reopening")
    with tempfile.TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
        scene = str(Path(folder) / "scene.mrb")
        test.assertTrue(slicer.mrmlScene.WriteToMRB(scene))
        slicer.mrmlScene.Clear()
        test.assertTrue(slicer.mrmlScene.ReadFromMRB(scene, True))
