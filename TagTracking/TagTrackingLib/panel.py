"""The TagTracking panel."""

from collections.abc import Callable
from functools import partial

import qt
from slicer.i18n import tr as _

from CardiacMotionSlicer.controls import Choice, Progress, Section, Widget, node_selector, quietly, row
from CardiacMotionSlicer.panels import Figures, Panel, ResultSection
from CardiacMotionSlicer.study_section import StudySection, study_step
from TagTrackingLib.logic import METHODS, TagTrackingLogic
from TagTrackingLib.result_nodes import map_titles


class TagPanel(Panel):
    def __init__(self, logic: TagTrackingLogic, layout: Widget) -> None:
        self._logic = logic
        self.study = StudySection(logic, self.refresh)
        self.running = _RunSection(logic, self.refresh)
        self.result = _TagResultSection(logic, self.refresh)
        super().__init__(logic.getParameterNode, layout, [self.study, self.running, self.result])

    def enter(self) -> None:
        self._logic.show_views(aim=False)
        super().enter()

    def say_next(self) -> str:
        if step := study_step(self._logic):
            return step
        if not self._logic.result:
            return _("Press Run.")
        if self._logic.result_is_stale:
            return _("Press Run again to bring the result up to date.")
        return _("Press Play and check that the points stay on the crossings. Red points are lost, and not measured.")


class _RunSection(Section):
    def __init__(self, logic: TagTrackingLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("2. Run"), changed)
        self._logic = logic
        titles = _("TDMCMC (best)"), _("Standard particle filter"), _("Harmonic phase")
        self.method = Choice(dict(zip(METHODS, titles, strict=True)), partial(self.attempt, setattr, logic, "method"))
        hint = _("Only if the ventricle is not found: a point in its cavity, or a segmentation of it.")
        kinds = ["vtkMRMLMarkupsFiducialNode", "vtkMRMLSegmentationNode"]
        self.guide = node_selector(kinds, hint, partial(self.attempt, setattr, logic, "guide"))
        self.progress = Progress(self, changed)
        self.run = self.button(_("Run"), _("Find and track the tags."), lambda: self.progress.follow(logic.run()))
        self.run.minimumHeight = 30
        self.layout.addWidget(
            row(qt.QLabel(_("Method")), self.method.box, qt.QLabel(_("Guide")), self.guide, stretch=3)
        )
        self.layout.addWidget(self.run)
        self.layout.addWidget(self.progress.box)

    def refresh(self) -> None:
        self.method.show(self._logic.method)
        with quietly(self.guide):
            self.guide.setCurrentNode(self._logic.guide)
        self.method.box.enabled = self.guide.enabled = not self._logic.busy
        self.run.enabled = bool(self._logic.study.used) and not self._logic.busy


class _TagResultSection(ResultSection):
    def __init__(self, logic: TagTrackingLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("3. Result"), logic, changed)
        self._logic = logic
        self.map = Choice(map_titles(), lambda name: logic.result.show_map(name))
        self.tags, self.grid = self.switch(_("Tags"), "tags"), self.switch(_("Grid"), "grid")
        self.trails = self.switch(_("Trails"), "trails")
        self.progress, self.comparison = Progress(self, changed), Figures()
        hint = _("Measure how far Cardiac Fusion's motion of this study is from the tags.")
        self.compare = self.button(
            _("Compare with Cardiac Fusion"), hint, lambda: self.progress.follow(logic.compare())
        )
        self.controls.addWidget(row(qt.QLabel(_("Strain map")), self.map.box, stretch=1))
        self.controls.addWidget(row(self.tags, self.grid, self.trails, stretch=2))
        for widget in (self.compare, self.progress.box, self.comparison.box):
            self.controls.addWidget(widget)

    def refresh(self) -> None:
        super().refresh()
        self.map.show(self._logic.result.map)
        self.compare.enabled = self._logic.can_compare and not self._logic.busy
        self.comparison.show(self._logic.result.comparison)
