"""Everything that the RegionalWall panel does, for scripts too. Its changes go into the chosen module's result."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import slicer
from slicer.i18n import tr as _
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

from cardiacmotion.arrays import Array
from cardiacmotion.errors import InputError
from cardiacmotion.results.folder import read_result, write_result
from cardiacmotion.results.opening import REPORT
from cardiacmotion.results.regional import Regional
from cardiacmotion.results.result import CineResult
from cardiacmotion.results.tag_folder import read_tags, write_tags
from cardiacmotion.results.tag_result import TagResult
from cardiacmotion.wall.labels import write_labels
from cardiacmotion.wall.regions import overrule, with_regions
from CardiacMotionSlicer import viewing
from CardiacMotionSlicer.coordinates import to_lps
from CardiacMotionSlicer.job import Job
from CardiacMotionSlicer.saved_result import SavedResult
from RegionalWallLib import region_nodes

SOURCES = "CardiacFusion", "TagTracking"


class RegionalWallLogic(ScriptedLoadableModuleLogic):
    """Segments are numbered from 1. A user's mistake raises InputError, with a sentence for them."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self._read: tuple[object, CineResult | TagResult] | None = None

    @property
    def source(self) -> str:
        """The module whose result is shown: the one chosen if it has a result, or else any that has."""
        chosen = self.getParameterNode().GetParameter("source")
        return str(next(filter(SavedResult.of_module, (chosen, *SOURCES) if chosen else SOURCES), SOURCES[0]))

    @source.setter
    def source(self, module: str) -> None:
        if not SavedResult.of_module(module):
            raise InputError(_("That module has no result yet."))
        self.getParameterNode().SetParameter("source", module)
        self.show()

    @property
    def measure(self) -> str:
        """What is painted: `score`, or a key of `results.regional.SEGMENT_MEASURES`."""
        return str(self.getParameterNode().GetParameter("measure") or "score")

    @measure.setter
    def measure(self, key: str) -> None:
        self.getParameterNode().SetParameter("measure", key)
        self.show()

    @property
    def segment(self) -> int:
        """The one whose curves are plotted."""
        return int(self.getParameterNode().GetParameter("segment") or 7)

    @segment.setter
    def segment(self, number: int) -> None:
        self.getParameterNode().SetParameter("segment", str(number))
        self.show()

    @property
    def saved(self) -> SavedResult | None:
        return SavedResult.of_module(self.source)

    @property
    def regional(self) -> Regional | None:
        return self.read_result().regional if self.saved else None

    def read_result(self) -> CineResult | TagResult:
        saved = self._saved()
        files = saved.nodes.get("files")
        if not self._read or self._read[0] != (files, files.GetMTime()):
            with saved.unpacked() as folder:
                self._read = (
                    (files, files.GetMTime()),
                    (read_tags if self.source == "TagTracking" else read_result)(folder),
                )
        return self._read[1]

    def show(self) -> None:
        """Go to the source's views, with the segments in place of its own overlays."""
        if self.regional and (saved := self._saved()).study:
            viewing.show_study(saved.study, plot=True)
            region_nodes.show(saved, self.read_result(), self.measure, self.segment)

    def set_insertions(self, points_mm: Array | None) -> None:
        """Orient the segments by (2, 3) LPS points, the anterior first. With None they are found again."""
        self._revise(points_mm, self._scores())

    def follow_insertions(self) -> None:
        """Take the insertions from the markups, or put those back if they cannot be used."""
        points = self._saved().regions.get("insertions")
        try:
            self.set_insertions(to_lps(slicer.util.arrayFromMarkupsControlPoints(points, world=True)))
        except InputError:
            self.show()
            raise

    def set_score(self, segment: int, score: int | None) -> None:
        """Overrule a segment with a key of `results.regional.GRADES`. With None the classifier scores it again."""
        regional, scores = self._regional(), self._scores() | {segment: score or 0}
        given_mm = regional.insertions_mm if regional.oriented_by == "markups" else None
        self._revise(given_mm, {number: each for number, each in scores.items() if each})

    def export_labels(self, folder: Path | str) -> Path:
        """Write the result to a new folder, and beside it a table of its scores for `cardiacmotion train`."""
        folder, scores = Path(folder), self._regional().values["score"]
        if self.source != "CardiacFusion":
            raise InputError(_("Only cine results can train the classifier."))
        table = folder.with_name(f"{folder.name}-labels.csv")
        write_labels(table, folder.name, scores)
        self._saved().export(folder, overwrite=False)
        return table

    def write_report(self, file: Path | str) -> Job:
        """Start writing the report to a new file."""
        self.cancel()
        saved, job = self._saved(), Job()
        self.job = job
        saved.export(job.folder / "result", overwrite=False)

        def finish() -> None:
            with Path(file).open("xb") as page:
                page.write((job.folder / "result" / REPORT).read_bytes())

        job.start(["report", job.folder / "result"], finish)
        return job

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def _revise(self, insertions_mm: Array | None, scores: Mapping[int, int]) -> None:
        saved, numbers = self._saved(), [] if insertions_mm is None else np.ravel(insertions_mm).tolist()
        revised = with_regions(self.read_result(), numbers)  # type: ignore[type-var]
        regional = revised.regional and overrule(revised.regional, scores)
        revised = replace(revised, regional=regional, settings=revised.settings | {"insertions_mm": numbers})
        with saved.unpacked() as folder:
            if isinstance(revised, TagResult):
                write_tags(revised, folder / "revised")
            else:
                write_result(revised, folder / "revised")
            saved.repack(folder / "revised")
        files = saved.nodes.get("files")
        self._read = (files, files.GetMTime()), revised
        region_nodes.forget_shapes(saved)
        self.show()

    def _scores(self) -> dict[int, int]:
        regional = self._regional()
        return {number: int(regional.values["score"][number - 1]) for number in regional.overruled}

    def _saved(self) -> SavedResult:
        if saved := self.saved:
            return saved
        raise InputError(_("Run Cardiac Fusion or Tag Tracking first."))

    def _regional(self) -> Regional:
        if regional := self.regional:
            return regional
        raise InputError(_("This result has no segments."))
