"""Everything that the CardiacFusion panel does, for scripts too. All state is in the scene."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

from CardiacFusionLib.result_nodes import SceneResult
from cardiacmotion.errors import InputError
from cardiacmotion.results.folder import is_result, read_result
from cardiacmotion.results.result import CineResult
from cardiacmotion.study.plane import Study, View, clock_of
from cardiacmotion.study.plane_files import SUFFIX, write_plane
from cardiacmotion.study.reading import read_study
from CardiacMotionSlicer import archive, layout, outlines, scene_images, viewing
from CardiacMotionSlicer.coordinates import Node, to_world
from CardiacMotionSlicer.job import Job
from CardiacMotionSlicer.study_nodes import SceneStudy, Stack, view_title


class CardiacFusionLogic(ScriptedLoadableModuleLogic):
    """Views are `sa`, `2ch`, `3ch` and `4ch`. A user's mistake raises InputError, with a sentence for them."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.sample_motion_mm = np.empty((0, 0, 3))
        """After `load_sample`: (frames, points, 3) exact LPS paths of points throughout its wall."""

    @property
    def study(self) -> SceneStudy:
        return SceneStudy(self.getParameterNode())

    @property
    def result(self) -> SceneResult:
        return SceneResult(self.getParameterNode(), self.study)

    @property
    def busy(self) -> bool:
        return bool(self.job and self.job.running)

    # 1. Get a study. Each of these replaces the study and its result, and leaves all segmentations in the scene.

    def open_dicom(self, folder: Path | str) -> None:
        self.cancel()
        self._open(read_study([folder]))

    def use_scene_images(self, sources: Sequence[Node] | None = None) -> None:
        """Copy cine that other loaders put in the scene: sequences and multi-volumes, by default all of them."""
        self.cancel()
        self._open(scene_images.read_sources(scene_images.find_sources() if sources is None else sources))

    def load_sample(self) -> Job:
        """Start making the synthetic study, which comes with its outlines."""
        job = self._new_job()
        folder = job.folder / "sample"

        def finish() -> None:
            self._open(read_study([folder / "dicom"]))
            for view, stack in self.study.used.items():
                self.set_outline(view, outlines.new_outline(stack, folder / "contours" / f"{view}.nrrd"))
            with np.load(folder / "motion.npz") as motion:
                self.sample_motion_mm = motion["positions_mm"]

        job.start(["sample", "-o", folder], finish)
        return job

    def set_view(self, stack: Stack, view: View) -> None:
        """Correct the view of one of `study.stacks`; `other` leaves it out."""
        self.study.set_view(stack.number, view)
        self.show_views()

    def show_views(self, *, aim: bool = True) -> None:
        """Go to the module's layout. With `aim`, centre each view on the heart again."""
        study, result = self.study, self.result
        if study:
            study.restore_views()
            viewing.show_study(study, plot=bool(result.nodes.get("chart")))
            self._show_outlines(drawing=not result or self.result_is_stale)
            if aim:
                viewing.aim_slices(study)
                result.aim_views()

    # 2. Outline.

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
        outlines.open_segment_editor(self.outline(view), stack)
        viewing.show_study(self.study, plot=bool(self.result.nodes.get("chart")))
        self._show_outlines(drawing=True)
        layout.layout_node().AddMaximizedViewNode(layout.slice_node(view))
        self.go_to_frame(self.frame)
        return self.outline(view)

    def go_to_frame(self, frame: int) -> None:
        self.study.browser.SetPlaybackActive(False)
        self.study.browser.SetSelectedItemNumber(frame)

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

    # 3. Run.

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
        inputs, warnings = self._inputs(), [*self.study.warnings, *self.frame_warnings]
        job = self._new_job()
        try:
            arguments = self._write_input(stacks, job.folder)
        except BaseException:
            job.cancel()
            raise

        def finish() -> None:
            self.result.load(job.folder / "result", inputs, warnings)
            self.show_views()

        job.start([*arguments, "-o", job.folder / "result"], finish)
        return job

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    # 4 and 5. See and keep.

    @property
    def result_is_stale(self) -> bool:
        """Whether outlines, transforms or settings have changed since the result was made."""
        if not self.result:
            return False
        try:
            now, then = self._inputs(), self.result.inputs
        except InputError:
            return True
        return len(now) != len(then) or not np.allclose(now, then, rtol=0, atol=1e-3)

    def read_result(self) -> CineResult:
        """The result as the library has it, in LPS."""
        with archive.unpacked(self._result_files()) as folder:
            return read_result(folder)

    def export(self, folder: Path | str, *, overwrite: bool = False) -> None:
        """Write the result folder. Only an earlier result is ever overwritten, and only if asked."""
        archive.export(self._result_files(), Path(folder), is_result, overwrite=overwrite)

    def _open(self, study: Study) -> None:
        planes = [plane.in_memory() for plane in study.planes if plane.kind == "cine"]
        if not planes:
            raise InputError(_("There is no cine among these images: a cine has 8 or more frames of one heartbeat."))
        parameters = self.getParameterNode()
        for stack in self.study.stacks:
            if node := self._outline_of(stack):
                outlines.show_outline(node, stack, visible=False)
        self.result.nodes.clear()
        for name in parameters.GetParameterNames():
            if name != "align":
                parameters.UnsetParameter(name)
        self.study.create(planes, study.warnings)
        for stack in self.study.stacks:
            parameters.SetNodeReferenceID(f"outline{stack.number}", None)
        self.show_views()

    def _write_input(self, stacks: list[Stack], folder: Path) -> list[str | Path]:
        """Returns the command's arguments."""
        (folder / "planes").mkdir()
        planes = [plane for stack in stacks for plane in stack.placed_planes]
        for index, plane in enumerate(planes):
            write_plane(plane, folder / "planes" / f"{index:03d}{SUFFIX}")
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
        """Numbers that change with anything that changes the result."""
        numbers = [float(self.frame), float(self.align)]
        for view, stack in self.outlined.items():
            numbers += [stack.number, layout.VIEWS.index(view), *to_world(stack.volume).ravel().tolist()]
            numbers += outlines.fingerprint(self._outline_of(stack))
        return numbers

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

    def _setting(self, name: str, default: str) -> str:
        return str(self.getParameterNode().GetParameter(name) or default)

    def _new_job(self) -> Job:
        self.cancel()
        self.job = Job()
        return self.job

    def _result_files(self) -> Node:
        if not self.result:
            raise InputError(_("There is no result yet."))
        return self.result.nodes.get("files")
