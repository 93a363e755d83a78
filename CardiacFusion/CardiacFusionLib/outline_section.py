"""Step 2 of the panel: a segmentation for each view."""

from collections.abc import Callable
from functools import partial

import qt
import slicer
from slicer.i18n import tr as _

from CardiacFusionLib.logic import CardiacFusionLogic
from cardiacmotion.study.plane import View
from CardiacMotionSlicer.controls import Notice, Section, Widget, node_selector, quietly, row, tip
from CardiacMotionSlicer.coordinates import Node
from CardiacMotionSlicer.layout import VIEWS
from CardiacMotionSlicer.study_nodes import view_title


class OutlineSection(Section):
    def __init__(self, logic: CardiacFusionLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("2. Outline one frame"), changed)
        self._logic = logic
        self._editing: tuple[Node, int] | None = None
        self.frame, self.warnings = qt.QSpinBox(), Notice("warning")
        self.frame.toolTip = tip(_("End-diastole, when the ventricle is fullest, is best. Frames count from 0."))
        self.frame.connect("valueChanged(int)", partial(self.attempt, self._set_frame))
        self.layout.addWidget(row(qt.QLabel(_("Outlined frame")), self.frame, qt.QLabel(), stretch=2))
        self.selectors: dict[View, Widget] = {}
        self.buttons: dict[View, Widget] = {}
        self._rows = {view: self._row(view) for view in VIEWS}
        self.layout.addWidget(self.warnings.label)

    def refresh(self) -> None:
        study, outlined = self._logic.study, self._logic.outlined
        self.box.enabled = bool(study) and not self._logic.busy
        with quietly(self.frame):
            self.frame.setRange(0, study.clock.frames - 1 if study else 0)
            self.frame.value = self._logic.frame
        used = study.used
        for view, box in self._rows.items():
            box.visible = view in used
            self.buttons[view].text = _("Edit") if view in outlined else _("Outline")
            with quietly(self.selectors[view]) as selector:
                selector.setCurrentNode(self._logic.outline(view) if view in used else None)
        self.warnings.show("\n".join(self._logic.frame_warnings))

    def cleanup(self) -> None:
        editing, self._editing = self._editing, None
        if editing:
            editing[0].RemoveObserver(editing[1])

    def _row(self, view: View) -> Widget:
        label = qt.QLabel(view_title(view))
        label.minimumWidth = 84
        hint = _("Any segmentation of the cavity and the myocardium on this view, or of one of them.")
        chosen = partial(self.attempt, self._logic.set_outline, view)
        selector = self.selectors[view] = node_selector(["vtkMRMLSegmentationNode"], hint, chosen)
        hint = _("Draw the cavity and the myocardium in the Segment Editor, then come back to this module.")
        self.buttons[view] = self.button(_("Outline"), hint, partial(self._edit, view))
        box = row(label, selector, self.buttons[view], stretch=1)
        self.layout.addWidget(box)
        return box

    def _set_frame(self, frame: int) -> None:
        self._logic.frame = frame
        self._logic.go_to_frame(frame)

    def _edit(self, view: View) -> None:
        self.cleanup()
        node = self._logic.edit_outline(view)

        def edited(*_event: object) -> None:
            if view in self._logic.study.used:
                self._logic.note_edit(view)

        self._editing = node, node.AddObserver(slicer.vtkSegmentation.SourceRepresentationModified, edited)
