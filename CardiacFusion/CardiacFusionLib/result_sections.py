"""Steps 3 and 4 of the panel: run, then see and keep the result."""

from collections.abc import Callable
from functools import partial

import qt
from slicer.i18n import tr as _

from CardiacFusionLib.logic import CardiacFusionLogic
from CardiacFusionLib.result_nodes import scalar_titles
from cardiacmotion.errors import InputError
from CardiacMotionSlicer.controls import Choice, Progress, Section, row, tip
from CardiacMotionSlicer.panels import ResultSection


class RunSection(Section):
    def __init__(self, logic: CardiacFusionLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("3. Run"), changed)
        self._logic = logic
        self.align = qt.QCheckBox(_("Align breath-holds"))
        self.align.toolTip = tip(_("Correct the shifts of the heart between slices. Leave this on."))
        self.align.connect("clicked(bool)", partial(self.attempt, setattr, logic, "align"))
        self.progress = Progress(self, changed)
        self.run = self.button(_("Run"), _("Track, fuse and measure."), lambda: self.progress.follow(logic.run()))
        self.run.minimumHeight = 30
        self.layout.addWidget(row(self.align, self.run, stretch=1))
        self.layout.addWidget(self.progress.box)

    def refresh(self) -> None:
        self.align.checked = self._logic.align
        self.align.enabled = not self._logic.busy
        self.run.enabled = bool(self._logic.outlined) and not self._logic.busy


class CineResultSection(ResultSection):
    def __init__(self, logic: CardiacFusionLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("4. Result"), logic, changed)
        self._logic = logic
        self.colouring = Choice(scalar_titles(), partial(self.attempt, self._colour_by))
        self.epicardium = self.switch(_("Epicardium"), "epi")
        self.points = self.switch(_("Points and trajectories"), "points", "trajectories")
        self.controls.addWidget(row(qt.QLabel(_("Colour")), self.colouring.box, stretch=1))
        self.controls.addWidget(row(self.epicardium, self.points, stretch=1))

    def refresh(self) -> None:
        super().refresh()
        result = self._logic.result
        if result.colouring in scalar_titles():
            self.colouring.show(result.colouring)
        self.epicardium.enabled = bool(result.nodes.get("epi"))

    def _colour_by(self, scalar: str) -> None:
        if scalar not in self._logic.result.scalars:
            raise InputError(_("These images have no trigger times, so speeds are not known."))
        self._logic.result.colour_by(scalar)
