"""The TagTracking module. Slicer may import this file before the shared packages are on its path."""

from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleWidget

from TagTrackingLib.self_test import TagTrackingTest  # noqa: F401  (Slicer looks for it here)


class TagTracking(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Tag Tracking")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["CardiacFusion"]
        parent.contributors = ["The CardiacMotion contributors"]
        parent.helpText = _(
            "<p>Finds the left ventricle in tagged MRI, tracks its tags, and measures strain and twist. It needs no "
            "outlines. <b>It is for research, not for diagnosis.</b></p>"
            "<ol><li>Open a DICOM folder, use tagged series that are already loaded, or try the sample.</li>"
            "<li>Press Run, then Play, and check that the points stay on the crossings.</li></ol>"
        )
        parent.acknowledgementText = _(
            "<p>This module builds on a paper whose authors have no part in it: Smal et al., Trans-Dimensional MCMC "
            "Methods for Fully Automatic Motion Analysis in Tagged MRI, 2011.</p>"
        )
        slicer.app.connect("startupCompleted()", self._started)

    def _started(self) -> None:
        from CardiacMotionSlicer.startup import start

        start(self, "SyntheticTags")


class TagTrackingWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from TagTrackingLib.logic import TagTrackingLogic
        from TagTrackingLib.panel import TagPanel

        super().setup()
        self.logic = TagTrackingLogic()
        self.panel = TagPanel(self.logic, self.layout)
        if self.parent.isEntered:  # after Reload
            self.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


def __getattr__(name: str) -> Any:
    if name != "TagTrackingLogic":
        raise AttributeError(name)
    from TagTrackingLib.logic import TagTrackingLogic

    return TagTrackingLogic
