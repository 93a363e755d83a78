"""The CardiacFusion panel: its sections from top to bottom, under a line that says what to do next."""

import qt
import slicer
from slicer.i18n import tr as _
from slicer.util import VTKObservationMixin

from CardiacFusionLib.logic import CardiacFusionLogic
from CardiacFusionLib.outline_section import OutlineSection
from CardiacFusionLib.result_sections import ResultSection, RunSection
from CardiacFusionLib.study_section import StudySection
from CardiacMotionSlicer import scene_images
from CardiacMotionSlicer.controls import Notice, Widget
from CardiacMotionSlicer.study_nodes import view_title


class Panel(VTKObservationMixin):
    def __init__(self, logic: CardiacFusionLogic, layout: Widget) -> None:
        super().__init__()
        self._logic = logic
        self.next_step = Notice("step")
        self.study = StudySection(logic, self.refresh)
        self.outline = OutlineSection(logic, self.refresh)
        self.running = RunSection(logic, self.refresh)
        self.result = ResultSection(logic, self.refresh)
        self._sections = self.study, self.outline, self.running, self.result
        layout.addWidget(self.next_step.label)
        for section in self._sections:
            layout.addWidget(section.box)
        layout.addStretch(1)
        self._soon = qt.QTimer()  # one refresh after a burst of changes to the scene
        self._soon.setSingleShot(True)
        self._soon.connect("timeout()", self.refresh)

    def enter(self) -> None:
        scene = slicer.mrmlScene
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent):
            self.addObserver(scene, event, self._refresh_soon)
        self.addObserver(self._logic.getParameterNode(), "ModifiedEvent", self._refresh_soon)
        self.addObserver(scene, scene.EndCloseEvent, self._forget_messages)
        if self.outline.finish_editing():
            self._logic.show_views(aim=False)
        self.refresh()

    def exit(self) -> None:
        self.removeObservers()
        self._soon.stop()

    def cleanup(self) -> None:
        self._logic.cancel()
        self.exit()
        self.outline.finish_editing()
        self.study.player.watch(None)

    def refresh(self) -> None:
        if not slicer.mrmlScene.IsBatchProcessing():
            self.next_step.show(next_step(self._logic))
            for section in self._sections:
                section.refresh()

    def _refresh_soon(self, *_event: object) -> None:
        self._soon.start(0)

    def _forget_messages(self, *_event: object) -> None:
        for section in self._sections:
            section.error.show("")


def next_step(logic: CardiacFusionLogic) -> str:
    if logic.busy:
        return _("Working. You can use Slicer meanwhile.")
    if not logic.study:
        if scene_images.find_sources():
            return _("Use the loaded images, or open a DICOM folder.")
        return _("Open a DICOM folder, or try the sample.")
    used, outlined = logic.study.used, logic.outlined
    missing = ", ".join(view_title(view) for view in used if view not in outlined)
    if not used:
        return _("No view was recognised. Say which series is which.")
    if not outlined:
        return _("Check the views, then outline the ventricle in each: {views}.").format(views=missing)
    if logic.result and not logic.result_is_stale:
        return _("Press Play and check that the outlines follow the wall. Then save the scene, or export.")
    if missing:
        return _("Still to outline: {views}. Or press Run to go on without.").format(views=missing)
    return _("Press Run again to bring the result up to date.") if logic.result else _("Press Run.")
