"""The CardiacFusion module. Slicer imports this file as it starts, so the heavy imports wait for first use."""

from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleWidget

from CardiacFusionLib.self_test import CardiacFusionTest  # noqa: F401  (Slicer looks for it here)


class CardiacFusion(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Cardiac Fusion")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["Sequences", "Segmentations", "SegmentEditor", "SampleData"]
        parent.contributors = ["The CardiacMotion contributors"]
        parent.helpText = _(
            "<p>Measures the 3D motion of the left ventricle from short- and long-axis cine MRI, with its volumes, "
            "ejection fraction, mass, MAPSE and global strain. <b>It is for research, not for diagnosis.</b></p>"
            "<ol><li>Open a DICOM folder, use cine that is already loaded, or try the sample.</li>"
            "<li>Outline the cavity and the myocardium on one frame of each view, best at end-diastole. Count the "
            "papillary muscles as cavity. In a long-axis view, end both at the hinges of the mitral valve.</li>"
            "<li>Press Run, then Play, and check that the outlines follow the wall.</li></ol>"
        )
        parent.acknowledgementText = _(
            "<p>CardiacMotion builds on two papers, whose authors have no part in it:</p>"
            "<p>Punithakumar et al., 3D Motion Estimation of Left Ventricular Dynamics Using MRI and Track-to-Track "
            "Fusion. IEEE Journal of Translational Engineering in Health and Medicine, 2020, "
            "doi 10.1109/JTEHM.2020.2989390.</p>"
            "<p>Smal et al., Trans-Dimensional MCMC Methods for Fully Automatic Motion Analysis in Tagged MRI, "
            "2011.</p>"
        )
        slicer.app.connect("startupCompleted()", self._started)

    def _started(self) -> None:
        from CardiacMotionSlicer.startup import start

        start(self, "SyntheticCine")


class CardiacFusionWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from CardiacFusionLib.logic import CardiacFusionLogic
        from CardiacFusionLib.panel import FusionPanel

        super().setup()
        self.logic = CardiacFusionLogic()
        self.panel = FusionPanel(self.logic, self.layout)
        if self.parent.isEntered:  # after Reload
            self.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


def __getattr__(name: str) -> Any:
    if name != "CardiacFusionLogic":
        raise AttributeError(name)
    from CardiacFusionLib.logic import CardiacFusionLogic

    return CardiacFusionLogic
