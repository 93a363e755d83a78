"""The RegionalWall module. Slicer may import this file before the shared packages are on its path."""

from typing import Any

from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleWidget

from RegionalWallLib.self_test import RegionalWallTest  # noqa: F401  (Slicer looks for it here)


class RegionalWall(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Regional Wall")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["CardiacFusion", "TagTracking"]
        parent.contributors = ["The CardiacMotion contributors"]
        parent.helpText = _(
            "<p>Shows a result of Cardiac Fusion or Tag Tracking in the AHA's 17 segments: strain, thickening, timing "
            "and abnormal wall motion. The built-in classifier was calibrated on synthetic hearts only. "
            "<b>It is for research, not for diagnosis.</b></p>"
        )
        parent.acknowledgementText = _(
            "<p>The classifier builds on a paper whose authors have no part in it: Punithakumar et al., 2020, "
            "doi 10.1109/JTEHM.2020.2989390. US 8,478,012 and US 8,849,003 are related patents, whose present "
            "status is not known.</p>"
        )


class RegionalWallWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from RegionalWallLib.logic import RegionalWallLogic
        from RegionalWallLib.panel import WallPanel

        super().setup()
        self.logic = RegionalWallLogic()
        self.panel = WallPanel(self.logic, self.layout)
        if self.parent.isEntered:  # after Reload
            self.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


def __getattr__(name: str) -> Any:
    if name != "RegionalWallLogic":
        raise AttributeError(name)
    from RegionalWallLib.logic import RegionalWallLogic

    return RegionalWallLogic
