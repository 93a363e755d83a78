"""Everything that the TagTracking panel does, for scripts too."""

import json
from pathlib import Path

import slicer
from slicer.i18n import tr as _

from cardiacmotion.errors import InputError
from cardiacmotion.results.tag_folder import read_tags
from cardiacmotion.results.tag_result import TagResult
from CardiacMotionSlicer import outlines
from CardiacMotionSlicer.coordinates import Node, to_lps
from CardiacMotionSlicer.job import Job
from CardiacMotionSlicer.saved_result import SavedResult
from CardiacMotionSlicer.study_logic import StudyLogic, stack_inputs, write_planes
from TagTrackingLib.result_nodes import SceneTags

METHODS = "tdmcmc", "pf", "harp"


class TagTrackingLogic(StudyLogic):
    kind, lasting_settings = "tagged", ("method",)

    @property
    def result(self) -> SceneTags:
        return SceneTags(self.getParameterNode())

    @property
    def method(self) -> str:
        return self._setting("method", METHODS[0])

    @method.setter
    def method(self, method: str) -> None:
        self.getParameterNode().SetParameter("method", method)

    @property
    def guide(self) -> Node | None:
        """A point list or a segmentation that shows where the ventricle is. It is seldom needed."""
        return self.getParameterNode().GetNodeReference("guide")

    @guide.setter
    def guide(self, node: Node | None) -> None:
        self.getParameterNode().SetNodeReferenceID("guide", node and node.GetID())

    def run(self) -> Job:
        """Start tracking the used views. When the job ends, the result is in the scene."""
        if not self.study.used:
            raise InputError(_("There are no tagged images yet."))
        return self._run(self._write_input, [])

    @property
    def can_compare(self) -> bool:
        return bool(self.result and SavedResult.of_module("CardiacFusion"))

    def compare(self) -> Job:
        """Start comparing CardiacFusion's result with the tags. When the job ends, see `result.comparison`."""
        cine = SavedResult.of_module("CardiacFusion")
        if not cine:
            raise InputError(_("Run Cardiac Fusion on this study first."))

        def write_input(folder: Path) -> list[str | Path]:
            cine.export(folder / "cine", overwrite=False)
            self.result.export(folder / "tags", overwrite=False)
            return ["compare", folder / "cine", folder / "tags", "--json"]

        return self._start(write_input, lambda file: self.result.add_comparison(json.loads(file.read_bytes()), cine))

    def read_result(self) -> TagResult:
        """The result as the library has it, in LPS."""
        with self.result.unpacked() as folder:
            return read_tags(folder)

    def _write_input(self, folder: Path) -> list[str | Path]:
        write_planes(list(self.study.used.values()), folder / "planes")
        near = [f"{value:.4f}" for value in self._near_mm()]
        return ["tags", folder / "planes", "--method", self.method, *(["--near", *near] if near else [])]

    def _near_mm(self) -> list[float]:
        guide = self.guide
        if not guide:
            return []
        if guide.IsA("vtkMRMLSegmentationNode") and outlines.is_drawn(guide):
            return list(outlines.centre_mm(guide))
        if guide.IsA("vtkMRMLMarkupsNode") and guide.GetNumberOfDefinedControlPoints():
            return list(to_lps(slicer.util.arrayFromMarkupsControlPoints(guide, world=True)).mean(0))
        raise InputError(_("{name} is empty, so it cannot show where the ventricle is.").format(name=guide.GetName()))

    def _inputs(self) -> list[float]:
        places = [number for stack in self.study.used.values() for number in stack_inputs(stack)]
        return [METHODS.index(self.method), *places, *self._near_mm()]

    def _close_study(self) -> None:
        self.guide = None
        super()._close_study()

    def _show_overlays(self) -> None:
        self.result.show_map(self.result.map)
