"""Everything that the CardiacFusion panel does, for scripts too."""

from functools import partial
from pathlib import Path

from slicer.i18n import tr as _

from CardiacFusionLib.result_nodes import SceneResult
from cardiacmotion.errors import InputError
from cardiacmotion.results.folder import read_result
from cardiacmotion.results.result import CineResult
from cardiacmotion.study.plane import View, clock_of
from CardiacMotionSlicer import layout, outlines
from CardiacMotionSlicer.coordinates import Node
from CardiacMotionSlicer.job import Job
from CardiacMotionSlicer.study_logic import StudyLogic, stack_inputs, write_planes
from CardiacMotionSlicer.study_nodes import Stack, view_title


class CardiacFusionLogic(StudyLogic):
    kind, lasting_settings = "cine", ("align",)

    @property
    def result(self) -> SceneResult:
        return SceneResult(self.getParameterNode())

    @property
    def frame(self) -> int:
        """The frame that the outlines are drawn on."""
        return int(self._setting("frame", "0"))

    @frame.setter
    def frame(self, frame: int) -> None:
        self.getParameterNode().SetParameter("frame", str(frame))

    def outline(self, view: View) -> Node | None:
        return self._outline_of(self._stack(view))

    def set_outline(self, view: View, segmentation: Node | None) -> None:
        stack, former = self._stack(view), self.outline(view)
        if former:
            outlines.show_outline(former, stack, visible=False)
        parameters = self.getParameterNode()
        parameters.UnsetParameter(f"edited{stack.number}")
        parameters.SetNodeReferenceID(f"outline{stack.number}", segmentation and segmentation.GetID())
        self._show_outlines(drawing=True)

    def edit_outline(self, view: View) -> Node:
        """Open the Segment Editor on the view at the outlined frame, with a new segmentation if it has none."""
        stack = self._stack(view)
        if not self.outline(view):
            self.set_outline(view, outlines.new_outline(stack))
        self.show_views(aim=False)
        self._show_outlines(drawing=True)
        outlines.open_segment_editor(self.outline(view), stack)
        layout.layout_node().AddMaximizedViewNode(stack.slice_node)
        self.go_to_frame(self.frame)
        return self.outline(view)

    def note_edit(self, view: View) -> None:
        """The user has just drawn on the frame that is showing. The first stroke of a study settles the frame."""
        parameters, frame = self.getParameterNode(), self.study.browser.GetSelectedItemNumber()
        if not self._setting("drawn", ""):
            parameters.SetParameter("drawn", "true")
            self.frame = frame
        parameters.SetParameter(f"edited{self._stack(view).number}", str(frame))

    @property
    def outlined(self) -> dict[View, Stack]:
        """The views whose segmentation has something in it."""
        used = self.study.used.items()
        return {view: stack for view, stack in used if outlines.is_drawn(self._outline_of(stack))}

    @property
    def frame_warnings(self) -> list[str]:
        text = _("{view} was last drawn on frame {drawn}, but the outlined frame is {frame}.")
        edits = {view: self._setting(f"edited{stack.number}", "") for view, stack in self.outlined.items()}
        return [
            text.format(view=view_title(view), drawn=drawn, frame=self.frame)
            for view, drawn in edits.items()
            if drawn and int(drawn) != self.frame
        ]

    @property
    def align(self) -> bool:
        """Whether shifts between breath-holds are corrected."""
        return self._setting("align", "true") == "true"

    @align.setter
    def align(self, on: bool) -> None:
        self.getParameterNode().SetParameter("align", "true" if on else "false")

    def run(self) -> Job:
        """Start the analysis of the outlined views. When the job ends, the result is in the scene."""
        stacks = list(self.outlined.values())
        if not stacks:
            raise InputError(_("Nothing is outlined yet."))
        return self._run(partial(self._write_input, stacks), self.frame_warnings)

    def read_result(self) -> CineResult:
        """The result as the library has it, in LPS."""
        with self.result.unpacked() as folder:
            return read_result(folder)

    def _close_study(self) -> None:
        for stack in self.study.stacks:
            if node := self._outline_of(stack):
                outlines.show_outline(node, stack, visible=False)
            self.getParameterNode().SetNodeReferenceID(f"outline{stack.number}", None)
        super()._close_study()

    def _open_sample(self, folder: Path) -> None:
        super()._open_sample(folder)
        for view, stack in self.study.used.items():
            self.set_outline(view, outlines.new_outline(stack, folder / "contours" / f"{view}.nrrd"))

    def _write_input(self, stacks: list[Stack], folder: Path) -> list[str | Path]:
        planes = write_planes(stacks, folder / "planes")
        files = [folder / f"{stack.view}.seg.nrrd" for stack in stacks]
        for stack, file in zip(stacks, files, strict=True):
            outlines.write_outline(self._outline_of(stack), stack, file)
        shown = self.study.clock
        if not 0 <= self.frame < shown.frames:
            raise InputError(_("The outlined frame must be from 0 to {last}.").format(last=shown.frames - 1))
        frame = clock_of(planes).frame_matching(shown, self.frame)
        options = [f"--frame={frame}", *([] if self.align else ["--no-align"])]
        return ["cine", folder / "planes", "--contours", *files, *options]

    def _inputs(self) -> list[float]:
        numbers = [float(self.frame), float(self.align)]
        for stack in self.outlined.values():
            numbers += stack_inputs(stack) + outlines.fingerprint(self._outline_of(stack))
        return numbers

    def _show_overlays(self) -> None:
        self._show_outlines(drawing=not self.result or self.result_is_stale)

    def _show_outlines(self, *, drawing: bool) -> None:
        """The slice views show either what was drawn or what was tracked."""
        self.result.show_cuts(not drawing)
        for stack in self.study.stacks:
            if node := self._outline_of(stack):
                outlines.show_outline(node, stack, visible=drawing)

    def _stack(self, view: View) -> Stack:
        if stack := self.study.used.get(view):
            return stack
        raise InputError(_("The study has no view named {view}.").format(view=view))

    def _outline_of(self, stack: Stack) -> Node:
        return self.getParameterNode().GetNodeReference(f"outline{stack.number}")
